"""What an expression may mention."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa

from perron.expressions.cells import Cells
from perron.expressions.types import ExpressionError
from perron.model.text import listed, name_among, quoted

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class Name:
    sql: str
    type: pa.DataType
    constant: bool = False  # the same in every row, so it may stand outside an aggregate
    literal: Any = None  # a parameter's Python value, for where only a constant will do
    cells: Cells | None = None  # lets a stored column of text be used as times or numbers


# A nested mapping is a prefix, such as `src.`. Used bare, it is a struct of its names.
Names = Mapping[str, Name | Mapping[str, Name]]


def look_up(names: Names, path: Sequence[str]) -> tuple[Name | Mapping[str, Name], Sequence[str]]:
    """What a dotted path starts with, and the struct fields that follow."""
    found = _matching(names, path[0])
    if found is None:
        prefixed = [
            f"{prefix}.{path[0]}"
            for prefix, group in names.items()
            if isinstance(group, Mapping) and _matching(group, path[0]) is not None
        ]
        remedy = f"Choose from {listed(prefixed or _all(names))}" if names else "Use constants"
        if len(path) == 1 and not prefixed:
            remedy += ", or if it is text, put it in quotes"
        raise ExpressionError(f"There is no {quoted('.'.join(path))}. {remedy}.")
    if isinstance(found, Name) or len(path) == 1:
        return found, path[1:]
    if (name := _matching(found, path[1])) is None:
        known = listed(_all({path[0]: found} if found else names))
        raise ExpressionError(f"There is no {quoted('.'.join(path[:2]))}. Choose from {known}.")
    return name, path[2:]


def _matching(entries: Mapping[str, Entry], given: str) -> Entry | None:
    name = name_among(given, entries)
    return None if name is None else entries[name]


def _all(names: Names) -> list[str]:
    return [
        full
        for key, entry in names.items()
        for full in ([key] if isinstance(entry, Name) else [f"{key}.{name}" for name in entry])
    ]
