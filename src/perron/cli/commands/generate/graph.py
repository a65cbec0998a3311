from typing import Annotated, Literal

from perron.cli.commands.generate import Seed, output_file, write
from perron.cli.options import option


def graph(
    output: Annotated[str, output_file(".txt (tabs, no header), .csv, .tsv, .psv or .parquet")],
    scale: Annotated[
        int, option(metavar="S", help="Draw vertices from 2^S numbers; many get no edge.")
    ] = 16,
    edges: Annotated[
        int | None, option(metavar="N", help="How many edges.  [default: 16 x 2^S]")
    ] = None,
    seed: Seed = 0,
    order: Annotated[
        Literal["sorted", "shuffled"], option(help="By source, or the same lines in random order.")
    ] = "sorted",
    ids: Annotated[
        Literal["plain", "sparse", "text"],
        option(help="Integers below 2^S, 64-bit integers, or words."),
    ] = "plain",
    weights: Annotated[
        bool, option("--weights", help="Add a third column, from 0.01 to 10.")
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
        order=order,
        ids=ids,
        weights=weights,
    )
