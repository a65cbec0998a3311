from typing import Annotated

import typer

from perron.cli.console import note, progress_bar
from perron.cli.options import option
from perron.model.text import counted


def register(app: typer.Typer) -> None:
    app.command()(transactions)


def transactions(
    output: Annotated[
        str,
        option(
            "-o",
            "--output",
            metavar="FILE",
            help=".csv, .tsv, .psv, .parquet, or .txt (commas, no header); text may add .gz, .zst "
            "or .bz2.",
        ),
    ],
    rows: Annotated[int, option(metavar="N", help="How many; about 60 bytes each.")] = 1_000_000,
    customers: Annotated[int, option(metavar="N", help="Numbered from 1 to N.")] = 50_000,
    seed: Annotated[int, option(metavar="N", help="The same seed gives the same file.")] = 0,
) -> None:
    """Write purchases for perron sql: id, customer, total, items and description.

    \b
    Examples:
      perron generate transactions -o transactions.csv
      perron generate transactions --rows 5000000 --customers 500000 -o transactions.parquet
    """
    from perron.jobs.generate.transactions import generate_transactions

    with progress_bar():
        written = generate_transactions(output, rows=rows, customers=customers, seed=seed)
    note(f"Wrote {counted(written, 'transaction')} to {output}")
