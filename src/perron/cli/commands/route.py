from typing import Annotated

from perron.cli.options import GraphCommand, option


def route(
    command: GraphCommand,
    source: Annotated[str, option("--from", metavar="ID", help="Start from this vertex.")],
    target: Annotated[str, option("--to", metavar="ID", help="Arrive at this vertex.")],
) -> None:
    """Find one cheapest way between two vertices: fewest hops, or least --weight.

    \b
    Examples:
      perron route routes.dat --src 3 --dst 5 --from ZRH --to JFK
      perron route roads.csv --undirected --weight km --from depot1 --to depot2
    """
    from perron.algorithms import route as algorithm
    from perron.cli.flow import run_algorithm

    run_algorithm(command, lambda graph: algorithm.route(graph, source, target))
