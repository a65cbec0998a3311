"""A graph in memory, copied to DuckDB for the work that has only SQL steps."""

import weakref
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.io.backend import Backend


def lend(backend: Backend, graph: Any) -> TableGraph:
    engine: Any = backend.sql
    if backend.memory_limit is None:
        engine.group_in_arrays(graph.vertex_count, graph.edge_count)
    return _LentGraph(Scope(engine), graph)


class _LentGraph(TableGraph):
    def __init__(self, db: Scope, graph: Any) -> None:
        self._original = weakref.proxy(graph)  # which keeps this as one of its views
        vertices = graph.vertex_table.add_column(0, NUMBER, [np.arange(graph.vertex_count)])
        edges = graph.edge_table
        wide = pa.schema(
            f.with_type(pa.int64()) if at < 2 else f for at, f in enumerate(edges.schema)
        )
        tables = db.load(vertices), db.load(edges.cast(wide))
        super().__init__(db, *tables, graph.directed, graph.weight)
        self.telling_cells = graph.telling_cells

    def topology(self) -> Any:
        return self._original

    def has_room_for_topology(self) -> bool:
        return True

    @cached_property
    def degrees(self) -> Table:
        """A kernel counts them many times faster than a query."""
        counts = {"v": np.arange(self.vertex_count)} | self._original.degrees.columns
        return self.db.load(pa.table({name: n.astype(np.int64) for name, n in counts.items()}))
