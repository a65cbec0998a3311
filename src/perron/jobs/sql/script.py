"""A script as statements, with its parameters bound. The SQL itself is left to the engine."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from numbers import Integral, Real
from typing import Any

from perron.engines.dialect import SPARK, Dialect, double
from perron.model.errors import InputError, warn
from perron.model.text import listed, quoted

# Strings and quoted names, inside which nothing else counts. An unclosed one runs to the end.
_QUOTED = {
    "duckdb": r"""[eE]'(?:[^'\\]|\\.|'')*'?|'[^']*'?|"[^"]*"?"""
    r"|(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?:(?P=tag)|\Z)",
    "spark": r"""[rR]'[^']*'?|[rR]"[^"]*"?|'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|`[^`]*`?""",
}
_PARAMETER = {"duckdb": r"\$", "spark": r"(?:\$|(?<![\w:)\]`]):)"}
_BARE_NUMBER = r"-?(?:0|[1-9]\d*)(?P<fraction>\.\d+(?:[eE][+-]?\d+)?|[eE][+-]\d+)?"
_FILE_NAME = re.compile(r".*[^.]\.\w+")


@dataclass(frozen=True)
class Statement:
    text: str
    line: int  # where it begins, from 1

    @property
    def verb(self) -> str:
        return re.split(r"\W", self.text, maxsplit=1)[0].upper()


def statements_of(script: str, dialect: Dialect, params: Mapping[str, Any]) -> list[Statement]:
    statements, pieces, start, unused = [], list[str](), 0, set(params)
    for kind, text, at in [*_tokens(script, dialect), ("end", ";", len(script))]:
        if kind == "end":
            if pieces:
                statements.append(Statement("".join(pieces), _line_at(script, start)))
            pieces = []
        elif pieces or kind not in ("space", "comment"):
            start = start if pieces else at
            if kind == "parameter" and text[1:] in params:
                unused.discard(text[1:])
                text = literal(params[text[1:]], dialect)
            elif kind == "parameter" and text[0] == "$":
                raise InputError(
                    f"The parameter {text} has no value. Give --param {text[1:]}=VALUE."
                )
            pieces.append(text)
    if not statements:
        raise InputError("The query is empty. Give some SQL, such as 'SELECT * FROM t'.")
    if unused:
        warn(f"The query does not use the parameter {listed(sorted(unused))}. Write it as $name.")
    return statements


def files_named(statement: Statement, dialect: Dialect) -> Iterator[str]:
    """What may be files or globs that the engine reads by itself, as in FROM 'a.csv'."""
    bare = ""
    for kind, text, _ in _tokens(f"{statement.text} ", dialect):
        if kind == "other" and re.fullmatch(r"[\w.]+", text):
            bare += text
            continue
        inside = text.lstrip("eErR")[1:-1].replace("''", "'") if kind == "quoted" else ""
        yield from filter(_FILE_NAME.fullmatch, (bare, inside))
        bare = ""


def _line_at(script: str, place: int) -> int:
    return len(re.findall(r"\r\n?|\n", script[:place])) + 1


def _tokens(script: str, dialect: Dialect) -> Iterator[tuple[str, str, int]]:
    token = re.compile(
        rf"(?P<space>\s+)|(?P<comment>--[^\r\n]*|/\*)|(?P<end>;)|(?P<quoted>{_QUOTED[dialect.name]})"
        rf"|(?P<parameter>{_PARAMETER[dialect.name]}[^\W\d]\w*)|(?P<other>\w[\w$]*|.)",
        re.DOTALL,
    )
    at = 0
    while match := token.match(script, at):
        end = _comment_end(script, at) if match[0] == "/*" else match.end()
        yield str(match.lastgroup), script[at:end], at
        at = end


def _comment_end(script: str, start: int) -> int:
    """Both engines let comments nest."""
    depth = 0
    for mark in re.compile(r"/\*|\*/").finditer(script, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    line = _line_at(script, start)
    raise InputError(f"The comment on line {line} of the query never ends. Close it with */.")


def literal(value: Any, dialect: Dialect) -> str:
    """A value as SQL. Neither engine's own binding works inside a view's definition."""
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    if isinstance(value, Integral):
        return f"({int(value)})"
    if isinstance(value, Real):
        return double(float(value))
    if isinstance(value, datetime):
        plain, zoned = (
            ("TIMESTAMP_NTZ", "TIMESTAMP") if dialect is SPARK else ("TIMESTAMP", "TIMESTAMPTZ")
        )
        return f"CAST('{value.isoformat()}' AS {zoned if value.tzinfo else plain})"
    if isinstance(value, date):
        return f"CAST('{value.isoformat()}' AS DATE)"
    if not isinstance(value, str):
        raise InputError(f"{quoted(value)} cannot be a parameter. Give text, a number or a date.")
    # Unlike an expression, a plain literal is cast to the type that it is compared with.
    if dialect is SPARK:
        return "('" + re.sub(r"""[\\'$\x00-\x1f]""", lambda c: f"\\u{ord(c[0]):04x}", value) + "')"
    escaped = value.replace("\\", "\\\\").replace("'", "''").replace("\n", "\\n")
    return dialect.text(value) if "\0" in value else f" E'{escaped}'"


def parse_value(text: str) -> Any:
    """A --param is a number or a boolean if it is written as one, and text otherwise or in ''."""
    if number := re.fullmatch(_BARE_NUMBER, text, re.ASCII):
        return float(text) if number["fraction"] else int(text)
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1]
    return {"true": True, "false": False}.get(text.lower(), text)
