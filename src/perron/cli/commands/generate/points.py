from typing import Annotated, Literal

from perron.cli.commands.generate import Seed, output_file, write
from perron.cli.options import option


def points(
    output: Annotated[str, output_file(".txt (x,y with no header), .csv, .tsv, .psv or .parquet")],
    rows: Annotated[int, option(metavar="N", help="How many; about 10 bytes each.")] = 1_000_000,
    extent: Annotated[int, option(metavar="N", help="Coordinates run from 1 to N.")] = 10_000,
    seed: Seed = 0,
    style: Annotated[
        Literal["plain", "pairs"], option(help="pairs: a .txt file's lines are (x, y).")
    ] = "plain",
) -> None:
    """Write points for perron density: towns of many sizes over an even scatter.

    \b
    Examples:
      perron generate points -o points.txt
      perron generate points --rows 10000000 --style pairs --seed 7 -o points.txt.gz
    """
    from perron.jobs.generate.points import generate_points

    write("point", generate_points, output, rows=rows, extent=extent, seed=seed, style=style)
