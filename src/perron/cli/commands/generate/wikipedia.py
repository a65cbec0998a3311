from typing import Annotated

import typer

from perron.cli.console import note, progress_bar
from perron.cli.options import option
from perron.model.text import counted


def register(app: typer.Typer) -> None:
    app.command()(wikipedia)


def wikipedia(
    output: Annotated[
        str,
        option(
            "-o",
            "--output",
            metavar="FILE",
            help=".html (a page a line) or .xml (an export); may add .bz2, .gz or .zst.",
        ),
    ],
    pages: Annotated[int | None, option(metavar="N", help="How many.  [default: 1000]")] = None,
    size: Annotated[
        str | None,
        option("--size", metavar="SIZE", help="Or about this much text, such as 100MB or 1GB."),
    ] = None,
    seed: Annotated[int, option(metavar="N", help="The same seed gives the same file.")] = 0,
) -> None:
    """Write a dump for perron build wikipedia, with hubs, missing pages and links to drop.

    \b
    Examples:
      perron generate wikipedia -o pages.html.bz2
      perron generate wikipedia --size 1GB --seed 7 -o export.xml.bz2
    """
    from perron.jobs.generate.wikipedia import generate_wikipedia

    with progress_bar():
        written = generate_wikipedia(output, pages=pages, size=size, seed=seed)
    note(f"Wrote {counted(written, 'page')} to {output}")
