"""Which columns a model learns from, and the categories of those that are text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from perron.jobs.learn.dataset import Column, Dataset
from perron.jobs.learn.profiles import Kind, Profile, profile
from perron.model.errors import InputError, warn
from perron.model.text import counted, listed, quoted

MOST_CATEGORIES = 1000
_CATEGORIES_BY_DEFAULT = 32
_MOSTLY = 0.9  # a text column with this share of numbers probably has stray cells


@dataclass
class Feature:
    name: str
    kind: Kind
    categories: list[str] = field(default_factory=list)  # of text; the commonest first


def slot(at: int) -> str:
    """What the pipeline calls a feature."""
    return f"perron_x{at}"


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
