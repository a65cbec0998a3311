from enum import StrEnum
from typing import Annotated

import typer

from perron.cli.commands.generate import Seed, output_file, write


class Order(StrEnum):
    SORTED = "sorted"
    SHUFFLED = "shuffled"


class Ids(StrEnum):
    PLAIN = "plain"
    SPARSE = "sparse"
    TEXT = "text"


def graph(
    output: Annotated[str, output_file(".txt (tabs, no header), .csv, .tsv, .psv or .parquet")],
    scale: Annotated[
        int, typer.Option(metavar="S", help="Draw vertices from 2^S numbers; many get no edge.")
    ] = 16,
    edges: Annotated[
        int | None, typer.Option(metavar="N", help="How many edges.  [default: 16 x 2^S]")
    ] = None,
    seed: Seed = 0,
    order: Annotated[
        Order, typer.Option(help="By source, or the same lines in random order.")
    ] = Order.SORTED,
    ids: Annotated[
        Ids, typer.Option(help="Integers below 2^S, 64-bit integers, or words.")
    ] = Ids.PLAIN,
    weights: Annotated[
        bool, typer.Option("--weights", help="Add a third column, from 0.01 to 10.")
    ] = False,
) -> None:
    """Write a directed R-MAT graph: skewed degrees, with repeats and loops.

    \b
    Examples:
      perron generate graph -o edges.txt
      perron generate graph --scale 23 --edges 69000000 --order shuffled -o big.txt
      perron generate graph --ids text --weights --seed 7 -o edges.csv.gz
    """
    from perron.jobs.generate.graph import generate_graph

    write(
        "edge",
        generate_graph,
        output,
        scale=scale,
        edges=edges,
        seed=seed,
        order=order.value,
        ids=ids.value,
        weights=weights,
    )


def register(app: typer.Typer) -> None:
    app.command()(graph)
