"""The list of commands in `perron --help`, by the question that each answers."""

import inspect
from typing import Any

from typer.core import TyperGroup

QUESTIONS = {
    "What is in my file?": "info degrees draw",
    "Who matters most?": "pagerank katz eigenvector hits",
    "Who are the brokers?": "betweenness closeness",
    "Which groups are there?": "leiden components communities cores triangles",
    "How do I get there?": "route distances paths",
    "Where is this pattern, or a ring?": "find cycles",
    "What is like this?": "similar embed",
    "What do I take away?": "scores compare export report",
    "How do I get a graph from raw data?": "build sql density learn generate",
    "Why is my Spark job slow?": "diagnose experiment",
}


class ByQuestion(TyperGroup):
    """A command that no question names comes last."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        left = dict(self.commands)
        groups = {
            question: {name: left.pop(name) for name in names.split() if name in left}
            for question, names in QUESTIONS.items()
        }
        width = max(map(len, self.commands))
        with formatter.section("Commands"):
            for question, members in (groups | {"What else?": left}).items():
                if members:
                    formatter.write_paragraph()
                    formatter.write_text(question)
                    with formatter.indentation():
                        formatter.write_dl(
                            [(n.ljust(width), _summary(c)) for n, c in members.items()]
                        )


def _summary(command: Any) -> str:
    return " ".join(inspect.cleandoc(command.help or "").partition("\n\n")[0].split())
