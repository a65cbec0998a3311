"""What the first rows say of a table whose ends were taken for their position alone."""

import re
from itertools import combinations

from perron.io import ends
from perron.io.columns import Picks, fold
from perron.io.text.delimiter import is_number

_FEW = 5  # rows, or words, that show nothing yet
_COLUMNS_COMPARED = 12
_ROW_NUMBER_NAMES = ("id", "index", "row", "no", "nr", "#")
_AMOUNT = re.compile(r"(?:weight|count|rating|score|value|amount|time(?:stamp)?|date)s?")


def is_square(picks: Picks, rows: int) -> bool:
    """Whether it is a square of numbers, with or without labels, and hardly weighted edges."""
    head, width = picks.head, len(picks.names)
    if rows == width + 1 and head[0] == [str(n) for n in range(width)]:  # pandas' labels
        head, rows = head[1:], rows - 1
    if rows < 3 or width - rows not in (0, 1):
        return False
    table = [row[width - rows :] for row in head]
    if not all(len(row) == rows and all(is_number(cell or "0") for cell in row) for row in table):
        return False
    values = [[float(cell or 0) for cell in row] for row in table]
    return (
        rows > _FEW
        or not any(row[at] for at, row in enumerate(values))
        or {value for row in values for value in row} <= {0, 1}
        or (rows > 3 and values == list(map(list, zip(*values, strict=True))))
    )


def beside_values(picks: Picks) -> tuple[int, int] | None:
    """If an end is a time or an amount, the first two columns that are neither."""
    others = [at for at in (*picks.ids.values(), *_spare(picks)) if not _is_value(picks, at)]
    is_other = len(others) > 1 and others[:2] != list(picks.ids.values())
    return (others[0], others[1]) if is_other else None


def beside_row_numbers(picks: Picks) -> tuple[int, int] | None:
    """If the source seems to number the rows, the next two columns."""
    (src, dst), head = picks.ids.values(), picks.head
    if not (spare := _spare(picks)):
        return None
    rows, second, third = (set(ends.cells_in(head, at)) for at in (src, dst, spare[0]))
    is_named = fold(picks.names[src]) in _ROW_NUMBER_NAMES and len(rows) == len(head)
    if not (is_named or (len(head) >= _FEW and ends.counts_rows(head, src))):
        return None
    # A path or a tree counts its rows too, but its targets are more like its sources.
    is_likelier = _likeness(second, third) >= _likeness(second, rows)
    return (dst, spare[0]) if is_likelier else None


def better_linked(picks: Picks) -> tuple[int, int] | None:
    """If the ends share no id: two columns that do, or those around a column of relations."""
    (src, dst), head, spare = picks.ids.values(), picks.head, _spare(picks)
    if not spare or ends.shared_ids(head, src, dst):
        return None
    shared = {
        pair: count
        for pair in combinations([src, dst, *spare], 2)
        if (count := len(ends.shared_words(head, *pair))) >= (1 if pair[0] <= dst else 3)
    }
    if shared:
        return max(shared, key=shared.__getitem__)
    words, others = (set(ends.cells_in(head, at)) for at in (dst, spare[0]))
    is_handful = len(words) <= min(len(others) / 2, 4 * _FEW) and len(others) >= _FEW
    is_amount = picks.names[spare[0]] and all(map(is_number, others))
    return (src, spare[0]) if is_handful and not (is_amount or any(map(is_number, words))) else None


def _spare(picks: Picks) -> list[int]:
    """The unused columns that could hold ids."""
    after = range(min(picks.ids.values()), len(picks.names))[:_COLUMNS_COMPARED]
    unused = (at for at in after if at not in picks.required.values())
    return [at for at in unused if ends.cells_in(picks.head, at) and not _is_value(picks, at)]


def _is_value(picks: Picks, at: int) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", picks.names[at])
    return bool(words and _AMOUNT.fullmatch(fold(words[-1]))) or not ends.holds_ids(picks.head, at)


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other)
