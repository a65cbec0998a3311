"""Triangles as two joins: pair up the edges that leave a vertex, then look up the third side.

Such pairs far outnumber the edges, so they must never be stored or shuffled. Each round takes a
slice of the third sides that is small enough to broadcast, and streams its pairs past it.
"""

from perron.engines.dialect import double
from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import TableGraph
from perron.graph.tables.simple import pairs, simple_degrees
from perron.run.steps import Round, Rounds, State

SLICE_EDGES = 3_000_000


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
    slices = (edges.rows // SLICE_EDGES + 1) | 1  # odd, as ids of one parity often go together
    none = f"SELECT v, degree, 0 AS n, 0 AS links FROM {degrees}"
    counts, done = (state["counts"], state["slices"]) if state else (db.view(none), 0)
    yield round_of(counts, done, slices)
    for at in range(done, slices):
        third = db.place(
            f"SELECT a * {size} + b AS side, ways FROM {edges} WHERE a % {slices} = {at}", by=[]
        )
        # The third side's key needs both others, so no planner can join it first, through a hub.
        found = f"""
            SELECT {db.engine.small(x=upward, z=third)} x.low AS p, x.high AS q, y.high AS r,
                   z.ways AS facing_p, y.ways AS facing_q, x.ways AS facing_r
            FROM {upward} y JOIN {upward} x ON x.low = y.low AND x.high < y.high
            JOIN {third} z ON x.high * {size} + y.high = z.side
            WHERE x.high % {slices} = {at}
        """
        counts = db.store(f"""
            SELECT v, MAX(degree) AS degree,
                   CAST(SUM(n) AS BIGINT) AS n, CAST(SUM(links) AS BIGINT) AS links
            FROM (SELECT * FROM {counts} UNION ALL {_corners(found, directed)}) GROUP BY v
        """)
        yield round_of(counts, at + 1, slices)


def _corners(found: str, directed: bool) -> str:
    """(v, 0, triangles, links): each corner gets the arcs of the side that faces it."""
    facing = "CASE WHEN p IS NOT NULL THEN SUM(facing_p) WHEN q IS NOT NULL THEN SUM(facing_q)"
    links = f"{facing} ELSE SUM(facing_r) END" if directed else "2 * COUNT(*)"
    return f"""
        SELECT COALESCE(p, q, r), 0, COUNT(*), {links}
        FROM ({found}) GROUP BY GROUPING SETS ((p), (q), (r))
    """


def round_of(counts: Table, done: int, slices: int) -> Round:
    """`counts` is (v, degree, n, links), for every vertex."""
    answer = f"""
        SELECT v, n AS triangles,
               links / GREATEST(degree * (degree - {double(1)}), {double(1)}) AS clustering
        FROM {counts}
    """
    state = {"counts": counts, "slices": done}
    return Round(lambda: answer, state, stop="done" if done == slices else None)
