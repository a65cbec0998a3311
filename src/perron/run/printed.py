"""Rows as people read them, in a terminal or a notebook."""

import ctypes
import html
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from perron.io.writers import flattened
from perron.model.text import page_cell, table_lines

_MOST_ROWS = 200


def html_table(names: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> str:
    head = "".join(f"<th>{html.escape(name)}</th>" for name in names)
    body = "".join(
        f"<tr>{''.join(f'<td>{html.escape(page_cell(row[name]))}</td>' for name in names)}</tr>"
        for row in rows
    )
    return f"<table><tr>{head}</tr>{body}</table>"


class PrintedTable(pa.Table):  # type: ignore[misc]
    """An Arrow table in all but how it prints."""

    __slots__ = ()

    def _shown(self) -> tuple[list[str], list[dict[str, Any]], str]:
        rows = flattened(self.slice(0, _MOST_ROWS))
        rest = f"{len(rows)} of {len(self):,} rows" * (len(rows) < len(self))
        return rows.column_names, rows.to_pylist(), rest

    def __repr__(self) -> str:
        names, rows, rest = self._shown()
        return "\n".join([*table_lines(names, rows), *filter(None, [rest])])

    def _repr_html_(self) -> str:
        names, rows, rest = self._shown()
        return html_table(names, rows) + f"<p>{rest}</p>" * bool(rest)


def printed(rows: pa.Table) -> pa.Table:
    """PyArrow's functions take only a true Table, and it has no way to fill one of a subclass.

    So an empty one trades contents with a table that nobody else has.
    """
    if sys.implementation.name != "cpython":
        return rows
    full, empty = rows.slice(0), pa.Table.__new__(PrintedTable)
    start = object.__basicsize__
    places, size = (id(full) + start, id(empty) + start), pa.Table.__basicsize__ - start
    contents = [ctypes.string_at(place, size) for place in places]
    # In one call, so that no signal handler can run while both own the same contents.
    list(map(ctypes.memmove, places, contents[::-1], (size, size)))
    return empty
