"""The API reference. `python -m tests.docs.api` writes it from the docstrings."""

import inspect
import re
import textwrap

import perron
from tests.support import ROOT

PAGE = ROOT / "docs" / "api.md"
OPENING = """# API reference

Every name in `perron.__all__`, from its docstring.
For `perron.graphframes`, see [GraphFrames](graphframes.md).
"""


def signature(name, function):
    parts, has_star = [], False
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not has_star:
            parts.append("*")
        has_star |= parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_POSITIONAL)
        if parameter.name != "self":
            parts.append(str(parameter.replace(annotation=parameter.empty)))
    lines = [f"`{name}({', '.join(parts)})`"]
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD and hasattr(parameter.annotation, "__args__"):
            keywords = sorted(parameter.annotation.__args__[0].__annotations__)
            lines.append(f"Options: {', '.join(f'`{keyword}`' for keyword in keywords)}.")
    return lines


def paragraphs(value):
    for block in filter(None, (inspect.getdoc(value) or "").split("\n\n")):
        title, _, rest = block.partition("\n")
        if block.startswith(">>>"):
            yield f"```pycon\n{block}\n```"
        elif title in ("Args:", "Raises:"):
            items = re.split(r"\n(?=\S)", textwrap.dedent(rest))
            named = (re.sub(r"^(\w+):", r"`\1`:", " ".join(item.split())) for item in items)
            yield "\n".join(f"- {'Raises ' * (title == 'Raises:')}{item}" for item in named)
        elif title == "Returns:":
            yield f"Returns: {' '.join(rest.split())}"
        else:
            yield block


def entry(name, value, level):
    yield f"{'#' * level} {name}"
    if inspect.isfunction(value):
        yield from signature(name, value)
    elif value is perron.Graph or value is perron.Message:
        yield from signature(name, value.__init__)
    yield from paragraphs(value)
    if inspect.isclass(value) and not issubclass(value, BaseException):
        for member, inner in inspect.getmembers_static(value):
            if not member.startswith("_") and (
                inspect.isfunction(inner) or type(inner) is property
            ):
                yield from entry(f"{name}.{member}", inner, level + 1)


def page():
    names = sorted((name for name in perron.__all__ if not name.startswith("_")), key=str.lower)
    blocks = (block for name in names for block in entry(name, getattr(perron, name), 2))
    return "\n\n".join([OPENING.strip(), *blocks]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
