"""A pattern as one query: a join for each edge, and a branch of a union for each set of lengths.

The query's columns are plain, one for each field of each name. Both engines push a filter on plain
columns through the union and into the joins, and leave out the columns that nothing reads.
"""

import itertools
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple, Self

from perron.engines.dialect import Dialect
from perron.engines.sql import Table
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.query.motifs.pattern import Direction, Edge, Pattern, Term, Vertex


@dataclass(frozen=True)
class Tables:
    """What a pattern is matched against. The edges' src and dst refer to the vertices' `key`."""

    dialect: Dialect
    vertices: str
    key: str
    vertex_fields: Sequence[str]
    edges: str
    edge_fields: Sequence[str]
    directed: bool = True
    hint: Callable[[list[str]], str] = lambda _: ""  # for these aliases of `vertices`

    @classmethod
    def of(cls, graph: TableGraph, edges: Table | None = None) -> Self:
        """A graph's, or with only some rows of its `edge_table`."""
        return cls(
            graph.db.dialect,
            str(graph.vertex_table),
            NUMBER,
            ["id", *graph.vertex_attributes],
            str(edges or graph.edge_table),
            ["src", "dst", *graph.attributes(graph.edge_table)],
            graph.directed,
            lambda aliases: graph.db.engine.small(**dict.fromkeys(aliases, graph.vertex_table)),
        )


class Hop(NamedTuple):
    """One edge of the graph, between two variables. A name is a variable; so is `#3`."""

    left: str
    right: str
    direction: Direction
    name: str | None


class Joins:
    def __init__(self, pattern: Pattern, tables: Tables) -> None:
        self.pattern, self.tables = pattern, tables
        self.columns: dict[str, str | dict[str, str]] = {}  # a walk is one column: its edges
        for at, (name, part) in enumerate(pattern.named.items()):
            fields = tables.vertex_fields if isinstance(part, Vertex) else tables.edge_fields
            is_walk = isinstance(part, Edge) and part.lengths
            self.columns[name] = (
                f"m{at}" if is_walk else {f: f"m{at}_{n}" for n, f in enumerate(fields)}
            )

    def sql(self, condition: str = "TRUE", reads: Set[str] = frozenset()) -> str:
        """A struct for each name. `condition` is SQL that `reads` some of `columns`."""
        dialect = self.tables.dialect
        filtered = [
            name
            for name, held in self.columns.items()
            if not reads.isdisjoint([held] if isinstance(held, str) else held.values())
        ]
        edges = [edge for term in self.pattern.terms if not term.negated for edge in term.edges]
        branches = " UNION ALL ".join(self._branch(hops, filtered) for hops in _shapes(edges))
        values = (
            f"{held if isinstance(held, str) else dialect.struct(held)} AS {dialect.quote(name)}"
            for name, held in self.columns.items()
        )
        return f"SELECT {', '.join(values)} FROM ({branches}) WHERE {condition}"

    def _branch(self, hops: list[Hop], filtered: Collection[str]) -> str:
        """Filtered vertices are joined as early as can be, and the others last of all."""
        chain = Chain(self.tables, "h")
        named = [name for name, part in self.pattern.named.items() if isinstance(part, Vertex)]
        aliases = {}
        for at in _joining_order(hops, filtered):
            aliases[at] = chain.follow(hops[at])
            for variable in hops[at][:2]:
                if variable in filtered:
                    chain.vertex(variable)
        values = []
        for name, held in self.columns.items():
            if name in named:
                rows = [chain.vertex(name)]
            else:
                rows = [chain.edge(h, aliases[at]) for at, h in enumerate(hops) if h.name == name]
            if isinstance(held, str):
                walk = self.tables.dialect.array(map(self.tables.dialect.struct, rows))
                values.append(f"{walk} AS {held}")
            else:
                values += [f"{value} AS {held[field]}" for field, value in rows[0].items()]
        for term in self.pattern.terms:
            if term.negated:
                chain.conditions += self._absent(term, {name: chain.keys[name] for name in named})
        return chain.select(values)

    def _absent(self, term: Term, keys: dict[str, str]) -> Iterator[str]:
        for hops in _shapes(term.edges):
            chain = Chain(self.tables, "n")
            for hop in hops:
                chain.follow(hop)
            chain.conditions += [
                f"{chain.keys[name]} = {key}" for name, key in keys.items() if name in chain.keys
            ]
            yield f"NOT EXISTS ({chain.select(['1'])})"


class Chain:
    """A FROM clause that grows by one join at a time."""

    def __init__(self, tables: Tables, prefix: str) -> None:
        self.tables, self.prefix = tables, prefix
        self.keys: dict[str, str] = {}  # the column that each variable is bound to
        self.conditions: list[str] = []
        self._joins: list[str] = []
        self._vertices: dict[str, str] = {}  # aliases

    def select(self, values: list[str]) -> str:
        hint = self.tables.hint(list(self._vertices.values())) if self._vertices else ""
        where = " AND ".join(self.conditions) or "TRUE"
        return f"SELECT {hint} {', '.join(values)} FROM {' '.join(self._joins)} WHERE {where}"

    def follow(self, hop: Hop) -> str:
        direction = hop.direction if self.tables.directed else "either"
        return self._join(arcs(self.tables, direction), [(hop.left, "l"), (hop.right, "r")])

    def vertex(self, variable: str) -> dict[str, str]:
        """The SQL of its fields."""
        tables = self.tables
        if variable not in self._vertices:
            self._vertices[variable] = self._join(tables.vertices, [(variable, tables.key)])
        alias = self._vertices[variable]
        return {field: f"{alias}.{tables.dialect.quote(field)}" for field in tables.vertex_fields}

    def edge(self, hop: Hop, alias: str) -> dict[str, str]:
        """The SQL of its fields. Its ends are as they are stored, whichever way it was followed."""
        fields = {field: f"{alias}.f{at}" for at, field in enumerate(self.tables.edge_fields)}
        if self.tables.key != "id":
            left, right = (self.vertex(variable)["id"] for variable in hop[:2])
            fields["src"] = f"CASE WHEN {alias}.ahead THEN {left} ELSE {right} END"
            fields["dst"] = f"CASE WHEN {alias}.ahead THEN {right} ELSE {left} END"
        return fields

    def _join(self, table: str, bindings: list[tuple[str, str]]) -> str:
        alias, equalities = f"{self.prefix}{len(self._joins)}", []
        for variable, column in bindings:
            key = f"{alias}.{column}"
            if self.keys.setdefault(variable, key) != key:
                equalities.append(f"{key} = {self.keys[variable]}")
        if not self._joins:
            self.conditions += equalities
            self._joins.append(f"{table} {alias}")
        elif equalities:
            self._joins.append(f"JOIN {table} {alias} ON {' AND '.join(equalities)}")
        else:
            self._joins.append(f"CROSS JOIN {table} {alias}")
        return alias


def arcs(tables: Tables, direction: Direction) -> str:
    """(l, r, ahead, f0, f1...): each way to follow an edge from l to r. A loop has one."""
    fields = "".join(
        f", {tables.dialect.quote(name)} AS f{at}" for at, name in enumerate(tables.edge_fields)
    )
    ahead = f"SELECT src AS l, dst AS r, TRUE AS ahead{fields} FROM {tables.edges}"
    back = f"SELECT dst AS l, src AS r, FALSE AS ahead{fields} FROM {tables.edges}"
    ways = {"forward": ahead, "backward": back}
    return f"({ways.get(direction, f'{ahead} UNION ALL {back} WHERE src <> dst')})"


def _shapes(edges: Sequence[Edge]) -> Iterator[list[Hop]]:
    """The hops for each way to choose the walks' lengths."""
    for lengths in itertools.product(*(edge.lengths or [1] for edge in edges)):
        hops = []
        for at, (edge, length) in enumerate(zip(edges, lengths, strict=True)):
            left, right = (end.name or f"#{end.at}" for end in (edge.left, edge.right))
            stops = [left, *(f"#{at}.{step}" for step in range(1, length)), right]
            hops += [Hop(*ends, edge.direction, edge.name) for ends in itertools.pairwise(stops)]
        yield hops


def _joining_order(hops: list[Hop], filtered: Collection[str]) -> Iterator[int]:
    """Spark joins in the order written: start at a filter, and close each cycle at once."""
    bound: set[str] = set()
    waiting = list(range(len(hops)))

    def promise(at: int) -> tuple[int, int]:
        left, right, _, name = hops[at]
        return (left in bound) + (right in bound), sum(n in filtered for n in (left, right, name))

    while waiting:
        waiting.remove(best := max(waiting, key=promise))
        bound.update(hops[best][:2])
        yield best
