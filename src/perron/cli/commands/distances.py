from typing import Annotated

from perron.cli.options import GraphCommand, option


def distances(
    command: GraphCommand,
    sources: Annotated[
        list[str] | None,
        option("--from", metavar="ID", help="Measure from this vertex. Repeatable."),
    ] = None,
    targets: Annotated[
        list[str] | None, option("--to", metavar="ID", help="Measure to this vertex. Repeatable.")
    ] = None,
    previous: Annotated[
        bool, option("--previous", help="Add each vertex's neighbour on the way to the landmark.")
    ] = False,
) -> None:
    """Measure shortest distances from or to landmarks: hops, or costs with --weight.

    \b
    Examples:
      perron distances routes.dat --src 3 --dst 5 --from ZRH
      perron distances roads.csv --undirected --weight km --to depot1 --to depot2
    """
    from perron.algorithms import distances as algorithm
    from perron.cli.flow import run_algorithm

    algorithm.chosen_landmarks(sources, targets)
    run_algorithm(
        command,
        lambda graph: algorithm.distances(
            graph, sources=sources, targets=targets, previous=previous
        ),
    )
