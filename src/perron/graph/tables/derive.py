"""New graphs from one in a SQL engine. See `forms.Derivations`."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from perron.engines.sql import Scope, Table
from perron.expressions import types
from perron.graph.tables.graph import NUMBER, TableGraph, graph_scope
from perron.io.backend import Backend
from perron.model.arrays import Array

_OLD = "__old"  # a vertex's number in the graph that it came from


def schemas(graph: TableGraph) -> tuple[pa.Schema, pa.Schema]:
    vertices, edges = map(graph.db.engine.schema, (graph.vertex_table, graph.edge_table))
    return pa.schema(list(vertices)[2:]), pa.schema(list(edges)[2:])


def reverse(graph: TableGraph) -> TableGraph:
    with graph_scope(graph.db.engine) as db:
        columns = _columns(db, "e", graph.attributes(graph.edge_table))
        edges = db.view(f"SELECT e.dst AS src, e.src AS dst{columns} FROM {graph.edge_table} e")
        edges.rows = graph.edge_count
        return _derived(graph, db, graph.vertex_table, edges, borrows=True)


def subgraph(graph: TableGraph, vertices: Any, edges: Any, backend: Backend) -> TableGraph:
    from perron.graph.tables.predicates import edges_where, vertices_where

    kept = str(graph.edge_table) if edges is None else f"({edges_where(graph, edges, 'edges')})"
    if vertices is not None:
        return _induced(graph, vertices_where(graph, vertices, "vertices"), kept)
    with graph_scope(graph.db.engine) as db:
        table = db.place(f"SELECT * FROM {kept}", by=())
        return _derived(graph, db, graph.vertex_table, table, borrows=True)


def among(graph: TableGraph, vertices: Array | str) -> TableGraph:
    """The numbers may also be those that a query gives."""
    with Scope(graph.db.engine) as db:
        if not isinstance(vertices, str):
            loaded = graph.placement.load(db, pa.table({"v": pa.array(vertices, pa.int64())}))
            vertices = f"SELECT v FROM {loaded}"
        rows = f"SELECT * FROM {graph.vertex_table} WHERE {NUMBER} IN ({vertices})"
        return _induced(graph, rows, str(graph.edge_table))


def ego(graph: TableGraph, centres: list[int], hops: int, ways: Sequence[str]) -> TableGraph:
    ends = [("src", "dst") if way == "out" else ("dst", "src") for way in ways]
    with Scope(graph.db.engine) as db:
        seen = db.load(pa.table({"v": pa.array(centres, pa.int64())}))
        for _ in range(hops):
            steps = "".join(
                f""" UNION SELECT {db.engine.small(s=seen)} a.{far}
                     FROM {graph.arcs} a JOIN {seen} s ON a.{near} = s.v"""
                for near, far in ends
            )
            before, seen = seen.rows, db.store(f"SELECT v FROM {seen}{steps}")
            db.keep_only([seen])
            if seen.rows == before:
                break
        return among(graph, f"SELECT v FROM {seen}")


def drop_isolated(graph: TableGraph) -> TableGraph:
    return among(graph, f"SELECT v FROM {graph.degrees} WHERE degree > 0")


def with_common_ids(graph: TableGraph, kind: pa.DataType) -> TableGraph:
    """Loading in SQL has done it: there, an empty table has a say in the ids' type."""
    return graph


def shared_id(graph: TableGraph, other: TableGraph) -> Any:
    ids = f"SELECT id FROM {other.vertex_table}"
    return graph.db.value(f"SELECT MIN(id) FROM {graph.vertex_table} WHERE id IN ({ids})")


def with_attributes(graph: TableGraph, other: TableGraph, kept: list[str]) -> TableGraph:
    with graph_scope(graph.db.engine) as db:
        columns = _columns(db, "x", kept) + _columns(db, "o", other.vertex_attributes)
        vertices = db.store(f"""
            SELECT x.{NUMBER}, x.id{columns}
            FROM {graph.vertex_table} x LEFT JOIN {other.vertex_table} o ON x.id = o.id
        """)
        return _derived(graph, db, vertices, graph.edge_table, borrows=True)


def union(graph: TableGraph, other: TableGraph, vertex: pa.Schema, edge: pa.Schema) -> TableGraph:
    with graph_scope(graph.db.engine) as db:
        old, new = (
            f"{_fitted(db, 'x', part.vertex_table, vertex)} FROM {part.vertex_table} x"
            for part in (graph, other)
        )
        # An empty graph's ids have no say in the type, but its attributes have.
        everyone = f"SELECT NULL AS id{old} UNION ALL SELECT id{new}"
        if graph.vertex_count:
            unseen = f"{new} ANTI JOIN {graph.vertex_table} y USING (id)"
            everyone = f"SELECT id{old} UNION ALL SELECT id{unseen}"
        vertices = db.own(db.engine.number(everyone, "id", NUMBER))
        parts = []
        for part in (graph, other):
            edges, columns = str(part.edge_table), _fitted(db, "e", part.edge_table, edge)
            numbers = f"""(
                SELECT x.{NUMBER}, y.{NUMBER} AS {_OLD}
                FROM {vertices} x JOIN {part.vertex_table} y USING (id))"""
            if part.vertex_count:
                parts.append(_renumbered(db, edges, columns, numbers, vertices))
            else:
                parts.append(f"SELECT e.src, e.dst{columns} FROM {edges} e")
        return _derived(graph, db, vertices, db.store(" UNION ALL ".join(parts)), borrows=False)


def _induced(graph: TableGraph, vertices: str, edges: str) -> TableGraph:
    """Some rows of `vertex_table`, and those of `edges` that stay among them."""
    with graph_scope(graph.db.engine) as db:
        columns = _columns(db, "x", ["id", *graph.vertex_attributes])
        kept = f"SELECT {NUMBER} AS {_OLD}{columns} FROM ({vertices}) x"
        numbered = db.own(db.engine.number(kept, _OLD, NUMBER))
        vertex_table = db.view(f"SELECT {NUMBER}{columns} FROM {numbered} x")
        vertex_table.rows = numbered.rows
        attributes = _columns(db, "e", graph.attributes(graph.edge_table))
        edge_table = db.store(_renumbered(db, edges, attributes, str(numbered), numbered))
        return _derived(graph, db, vertex_table, edge_table, borrows=False)


def _renumbered(db: Scope, edges: str, attributes: str, numbers: str, size: Table) -> str:
    return f"""
        SELECT {db.engine.small(s=size, d=size)} s.{NUMBER} AS src, d.{NUMBER} AS dst{attributes}
        FROM {edges} e JOIN {numbers} s ON e.src = s.{_OLD} JOIN {numbers} d ON e.dst = d.{_OLD}
    """


def _columns(db: Scope, alias: str, names: list[str]) -> str:
    """To follow another column."""
    return "".join(f", {alias}.{db.dialect.quote(name)}" for name in names)


def _fitted(db: Scope, alias: str, table: Table, wanted: pa.Schema) -> str:
    """Like `_columns`, widened to these types. A column that the table lacks is null."""
    own = {field.name: types.plain(field.type) for field in db.engine.schema(table)}
    columns = ""
    for field in wanted:
        name, kind = db.dialect.quote(field.name), types.plain(field.type)
        value = f"{alias}.{name}" if field.name in own else "NULL"
        if own.get(field.name, kind) != kind:
            value = f"CAST({value} AS {types.spelt(kind, db.dialect)})"
        columns += f", {value} AS {name}"
    return columns


def _derived(
    graph: TableGraph, db: Scope, vertices: Table, edges: Table, borrows: bool
) -> TableGraph:
    derived = TableGraph(db, vertices, edges, graph.directed, graph.weight)
    derived.placement = graph.placement.like(derived)
    derived.lender = graph if borrows else None
    return derived
