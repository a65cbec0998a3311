"""One module for each command, which is its function of the same name.

A package is a group of commands, and adds itself with `register(app)`.
"""

import importlib
import inspect
import pkgutil

import typer

from perron.cli.options import with_shared_options


def register_all(package: str, app: typer.Typer, wanted: str = "") -> None:
    """Only the `wanted` command if there is one: building the others would slow every start."""
    modules = list(pkgutil.iter_modules(importlib.import_module(package).__path__))
    for found in [module for module in modules if module.name == wanted] or modules:
        module = importlib.import_module(f"{package}.{found.name}")
        if found.ispkg:
            module.register(app)
        else:
            app.command()(with_shared_options(getattr(module, found.name)))
    for command in app.registered_commands:
        # Left to itself, the list of commands cuts each summary off at the end of its line.
        summary = inspect.getdoc(command.callback) or ""
        command.short_help = " ".join(summary.partition("\n\n")[0].split())


def register_group(package: str, app: typer.Typer, help: str) -> None:
    group = typer.Typer(help=help, no_args_is_help=True, rich_markup_mode=None)
    register_all(package, group)
    app.add_typer(group, name=package.rpartition(".")[2])
