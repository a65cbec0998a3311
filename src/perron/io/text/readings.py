"""How a column's cells are read, as decided from the traits that they have shown."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from perron.io.request import Column
from perron.io.text.times import (
    CLOCK,
    DAY_FIRST,
    EITHER_ORDER,
    ISO,
    MONTH_FIRST,
    SPELT,
    UNITS,
)
from perron.io.text.values import COMMA_GROUPS, GROUP_MARKS, POINT_GROUPS, unclear_separator
from perron.model.arrays import Array
from perron.model.text import quoted

Traits = Mapping[str, tuple[str, str]]  # the place and the value where each was first seen

TYPED_TIME = "timestamps"
LONG_INTEGER = "long integer"  # which a float would round
COMMAS_BESIDE = "decimal commas beside"  # in another column, so 1.200 here may be 1200
_COMMA_TRAITS = {COMMAS_BESIDE, "decimal comma", "comma may group", COMMA_GROUPS, POINT_GROUPS}
_FAMILIES = {
    "number": {"integer", "number"},
    "boolean": {"boolean"},
    "date": {ISO, SPELT},
    "text": {"text"},
}
_STAGED = {
    "integer": pa.int64(),
    "number": pa.float64(),
    "time": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
}


@dataclass(frozen=True)
class Reading:
    # Also text and timestamp; and "open": text, until a later value shows it to be more.
    kind: str = "open"
    declared: Column | None = None  # if so, a cell that does not fit is a bad row
    has_commas: bool = False
    grouping: str = ""  # the mark between thousands
    day_first: bool = False

    @property
    def staged_type(self) -> pa.DataType:
        """A timestamp travels as text, which no session's time zone can shift."""
        return _STAGED.get(self.kind, pa.string())

    @property
    def is_plain_number(self) -> bool:
        return self.kind in ("integer", "number") and not self.has_commas

    @property
    def bounds(self) -> tuple[float, float]:
        if not self.declared:  # past these, a value is a trait of its own
            return 1.0 - 2**53, 2**53 - 1.0
        low, high = self.declared.low, self.declared.high
        return -np.inf if low is None else low, np.inf if high is None else high

    def admits(self, numbers: Array) -> bool:
        """Whether every number is finite and within bounds, or NaN."""
        low, high = self.bounds
        if numbers.dtype.kind == "i":
            return bool(low <= numbers.min(initial=0) and numbers.max(initial=0) <= high)
        least, most = (
            np.fmin.reduce(numbers, initial=np.inf),
            np.fmax.reduce(numbers, initial=-np.inf),
        )
        return bool(-np.inf < least >= low and np.inf > most <= high)

    def revised(self, traits: Traits) -> "Reading":
        if self.kind == "text":
            return self
        revised = replace(
            self,
            has_commas=bool(_COMMA_TRAITS & traits.keys()),
            grouping=next((mark for trait, mark in GROUP_MARKS.items() if trait in traits), ""),
            day_first=DAY_FIRST in traits,
        )
        if self.declared:
            return revised
        kind = _kind(traits)
        if kind == "text" or self.doubt(traits):
            return Reading("text" if kind == "text" else "open")
        return replace(revised, kind=kind)

    def gives_same_values(self, other: "Reading") -> bool:
        return self == other or {self.kind, other.kind} <= {"open", "text"}

    def doubt(self, traits: Traits) -> tuple[str, str] | None:
        """What is ambiguous about the column, if anything, and the remedy."""
        if "text" in traits:
            return None
        if trait := self._unclear_mark(traits):
            place, value = traits[trait]
            return (
                f"{place}: {quoted(value)} could be a decimal or a number of thousands.",
                "Write numbers with a decimal point and no thousands separator.",
            )
        orders = [order for order in (DAY_FIRST, MONTH_FIRST) if order in traits]
        if len(orders) == 2 or (EITHER_ORDER in traits and not orders):
            place, value = traits[MONTH_FIRST if orders else EITHER_ORDER]
            cause = "has the month first, and other dates the day"
            cause = cause if orders else "could have the day or the month first"
            return f"{place}: {quoted(value)} {cause}.", "Write dates as 2024-12-31."
        return None

    def _unclear_mark(self, traits: Traits) -> str | None:
        if COMMA_GROUPS in traits:
            return next((t for t in ("decimal comma", POINT_GROUPS) if t in traits), None)
        if POINT_GROUPS in traits:
            return None
        is_small = all(abs(bound) < 1000 for bound in self.bounds)
        if is_small:
            return None
        is_foreign = COMMAS_BESIDE in traits and "point may group" in traits
        return "point may group" if is_foreign else unclear_separator(traits)


def _families(traits: Traits) -> list[str]:
    return [kind for kind, signs in _FAMILIES.items() if signs & traits.keys()]


def is_mixed(traits: Traits) -> bool:
    """Whether a column holds both text and typed values."""
    return "text" in traits and len(_families(traits)) > 1


def _kind(traits: Traits) -> str:
    found = _families(traits)
    if len(found) != 1:
        return "text" if found else "open"
    if found == ["number"]:
        return (
            "integer" if "number" not in traits else "text" if LONG_INTEGER in traits else "number"
        )
    return "timestamp" if found == ["date"] and CLOCK in traits else found[0]


def time_spelling(traits: Traits) -> str | None:
    """How a column's times were written, such as 'epoch milliseconds'."""
    return " and ".join(way for way in (*UNITS, TYPED_TIME, ISO, SPELT) if way in traits) or None
