"""Finds the manual's pages, and the examples on them."""

import re
import shlex
from dataclasses import dataclass

import typer

from perron.cli.main import build_app
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PERRON = typer.main.get_command(build_app())
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Example:
    place: str
    code: str
    is_python: bool = False
    shown: tuple[str, ...] = ()  # the lines that the page says it prints

    @property
    def words(self):
        return shlex.split(self.code, comments=True)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples_on(page):
    """Each Python block, each line of a shell block, and each `$ command` with its output."""
    text = page.read_text(encoding="utf-8")
    for block in FENCE.finditer(text):
        language, body = block.groups()
        line = text.count("\n", 0, block.start()) + 1
        place = f"{name_of(page)}:{line}"
        if language == "python":
            yield Example(place, body, is_python=True)
        elif body.startswith("$ "):
            for exchange in re.split(r"^\$ (?:\.venv/bin/)?", body, flags=re.MULTILINE)[1:]:
                command, *shown = logical_lines(exchange)
                yield Example(place, command, shown=tuple(shown))
        elif language == "sh":
            yield from (Example(place, command) for command in logical_lines(body))
        else:
            assert not re.match(r"perron\b", body), f"{place}: mark this block as sh or python"


def logical_lines(text):
    return [line for line in re.sub(r"\\\n\s*", "", text).splitlines() if line.strip()]


def parse(arguments):
    """Raise unless the command exists and takes these options. Nothing is run."""
    command = PERRON
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context(command.name, list(arguments))


def commands(command=PERRON):
    yield command
    for child in getattr(command, "commands", {}).values():
        yield from commands(child)
