"""Distances by Bellman-Ford, for all landmarks at once.

Only a distance that fell in the last round is passed on, so counting hops is a breadth-first
search. A run takes a round for each arc of its longest shortest path, and one to see that.
"""

from functools import partial

from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import TableGraph
from perron.run.steps import Round, Rounds, State


def steps(
    landmarks: list[int], backwards: bool, graph: TableGraph, db: Scope, state: State | None
) -> Rounds:
    kind, length = ("DOUBLE", "e.w") if graph.weight else ("BIGINT", "1")
    if backwards:
        turned = f"SELECT dst AS src, src AS dst{', w' * bool(graph.weight)} FROM {graph.arcs}"
        arcs = db.place(turned, by=["src"])
    else:
        arcs = graph.placed_arcs
    start = f"""
        SELECT CAST(v AS BIGINT) AS v, CAST(v AS BIGINT) AS landmark,
               CAST(0 AS {kind}) AS distance, TRUE AS fresh
        FROM (VALUES {", ".join(f"({vertex})" for vertex in landmarks)}) AS landmarks(v)
    """
    known = state["known"] if state else db.store(start)
    yield Round(partial(_answer, known), {"known": known})
    while True:
        before = known
        known = db.store(f"""
            SELECT v, landmark, MIN(distance) AS distance,
                   COALESCE(MIN(distance) < MIN(before), TRUE) AS fresh
            FROM (
                SELECT v, landmark, distance, distance AS before FROM {known}
                UNION ALL
                SELECT {db.engine.small(k=known)} e.dst, k.landmark, k.distance + {length}, NULL
                FROM {arcs} e JOIN {known} k ON e.src = k.v WHERE k.fresh
            ) GROUP BY v, landmark
        """)
        fresh = known.rows - before.rows  # a count of hops never falls again
        if graph.weight:
            fresh = db.value(f"SELECT COUNT(*) FROM {known} WHERE fresh")
        yield Round(
            partial(_answer, known), {"known": known}, fresh, stop=None if fresh else "done"
        )


def _answer(known: Table) -> str:
    return f"SELECT v, landmark, distance FROM {known}"
