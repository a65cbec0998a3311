from typing import Annotated

from perron.cli.commands.generate import Seed, output_file, write
from perron.cli.options import option


def transactions(
    output: Annotated[str, output_file(".csv, .tsv, .psv, .parquet, or .txt (commas, no header)")],
    rows: Annotated[int, option(metavar="N", help="How many; about 60 bytes each.")] = 1_000_000,
    customers: Annotated[int, option(metavar="N", help="Numbered from 1 to N.")] = 50_000,
    seed: Seed = 0,
) -> None:
    """Write purchases for perron sql: id, customer, total, items and description.

    \b
    Examples:
      perron generate transactions -o transactions.csv
      perron generate transactions --rows 5000000 --customers 500000 -o transactions.parquet
    """
    from perron.jobs.generate.transactions import generate_transactions

    write("transaction", generate_transactions, output, rows=rows, customers=customers, seed=seed)
