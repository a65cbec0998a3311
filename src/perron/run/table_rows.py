"""An answer's rows in a SQL engine."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.model.arrays import Array
from perron.run.rows import Algorithm, Group, Groups, Order, Rows
from perron.run.sorting import sort_terms

_ROWS_KEPT = 1024  # the findings, the record and the screen all want the first rows


class TableRows(Rows):
    def __init__(self, graph: TableGraph, db: Scope, table: Table, algorithm: Algorithm) -> None:
        self.graph, self.db, self.table = graph, db, table
        self._schema = db.engine.schema(table)
        self._vertex, *columns = self._schema.names
        super().__init__(algorithm, columns)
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
        return pa.schema({self.subject: pa.int64()} | own | shown)

    def sql(
        self, order: Order, limit: int | None = None, show: Mapping[str, str] | None = None
    ) -> str:
        quote, vertices, show = self.db.dialect.quote, self.graph.vertex_table, show or {}
        vertex = f"r.{self._vertex}"
        stored = {name: f"r.{quote(name)}" for name in self.columns} | {self.subject: vertex}
        rows, key = str(self.table), stored.get(order.by, "")
        ties = [stored[name] for name in (*order.then, self.subject, *self.vertex_columns)]
        if order.by in show:
            key = f"x.{quote(show[order.by])}"
        elif order.by_group_size:
            label = quote(order.by)
            sizes = f"SELECT {label}, COUNT(*) AS group_size FROM {rows} GROUP BY {label}"
            rows = f"(SELECT * FROM {rows} JOIN ({sizes}) USING ({label}))"
            key, ties = "r.group_size", [key, *ties]
        kind = self.stored_schema(show).field(order.by).type
        terms = sort_terms(self.db.engine, key, kind, order.descending, order.fields)
        ordering = f"ORDER BY {', '.join([*terms, *(f'{tie} NULLS LAST' for tie in ties)])}"
        hint = ""
        if limit is not None:
            ordering += f" LIMIT {min(limit, self.count)}"
            if order.by not in show:  # look up the ids of the chosen rows only
                rows = f"(SELECT * FROM {rows} r {ordering})"
                hint = self.db.engine.small(r=Table(rows=limit))
        columns, joins = [], f"JOIN {vertices} x ON {vertex} = x.{NUMBER}"
        for at, name in enumerate(self.names):
            value = "x.id" if name == self.subject else stored[name]
            if name in self.vertex_columns:
                joins += f" LEFT JOIN {vertices} x{at} ON {value} = x{at}.{NUMBER}"
                value = f"x{at}.id"
            columns.append(f"{value} AS {quote(name)}")
        columns += [f"x.{quote(attribute)} AS {quote(name)}" for name, attribute in show.items()]
        return f"SELECT {hint} {', '.join(columns)} FROM {rows} r {joins} {ordering}"

    def read_among(self, vertices: Array, order: Order) -> pa.Table:
        with Scope(self.db.engine) as db:
            key = self._vertex
            chosen = self.graph.placement.load(db, pa.table({key: vertices.astype(np.int64)}))
            table = db.store(f"SELECT * FROM {self.table} SEMI JOIN {chosen} USING ({key})")
            return TableRows(self.graph, db, table, self.algorithm).read(order).read_all()

    def beside(self, others: Sequence["TableRows"]) -> str:
        columns, joins = [f"r0.{self._vertex}"], f"{self.table} r0"
        for at, rows in enumerate((self, *others)):
            columns += [f"r{at}.{self.db.dialect.quote(name)}" for name in rows.columns]
            joins += f" JOIN {rows.table} r{at} ON r{at}.{rows._vertex} = {columns[0]}" * bool(at)
        return f"SELECT {', '.join(columns)} FROM {joins}"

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
