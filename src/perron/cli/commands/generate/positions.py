from typing import Annotated

import typer

from perron.cli.console import note, progress_bar
from perron.cli.options import option
from perron.model.text import counted


def register(app: typer.Typer) -> None:
    app.command()(positions)


def positions(
    output: Annotated[
        str,
        option(
            "-o",
            "--output",
            metavar="FILE",
            help=".csv, .tsv, .psv or .parquet; text may add .gz, .zst or .bz2.",
        ),
    ],
    rows: Annotated[int, option(metavar="N", help="How many; about 125 bytes each.")] = 100_000,
    aircraft: Annotated[
        int, option(metavar="N", help="The size of the fleet. Each reports every 10 seconds.")
    ] = 2_000,
    seed: Annotated[int, option(metavar="N", help="The same seed gives the same file.")] = 0,
) -> None:
    """Write flights over Europe as OpenSky state vectors, for perron build proximity.

    \b
    Examples:
      perron generate positions -o states.csv
      perron generate positions --rows 10000000 --aircraft 5000 -o states.parquet
    """
    from perron.jobs.generate.positions import generate_positions

    with progress_bar():
        written = generate_positions(output, rows=rows, aircraft=aircraft, seed=seed)
    note(f"Wrote {counted(written, 'position')} to {output}")
