"""A motif's text, parsed to a checked tree.

    pattern = term { ";" term }
    term    = [ "!" ] vertex { edge vertex }
    vertex  = "(" [ name ] ")"
    edge    = [ "<" ] "-[" [ name ] [ "*" number [ ".." number ] ] "]-" [ ">" ]

This is GraphFrames' grammar, with chains, and with lengths allowed in every term.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from perron.model.errors import InputError
from perron.model.text import printable, quoted

MAX_CHARACTERS = 2_000
MAX_EDGES = 16  # with every range at its longest; a lone vertex counts as one
MAX_SHAPES = 64  # combinations of the ranges' lengths

_NAME, _NUMBER, _SPACE = re.compile(r"[A-Za-z0-9_]+"), re.compile(r"[0-9]+"), re.compile(r"\s*")
_CONTEXT = 30  # characters shown on each side of a fault

Direction = Literal["forward", "backward", "either"]


@dataclass(frozen=True)
class Vertex:
    name: str | None
    at: int  # its place in the text, which also tells anonymous vertices apart


@dataclass(frozen=True)
class Edge:
    name: str | None
    left: Vertex
    right: Vertex
    direction: Direction
    lengths: range | None  # of a walk, such as *1..3
    at: int


@dataclass(frozen=True)
class Term:
    first: Vertex
    edges: tuple[Edge, ...]
    negated: bool

    @property
    def parts(self) -> list[Vertex | Edge]:
        return [self.first, *(part for edge in self.edges for part in (edge, edge.right))]


@dataclass(frozen=True)
class Pattern:
    terms: tuple[Term, ...]

    @property
    def named(self) -> dict[str, Vertex | Edge]:
        """Each name's first use, in the order of the text. These are the result's columns."""
        named: dict[str, Vertex | Edge] = {}
        for term in self.terms:
            for part in term.parts:
                if part.name:
                    named.setdefault(part.name, part)
        return named


def parse(text: str) -> Pattern:
    """Raises InputError, which points at the column of the fault."""
    if not isinstance(text, str):
        raise InputError(f"A pattern is text such as '(a)-[]->(b)', not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The pattern has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
        )
    pattern = _Parser(text).pattern()
    for at, cause in _faults(pattern):
        raise _error(text, at, cause)
    return pattern


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.match(_SPACE)

    def pattern(self) -> Pattern:
        terms = [self.term()]
        while self.take(";") and self.at < len(self.text):
            terms.append(self.term())
        if self.at < len(self.text):
            raise self.expected("an edge such as -[]->, or ';'")
        return Pattern(tuple(terms))

    def term(self) -> Term:
        negated = self.take("!")
        first = self.vertex()
        edges: list[Edge] = []
        while self.text.startswith(("-", "<"), self.at):
            edges += self.edge(edges[-1].right if edges else first, negated)
        return Term(first, tuple(edges), negated)

    def vertex(self) -> Vertex:
        self.need("(", "'(' to begin a vertex")
        at, name = self.at, self.match(_NAME)
        self.need(")", "')'" if name else "a name or ')'")
        return Vertex(name, at)

    def edge(self, left: Vertex, negated: bool) -> list[Edge]:
        """One edge; or for <-[e]-> the pair e1 and e2, one each way."""
        start, backward = self.at, self.take("<")
        self.need("-", "'-'")
        self.need("[", "'[', as in -[]->")
        at, name = self.at, self.match(_NAME)
        lengths = self.lengths() if self.take("*") else None
        self.need("]", "']'")
        self.need("-", "'-' or '->'")
        forward = self.take(">")
        direction: Direction = "forward" if forward else "backward" if backward else "either"
        edge = Edge(name, left, self.vertex(), direction, lengths, at)
        if not (forward and backward):
            return [edge]
        if negated:
            cause = "a negated edge cannot point both ways. For no edge either way, write -[]-"
            raise _error(self.text, start, cause)
        return [
            replace(edge, name=name and f"{name}1"),
            replace(edge, name=name and f"{name}2", direction="backward"),
        ]

    def lengths(self) -> range:
        at, low = self.at, self.number()
        high = self.number() if self.take("..") else low
        if not 1 <= low <= high:
            raise _error(self.text, at, "a length is at least 1, and a range rises, as in *1..3")
        if high > MAX_EDGES:
            raise _error(self.text, at, f"a walk can have at most {MAX_EDGES} edges")
        return range(low, high + 1)

    def number(self) -> int:
        if (digits := self.match(_NUMBER)) is None:
            raise self.expected("a number (a walk needs both bounds, as in *3 or *1..3)")
        return int(digits)

    def match(self, token: re.Pattern[str]) -> str | None:
        if not (found := token.match(self.text, self.at)):
            return None
        self.at = found.end()
        if token is not _SPACE:
            self.match(_SPACE)
        return found.group()

    def take(self, symbol: str) -> bool:
        return self.match(re.compile(re.escape(symbol))) is not None

    def need(self, symbol: str, description: str) -> None:
        if not self.take(symbol):
            raise self.expected(description)

    def expected(self, description: str) -> InputError:
        found = quoted(self.text[self.at]) if self.at < len(self.text) else "the end"
        return _error(self.text, self.at, f"expected {description}, but found {found}")


def _faults(pattern: Pattern) -> Iterator[tuple[int, str]]:
    """What the grammar lets through and has no meaning, or is too big."""
    seen: dict[str, Vertex | Edge] = {}
    size, ranges = 0, []
    for term in pattern.terms:
        if not any(part.name for part in term.parts):
            yield term.first.at, "this term names nothing. Name a vertex or an edge, as in (a)"
        if term.negated and not term.edges:
            yield term.first.at, "only an edge can be negated, as in !(a)-[]->(b)"
        for part in term.parts:
            if part.name and (cause := _clash(seen.setdefault(part.name.lower(), part), part)):
                yield part.at, cause
            if isinstance(part, Edge):
                if term.negated and part.name:
                    yield part.at, "a negated edge is absent, so it cannot have a name. Write []"
                ranges.append(part.lengths or range(1, 2))
                size += ranges[-1][-1]
            size += not term.edges
            if size > MAX_EDGES:
                yield part.at, f"a pattern can have at most {MAX_EDGES} edges and lone vertices"
            if math.prod(map(len, ranges)) > MAX_SHAPES:
                yield part.at, f"the ranges' lengths can combine in at most {MAX_SHAPES} ways"


def _clash(first: Vertex | Edge, again: Vertex | Edge) -> str | None:
    if first is again:
        return None
    if first.name != again.name:
        return f"{quoted(first.name)} and {quoted(again.name)} differ only in case. Rename one"
    if isinstance(first, Edge) or isinstance(again, Edge):
        kind = "an edge" if isinstance(first, Edge) else "a vertex"
        return f"{quoted(again.name)} already names {kind}. Only a vertex can be used again"
    return None


def _error(text: str, at: int, cause: str) -> InputError:
    start, end = max(0, at - _CONTEXT), at + _CONTEXT
    marked = f"{'…' * (start > 0)}{text[start:at]}▶{text[at:end]}{'…' * (end < len(text))}"
    return InputError(f"Column {at + 1} of the pattern '{printable(marked)}': {cause}.")
