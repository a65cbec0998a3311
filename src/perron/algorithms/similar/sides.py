"""The vertices on one side of a bipartite graph: those whose attribute `side` names it."""

from typing import TYPE_CHECKING, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.graph.base import GraphData
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.io.columns import fold
from perron.model.arrays import Array, to_numpy
from perron.model.errors import InputError
from perron.model.text import listed, quoted

if TYPE_CHECKING:
    from perron.graph.arrays.graph import ArrayGraph


def check_side(data: GraphData, given: str | None, option: str) -> str | None:
    """The side as the graph spells it."""
    if given is None:
        return None
    if "side" not in data.vertex_attributes:
        raise InputError(f"{option} needs a graph with two sides. Read it with --bipartite.")
    if isinstance(data, TableGraph):
        sql = f"SELECT DISTINCT CAST(side AS STRING) FROM {data.vertex_table}"
        values = data.db.engine.fetch(sql)[0]
    else:
        values = pc.unique(_sides(data))
    sides = sorted(values.drop_null().to_pylist())
    alike = [side for side in sides if fold(side) == fold(str(given))]
    if sides and not alike:
        raise InputError(
            f"{option} {quoted(given)} is not a side of the graph. Choose from {listed(sides)}, "
            "or name other columns with --src and --dst."
        )
    return str(alike[0] if len(alike) == 1 else given)


def rows_on(graph: TableGraph, side: str) -> str:
    """To follow FROM."""
    return f"{graph.vertex_table} WHERE CAST(side AS STRING) = {graph.db.dialect.text(side)}"


def mask_of(data: GraphData, side: str | None) -> Array:
    """Whether each vertex is on that side. With no side, all are."""
    mask = np.full(data.vertex_count, side is None)
    if side is not None and isinstance(data, TableGraph):
        found = data.db.engine.fetch(f"SELECT {NUMBER} FROM {rows_on(data, side)}")
        mask[to_numpy(found[0])] = True
    elif side is not None:
        mask[:] = to_numpy(pc.equal(_sides(data), side).fill_null(False))
    return mask


def _sides(data: GraphData) -> pa.ChunkedArray:
    return cast("ArrayGraph", data).vertex_table["side"].cast(pa.string())
