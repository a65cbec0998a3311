"""The cells that show how a column is spelt, kept for the graphs that lose their rows.

Beside `1.234,5`, the cell `1.500` is a number of thousands. It must stay one in a subgraph.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from perron.engines.sql import Table
from perron.graph.base import GraphData, TellingCells
from perron.graph.tables.graph import TableGraph

if TYPE_CHECKING:
    from perron.expressions import Cells

_TABLES = ("vertex_table", "edge_table")


def cells_in(graph: TableGraph, table: Table) -> dict[str, "Cells"]:
    """Of the text columns of `vertex_table` or `edge_table`."""
    from perron.expressions import cells_of

    place = _TABLES[table is graph.edge_table]
    telling = {name: cells for (at, name), cells in graph.telling_cells.items() if at == place}
    return cells_of(graph.db.engine, table, telling)


def telling_cells(graph: GraphData) -> TellingCells:
    """Its own, and those that it has inherited. Its own cost a scan of its text attributes."""
    found = dict(graph.telling_cells)
    for column, cell in graph.view(_own):
        found[column] = found.get(column, frozenset()) | {cell}
    return found


def _own(graph: Any) -> list[tuple[tuple[str, str], str]]:
    search = _in_table if isinstance(graph, TableGraph) else _in_arrow
    return [
        ((place, name), cell)
        for place in _TABLES
        for name, cell in search(graph, getattr(graph, place))
        if cell is not None
    ]


def _is_text(field: pa.Field) -> bool:
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    return field.name != "id" and kind in (pa.string(), pa.large_string(), pa.string_view())


def _in_arrow(graph: GraphData, table: pa.Table) -> Iterator[tuple[str, str | None]]:
    def matching(cells: pa.ChunkedArray, shape: str) -> pa.ChunkedArray:
        return cells.filter(pc.match_substring_regex(cells, f"^ *(?:{shape}) *$", ignore_case=True))

    for field in filter(_is_text, table.schema):
        from perron.expressions.written import TELLING

        cells = matching(table[field.name].cast(pa.large_string()), "|".join(TELLING))
        yield from ((field.name, pc.min(matching(cells, shape)).as_py()) for shape in TELLING)


def _in_table(graph: TableGraph, table: Table) -> Iterator[tuple[str, str | None]]:
    engine = graph.db.engine
    if not (names := [field.name for field in filter(_is_text, engine.schema(table))]):
        return
    from perron.expressions.cells import first_of_shapes
    from perron.expressions.written import TELLING

    yield from first_of_shapes(engine, table, names, TELLING)
