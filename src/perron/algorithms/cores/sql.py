"""Cores by h-index, which takes far fewer rounds than peeling.

Each vertex starts at its degree. A round lowers it to the largest h such that h neighbours are at h
or above, and the fixed point is the core numbers (Montresor, De Pellegrini and Miorandi, 2013).

A vertex above every estimate that just fell has lost no support and never will, and one at 1 cannot
fall. The others are *open*. A chain settles one link a round, so the kernel peels the open
vertices once they are few enough.
"""

from typing import NamedTuple

import pyarrow as pa

from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import TableGraph
from perron.graph.tables.simple import simple_arcs, simple_degrees
from perron.model.arrays import to_numpy
from perron.run.steps import Round, Rounds, State

ROUNDS_BEFORE_KERNEL = 8
KERNEL_ARCS = 4_000_000  # the most that are brought into this process


class Level(NamedTuple):
    """The vertices that share an estimate."""

    core: int
    vertices: int
    arcs: int
    fallen: int
    fell_from: int  # at most


def steps(graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    arcs = db.place(f"SELECT * FROM {graph.view(simple_arcs)}", by=["src"])
    if state:
        estimates, rounds = state["estimates"], state["rounds"]
    else:
        start = f"degree AS core, {graph.vertex_count} AS before"
        estimates = db.store(f"SELECT v, degree, {start} FROM {graph.view(simple_degrees)}")
        rounds = 0
    peeled = 0
    while True:
        levels = _levels(db, estimates)
        ceiling = max((level.fell_from for level in levels), default=0)
        open_arcs = sum(level.arcs for level in levels if 2 <= level.core <= ceiling)
        yield _round(estimates, rounds, levels, 0 if peeled else open_arcs, peeled)
        support = f"""
            SELECT {db.engine.small(s=estimates, d=estimates)}
                   e.src, e.dst, LEAST(s.core, d.core) AS core
            FROM {arcs} e JOIN {estimates} s ON e.src = s.v JOIN {estimates} d ON e.dst = d.v
            WHERE s.core BETWEEN 2 AND {ceiling} AND d.core >= 2
        """
        if rounds >= ROUNDS_BEFORE_KERNEL and open_arcs <= KERNEL_ARCS:
            lowered, peeled = _peeled(db, support), open_arcs
        else:
            lowered = _h_indices(support)
        rounds += 1
        estimates = db.store(f"""
            SELECT v, degree, core AS before,
                   CASE WHEN core BETWEEN 2 AND {ceiling} THEN COALESCE(h, 1) ELSE core END AS core
            FROM {estimates} LEFT JOIN ({lowered}) USING (v)
        """)


def _h_indices(support: str) -> str:
    at_least = "CAST(SUM(n) OVER (PARTITION BY src ORDER BY core DESC) AS BIGINT)"
    return f"""
        SELECT src AS v, MAX(h) AS h FROM (
            SELECT src, LEAST(core, {at_least}) AS h
            FROM (SELECT src, core, COUNT(*) AS n FROM ({support}) GROUP BY src, core)
        ) GROUP BY src
    """


def _peeled(db: Scope, support: str) -> str:
    from perron.algorithms.cores.kernel import peel_remainder

    remainder = db.engine.fetch(f"SELECT src, dst FROM ({support})")
    vertices, cores = peel_remainder(*map(to_numpy, remainder.columns))
    return f"SELECT v, GREATEST(h, 1) AS h FROM {db.load(pa.table({'v': vertices, 'h': cores}))}"


def _levels(db: Scope, estimates: Table) -> list[Level]:
    """There are at most 2 sqrt(m) + 1 of them."""
    rows = db.rows(f"""
        SELECT core, COUNT(*) AS vertices, CAST(SUM(degree) AS BIGINT) AS arcs,
               COUNT(CASE WHEN core < before THEN 1 END) AS fallen,
               MAX(CASE WHEN core < before THEN before ELSE 0 END) AS fell_from
        FROM {estimates} GROUP BY core
    """)
    return [Level(**row) for row in rows]


def _round(
    estimates: Table, rounds: int, levels: list[Level], open_arcs: int, peeled: int
) -> Round:
    deepest = max(levels, default=Level(0, 0, 0, 0, 0))
    return Round(
        lambda: f"SELECT v, core FROM {estimates}",
        {"estimates": estimates, "rounds": rounds},
        change=sum(level.fallen for level in levels),
        details={
            "deepest_core": deepest.core,
            "deepest_core_vertices": deepest.vertices,
            "open_arcs": open_arcs,
            "kernel_arcs": peeled,
        },
        stop=None if open_arcs else "done",
    )
