from collections.abc import Callable
from typing import Annotated, Any, Concatenate, ParamSpec

import typer

from perron.cli.commands import register_group
from perron.cli.console import note, progress_bar
from perron.cli.options import option
from perron.model.text import counted

Options = ParamSpec("Options")
Seed = Annotated[int, option(metavar="N", help="The same seed gives the same file.")]

HELP = """Write seeded synthetic input of a chosen size.

\b
Example:
  perron generate graph -o edges.txt
"""


def register(app: typer.Typer) -> None:
    register_group(__name__, app, HELP)


def output_file(formats: str) -> Any:
    return option(
        "-o", "--output", metavar="FILE", help=f"{formats}; text may add .gz, .zst or .bz2."
    )


def write(
    unit: str,
    generate: Callable[Concatenate[str, Options], int],
    output: str,
    *given: Options.args,
    **options: Options.kwargs,
) -> None:
    with progress_bar():
        written = generate(output, *given, **options)
    note(f"Wrote {counted(written, unit)} to {output}.")
