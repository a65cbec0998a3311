from pathlib import Path
from typing import Annotated

import typer

from perron.cli.console import note
from perron.cli.options import option


def report(
    records: Annotated[
        list[Path], typer.Argument(metavar="RECORD", help="Files written by --record.")
    ],
    output: Annotated[
        Path, option("-o", "--output", metavar="FILE.html", help="The page to write.")
    ],
    top: Annotated[int, option(metavar="K", help="Rows to show, of the 100 in a record.")] = 20,
) -> None:
    """Show one run, or several side by side, as an offline HTML page.

    \b
    Examples:
      perron report run.json -o run.html
      perron report before-*.json after-*.json -o comparison.html
    """
    from perron.reports import runs

    runs.report(records, output, top=top)
    note(f"Wrote {output}.")
