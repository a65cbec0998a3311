"""The sums of a labelling, in SQL."""

from perron.algorithms.modularity.sums import ONE, Scale, Sums, scale_of
from perron.engines.dialect import double
from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import TableGraph


def whole_weight(graph: TableGraph) -> str:
    """An edge's weight as a BIGINT, over the columns of `graph.edge_table`."""
    if not graph.weight:
        return "CAST(1 AS BIGINT)"
    weight = graph.db.dialect.quote(graph.weight)

    def at(scale: Scale) -> str:
        return f"CAST(CEIL(({weight} * {double(scale[0])}) * {double(scale[1])}) AS BIGINT)"

    def of_edges(aggregate: str) -> str:
        return f"SELECT COALESCE({aggregate}, 0) FROM {graph.edge_table}"

    def total_at(scale: Scale) -> int:
        return 2 * int(graph.db.value(of_edges(whole_sum(at(scale)))))

    return at(scale_of(graph.db.value(of_edges(f"MAX({weight})")), 2 * graph.edge_count, total_at))


def whole_sum(values: str) -> str:
    return f"CAST(COALESCE(SUM({values}), 0) AS BIGINT)"


def expected(leaving: str, entering: str, total: str) -> str:
    """An aggregate over the labels, which is `Sums.expected`."""
    shares = (f"(CAST({end} AS DOUBLE) / GREATEST({total}, 1))" for end in (leaving, entering))
    return whole_sum(f"CAST(FLOOR(({' * '.join(shares)}) * {double(ONE)}) AS BIGINT)")


def sums_of(graph: TableGraph, labels: Table, directed: bool) -> Sums:
    """`labels` has a row for each vertex: its number, and then its label."""
    v, label = map(graph.db.dialect.quote, graph.db.engine.schema(labels).names)
    edges = f"SELECT src, dst, {whole_weight(graph)} AS w FROM {graph.edge_table}"
    with Scope(graph.db.engine) as db:
        ends = [db.dialect.struct({"c": c, "is_first": f}) for c, f in (("a", "1"), ("b", "0"))]
        totals = db.store(f"""
            SELECT x.c AS c, {whole_sum("w * x.is_first")} AS leaving,
                   {whole_sum("w")} AS both_ways,
                   {whole_sum("CASE WHEN a = b THEN w * x.is_first END")} AS inside
            FROM (
                SELECT a, b, w, {db.dialect.explode(db.dialect.array(ends))} AS x FROM (
                    SELECT {db.engine.small(s=labels, d=labels)} s.{label} AS a, d.{label} AS b, w
                    FROM ({edges}) e
                    JOIN {labels} s ON e.src = s.{v} JOIN {labels} d ON e.dst = d.{v}
                )
            ) GROUP BY x.c
        """)
        leaving, entering = ("leaving", "both_ways - leaving") if directed else ("both_ways",) * 2
        total = f"(SELECT {whole_sum(leaving)} FROM {totals})"
        found = db.row(f"""
            SELECT {whole_sum(leaving)} AS total, {whole_sum("inside")} * {2 - directed} AS inside,
                   {expected(leaving, entering, "whole")} AS expected
            FROM (SELECT *, {total} AS whole FROM {totals})
        """)
    return Sums(**found)
