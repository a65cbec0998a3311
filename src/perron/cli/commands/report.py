from pathlib import Path
from typing import Annotated

import typer

from perron.cli.console import note
from perron.model.files import check_target


def register(app: typer.Typer) -> None:
    app.command()(report)


def report(
    records: Annotated[
        list[Path], typer.Argument(metavar="RECORD", help="Files written by --record.")
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE.html", help="The page to write.")
    ],
) -> None:
    """Show one run, or several side by side, as an offline HTML page.

    \b
    Examples:
      perron report run.json -o run.html
      perron report before-*.json after-*.json -o comparison.html
    """
    from perron.reports.runs import read_whole_record, write_report

    check_target(output, records)
    write_report([read_whole_record(path) for path in records], output)
    note(f"Wrote {output}.")
