"""Rows that lack a value: counted by column, and dropped before training."""

from collections.abc import Sequence
from dataclasses import dataclass

from perron.jobs.learn.dataset import Dataset
from perron.model.errors import InputError
from perron.model.text import counted, quoted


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
