"""Leiden's three steps in SQL, on a level that is too large for one process.

Half the nodes, drawn by lot, choose at once against the same state. Those that chose one group
queue by their gain, and each joins if that still pays once all before it have joined. The lots
are plain arithmetic and the weights whole numbers, so every engine and layout gives the same rows.
"""

from random import Random
from typing import NamedTuple

from perron.algorithms.modularity.sql import expected, whole_sum
from perron.algorithms.modularity.sums import Sums
from perron.engines.dialect import double
from perron.engines.sql import Scope, Table

_PRIME = 2**31 - 1
_LOTS = 64
_PARTS = 2**50  # gains are added up as whole numbers of such parts of the total weight
_MOST_SWEEPS, _LEAST_GAIN = 12, 2e-3
_MOST_REFINEMENTS = 8


class Tables(NamedTuple):
    """A level of the hierarchy. A node has the number of one of its vertices."""

    arcs: Table  # (src, dst, w), both ways, without loops and zeros
    nodes: Table  # (v, k), where k is the strength
    between: int  # the weight of the arcs


def measure(db: Scope, arcs: Table, nodes: Table, total: int) -> tuple[Tables, Sums]:
    """The level, and the sums of its nodes taken as communities."""
    found = db.row(f"""
        SELECT * FROM (SELECT {whole_sum("w")} AS weight FROM {arcs})
        CROSS JOIN (SELECT {expected("k", "k", str(total))} AS expected FROM {nodes})
    """)
    between = found["weight"]
    return Tables(arcs, nodes, between), Sums(total, total - between, found["expected"])


class Mover:
    """Its tables of groups are (v, k, c). Every c is below `vertices`."""

    def __init__(self, db: Scope, vertices: int, total: int, price: float, lots: Random) -> None:
        self._db, self._vertices, self._total = db, vertices, total
        self._price, self._lots = double(price), lots

    def move(self, level: Tables, groups: Table) -> Table:
        with Scope(self._db.engine) as db:
            for _ in range(_MOST_SWEEPS):
                halves = self._sweep(db, str(level.arcs), groups, is_refining=False)
                groups = halves[-1]
                gains = " UNION ALL ".join(f"SELECT gain FROM {half}" for half in halves)
                gain = db.value(f"SELECT {whole_sum('gain')} FROM ({gains})")
                db.keep_only([groups])
                if 2 * gain <= _LEAST_GAIN * _PARTS:
                    break
            return self._db.store(f"SELECT v, k, c FROM {groups}")

    def refine(self, level: Tables, bounds: Table) -> Table:
        """(v, k, c, bound): connected groups c, each within a bound and named after a member."""
        with Scope(self._db.engine) as db:
            inner = f"""
                SELECT {db.engine.small(s=bounds, d=bounds)} e.* FROM {level.arcs} e
                JOIN {bounds} s ON e.src = s.v JOIN {bounds} d ON e.dst = d.v WHERE s.c = d.c
            """
            arcs = db.place(inner, by=["src"])
            groups = db.store(f"SELECT v, k, v AS c FROM {bounds}")
            # Two nodes that fall in the same half cannot meet, so a small level needs more draws.
            for _ in range(_MOST_REFINEMENTS if arcs.rows else 0):
                before = self._count(groups)
                groups = self._sweep(db, str(arcs), groups, is_refining=True)[-1]
                db.keep_only([arcs, groups])
                count = self._count(groups)
                if count < bounds.rows and (4 * count > 3 * before or count == self._count(bounds)):
                    break
            return self._db.store(f"""
                SELECT g.v, g.k, g.c, b.c AS bound FROM {groups} g JOIN {bounds} b ON g.v = b.v
            """)

    def contract(self, level: Tables, groups: Table) -> tuple[Table, Table]:
        """The arcs and the nodes (v, k, c) of the next level, whose c is their bound."""
        db = self._db
        arcs = f"""
            SELECT {db.engine.small(s=groups, d=groups)} s.c AS src, d.c AS dst,
                   {whole_sum("w")} AS w
            FROM {level.arcs} e JOIN {groups} s ON e.src = s.v JOIN {groups} d ON e.dst = d.v
            WHERE s.c <> d.c GROUP BY s.c, d.c
        """
        nodes = f"SELECT c AS v, {whole_sum('k')} AS k, MIN(bound) AS b FROM {groups} GROUP BY c"
        return db.place(arcs, by=["src"]), db.store(f"SELECT v, k, b AS c FROM ({nodes})")

    def _count(self, groups: Table) -> int:
        return int(self._db.value(f"SELECT COUNT(DISTINCT c) FROM {groups}"))

    def _sweep(self, db: Scope, arcs: str, groups: Table, is_refining: bool) -> list[Table]:
        salts, halves = (self._lots.randrange(1, _PRIME), self._lots.randrange(_PRIME)), []
        for half in range(2):
            groups = db.store(self._half(arcs, groups, salts, half, is_refining))
            halves.append(groups)
        return halves

    def _half(
        self, arcs: str, groups: Table, salts: tuple[int, int], half: int, is_refining: bool
    ) -> str:
        """The groups after one half has moved, with each node's gain."""

        def lot(number: str) -> str:
            mixed = f"(({number}) % {_PRIME} * {salts[0]} + {salts[1]}) % {_PRIME}"
            return f"(({mixed}) * ({mixed}) % {_PRIME})"

        def is_drawn(node: str) -> str:
            return f"{lot(node)} % 2 = {half}"

        if is_refining:  # only the lone move, and only to a group that is sure to stay
            is_open = f"own.t = s.k AND (other.members > 1 OR NOT {is_drawn('l.c')})"
        else:  # two lone nodes must not swap places
            is_open = (
                f"own.members + other.members > 2 OR l.c <= s.c OR NOT {is_drawn('other.one')}"
            )
        # One number orders by worth, then by lot, then by group, and keeps the aggregate cheap.
        size = self._vertices
        steps = 2**62 // (size * _LOTS)
        rank = f"(CAST(FLOOR(worth / k * {double(steps)}) AS BIGINT) * {_LOTS} + lot) * {size} + c"
        worth = f"{self._db.dialect.divide('best', size * _LOTS)} / {double(steps)} * k"
        small = self._db.engine.small
        return f"""
            WITH totals AS (
                SELECT c, {whole_sum("k")} AS t, COUNT(*) AS members, MIN(v) AS one
                FROM {groups} GROUP BY c
            ), links AS (
                SELECT {small(d=groups)} e.src AS v, d.c, {whole_sum("w")} AS w
                FROM {arcs} e JOIN {groups} d ON e.dst = d.v
                WHERE {is_drawn("e.src")} GROUP BY e.src, d.c
            ), choices AS (
                SELECT {small(s=groups, own=groups, other=groups)}
                       l.v, s.k, l.c, l.w, l.c = s.c AS is_own, own.t - s.k AS others,
                       l.w - {self._price} * s.k * other.t AS worth,
                       {lot("l.v + l.c * 7")} % {_LOTS} AS lot
                FROM links l JOIN {groups} s ON l.v = s.v
                JOIN totals own ON s.c = own.c JOIN totals other ON l.c = other.c
                WHERE {is_open}
            ), wishes AS (
                SELECT v, k, best % {size} AS c, {worth} - kept + {self._price} * k * others AS gain
                FROM (
                    SELECT v, k, others, MAX(CASE WHEN is_own THEN w ELSE 0 END) AS kept,
                           MAX(CASE WHEN worth >= 0 AND NOT is_own THEN {rank} END) AS best
                    FROM choices GROUP BY v, k, others
                )
            ), queued AS (
                SELECT v, c, gain - {self._price} * k * CAST(
                    SUM(k) OVER (PARTITION BY c ORDER BY gain DESC, v) - k AS BIGINT
                ) AS gain
                FROM wishes WHERE gain >= 0
            )
            SELECT g.v, g.k, COALESCE(q.c, g.c) AS c,
                   CAST(FLOOR(q.gain * {double(_PARTS / self._total)}) AS BIGINT) AS gain
            FROM {groups} g
            LEFT JOIN (SELECT * FROM queued WHERE gain {">=" if is_refining else ">"} 0) q
            ON g.v = q.v
        """
