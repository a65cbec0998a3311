"""An answer's rows, where the engine left them, and how they are ordered and brought out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.io.writers import without_structs
from perron.model.arrays import Array
from perron.model.errors import InputError
from perron.model.text import quoted
from perron.run.sorting import sort_terms

if TYPE_CHECKING:
    from perron.graph.arrays.graph import ArrayGraph

_ROWS_KEPT = 1024  # the findings, the record and the screen all want the first rows


@dataclass(frozen=True)
class Order:
    """Ties go by id."""

    by: str
    descending: bool = True
    by_group_size: bool = False  # for labels: the largest group first, then the smallest label
    fields: tuple[str, ...] = ()  # that lead to a part of `by`, if it is a struct


class Group(NamedTuple):
    label: Any  # a real id
    size: int


class Groups(NamedTuple):
    number: int
    largest: list[Group]  # ties by label


class Rows(ABC):
    columns: list[str]  # after id
    vertex_columns: Sequence[str]
    count: int

    @abstractmethod
    def read(
        self, order: Order, limit: int | None = None, show: Mapping[str, str] | None = None
    ) -> pa.RecordBatchReader:
        """The rows with real ids. `show` maps further column names to vertex attributes."""

    @abstractmethod
    def stored_schema(self, show: Mapping[str, str]) -> pa.Schema:
        """The columns that `read` gives, but with vertex numbers in the place of ids."""

    @abstractmethod
    def total(self, column: str) -> Any:
        """The sum of a column; 0 if there are no rows."""

    @abstractmethod
    def groups(self, column: str, k: int) -> Groups:
        """How many labels one of `vertex_columns` holds, and the k >= 1 with the most rows."""


class ArrayRows(Rows):
    def __init__(
        self, graph: "ArrayGraph", answer: Mapping[str, Array], vertex_columns: Sequence[str]
    ) -> None:
        self.graph, self.vertex_columns = graph, vertex_columns
        self.values = {name: values for name, values in answer.items() if name != "v"}
        self._vertices = answer.get("v")
        self.columns = list(self.values)
        self.count = graph.vertex_count if self._vertices is None else len(self._vertices)

    def read(
        self, order: Order, limit: int | None = None, show: Mapping[str, str] | None = None
    ) -> pa.RecordBatchReader:
        rows = self._ordered(order, limit, show or {})[:limit]
        vertices = self._vertices_at(rows)
        columns = {"id": self.graph.ids.take(vertices)}
        for name, values in self.values.items():
            taken = values[rows].astype(np.int64 if values.dtype.kind in "iu" else values.dtype)
            columns[name] = self.graph.ids.take(taken) if name in self.vertex_columns else taken
        for name, attribute in (show or {}).items():
            columns[name] = self.graph.vertex_table[attribute].take(vertices)
        return pa.table(columns).to_reader(1 << 16)

    def stored_schema(self, show: Mapping[str, str]) -> pa.Schema:
        own = {name: pa.from_numpy_dtype(values.dtype) for name, values in self.values.items()}
        shown = {name: self.graph.vertex_table[attribute].type for name, attribute in show.items()}
        return pa.schema({"id": pa.int64()} | own | shown)

    def _vertices_at(self, rows: Array) -> Array:
        return rows if self._vertices is None else self._vertices[rows]

    def _ordered(self, order: Order, limit: int | None, show: Mapping[str, str]) -> Array:
        key = self.values.get(order.by)
        if key is not None and order.by_group_size:
            sizes = np.bincount(key)
            key = (sizes * len(sizes) - np.arange(len(sizes)))[key]
        if key is not None and limit and limit < self.count:
            rows = self._candidates(key, limit, order.descending)
        else:
            rows = np.arange(self.count)
        vertices = self._vertices_at(rows)
        if order.by in show:
            first = self.graph.vertex_table[show[order.by]].take(vertices)
            first = reduce(pc.struct_field, ([name] for name in order.fields), first)
        else:
            first = vertices if key is None else key[rows]
        firsts = without_structs(pa.table({"": first})).columns
        ties = [vertices, *(self.values[name][rows] for name in self.vertex_columns)]
        keys = pa.table({str(at): column for at, column in enumerate([*firsts, *ties])})
        direction = "descending" if order.descending else "ascending"
        directions = [direction] * len(firsts) + ["ascending"] * len(ties)
        try:
            places = pc.sort_indices(keys, list(zip(keys.column_names, directions, strict=True)))
        except pa.ArrowTypeError as error:
            raise InputError(
                f"The native engine cannot order by {quoted(order.by)}, which holds "
                f"{first.type}. Give --by another column, or use --engine duckdb."
            ) from error
        ranked: Array = rows[places]
        return ranked

    def _candidates(self, key: Array, limit: int, descending: bool) -> Array:
        """Few rows, among which are the first `limit`, even if millions tie for the last place."""
        place = self.count - limit if descending else limit - 1
        cut = np.partition(key, place)[place]
        tied = np.flatnonzero(key == cut)
        if len(tied) > limit:
            vertices = self._vertices_at(tied)
            tied = tied[vertices <= np.partition(vertices, limit)[limit]]
        return np.concatenate([np.flatnonzero(key > cut if descending else key < cut), tied])

    def total(self, column: str) -> Any:
        return self.values[column].sum().item()

    def groups(self, column: str, k: int) -> Groups:
        sizes = np.bincount(self.values[column])
        labels = np.flatnonzero(sizes)
        largest = labels[np.argsort(-sizes[labels], kind="stable")[:k]].tolist()
        ids = self.graph.ids_of(largest)
        return Groups(len(labels), list(map(Group, ids, sizes[largest].tolist())))


class TableRows(Rows):
    def __init__(
        self, graph: TableGraph, db: Scope, table: Table, vertex_columns: Sequence[str]
    ) -> None:
        self.graph, self.db, self.table, self.vertex_columns = graph, db, table, vertex_columns
        self._schema = db.engine.schema(table)
        self._vertex, *self.columns = self._schema.names
        self.count = table.rows
        self._firsts: dict[Order, pa.Table] = {}

    def read(
        self, order: Order, limit: int | None = None, show: Mapping[str, str] | None = None
    ) -> pa.RecordBatchReader:
        if show or limit is None or limit > _ROWS_KEPT:
            return self.db.engine.stream(self.sql(order, limit, show))
        if order not in self._firsts:
            self._firsts[order] = self.db.engine.fetch(self.sql(order, _ROWS_KEPT))
        return self._firsts[order].slice(0, limit).to_reader()

    def stored_schema(self, show: Mapping[str, str]) -> pa.Schema:
        own = {name: self._schema.field(name).type for name in self.columns}
        attributes = self.db.engine.schema(self.graph.vertex_table) if show else pa.schema([])
        shown = {name: attributes.field(attribute).type for name, attribute in show.items()}
        return pa.schema({"id": pa.int64()} | own | shown)

    def sql(
        self, order: Order, limit: int | None = None, show: Mapping[str, str] | None = None
    ) -> str:
        quote, vertices, show = self.db.dialect.quote, self.graph.vertex_table, show or {}
        vertex = f"r.{self._vertex}"
        rows, key = str(self.table), vertex if order.by == "id" else f"r.{quote(order.by)}"
        ties = [vertex, *(f"r.{quote(name)}" for name in self.vertex_columns)]
        if order.by in show:
            key = f"x.{quote(show[order.by])}"
        elif order.by_group_size:
            label = quote(order.by)
            sizes = f"SELECT {label}, COUNT(*) AS group_size FROM {rows} GROUP BY {label}"
            rows = f"(SELECT * FROM {rows} JOIN ({sizes}) USING ({label}))"
            key, ties = "r.group_size", [key, *ties]
        kind = self.stored_schema(show).field(order.by).type
        terms = sort_terms(self.db.engine, key, kind, order.descending, order.fields)
        ordering = f"ORDER BY {', '.join([*terms, *ties])}"
        hint = ""
        if limit is not None:
            ordering += f" LIMIT {min(limit, self.count)}"
            if order.by not in show:  # look up the ids of the chosen rows only
                rows = f"(SELECT * FROM {rows} r {ordering})"
                hint = self.db.engine.small(r=Table(rows=limit))
        columns, joins = ["x.id"], f"JOIN {vertices} x ON {vertex} = x.{NUMBER}"
        for at, name in enumerate(self.columns):
            if name in self.vertex_columns:
                columns.append(f"x{at}.id AS {quote(name)}")
                joins += f" JOIN {vertices} x{at} ON r.{quote(name)} = x{at}.{NUMBER}"
            else:
                columns.append(f"r.{quote(name)}")
        columns += [f"x.{quote(attribute)} AS {quote(name)}" for name, attribute in show.items()]
        return f"SELECT {hint} {', '.join(columns)} FROM {rows} r {joins} {ordering}"

    def total(self, column: str) -> Any:
        kind = self.db.dialect.type_name(self._schema.field(column).type)
        total = f"COALESCE(SUM({self.db.dialect.quote(column)}), 0)"
        return self.db.value(f"SELECT CAST({total} AS {kind}) FROM {self.table}")

    def groups(self, column: str, k: int) -> Groups:
        rows = self.db.rows(f"""
            WITH sizes AS (
                SELECT {self.db.dialect.quote(column)} AS v, COUNT(*) AS n
                FROM {self.table} GROUP BY 1
            )
            SELECT x.id, r.n, (SELECT COUNT(*) FROM sizes) AS labels
            FROM (SELECT * FROM sizes ORDER BY n DESC, v LIMIT {k}) r
            JOIN {self.graph.vertex_table} x ON r.v = x.{NUMBER} ORDER BY r.n DESC, r.v
        """)
        return Groups(rows[0]["labels"] if rows else 0, [Group(r["id"], r["n"]) for r in rows])
