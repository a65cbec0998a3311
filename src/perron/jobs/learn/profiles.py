"""What each column holds, and the SQL that makes a number or a category of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from perron.engines.dialect import double
from perron.jobs.learn.dataset import Dataset
from perron.model.arrays import is_number, is_text
from perron.model.errors import InputError
from perron.model.text import quoted

_MISSING = "('na', 'n/a', '#n/a', 'nan', 'null', 'none', '?', '.', '-')"

Kind = Literal["number", "text", "id"]


def as_number(column: str) -> str:
    """NaN and the infinities are missing; both engines sort NaN above infinity."""
    number = f"TRY_CAST({column} AS DOUBLE)"
    return f"CASE WHEN ABS({number}) < {double(float('inf'))} THEN {number} END"


def as_text(column: str, kind: pa.DataType) -> str:
    text = f"NULLIF(CAST({column} AS STRING), '')"
    if not pa.types.is_floating(kind):
        return text
    # pandas turns integers into floats when one is missing, and 7.0 must still match 7.
    whole = f"TRY_CAST({column} AS BIGINT)"
    return f"""CASE WHEN {column} = {whole} THEN CAST({whole} AS STRING)
                    WHEN NOT ISNAN({column}) THEN {text} END"""


@dataclass(frozen=True)
class Profile:
    """What one column of the dataset holds."""

    at: int
    name: str
    type: pa.DataType
    present: int
    numbers: int
    markers: int  # cells such as NA
    word: str | None  # a cell that is neither

    @property
    def is_number(self) -> bool:
        """Digits that were read as text, such as postcodes, stay text unless NA explains it."""
        if is_text(self.type):
            return self.word is None and self.numbers > 0 and self.markers > 0
        return _is_numeric(self.type)

    @property
    def is_usable(self) -> bool:
        return is_text(self.type) or _is_numeric(self.type) or not self.present

    def sql(self, kind: Kind) -> str:
        column = f"c{self.at}"
        if not self.present:
            return f"CAST(NULL AS {'DOUBLE' if kind == 'number' else 'STRING'})"
        if not self.is_usable:
            raise InputError(
                f"The column {quoted(self.name)} holds {self.type}, not numbers or text. "
                "Convert it with perron sql, or leave it out."
            )
        if kind != "number":
            return as_text(column, self.type)
        if self.word is not None:
            raise InputError(
                f"The column {quoted(self.name)} must hold numbers, but has {quoted(self.word)}. "
                "Correct that cell or choose another column; if it is a heading, give --header."
            )
        return as_number(column)

    def class_sql(self) -> str:
        """Among numbers, NA is no class."""
        text = self.sql("text")
        return f"IF({as_number(f'c{self.at}')} IS NULL, NULL, {text})" if self.is_number else text


def _is_numeric(kind: pa.DataType) -> bool:
    return is_number(kind) or pa.types.is_boolean(kind)


def profile(data: Dataset, columns: Sequence[int]) -> list[Profile]:
    parts = []
    for at in columns:
        cell, kind = f"c{at}", data.types[at]
        figures = [f"COUNT({as_number(cell) if _is_numeric(kind) else cell})", "0", "0", "''"]
        if is_text(kind):
            is_marker = f"LOWER(TRIM({cell})) IN {_MISSING}"
            is_word = f"TRY_CAST({cell} AS DOUBLE) IS NULL AND NOT {is_marker}"
            figures = [
                f"COUNT(NULLIF({cell}, ''))",
                f"COUNT({as_number(cell)})",
                f"COUNT(CASE WHEN {is_marker} THEN 1 END)",
                f"MIN(CASE WHEN {is_word} THEN NULLIF({cell}, '') END)",
            ]
        parts += [f"{figure} AS f{at}_{n}" for n, figure in enumerate(figures)]
    row = data.db.row(f"SELECT {', '.join(parts)} FROM {data.table}")
    return [
        Profile(
            at,
            data.names[at],
            data.types[at],
            row[f"f{at}_0"],
            row[f"f{at}_1"],
            row[f"f{at}_2"],
            row[f"f{at}_3"] or None,
        )
        for at in columns
    ]
