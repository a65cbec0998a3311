"""The part of a graph that is drawn. The engine chooses it, and only that part is fetched."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from perron.engines.dialect import double
from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.jobs.drawing.measures import LEIDEN, Measure
from perron.model.arrays import Array, to_numpy
from perron.model.text import counted, name_among

MOST_VERTICES = 5_000
MOST_LINES = 50_000
MAP_COMMUNITIES = 60
_MAP_LINES_EACH = 4
_MEMBERS_NAMED = 5
_BY_SIZE = "size DESC NULLS LAST, v"


@dataclass
class Part:
    """Circles, largest first, and the lines between their positions in that order."""

    ids: list[Any]
    numbers: Array  # which follow the order of the ids
    labels: list[Any]
    sizes: Array
    colors: pa.ChunkedArray
    communities: list[Any]
    details: list[tuple[str, list[Any]]]  # the columns that a click shows
    src: Array
    dst: Array
    weights: Array
    edges: int  # that the lines stand for
    notes: list[str] = field(default_factory=list)  # of what was left out


@dataclass
class Selector:
    graph: TableGraph
    scored: TableGraph  # the same vertices, with the scores as their attributes
    db: Scope
    size: Measure
    color: Measure
    label: str

    def vertices(self, top: int, within: TableGraph | None, centre: int | None) -> Part:
        """The `top` vertices by size, among those of `within`. The `centre` always is one."""
        where = f"WHERE id IN (SELECT id FROM {within.vertex_table})" if within else ""
        first = "" if centre is None else f"v = {centre} DESC, "
        order = f"ORDER BY {first}{_BY_SIZE}"
        chosen = self.db.store(f"SELECT * FROM {self._scored()} {where} {order} LIMIT {top}")
        rows = self.db.engine.fetch(f"SELECT * FROM {chosen} {order}")
        attributes = self.db.engine.fetch(f"""
            SELECT a.* FROM {self.graph.vertex_table} a
            WHERE a.{NUMBER} IN (SELECT v FROM {chosen}) ORDER BY a.{NUMBER}
        """).take(np.argsort(np.argsort(to_numpy(rows["v"]))))
        scores = {self.size: "size", self.color: "color", LEIDEN: "community"}
        taken = self.graph.vertex_attributes
        details = [
            (m.column + " (computed)" * bool(name_among(m.column, taken)), rows[name].to_pylist())
            for m, name in scores.items()
            if m.algorithm
        ]
        details += [(name, attributes[name].to_pylist()) for name in self.graph.vertex_attributes]
        circles = self.db.view(f"SELECT v, v AS circle FROM {chosen}")
        part = self._part(rows, details, circles, is_map=False)
        if (left := (within or self.graph).vertex_count - len(rows)) > 0:
            smaller = counted(left, "vertex", "vertices")
            part.notes.insert(
                0, f"Left out: {smaller} of lower {self.size.column}, and their edges."
            )
        return part

    def communities(self, top: int) -> Part:
        """A circle for each of the `top` largest, named after its largest vertex."""
        ranked = self.db.store(f"""
            SELECT v, community, COALESCE(CAST(label AS STRING), CAST(id AS STRING)) AS label,
                   MIN(v) OVER (PARTITION BY community) AS circle,
                   COUNT(*) OVER (PARTITION BY community) AS members,
                   ROW_NUMBER() OVER (PARTITION BY community ORDER BY {_BY_SIZE}) AS nth
            FROM {self._scored()}
        """)
        chosen = self.db.store(f"""
            SELECT circle AS v, community AS id, label, members AS size, community,
                   community AS color
            FROM {ranked} WHERE nth = 1 ORDER BY members DESC, circle LIMIT {top}
        """)
        rows = self.db.engine.fetch(f"SELECT * FROM {chosen} ORDER BY size DESC, v")
        circles = self.db.view(f"SELECT * FROM {ranked} WHERE circle IN (SELECT v FROM {chosen})")
        names: dict[int, list[str]] = {v: [] for v in rows["v"].to_pylist()}
        leaders = f"SELECT circle, label FROM {circles} WHERE nth <= {_MEMBERS_NAMED} ORDER BY nth"
        for row in self.db.rows(leaders):
            names[row["circle"]].append(row["label"])
        members = rows["size"].to_pylist()
        details = [
            ("vertices", members),
            (f"highest {self.size.column}", ["; ".join(each) for each in names.values()]),
        ]
        part = self._part(rows, details, circles, is_map=True)
        if left := self.graph.vertex_count - sum(members):
            count = self.db.value(f"SELECT COUNT(*) FROM {ranked} WHERE nth = 1") - len(rows)
            smaller = counted(count, "smaller community", "smaller communities")
            part.notes.insert(
                0, f"Left out: {smaller}, with {counted(left, 'vertex', 'vertices')}."
            )
        return part

    def _scored(self) -> Table:
        quote = self.db.dialect.quote
        size, color = (
            f"{'s' if each.algorithm else 'a'}.{quote(each.column)}"
            for each in (self.size, self.color)
        )
        value = f"CAST({size} AS DOUBLE)"
        return self.db.view(f"""
            SELECT a.{NUMBER} AS v, a.id, a.{quote(self.label)} AS label, s.community,
                   CASE WHEN ABS({value}) < {double(1e308)} THEN {value} END AS size,
                   {color} AS color
            FROM {self.graph.vertex_table} a
            JOIN {self.scored.vertex_table} s ON s.{NUMBER} = a.{NUMBER}
        """)

    def _part(
        self,
        rows: pa.Table,
        details: list[tuple[str, list[Any]]],
        circles: Table,
        is_map: bool,
    ) -> Part:
        """`circles` is (v, circle). All edges between two circles are one line, or one each way."""
        most_lines = _MAP_LINES_EACH * len(rows) if is_map else MOST_LINES
        ends, directed = ("s.circle", "d.circle"), self.graph.directed and not is_map
        src, dst = ends if directed else (f"{f}({', '.join(ends)})" for f in ("LEAST", "GREATEST"))
        weight = f"e.{self.db.dialect.quote(self.graph.weight)}" if self.graph.weight else "1"
        # The last bits of a parallel sum vary, and a layout would magnify them: hence the rounding.
        pairs = self.db.store(f"""
            SELECT {src} AS src, {dst} AS dst, COUNT(*) AS edges,
                   CAST(LEAST(SUM(CAST({weight} AS DOUBLE)), {double(1e38)}) AS FLOAT) AS w
            FROM {self.graph.edge_table} e
            JOIN {circles} s ON e.src = s.v JOIN {circles} d ON e.dst = d.v GROUP BY 1, 2
        """)
        own = self.db.row(f"SELECT COUNT(*) AS n, SUM(edges) AS edges FROM {pairs} WHERE src = dst")
        wanted = f"SELECT * FROM {pairs} WHERE src <> dst"
        notes = []
        if own["n"] and not is_map:
            notes.append(f"Not drawn: {counted(int(own['edges']), 'loop')}.")
        if (left := pairs.rows - own["n"] - most_lines) > 0:
            wanted = _strongest(self.db.view(wanted), most_lines)
            notes.append(f"Left out: {counted(left, 'line')}, the weakest of the busiest circles.")
        lines = self.db.engine.fetch(wanted).sort_by([("src", "ascending"), ("dst", "ascending")])
        order = np.argsort(numbers := to_numpy(rows["v"]))
        starts, stops = (
            order[np.searchsorted(numbers[order], to_numpy(lines[end]))] for end in ("src", "dst")
        )
        return Part(
            ids=rows["id"].to_pylist(),
            numbers=numbers,
            labels=rows["label"].to_pylist(),
            sizes=np.array(rows["size"].to_pylist(), float),
            colors=rows["color"],
            communities=rows["community"].to_pylist(),
            details=details,
            src=starts,
            dst=stops,
            weights=to_numpy(lines["w"]).astype(float),
            edges=int(to_numpy(lines["edges"]).sum()),
            notes=notes,
        )


def _strongest(pairs: Table, count: int) -> str:
    """Each circle's strongest line, then each one's second, and so on, so that none is cut off."""
    return f"""
        SELECT src, dst, edges, w FROM (
            SELECT *, ROW_NUMBER() OVER (PARTITION BY circle ORDER BY w DESC, src, dst) AS nth
            FROM (SELECT *, src AS circle FROM {pairs} UNION ALL SELECT *, dst FROM {pairs})
        ) GROUP BY src, dst, edges, w ORDER BY MIN(nth), w DESC, src, dst LIMIT {count}
    """
