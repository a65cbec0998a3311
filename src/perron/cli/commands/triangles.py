from typing import Annotated

from perron.cli.options import GraphCommand, option


def triangles(
    command: GraphCommand,
    directed_clustering: Annotated[
        bool,
        option("--directed-clustering", help="Count each direction among neighbours (LDBC's LCC)."),
    ] = False,
) -> None:
    """Count each vertex's triangles, and its clustering coefficient.

    \b
    Examples:
      perron triangles friends.csv --top 10
      perron triangles follows.csv --directed-clustering --by clustering -o lcc.parquet
    """
    from perron.algorithms import triangles as algorithm
    from perron.cli.flow import run_algorithm

    run_algorithm(
        command, lambda graph: algorithm.triangles(graph, directed_clustering=directed_clustering)
    )
