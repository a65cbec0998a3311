"""Times that read as epoch numbers, but are none."""

import re
from datetime import UTC, datetime, timedelta

from perron.engines.sql import Scope, Table
from perron.model.errors import InputError, warn

_DIGIT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{4})?")
_SCALES = {"epoch seconds": 1, "epoch milliseconds": 1000}
_ROUNDING = 10_000  # seconds, in the six digits that a spreadsheet keeps of 1.65449E+12


def clock(seconds: float) -> str:
    return f"{datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S}"


def checked_span(db: Scope, aircraft: Table, spelling: str) -> tuple[float, float]:
    """The first and the last time. `spelling` is how the reader took them."""
    first, last, is_rounded = db.row(f"""
        SELECT MIN(first_time) AS earliest, MAX(last_time) AS latest,
               BOOL_AND(first_time % {_ROUNDING} = 0 AND last_time % {_ROUNDING} = 0) AS is_rounded
        FROM {aircraft}
    """).values()
    if scale := _SCALES.get(spelling):
        ends = [f"{time * scale:.13g}" for time in (first, last)]
        if meant := _other_meaning(ends):
            raise InputError(
                f"The times run from {ends[0]} to {ends[1]}, which look like {meant}. "
                "Write them as 2024-12-31T23:59:00Z, or in seconds since 1970."
            )
        if is_rounded and first > 0:
            warn(
                f"The times are multiples of {_ROUNDING:,} seconds. A spreadsheet saves only the "
                "digits that it shows, as in 1.65449E+12: if one has saved this file, use the "
                "original."
            )
    return first, last


def _other_meaning(ends: list[str]) -> str | None:
    """Taken for epoch time, either would squeeze a year into a few windows."""
    first, last = map(float, ends)
    if 25_569 <= first <= last <= min(73_050, first + 366) and (first % 1 or last % 1):
        return "a spreadsheet's day numbers"  # counted from 1900
    return "dates without separators" if all(map(_DIGIT_DATE.fullmatch, ends)) else None
