"""Triangles as two joins: pair up the edges that leave a vertex, then look up the third side."""

from perron.engines.dialect import double
from perron.engines.sql import Scope
from perron.graph.simple import pairs, simple_degrees
from perron.graph.tables import TableGraph
from perron.run.steps import Round, Rounds, State


def steps(directed: bool, graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    edges, degrees, size = graph.view(pairs), graph.view(simple_degrees), graph.vertex_count
    upward = db.place(
        f"""
        SELECT {db.engine.small(x=degrees, y=degrees)} ways,
               CASE WHEN x.degree <= y.degree THEN a ELSE b END AS low,
               CASE WHEN x.degree <= y.degree THEN b ELSE a END AS high
        FROM {edges} JOIN {degrees} x ON a = x.v JOIN {degrees} y ON b = y.v
        WHERE x.degree > 1 AND y.degree > 1
        """,
        by=["low"],
    )
    # The third side's key needs both others, so no planner can join it first, through a hub.
    found = f"""
        SELECT {db.engine.small(z=edges)} x.low AS p, x.high AS q, y.high AS r,
               z.ways AS facing_p, y.ways AS facing_q, x.ways AS facing_r
        FROM {upward} x JOIN {upward} y ON x.low = y.low AND x.high < y.high
        JOIN {edges} z ON x.high * {size} + y.high = z.a * {size} + z.b
    """
    facing = "CASE WHEN p IS NOT NULL THEN SUM(facing_p) WHEN q IS NOT NULL THEN SUM(facing_q)"
    links = f"{facing} ELSE SUM(facing_r) END" if directed else "2 * COUNT(*)"
    corners = f"""
        SELECT COALESCE(p, q, r) AS v, COUNT(*) AS n, {links} AS links
        FROM ({found}) GROUP BY GROUPING SETS ((p), (q), (r))
    """
    answer = f"""
        SELECT v, CAST(COALESCE(n, 0) AS BIGINT) AS triangles,
               COALESCE(CAST(links AS DOUBLE) / GREATEST(degree * (degree - 1), 1), {double(0)})
               AS clustering
        FROM {degrees}
        LEFT JOIN (SELECT v, SUM(n) AS n, SUM(links) AS links FROM ({corners}) GROUP BY v) USING (v)
    """
    yield Round(lambda: answer)
    counts = db.store(answer)
    yield Round(lambda: f"SELECT * FROM {counts}", {"counts": counts}, stop="done")
