import typer

from perron.cli.commands import register_group


def register(app: typer.Typer) -> None:
    register_group(__name__, app, "Turn raw data into a graph folder.")
