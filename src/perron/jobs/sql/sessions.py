"""Where a script's statements run, one after another, among the tables that it was given."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from perron.engines.sql import Scope, Table
from perron.readers.table.columns import Request

_GIVE_ROWS = ("SELECT", "EXPLAIN", "CALL", "MULTI")  # DESCRIBE is a SELECT, and PIVOT a MULTI
_ASKING_PRAGMA = re.compile(r"(?i)PRAGMA\s+(?!(?:en|dis)able_)[^=]*$")


class QueryError(Exception):
    """The engine refused a statement, or failed on its data."""

    def __init__(self, cause: str, line: str | None) -> None:
        super().__init__(" ".join(cause.split()))
        self.line = int(line or 1)  # within the statement


class Session(ABC):
    def __init__(self, db: Scope) -> None:
        self.db = db
        self.engine: Any = db.engine

    @abstractmethod
    def opened(self, tables: Mapping[str, Table]) -> Any:
        """A context in which the tables have these names."""

    @abstractmethod
    def run(self, sql: str) -> Table | None:
        """Run a statement. If it gives rows, store them in their order."""

    @abstractmethod
    def explain(self, sql: str) -> str: ...


class DuckSession(Session):
    @contextmanager
    def opened(self, tables: Mapping[str, Table]) -> Iterator[None]:
        with self.engine.connection() as self._cursor:
            # For good, as results are read later: this engine serves only the one script.
            self._cursor.execute("SET preserve_insertion_order = true")
            self._home = self._cursor.sql("SELECT CURRENT_DATABASE()").fetchall()[0][0]
            for name, table in tables.items():
                view = self.db.dialect.quote(name)
                self._cursor.execute(f"CREATE TEMP VIEW {view} AS FROM {self._home}.main.{table}")
            self._names = {table.name: name for name, table in tables.items()}
            yield

    def run(self, sql: str) -> Table | None:
        with self._explained():
            kind = self._cursor.extract_statements(sql)[-1].type.name
            if kind not in _GIVE_ROWS and not _ASKING_PRAGMA.match(sql):
                self._cursor.execute(sql).fetchall()
                return None
            rows = self._bind(sql)
            names = Request().pick(rows.columns, "the result")
            quote, table = self.db.dialect.quote, Table()
            rows.project(
                ", ".join(f"#{at + 1} AS {quote(name)}" for name, at in names.items())
            ).create(stored := f"{self._home}.main.{table}")
            self.db.own(table)
            for name, kind in zip(names, map(str, rows.types), strict=True):
                self._make_plain(stored, quote(name), kind)
            return table

    def _bind(self, sql: str) -> Any:
        import duckdb

        try:
            return self._cursor.sql(sql)
        except (duckdb.BinderException, duckdb.CatalogException):
            self._cursor.execute(f"EXPLAIN {sql}")  # fails alike, but also gives the line
            raise

    def _make_plain(self, table: str, column: str, kind: str) -> None:
        """A sum of integers is a HUGEINT, which other programs would get as a decimal."""
        plain = {"HUGEINT": "BIGINT", "INTERVAL": "VARCHAR", "UUID": "VARCHAR"}.get(kind)
        misfits = (
            f"FROM {table} WHERE {column} IS NOT NULL AND TRY_CAST({column} AS {plain}) IS NULL"
        )
        if plain and not self._cursor.sql(f"{misfits} LIMIT 1").fetchall():
            self._cursor.execute(f"ALTER TABLE {table} ALTER {column} TYPE {plain}")

    def explain(self, sql: str) -> str:
        with self._explained():
            plan = str(self._cursor.execute(f"EXPLAIN {sql}").fetchall()[0][1])
        return re.sub(
            r"(?:\w+\.main\.)?(perron_[0-9a-f]{6}_\d+)",
            lambda found: self._names.get(found[1], found[1]).ljust(len(found[0])),
            plan,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        import duckdb

        try:
            yield
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except duckdb.Error as error:
            cause, *place = re.split(r"\n+LINE (\d+):", str(error))
            if re.search(r'Did you mean "(?:perron_|pg_|duckdb_|sqlite_|\w+\.)', cause):
                cause = cause.partition("Did you mean")[0]
            raise QueryError(
                cause.partition("Candidate functions")[0], next(iter(place), None)
            ) from error
