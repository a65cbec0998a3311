"""Edges and vertices, joined one at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from perron.engines.dialect import DUCKDB, Dialect
from perron.engines.sql import Table
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.query.motifs.pattern import Direction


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
    has_degrees: bool = False  # the edges have __src_degree and __dst_degree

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


class Chain:
    """A FROM clause that grows by one join at a time."""

    def __init__(self, tables: Tables, prefix: str = "h") -> None:
        self.tables, self.prefix = tables, prefix
        self.conditions: list[str] = []
        self._joins: list[str] = []
        self._vertex_aliases: list[str] = []
        self._held: dict[tuple[Any, ...], str] = {}  # SQL, by what it is and whose

    @property
    def keys(self) -> dict[str, str]:
        """The column that each variable is bound to."""
        return {part[1]: sql for part, sql in self._held.items() if part[0] == "key"}

    def degree(self, variable: str) -> str:
        return self._held["degree", variable]

    def select(self, values: Sequence[str]) -> str:
        hint = self.tables.hint(self._vertex_aliases) if self._vertex_aliases else ""
        where = " AND ".join(self.conditions) or "TRUE"
        return f"SELECT {hint} {', '.join(values)} FROM {' '.join(self._joins)} WHERE {where}"

    def follow(self, hop: Hop) -> None:
        tables, ends = self.tables, [(hop.left, "l"), (hop.right, "r")]
        alias = self.join(arcs(tables, hop.direction if tables.directed else "either"), ends)
        for variable, end in ends * tables.has_degrees:
            self._held.setdefault(("degree", variable), f"{alias}.{end}_degree")
        if hop.name:
            self._held["ahead", hop] = f"{alias}.ahead"
            for at, field in enumerate(tables.edge_fields):
                self._held["edge", hop, field] = f"{alias}.f{at}"

    def vertex(self, variable: str) -> dict[str, str]:
        """The SQL of its fields."""
        tables = self.tables
        if ("vertex", variable, "id") not in self._held:
            alias = self.join(tables.vertices, [(variable, tables.key)])
            self._vertex_aliases.append(alias)
            for field in tables.vertex_fields:
                self._held["vertex", variable, field] = f"{alias}.{tables.dialect.quote(field)}"
        return {field: self._held["vertex", variable, field] for field in tables.vertex_fields}

    def edge(self, hop: Hop) -> dict[str, str]:
        """A named hop's fields. Its ends are as they are stored, whichever way it was followed."""
        fields = {field: self._held["edge", hop, field] for field in self.tables.edge_fields}
        if self.tables.key != "id":
            left, right = (self.vertex(variable)["id"] for variable in hop[:2])
            fields["src"] = f"CASE WHEN {self._held['ahead', hop]} THEN {left} ELSE {right} END"
            fields["dst"] = f"CASE WHEN {self._held['ahead', hop]} THEN {right} ELSE {left} END"
        return fields

    def include(self, *cases: "Chain") -> Self:
        """Join the rows of chains that hold the same parts.

        The engine does their joins first, but still moves filters inside.
        """
        columns = {part: f"c{at}" for at, part in enumerate(cases[0]._held)}
        # Spark joins as written. DuckDB reorders through a subquery, but not a union or an UNNEST.
        is_open = self.tables.dialect is DUCKDB and len(cases) == 1 and len(cases[0]._joins) > 1
        fence = ["UNNEST([TRUE]) AS fence"] * is_open
        rows = " UNION ALL ".join(
            case.select([f"{case._held[part]} AS {name}" for part, name in columns.items()] + fence)
            for case in cases
        )
        bindings = [(part[1], name) for part, name in columns.items() if part[0] == "key"]
        alias = self.join(f"({rows})", bindings)
        for part, name in columns.items():
            self._held.setdefault(part, f"{alias}.{name}")
        return self

    def sealed(self) -> "Chain":
        """The same rows, to be made before any further join."""
        return Chain(self.tables, self.prefix).include(self)

    def join(self, table: str, bindings: Sequence[tuple[str, str]]) -> str:
        """Join a table, some of whose columns are variables. Returns its alias."""
        alias, equalities = f"{self.prefix}{len(self._joins)}", []
        for variable, column in bindings:
            key = f"{alias}.{column}"
            if (bound := self._held.setdefault(("key", variable), key)) != key:
                equalities.append(f"{key} = {bound}")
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

    def way(left: str, right: str) -> str:
        degrees = f", __{left}_degree AS l_degree, __{right}_degree AS r_degree"
        return (
            f"SELECT {left} AS l, {right} AS r, {left == 'src'} AS ahead{fields}"
            f"{degrees * tables.has_degrees} FROM {tables.edges}"
        )

    ahead, back = way("src", "dst"), way("dst", "src")
    ways = {"forward": ahead, "backward": back}
    return f"({ways.get(direction, f'{ahead} UNION ALL {back} WHERE src <> dst')})"
