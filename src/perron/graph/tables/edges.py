"""The same vertices with other edges, in a SQL engine. See `reshape.EdgeEdits`."""

import math
from typing import Any

import pyarrow as pa

from perron.engines.dialect import double
from perron.engines.sql import Scope, Table
from perron.graph.recipe import weights_overflow
from perron.graph.tables.graph import TableGraph, graph_scope
from perron.io.backend import Backend
from perron.model.errors import InputError, warn
from perron.model.text import cell, counted, quoted

_AGGREGATES = {"sum": "SUM", "mean": "AVG", "min": "MIN", "max": "MAX"}


def attributes(graph: TableGraph) -> list[str]:
    return graph.attributes(graph.edge_table)


def unweighted(graph: TableGraph) -> TableGraph:
    return _with_edges(graph, Scope(graph.db.engine), graph.edge_table, graph.directed, None)


def undirected(graph: TableGraph) -> TableGraph:
    return _with_edges(graph, Scope(graph.db.engine), graph.edge_table, False, graph.weight)


def weighted(
    graph: TableGraph, expression: Any, name: str, what: str, skip: bool, backend: Backend
) -> TableGraph:
    from perron.graph.tables.predicates import edges_with

    with graph_scope(graph.db.engine) as db:
        kept = ["src", "dst", *attributes(graph)]
        edges = db.place(edges_with(graph, expression, what, kept, name), by=())
        weight = db.dialect.quote(name)
        good = f"COALESCE({weight} >= 0 AND {weight} < {double(math.inf)}, FALSE)"  # NaN is above
        if count := db.value(f"SELECT COUNT(*) FROM {edges} WHERE NOT {good}"):
            *ends, value = db.row(f"""
                SELECT src, dst, {weight} FROM {edges} WHERE NOT {good} ORDER BY src, dst LIMIT 1
            """).values()
            bad_weight(what, graph.ids_of(ends), math.nan if value is None else value, count, skip)
            edges = db.place(f"SELECT * FROM {edges} WHERE {good}", by=())
            db.keep_only([edges])
        return _with_edges(graph, db, edges, graph.directed, name)


def bad_weight(what: str, ends: list[Any], value: float, count: int, skip: bool) -> None:
    """Stop at the first of `count` edges whose weight is no use, or say that they are skipped."""
    cause = (
        f"{what} is {'missing' if math.isnan(value) else cell(float(value))} "
        f"for the edge from {quoted(ends[0])} to {quoted(ends[1])}"
    )
    if not skip:
        raise InputError(
            f"{cause}, and a weight is finite and not negative. "
            "Correct it, or leave out such edges with --edge-where."
        )
    warn(f"Skipped {counted(count, 'edge')} with a bad weight: {cause}.")


def directed_by(graph: TableGraph, column: str) -> TableGraph:
    edges, quote = graph.edge_table, graph.db.dialect.quote
    both = f"LOWER({quote(column)}) = 'undirected'"
    if not (count := graph.db.value(f"SELECT COUNT(*) FROM {edges} WHERE {both}")):
        return graph
    with graph_scope(graph.db.engine) as db:
        if count == graph.edge_count:
            return _with_edges(graph, db, edges, False, graph.weight)
        kind = f"CASE WHEN {both} THEN 'Directed' ELSE {quote(column)} END AS {quote(column)}"
        rest = ", ".join(kind if name == column else quote(name) for name in attributes(graph))
        sql = f"""
            SELECT src, dst, {rest} FROM {edges}
            UNION ALL SELECT dst, src, {rest} FROM {edges} WHERE {both} AND src <> dst
        """
        return _with_edges(graph, db, db.place(sql, by=()), True, graph.weight)


def merged(graph: TableGraph, how: str | None) -> TableGraph:
    low, high = ("src", "dst") if graph.directed else ("LEAST(src, dst)", "GREATEST(src, dst)")
    with graph_scope(graph.db.engine) as db:
        if not how:
            edges = db.store(f"""
                SELECT src, dst FROM (
                    SELECT DISTINCT {low} AS src, {high} AS dst,
                           ROW_NUMBER() OVER (PARTITION BY src, dst ORDER BY src) AS nth
                    FROM (SELECT src, dst FROM {graph.edge_table}))
            """)
            return _with_edges(graph, db, edges, graph.directed, None)
        rest = "".join(
            f", {_merged(db.dialect.quote(field.name), field, field.name == graph.weight and how)}"
            for field in list(db.engine.schema(graph.edge_table))[2:]
        )
        sql = f"SELECT {low} AS src, {high} AS dst{rest} FROM {graph.edge_table} GROUP BY 1, 2"
        edges = db.place(sql, by=())
        if graph.weight and how in ("sum", "mean"):
            overflown = db.rows(f"""
                SELECT src, dst FROM {edges}
                WHERE {db.dialect.quote(graph.weight)} = {double(math.inf)}
                ORDER BY src, dst LIMIT 1
            """)
            if overflown:
                raise weights_overflow(*graph.ids_of(list(overflown[0].values())))
        return _with_edges(graph, db, edges, graph.directed, graph.weight)


def release(graph: TableGraph) -> None:
    lender = graph.lender
    while lender:
        lender.db.keep_only([graph.vertex_table, graph.edge_table])
        lender = lender.lender


def _merged(column: str, field: pa.Field, how: str | bool) -> str:
    """Any attribute but the weight is kept where all of the merged rows agree on it."""
    if isinstance(how, str):
        return f"{_AGGREGATES[how]}({column}) AS {column}"
    agreed = f"COUNT({column}) = COUNT(*) AND MIN({column}) = MAX({column})"
    kept = "COUNT(*) = 1" if field.type.num_fields else agreed
    return f"CASE WHEN {kept} THEN ANY_VALUE({column}) END AS {column}"


def _with_edges(
    graph: TableGraph, db: Scope, edges: Table, directed: bool, weight: str | None
) -> TableGraph:
    derived = TableGraph(db, graph.vertex_table, edges, directed, weight)
    derived.placement, derived.lender = graph.placement.like(derived), graph
    return derived
