"""Breadth first from a set of vertices, counting the ways to each, until a target is reached.

A round in SQL scans every edge, which suits the few rounds that most networks need. A search that
goes on longer moves to arrays, if the edges fit there, where a round costs only its own edges.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from perron.engines.dialect import double
from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.model.arrays import Array, to_numpy
from perron.run.steps import Round, Rounds, State

MAX_PATHS = 10_000_000
ROUNDS_IN_SQL = 12


class Level(NamedTuple):
    size: int
    arrivals: int  # paths to the targets in it, up to one more than MAX_PATHS for each


class InSql:
    def __init__(self, graph: TableGraph, db: Scope, sources: Table, targets: Table) -> None:
        self._arcs, self._db, self._targets = graph.arcs, db, targets
        self.levels = [sources]  # (v, ways)
        self.visited = sources

    def __iter__(self) -> Iterator[Level]:
        db = self._db
        while True:
            last = self.levels[-1]
            arrivals = db.value(f"SELECT SUM(ways) FROM {last} SEMI JOIN {self._targets} USING (v)")
            yield Level(last.rows, int(arrivals or 0))
            reached = db.store(f"""
                SELECT v, ways FROM (
                    SELECT {db.engine.small(f=last)}
                           a.dst AS v, LEAST(SUM(f.ways), {double(MAX_PATHS + 1)}) AS ways
                    FROM {self._arcs} a JOIN {last} f ON a.src = f.v GROUP BY a.dst
                ) n ANTI JOIN {self.visited} USING (v)
            """)
            self.levels.append(reached)
            self.visited = db.store(
                f"SELECT v FROM {self.visited} UNION ALL SELECT v FROM {reached}"
            )

    def stops(self) -> Table:
        db, depth = self._db, len(self.levels) - 1
        wanted = f"SELECT v FROM {self._targets}"
        parts: list[str] = []
        for level in reversed(self.levels):
            stops = db.store(f"SELECT v FROM {level} WHERE v IN ({wanted})")
            parts.append(f"SELECT v, {depth - len(parts)} AS depth FROM {stops}")
            wanted = f"SELECT src FROM {self._arcs} WHERE dst IN (SELECT v FROM {stops})"
        return db.store(" UNION ALL ".join(parts))


class InArrays:
    def __init__(self, graph: TableGraph, db: Scope, sources: Table, targets: Table) -> None:
        from perron.graph.arrays.csr import outgoing

        self._rows, self._db = graph.topology().view(outgoing), db
        first, last = (db.engine.fetch(f"SELECT v FROM {t}")["v"] for t in (sources, targets))
        self._levels, self._is_target = [to_numpy(first)], np.zeros(graph.vertex_count, bool)
        self._is_target[to_numpy(last)] = True

    def _leaving(self, level: Array) -> tuple[Array, Array]:
        """For each arc out of these vertices, its start's place among them, and its end."""
        starts, ends = self._rows.offsets[level], self._rows.offsets[level + 1]
        places = np.repeat(np.arange(len(level)), ends - starts)
        shifts = ends - np.cumsum(ends - starts)
        return places, self._rows.neighbours[np.arange(len(places)) + shifts[places]]

    def __iter__(self) -> Iterator[Level]:
        level, is_new = self._levels[0], np.ones(len(self._is_target), bool)
        ways = np.ones(len(level))
        while True:
            yield Level(len(level), int(ways[self._is_target[level]].sum()))
            is_new[level] = False
            places, ends = self._leaving(level)
            level, numbers = np.unique(ends[onward := is_new[ends]], return_inverse=True)
            ways = np.minimum(np.bincount(numbers, ways[places[onward]]), MAX_PATHS + 1)
            self._levels.append(level)

    def stops(self) -> Table:
        *earlier, last = self._levels
        stops, is_stop = [last[self._is_target[last]]], np.zeros(len(self._is_target), bool)
        for level in reversed(earlier):
            is_stop[stops[-1]] = True  # no arc skips a level, so later stops do no harm
            places, ends = self._leaving(level)
            stops.append(level[np.unique(places[is_stop[ends]])])
        depths = np.repeat(np.arange(len(stops))[::-1], list(map(len, stops)))
        return self._db.load(
            pa.table({"v": np.concatenate(stops, dtype=np.int64), "depth": depths})
        )


@dataclass
class Search:
    """The body, and then what it found."""

    graph: TableGraph  # with only the edges that may be followed
    sources: Table  # (v, ways)
    targets: Table  # (v)
    length: int = 0
    level: Level = field(init=False)
    _walk: InSql | InArrays = field(init=False)

    @classmethod
    def between(cls, graph: TableGraph, db: Scope, first: str, last: str) -> "Search":
        sources = db.store(f"SELECT {NUMBER} AS v, {double(1)} AS ways FROM ({first})")
        return cls(graph, sources, db.store(f"SELECT {NUMBER} AS v FROM ({last})"))

    def steps(self, db: Scope) -> Rounds:
        given = (self.graph, db, self.sources, self.targets)
        self._walk = in_sql = InSql(*given)
        levels, visited = iter(in_sql), 0
        while True:
            self.level = level = next(levels)
            visited += level.size
            is_done = level.arrivals or not level.size or not self.targets.rows
            state: State = {t.name: t for t in (*in_sql.levels, in_sql.visited)}
            details = {"visited": visited}
            yield Round(dict, state, level.size, None, details, "done" if is_done else None)
            if self.length == ROUNDS_IN_SQL and self.graph.has_room_for_topology():
                self._walk = InArrays(*given)
                levels = iter(self._walk)
                for _ in range(self.length + 1):
                    next(levels)
            self.length += 1

    def stops(self) -> Table:
        """(v, depth) of each vertex on a shortest path."""
        return self._walk.stops()
