from typing import Annotated

from perron.cli.options import GraphCommand, option


def communities(
    command: GraphCommand,
    iterations: Annotated[
        int | None,
        option(metavar="N", help="Run exactly N. Default: until stable or oscillating, up to 100."),
    ] = None,
) -> None:
    """Group vertices into communities by label propagation.

    \b
    Examples:
      perron communities friends.csv -o groups.csv
      perron communities follows.csv --iterations 10 --vertices users.csv --show name
    """
    from perron.algorithms import communities as algorithm
    from perron.cli.flow import run_algorithm

    algorithm.check_parameters(iterations)
    run_algorithm(command, lambda graph: algorithm.communities(graph, iterations=iterations))
