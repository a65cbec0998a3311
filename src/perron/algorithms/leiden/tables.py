"""Leiden on a graph in a SQL engine: levels in SQL until the rest fits the kernel."""

from random import Random
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from perron.algorithms.leiden import sql
from perron.algorithms.leiden.search import (
    MEMBERS_SHOWN,
    MOST_LEVELS,
    SHOWN,
    Community,
    Level,
    Settings,
    search,
)
from perron.algorithms.modularity.sql import expected, whole_sum, whole_weight
from perron.algorithms.modularity.sums import Sums
from perron.engines.native.memory import allocate
from perron.engines.sql import Scope, Table
from perron.graph.tables import topology
from perron.graph.tables.graph import TableGraph
from perron.model import progress
from perron.model.arrays import Array, to_numpy
from perron.run.steps import Answer, Rounds, State

if TYPE_CHECKING:
    from perron.algorithms.leiden.network import Network

# Without a memory limit. It is fixed: the memory that happens to be free must not change the rows.
KERNEL_BYTES = 2_000_000_000
_BYTES_PER_ARC, _BYTES_PER_NODE = 24, 128
_ARCS_A_QUERY = 4_000_000


def fits_kernel(graph: TableGraph) -> bool:
    need = max(_bytes(2 * graph.edge_count, graph.vertex_count), topology.size_of(graph))
    return need <= _room(graph)


def _bytes(arcs: int, nodes: int) -> int:
    return arcs * _BYTES_PER_ARC + nodes * _BYTES_PER_NODE


def _room(graph: TableGraph) -> int:
    return graph.db.engine.room() if graph.db.engine.memory_limit else KERNEL_BYTES


def steps(settings: Settings, graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    return search(InTables(graph, db), settings, state)


class InTables:
    """Its labels are tables (v, c)."""

    tries, passes = 1, 2

    def __init__(self, graph: TableGraph, db: Scope) -> None:
        self._graph, self._db = graph, db
        edges = f"SELECT src, dst, {whole_weight(graph)} AS w FROM {graph.edge_table}"
        ends = f"SELECT * FROM ({edges}) UNION ALL SELECT dst, src, w FROM ({edges})"
        arcs = db.place(f"SELECT * FROM ({ends}) WHERE src <> dst AND w > 0", by=["src"])
        nodes = db.store(f"""
            SELECT v, COALESCE(k, 0) AS k FROM {graph.vertices}
            LEFT JOIN (SELECT src AS v, {whole_sum("w")} AS k FROM ({ends}) GROUP BY src) USING (v)
        """)
        self.total = int(db.value(f"SELECT {whole_sum('k')} FROM {nodes}"))
        self.base, _ = sql.measure(db, arcs, nodes, self.total)

    def climb(
        self, network: "sql.Tables | Network", start: Table | None, price: float, lots: Random
    ) -> tuple[list[Level[Table]], "sql.Tables | Network"]:
        if not isinstance(network, sql.Tables):
            return self._in_kernel(network, np.arange(len(network)), None, price, lots)
        db, before = self._db, list(self._db)
        mover = sql.Mover(db, self._graph.vertex_count, max(self.total, 1), price, lots)
        given = (
            f"(SELECT v, c FROM {start})" if start else f"(SELECT v, v AS c FROM {network.nodes})"
        )
        groups = db.store(f"SELECT v, k, c FROM {network.nodes} JOIN {given} USING (v)")
        levels: list[Level[Table]] = []
        while len(levels) < MOST_LEVELS:
            if _bytes(network.arcs.rows, groups.rows) <= _room(self._graph):
                rest, top = self._in_kernel(*self._fetch(network, groups), price, lots)
                is_idle = bool(levels) and rest[-1].count == groups.rows
                return (levels, network) if is_idle else (levels + rest, top)
            progress.advance("leiden levels", len(levels))
            parents = mover.refine(network, mover.move(network, groups))
            if levels and not db.value(f"SELECT COUNT(*) FROM {parents} WHERE v <> c"):
                break
            arcs, groups = mover.contract(network, parents)
            network, sums = sql.measure(db, arcs, groups, self.total)
            network = network._replace(nodes=db.view(f"SELECT v, k FROM {groups}"))
            levels.append(Level(parents, groups.rows, sums, "sql"))
            db.keep_only([*before, arcs, network.nodes, *(level.parents for level in levels)])
        return levels, network

    def _fetch(self, level: sql.Tables, groups: Table) -> tuple["Network", Array, Array]:
        """The level as arrays, its nodes' numbers, and their groups."""
        from perron.algorithms.leiden.network import Network

        engine, size = self._db.engine, level.arcs.rows
        nodes = engine.fetch(f"SELECT v, k, c FROM {groups}").sort_by("v")
        numbers, strengths, labels = (to_numpy(column).copy() for column in nodes.columns)
        offsets = np.zeros(len(numbers) + 1, np.int64)
        neighbours, weights, at = allocate(size, np.int32), allocate(size, np.float32), 0
        step = max(min(_ARCS_A_QUERY, _room(self._graph) // 128), 1)
        for some in filter(len, np.array_split(numbers, size // step + 1)):
            query = (
                f"SELECT src, dst, w FROM {level.arcs} WHERE src BETWEEN {some[0]} AND {some[-1]}"
            )
            src, dst, w = map(to_numpy, engine.fetch(query).sort_by("src").columns)
            span, at = slice(at, at + len(src)), at + len(src)
            neighbours[span], weights[span] = np.searchsorted(numbers, dst), w
            np.add.at(offsets[1:], np.searchsorted(numbers, src), 1)
        network = Network(offsets.cumsum(), neighbours, weights, strengths, level.between)
        return network, numbers, np.unique(labels, return_inverse=True)[1].astype(np.int32)

    def _in_kernel(
        self, network: "Network", numbers: Array, start: Array | None, price: float, lots: Random
    ) -> tuple[list[Level[Table]], "Network"]:
        from perron.algorithms.leiden.arrays import climb

        found, top = climb(network, start, price, lots, self._db.engine.threads)
        levels = []
        for level in found:
            rows = pa.table({"v": numbers, "c": level.parents.astype(np.int64)})
            parents = self._graph.placement.load(self._db, rows)
            levels.append(Level(parents, level.count, level.sums, level.body))
            numbers = np.arange(level.count)
        return levels, top

    def compose(self, first: Table, second: Table) -> Table:
        return self._db.store(f"""
            SELECT {self._db.engine.small(b=second)} a.v, b.c
            FROM {first} a JOIN {second} b ON a.c = b.v
        """)

    def describe(self, labels: Table) -> tuple[Sums, list[Community]]:
        db, (arcs, nodes, _) = self._db, self.base
        leaving = f"""
            SELECT {db.engine.small(s=labels, d=labels)} e.src AS v, {whole_sum("w")} AS w
            FROM {arcs} e JOIN {labels} s ON e.src = s.v JOIN {labels} d ON e.dst = d.v
            WHERE s.c <> d.c GROUP BY e.src
        """
        members = db.store(f"""
            SELECT v, c, n.k, n.k - COALESCE(w, 0) AS inside
            FROM (SELECT v, c FROM {labels})
            JOIN {nodes} n USING (v) LEFT JOIN ({leaving}) USING (v)
        """)
        groups = db.store(f"""
            SELECT c, MIN(v) AS label, COUNT(*) AS n, {whole_sum("k")} AS k,
                   {whole_sum("inside")} AS inside
            FROM {members} GROUP BY c
        """)
        sums = db.row(f"""
            SELECT {whole_sum("inside")} AS inside,
                   {expected("k", "k", str(self.total))} AS expected
            FROM {groups}
        """)
        largest = db.rows(f"SELECT c, label, n FROM {groups} ORDER BY n DESC, label LIMIT {SHOWN}")
        best = (
            f"SELECT v FROM {members} WHERE c = {{c}} ORDER BY inside DESC, v LIMIT {MEMBERS_SHOWN}"
        )
        return Sums(self.total, **sums), [
            Community(row["label"], row["n"], [x["v"] for x in db.rows(best.format(**row))])
            for row in largest
        ]

    def answer(self, columns: dict[str, Table]) -> tuple[Answer, State]:
        named = (
            f"""JOIN (
                SELECT v, {name} FROM {labels}
                JOIN (SELECT c, MIN(v) AS {name} FROM {labels} GROUP BY c) USING (c)
            ) USING (v)"""
            for name, labels in columns.items()
        )
        query = f"SELECT v, {', '.join(columns)} FROM {self._graph.vertices} {' '.join(named)}"
        return query, columns
