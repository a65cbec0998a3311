"""How a text column is spelt. One cell, such as `1,500` or `03/04/2024`, may not show it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from perron.engines.sql import SqlEngine, Table
from perron.expressions.types import STRING, plain
from perron.expressions.values import Value, Writer
from perron.model.text import quoted

Shapes = Mapping[str, str]  # regular expressions for lower-case text; the first to match counts
OTHER = "other"  # the shape of a cell that matches none
_MISSING = ("", "na", "n/a", "nan", "null", "none", "\\n", "#n/a")


def shape_of(text: str, shapes: Shapes) -> str:
    tidy = text.strip(" ").lower()
    return next((name for name in shapes if re.fullmatch(shapes[name], tidy, re.ASCII)), OTHER)


def tidied(w: Writer, text: Value) -> Value:
    return Value(f"LOWER({w.form('trim', STRING, text)})", STRING)


@dataclass(frozen=True, eq=False)
class Cells:
    """A stored column. It is read only once an expression uses it as a time or a number."""

    engine: SqlEngine
    table: Table
    name: str
    telling: Collection[str] = ()  # cells of the column that this is a part of
    _answers: dict[str, pa.Table] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"The column {quoted(self.name)}"

    @property
    def text(self) -> Value:
        return Value(self.engine.dialect.quote(self.name), STRING)

    def any_cell(self) -> str | None:
        some = self._ask(f"SELECT {self.text} {self._filled} LIMIT 1")[0].to_pylist()
        return next(iter(some), None)

    def may_all_be(self, shapes: Shapes) -> bool:
        """Judged by any one cell, to spare most text a scan."""
        return (cell := self.any_cell()) is None or shape_of(cell, shapes) != OTHER

    def survey(self, shapes: Shapes) -> dict[str, str]:
        """The shapes that occur, each with its first cell in the order of text."""
        w = Writer(self.engine.dialect)
        tidy = tidied(w, self.text)
        whens = " ".join(f"WHEN {w.matches(tidy, shapes[name])} THEN '{name}'" for name in shapes)
        found = self._ask(f"""
            SELECT CASE {whens} ELSE '{OTHER}' END, MIN({self.text}) {self._filled} GROUP BY 1
        """)
        return dict(zip(found[0].to_pylist(), found[1].to_pylist(), strict=True))

    def first_unread(self, read: Value) -> str | None:
        """The first cell of which `read`, an expression of `text`, makes nothing."""
        found = self._ask(f"SELECT MIN({self.text}) {self._filled} AND {read} IS NULL")
        cell: str | None = found[0][0].as_py()
        return cell

    @property
    def _filled(self) -> str:
        missing = ", ".join(map(self.engine.dialect.text, _MISSING))
        tidy = tidied(Writer(self.engine.dialect), self.text)
        return f"FROM {self.table} WHERE {tidy} NOT IN ({missing})"

    def _ask(self, sql: str) -> pa.Table:
        if sql not in self._answers:
            self._answers[sql] = self.engine.fetch(sql)
        return self._answers[sql]


def first_of_shapes(
    engine: SqlEngine, table: Table, names: Sequence[str], shapes: Sequence[str]
) -> list[tuple[str, str | None]]:
    """For each column and shape, the name and the first such cell. All in one scan."""
    w, texts = Writer(engine.dialect), [Cells(engine, table, name).text for name in names]
    firsts = ", ".join(
        f"MIN(CASE WHEN {w.matches(tidied(w, text), shape)} THEN {text} END) AS c{n}_{at}"
        for n, text in enumerate(texts)
        for at, shape in enumerate(shapes)
    )
    some = " OR ".join(w.matches(tidied(w, text), "|".join(shapes)).sql for text in texts)
    found = engine.fetch(f"SELECT {firsts} FROM {table} WHERE {some}")
    return [(names[at // len(shapes)], cell[0].as_py()) for at, cell in enumerate(found.columns)]


def cells_of(
    engine: SqlEngine, table: Table, telling: Mapping[str, Collection[str]] | None = None
) -> dict[str, Cells]:
    """For the `Name` of each text column."""
    return {
        f.name: Cells(engine, table, f.name, (telling or {}).get(f.name, ()))
        for f in engine.schema(table)
        if plain(f.type) == STRING
    }
