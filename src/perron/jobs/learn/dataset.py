"""The table to learn from, under names that are safe, and the rows that come back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, cast

import pyarrow as pa

from perron.engines.settings import EngineName
from perron.engines.sql import Table
from perron.io.columns import fold, free_name
from perron.io.keywords import check_keywords
from perron.io.writers import EXACT_IN_JSON
from perron.model.errors import InputError, import_extra
from perron.model.text import listed, name_among, quoted
from perron.run.result import Result
from perron.run.table_job import TableJob, TableKeywords

if TYPE_CHECKING:
    from perron.engines.spark.engine import SparkEngine

Column = str | int  # a name, or a position from 1
_INDEX_NAMES = ("Unnamed: 0", "__index_level_0__")
_PLACE = {"spark": "MONOTONICALLY_INCREASING_ID()", "duckdb": "ROW_NUMBER() OVER ()"}


class LearnOptions(TableKeywords, total=False):
    """The command line's options of the same names; see docs/learning.md."""

    names: str | Sequence[str] | None


@contextmanager
def learning(
    name: str,
    parameters: dict[str, Any],
    source: Any,
    options: LearnOptions,
    engine: EngineName = "spark",
) -> Iterator["Dataset"]:
    """Start the engine, and give a dataset that is yet to `load`."""
    check_keywords(options, LearnOptions)
    if engine == "spark":
        import_extra("pyspark", "spark", "perron learn")
    given: dict[str, Any] = {**options, "engine": engine}
    names = given.pop("names", None)
    if isinstance(names, str):
        names = [name.strip() for name in names.split(",")] if names else None
    with TableJob(name, parameters, source, given) as job, ExitStack() as stack:
        data = Dataset(job, names)
        if engine == "spark":
            if data.spark.is_connect:
                raise InputError(
                    "perron learn does not run over Spark Connect. Give a classic --master."
                )
            stack.enter_context(data.spark.working())
        yield data


class Dataset:
    table: Table  # c0, c1, ..., `place` in the input, and `held` for --test-where
    names: list[str]
    types: list[pa.DataType]
    row_labels: list[int]  # the index that pandas and R save; in sorted rows it betrays the label

    def __init__(self, job: TableJob, names: Sequence[str] | None) -> None:
        self.job, self.db, self.record, self._given_names = job, job.db, job.record, names

    @property
    def spark(self) -> "SparkEngine":
        return cast("SparkEngine", self.db.engine)

    @property
    def columns(self) -> list[str]:
        return [f"c{at}" for at in range(len(self.names))]

    def load(self, test_where: str | None = None) -> None:
        db, loaded = self.db, self.job.load(names=self._given_names)
        schema = db.engine.schema(loaded.table)
        self.names, self.types = schema.names, schema.types
        self.row_labels = [at for at, name in enumerate(self.names) if name in _INDEX_NAMES]
        if loaded.found.get(self.names[0]) == "" and any(loaded.found.values()):
            self.row_labels.append(0)
        renamed = (f"{db.dialect.quote(name)} AS c{at}" for at, name in enumerate(self.names))
        if test_where is not None:
            self._check_condition(test_where, loaded.table)
        with self.job.phase("mark"):
            self.table = db.store(f"""
                SELECT {", ".join(renamed)}, {_PLACE[db.dialect.name]} AS place,
                       COALESCE(({test_where or "FALSE"}\n), FALSE) AS held
                FROM {loaded.table}
            """)
        db.keep_only([self.table])
        self.record["findings"]["rows"] = self.table.rows
        if not self.table.rows:
            raise InputError("The input has no rows. Check the path, --header and --skip-rows.")

    def _check_condition(self, condition: str, table: Table) -> None:
        try:
            self.db.value(f"SELECT COUNT(*) FROM {table} WHERE ({condition}\n)")
        except Exception as error:
            cause = str(error).strip().partition("\n")[0].partition(" SQLSTATE")[0]
            raise InputError(
                f"--test-where {quoted(condition)} failed: {cause.rstrip('.')}. "
                f"Write a SQL condition on {listed(self.names)}."
            ) from error

    def find(self, given: Column, option: str) -> int:
        """A column's index. A name wins over a position that is spelt the same."""
        if (at := self.index_of(given)) is not None:
            return at
        text = str(given).strip()
        if text.isascii() and text.isdigit() and 1 <= int(text) <= len(self.names):
            return int(text) - 1
        raise InputError(
            f"{option} {quoted(given)} is not a column. "
            f"Choose from {listed(self.names)}, or a position from 1 to {len(self.names)}."
        )

    def find_all(self, given: Iterable[Column] | Column | None, option: str) -> list[int]:
        """Each entry is a column, or else several with commas between them."""
        if given is None:
            return []
        found = []
        for entry in (
            given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        ):
            is_list = isinstance(entry, str) and self.index_of(entry) is None
            found += [self.find(e, option) for e in (str(entry).split(",") if is_list else [entry])]
        if twice := [at for at in found if found.count(at) > 1]:
            raise InputError(f"{option} names {quoted(self.names[twice[0]])} twice. Give it once.")
        return found

    def index_of(self, name: Column) -> int | None:
        found = name_among(name, self.names) if isinstance(name, str) else None
        return None if found is None else self.names.index(found)

    def say(self, sentence: str) -> None:
        self.record["summary"].append(sentence)

    def result(self, table: Table, added: Sequence[str]) -> Result:
        """The input's columns of `table` and the `added` ones, in the input's order."""
        shown = {}
        for at, name in enumerate(self.names):
            if fold(name) in added:
                name = free_name(f"input_{name}", self.names)
                self.say(f"The input's own {quoted(self.names[at])} is now {quoted(name)}.")
            shown[f"c{at}"] = name
        return self.named_result(table, shown | {name: name for name in added}, ["place"])

    def named_result(self, table: Table, names: Mapping[str, str], order: Sequence[str]) -> Result:
        db, quote = self.db, self.db.dialect.quote
        hidden = [free_name(f"order{at}", names.values()) for at in range(len(order))]
        pairs = [*names.items(), *zip(order, hidden, strict=True)]
        view = db.view(f"SELECT {', '.join(f'{c} AS {quote(n)}' for c, n in pairs)} FROM {table}")
        view.rows = table.rows
        db.keep_only([view])
        wide = [f.name for f in db.engine.schema(table) if f.type == pa.int64() and f.name in names]
        ends = (f"MAX({c}) > {EXACT_IN_JSON} OR MIN({c}) < -{EXACT_IN_JSON} AS {c}" for c in wide)
        long = db.row(f"SELECT {', '.join(ends)} FROM {table}") if wide else {}
        long_ids = [names[column] for column, is_long in long.items() if is_long]
        return self.job.result(view, ", ".join(hidden), hidden=hidden, long_ids=long_ids)
