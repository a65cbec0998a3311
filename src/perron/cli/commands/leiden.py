from typing import Annotated

from perron.cli.options import GraphCommand, option


def leiden(
    command: GraphCommand,
    resolution: Annotated[
        float, option(metavar="R", help="Higher gives more and smaller communities.")
    ] = 1.0,
    seed: Annotated[int, option(metavar="N", help="The same seed gives the same rows.")] = 0,
    levels: Annotated[
        bool, option("--levels", help="Add a column for each finer and coarser level.")
    ] = False,
) -> None:
    """Find connected communities of high modularity, by Leiden's method.

    \b
    Examples:
      perron leiden friends.csv -o groups.csv
      perron leiden routes.csv --weight flights --resolution 2 --report groups.html
    """
    from perron.algorithms import leiden as algorithm
    from perron.cli.flow import run_algorithm

    settings = algorithm.checked(resolution, seed, levels)
    run_algorithm(command, lambda graph: algorithm.leiden(graph, **settings._asdict()))
