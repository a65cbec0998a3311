"""What portable SQL steps need of an engine, and the scope that owns their tables."""

import itertools
import os
import re
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from perron.engines import machine
from perron.engines.dialect import Dialect
from perron.engines.native.threads import Threads
from perron.model.files import StrPath

_NUMBERS = itertools.count()
_NAME = re.compile(r"\bperron_[0-9a-f]{6}_\d+\b")


@cache
def _prefix(process: int) -> str:
    """Tables may travel between a process and its forks, so each has names of its own."""
    return f"perron_{uuid.uuid4().hex[:6]}"


@dataclass(eq=False)
class Table:
    """A named table or view. In an f-string it is its name."""

    name: str = field(default_factory=lambda: f"{_prefix(os.getpid())}_{next(_NUMBERS)}")
    rows: int = -1  # known once it is stored
    needs: tuple["Table", ...] = ()  # what must outlive it

    def __str__(self) -> str:
        return self.name


def names_in(sql: str) -> set[str]:
    return set(_NAME.findall(sql))


class SqlEngine(ABC):
    dialect: Dialect
    memory_limit: int | None = None
    temp_dir: StrPath | None = None

    @cached_property
    def threads(self) -> Threads:
        """For kernels that run in this process."""
        return Threads(machine.cores())

    def room(self) -> int:
        """The bytes that arrays may take in this process. The engine keeps half of a limit."""
        return self.memory_limit // 2 if self.memory_limit else machine.free_memory()

    @abstractmethod
    def store(self, sql: str) -> Table:
        """Run a query and keep its rows, free of the tables that it read."""

    @abstractmethod
    def view(self, sql: str) -> Table:
        """Name a query without running it."""

    @abstractmethod
    def place(self, sql: str, by: Sequence[str]) -> Table:
        """Keep rows that every round joins on the columns `by`, so that they move only once.

        Also for any big table that is made once: on Spark it is far more compact than `store`.
        """

    @abstractmethod
    def number(self, sql: str, key: str, name: str) -> Table:
        """Store rows with a BIGINT column `name` that counts from 0 in the order of `key`."""

    @abstractmethod
    def load(self, rows: pa.Table) -> Table:
        """Make a table from rows in this process."""

    @abstractmethod
    def fetch(self, sql: str) -> pa.Table:
        """Bring a query's rows into this process."""

    @abstractmethod
    def stream(self, sql: str) -> pa.RecordBatchReader:
        """Like `fetch`, a part at a time."""

    @abstractmethod
    def schema(self, table: Table) -> pa.Schema: ...

    @abstractmethod
    def write_parquet(self, sql: str, path: StrPath) -> None:
        """One file, or on Spark a folder of parts."""

    @abstractmethod
    def read_parquet(self, path: str | Path) -> Table:
        """Store what `write_parquet` wrote."""

    @abstractmethod
    def drop(self, table: Table) -> None: ...

    def hand_over(self, sql: str) -> Any:
        """A query's rows for the caller to keep: an Arrow table, or on Spark a DataFrame."""
        return self.fetch(sql)

    def small(self, **aliases: Table) -> str:
        """A hint, to follow SELECT, that those of these tables which are small be broadcast."""
        return ""


class Scope:
    """Runs SQL, and frees the tables that it made when it closes."""

    def __init__(self, engine: SqlEngine) -> None:
        self.engine, self.dialect = engine, engine.dialect
        self._tables: dict[str, Table] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[SqlEngine, list[tuple[Table, pa.Table]]]:
        """An engine pickles empty, so each scope takes its own tables along."""
        return self.engine, [(table, self.engine.fetch(f"SELECT * FROM {table}")) for table in self]

    def __setstate__(self, state: tuple[Any, list[tuple[Table, pa.Table]]]) -> None:
        Scope.__init__(self, state[0])
        for table, rows in state[1]:
            state[0].load(rows, self.own(table))

    def __iter__(self) -> Iterator[Table]:
        return iter(list(self._tables.values()))

    def own(self, table: Table, reads: str = "") -> Table:
        table.needs += tuple(self._tables[name] for name in names_in(reads) if name in self._tables)
        self._tables[table.name] = table
        return table

    def store(self, sql: str) -> Table:
        return self.own(self.engine.store(sql))

    def view(self, sql: str) -> Table:
        return self.own(self.engine.view(sql), reads=sql)

    def place(self, sql: str, by: Sequence[str]) -> Table:
        return self.own(self.engine.place(sql, by))

    def load(self, rows: pa.Table) -> Table:
        return self.own(self.engine.load(rows))

    def rows(self, sql: str) -> list[dict[str, Any]]:
        return list(self.engine.fetch(sql).to_pylist())

    def row(self, sql: str) -> dict[str, Any]:
        return self.rows(sql)[0]

    def value(self, sql: str) -> Any:
        return next(iter(self.row(sql).values()))

    def keep_only(self, tables: Iterable[Table]) -> None:
        """Free every table of this scope but these and what they need."""
        kept, waiting = set(), list(tables)
        while waiting:
            table = waiting.pop()
            if table.name not in kept:
                kept.add(table.name)
                waiting += table.needs
        for name in reversed([name for name in self._tables if name not in kept]):
            self.engine.drop(self._tables.pop(name))

    def close(self) -> None:
        self.keep_only(())
