"""A script as statements, with its parameters bound. The SQL itself is left to the engine."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from perron.engines.dialect import Dialect
from perron.jobs.sql.parameters import literal
from perron.model.errors import InputError, warn
from perron.model.text import listed

# Strings and quoted names, inside which nothing else counts. An unclosed one runs to the end.
_QUOTED = {
    "duckdb": r"""[eE]'(?:[^'\\]|\\.|'')*'?|'[^']*'?|"[^"]*"?"""
    r"|(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?:(?P=tag)|\Z)",
    "spark": r"""[rR]'[^']*'?|[rR]"[^"]*"?|'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|`[^`]*`?""",
}
_PARAMETER = {"duckdb": r"\$", "spark": r"(?:\$|(?<![\w:)\]`]):)"}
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


def has_keyword(sql: str, keyword: str, dialect: Dialect) -> bool:
    """Outside strings, quoted names and comments."""
    return any(text.upper() == keyword for _, text, _ in _tokens(sql, dialect))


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
