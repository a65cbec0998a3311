"""One module for each command, with `register(app)`. A package is a group of commands."""

import importlib
import inspect
import pkgutil

import typer


def register_all(package: str, app: typer.Typer) -> None:
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        importlib.import_module(f"{package}.{module.name}").register(app)
    for command in app.registered_commands:
        # Left to itself, the list of commands cuts each summary off at the end of its line.
        summary = inspect.getdoc(command.callback) or ""
        command.short_help = " ".join(summary.partition("\n\n")[0].split())


def register_group(package: str, app: typer.Typer, help: str) -> None:
    group = typer.Typer(help=help, no_args_is_help=True, rich_markup_mode=None)
    register_all(package, group)
    app.add_typer(group, name=package.rpartition(".")[2])
