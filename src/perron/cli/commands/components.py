from typing import Annotated

import typer

from perron.cli.options import GraphCommand, option, with_shared_options


def register(app: typer.Typer) -> None:
    app.command()(components)


@with_shared_options
def components(
    command: GraphCommand,
    strong: Annotated[
        bool, option("--strong", help="Join only vertices that can reach each other.")
    ] = False,
) -> None:
    """Label each vertex with the smallest id in its connected component.

    \b
    Examples:
      perron components edges.csv
      perron components links.tsv --strong -o components.parquet
    """
    from perron.algorithms import components as algorithm
    from perron.cli.flow import run_algorithm

    run_algorithm(command, lambda graph: algorithm.components(graph, strong=strong))
