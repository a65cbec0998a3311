import typer

from perron.cli.commands import register_group

HELP = """Write seeded synthetic input of a chosen size.

\b
Example:
  perron generate graph -o edges.txt
"""


def register(app: typer.Typer) -> None:
    register_group(__name__, app, HELP)
