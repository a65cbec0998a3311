"""Which columns a model learns from, and how each becomes a number or a category."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import pyarrow as pa

from perron.engines.dialect import double
from perron.jobs.learn.dataset import Column, Dataset
from perron.model.errors import InputError, warn
from perron.model.text import counted, listed, quoted

MOST_CATEGORIES = 1000
_CATEGORIES_BY_DEFAULT = 32
_MOSTLY = 0.9  # a text column with this share of numbers probably has stray cells
_MISSING = "('na', 'n/a', '#n/a', 'nan', 'null', 'none', '?', '.', '-')"

Kind = Literal["number", "text", "id"]


@dataclass
class Feature:
    name: str
    kind: Kind
    categories: list[str] = field(default_factory=list)  # of text; the commonest first


def slot(at: int) -> str:
    """What the pipeline calls a feature."""
    return f"perron_x{at}"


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
        if _is_text(self.type):
            return self.word is None and self.numbers > 0 and self.markers > 0
        return _is_number(self.type)

    @property
    def is_usable(self) -> bool:
        return _is_text(self.type) or _is_number(self.type) or not self.present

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


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _is_number(kind: pa.DataType) -> bool:
    types = pa.types
    tests = (types.is_integer, types.is_floating, types.is_decimal, types.is_boolean)
    return any(test(kind) for test in tests)


def profile(data: Dataset, columns: Sequence[int]) -> list[Profile]:
    parts = []
    for at in columns:
        cell, kind = f"c{at}", data.types[at]
        figures = [f"COUNT({as_number(cell) if _is_number(kind) else cell})", "0", "0", "''"]
        if _is_text(kind):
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


def frequencies(data: Dataset, value: str, rows: str) -> dict[str, int]:
    """The commonest values first, and one more than the limit if there are too many."""
    found = data.db.rows(f"""
        SELECT {value} AS v, COUNT(*) AS n FROM {rows} WHERE {value} IS NOT NULL
        GROUP BY 1 ORDER BY n DESC, v LIMIT {MOST_CATEGORIES + 1}
    """)
    return {row["v"]: row["n"] for row in found}


def choose(
    data: Dataset,
    given: Sequence[Column] | Column | None,
    label: Column | None = None,
    text: Literal["never", "if asked", "by default"] = "never",
) -> tuple[list[Feature], dict[str, str], Profile | None]:
    """The features, the SQL of each one's slot, and the label's column."""
    target = None if label is None else data.find(label, "--label")
    others = [at for at in range(len(data.names)) if at != target]
    named = data.find_all(given, "--features")
    wanted = named or others
    if target in wanted:
        raise InputError("--features includes the label, which would predict itself. Leave it out.")
    columns = profile(data, wanted if target is None else [*wanted, target])
    labelled = None if target is None else columns.pop()
    if not named:
        reasons = {column.name: _objection(data, column, text) for column in columns}
        data.record["findings"]["left_out"] = out = {n: why for n, why in reasons.items() if why}
        for reason in dict.fromkeys(out.values()):
            data.say(f"Left out, as {reason}: {listed(n for n in out if out[n] == reason)}.")
        stray = [column for column in columns if column.name in out]
        columns = [column for column in columns if column.name not in out]
        _warn_of_stray_cells(stray)
    if not columns:
        raise InputError(
            f"None of {listed(data.names)} can be a feature by default. Name some with "
            "--features, or check --delimiter and --header."
        )
    kinds: list[Kind] = ["number" if c.is_number or text == "never" else "text" for c in columns]
    slots = {slot(n): c.sql(kind) for n, (c, kind) in enumerate(zip(columns, kinds, strict=True))}
    _warn_of_stray_cells(columns)
    data.record["findings"]["features"] = [column.name for column in columns]
    return [Feature(c.name, kind) for c, kind in zip(columns, kinds, strict=True)], slots, labelled


def _objection(data: Dataset, column: Profile, text: str) -> str | None:
    """Why a column is no feature unless it is asked for."""
    if column.at in data.row_labels:
        return "row labels"
    if not column.is_usable:
        return "neither numbers nor text"
    if not column.is_number and text != "by default":
        return "not numbers"
    if 2 * (column.present - column.markers * column.is_number) < data.table.rows:
        return "mostly missing"
    if not column.is_number:
        count = len(
            frequencies(data, column.sql("text"), f"(SELECT * FROM {data.table} WHERE NOT held)")
        )
        if count == 1:  # such as the column that --test-where reads
            return "the same in every training row"
        if count > _CATEGORIES_BY_DEFAULT:
            return f"text with over {_CATEGORIES_BY_DEFAULT} values"
    return None


def _warn_of_stray_cells(columns: Sequence[Profile]) -> None:
    for column in columns:
        if column.word is not None and column.numbers >= _MOSTLY * column.present:
            warn(
                f"The column {quoted(column.name)} is mostly numbers, but counts as text "
                f"because of cells such as {quoted(column.word)}."
            )


def learn_categories(data: Dataset, features: Sequence[Feature], training: str, least: int) -> None:
    for at, feature in enumerate(features):
        if feature.kind == "text":
            feature.categories = list(frequencies(data, slot(at), training))
            if not least <= len(feature.categories) <= MOST_CATEGORIES:
                count = "one value" if len(feature.categories) < 2 else "too many values"
                raise InputError(
                    f"The text column {quoted(feature.name)} has {count} in the training rows; "
                    f"a feature needs from 2 to {MOST_CATEGORIES:,}. Leave it out of --features."
                )


def count_unseen(data: Dataset, features: Sequence[Feature], rows: str) -> None:
    """Record how many of `rows` have a category that the model never met."""
    counts = [
        f"COUNT_IF({slot(at)} NOT IN ({', '.join(map(data.db.dialect.text, f.categories))}))"
        f" AS n{at}"
        for at, f in enumerate(features)
        if f.kind == "text"
    ]
    row = data.db.row(f"SELECT {', '.join(counts)} FROM {rows}") if counts else {}
    unseen = {f.name: n for at, f in enumerate(features) if (n := row.get(f"n{at}"))}
    data.record["findings"]["unseen"] = unseen
    for name, count in unseen.items():
        data.say(f"{counted(count, 'row')} had a value of {quoted(name)} not seen in training.")


@dataclass(frozen=True)
class Completeness:
    rows: str  # a subquery: the dataset's columns and the slots
    condition: str  # that no slot is missing
    complete: int
    held: int  # complete rows that meet --test-where
    lacking: str  # which columns are at fault, in words


def completeness(data: Dataset, slots: dict[str, str], names: Sequence[str]) -> Completeness:
    """Add the slots, whose columns have these `names`, and record what is missing from them."""
    rows = f"(SELECT *, {', '.join(f'{sql} AS {s}' for s, sql in slots.items())} FROM {data.table})"
    condition = " AND ".join(f"{name} IS NOT NULL" for name in slots)
    row = data.db.row(f"""
        SELECT COUNT(CASE WHEN {condition} THEN 1 END) AS complete,
               COUNT(CASE WHEN {condition} AND held THEN 1 END) AS held,
               {", ".join(f"COUNT(*) - COUNT({name}) AS {name}" for name in slots)}
        FROM {rows}
    """)
    missing = {name: row[s] for name, s in zip(names, slots, strict=True) if row[s]}
    data.record["findings"]["missing"] = missing
    lacking = ", ".join(f"{count:,} in {quoted(name)}" for name, count in missing.items())
    return Completeness(rows, condition, row["complete"], row["held"], lacking)


def drop_incomplete(data: Dataset, slots: dict[str, str], names: Sequence[str]) -> Completeness:
    found = completeness(data, slots, names)
    data.record["findings"]["dropped"] = dropped = data.table.rows - found.complete
    if not found.complete:
        raise InputError(
            f"Every row lacks a value ({found.lacking}). Choose other columns with --features."
        )
    if dropped:
        data.say(f"Dropped {counted(dropped, 'row')} for missing values: {found.lacking}.")
    return found
