"""A general table's delimiter, title rows and header, judged by where its typed cells are."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from perron.io.columns import fold
from perron.io.options import WHITESPACE
from perron.io.request import Request
from perron.io.text.delimiter import Table, usual_width
from perron.io.text.header import filled
from perron.io.text.values import GROUPED, MISSING, NUMBER
from perron.model.errors import InputError
from perron.model.text import listed

MARKS = ("\t", ";", "|", "::", ",")
NO_DELIMITER = "\x1f"  # for one column: a character that text does not use
_MOST_TITLES = 50
_MOST_STRAYS = 2  # more kinds of word than this make a column of codes
_TYPED = re.compile(
    rf"{NUMBER}|{'|'.join(GROUPED.values())}|true|false"
    r"|\d{1,4}[-/.]\d\d?[-/.]\d{2,4}(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?[A-Z]*[-+:\d]*)?",
    re.IGNORECASE,
)
# Unlike MISSING these stay as they are written, but they name no column.
PLACEHOLDER = re.compile(r"[-?.\u2013\u2014]{1,3}|#[A-Z/0]+[!?]")
# Nor does a point, or half of one, whose brackets are not understood. (1) may number a column.
_OPEN, _CLOSE, _FIGURE = r"[(\[{\uff08]+", r"[)\]}\uff09]+", r"\s*[-+]?[\d.]+\s*"
_PART_OF_POINT = re.compile(
    rf"{_OPEN}{_FIGURE}|{_FIGURE}{_CLOSE}|(?:{_OPEN})?{_FIGURE}\uff0c{_FIGURE}(?:{_CLOSE})?"
)
# What people write where a number is wanting. It is less often a column's name.
_IN_PLACE_OF_A_NUMBER = re.compile(
    r"(?i)unknown|unk|missing|absent|pending|withheld|undefined|nil|error|tb[acd]|n\.?[ad]\.?|n/d"
    r"|no data|not (?:known|available|applicable|given)|[<>~\u2264\u2265]=? ?[\d.,]+"
)
_USUAL_NAME = re.compile(
    r"(?i:(?:.*[ _.])?(?:id|name|key|label|title|type|code|text|word|user|city|country|category"
    r"|description|source|target|src|dst|from|to|value|date|time|url|email)s?)|[a-z]+(?:I[Dd]|Name)"
)


@lru_cache(maxsize=1 << 14)
def is_typed(cell: str) -> bool:
    """Whether a cell is a number, a boolean or a date."""
    return bool(_TYPED.fullmatch(cell))


def _is_text(cell: str) -> bool:
    return _is_untyped(cell) and not (PLACEHOLDER.fullmatch(cell) or _PART_OF_POINT.fullmatch(cell))


def _is_untyped(cell: str) -> bool:
    return bool(cell) and fold(cell) not in MISSING and not is_typed(cell)


def _share(rows: Table, holds: Callable[[list[str]], bool]) -> float:
    return sum(map(holds, rows)) / max(len(rows), 1)


def _typed_share(rows: Table) -> float:
    """Of the text below the first row. Counting cells would favour cutting 1,5 in two."""
    cells = [cell for row in rows[len(rows) > 1 :] for cell in row]
    return 1 - sum(len(cell) for cell in cells if _is_untyped(cell)) / max(sum(map(len, cells)), 1)


def choose_delimiter(tables: dict[str, Table], request: Request, name: str) -> str:
    """`tables` is the sample as each mark that occurs in it splits it."""
    lines = tables[NO_DELIMITER]
    for mark, rows in tables.items():
        header = next(filter(request.is_header, rows[:_MOST_TITLES]), None)
        if header and len(header) == usual_width(rows):
            return mark
    widths = {mark: usual_width([r for r in rows if len(r) > 1]) for mark, rows in tables.items()}
    even = {
        mark: _evenness(tables[mark], width)
        for mark, width in widths.items()
        if width > 1 and _share(tables[mark], lambda row: len(row) > 1) > 0.25
    }
    if even.get(WHITESPACE, 0) < 0.75 or not _spaces_separate(tables, even):
        even.pop(WHITESPACE, None)
    if request.names:
        even = {mark: even[mark] for mark in even if widths[mark] == len(request.names)} or even
    if not even or len(request.names or ()) == 1:
        return NO_DELIMITER
    close = [mark for mark in even if even[mark] >= max(even.values()) - 0.2]
    scores = {mark: even[mark] + _typed_share(tables[mark]) for mark in close}
    rivals = [mark for mark in close if scores[mark] == max(scores.values())]
    best = rivals[0]
    in_prose = not any(re.search(",[^ ]", line[0]) for line in lines)
    if best == "," and len(tables[best][0]) == 1 and not request.columns:
        if in_prose and not _typed_share(tables[best]):
            return NO_DELIMITER  # a heading above 'Lee, Ann'
        if _typed_share(lines) == 1 and not request.names:
            raise InputError(
                f"{name} could be one column with decimal commas, or two below a title. "
                "Give --delimiter ';' for one, or --delimiter ',' for two."
            )
    is_clear = best == "\t" or _typed_share(tables[best]) or (rivals[1:] == [","] and in_prose)
    if len(rivals) > 1 and not is_clear:
        raise InputError(
            f"The cells of {name} could be separated by any of {listed(rivals)}. Give --delimiter."
        )
    return best


def _evenness(rows: Table, width: int) -> float:
    """The share of the rows below any titles that have this width."""
    first = next(at for at, row in enumerate(rows) if len(row) > 1)
    return _share(rows[first:], lambda row: len(row) == width)


def _spaces_separate(tables: dict[str, Table], even: dict[str, float]) -> bool:
    """Text has spaces of its own, so they separate cells only if that brings numbers to light."""
    rows = tables[WHITESPACE]
    others = [_typed_share(tables[mark]) for mark in (*even, NO_DELIMITER) if mark != WHITESPACE]
    has_heading = len(rows[0]) == 1 and _typed_share(rows) < 1  # 'room' above 'Room 12'
    has_mark = any(even[mark] >= even[WHITESPACE] for mark in even if mark not in (",", WHITESPACE))
    if even.get(",", 0) >= even[WHITESPACE]:
        has_mark |= any("," in cell and not is_typed(cell) for row in rows for cell in row)
    return _typed_share(rows) > max(others) and not has_heading and not has_mark


@dataclass(frozen=True)
class Top:
    """The top of a table, by the index of each row."""

    header: int | None
    first: int  # the first row of data
    is_doubtful: bool = False  # the header may be a row


def find_top(rows: Table, request: Request, told: bool | None, earlier: Sequence[str]) -> Top:
    """`told` is --header or --no-header; `earlier`, the first file's names."""
    if told is False or not rows:
        return Top(None, 0)
    width = usual_width(rows)
    typed = _typed_columns([row for row in rows if len(row) == width], width)
    end = next((at for at, row in enumerate(rows) if _is_data(row, typed, width)), len(rows))
    top = rows[: min(end + 1, _MOST_TITLES)]
    for at, row in enumerate(top):
        repeats = any(earlier) and sorted(map(fold, row)) == sorted(map(fold, earlier))
        is_placed = typed or all(filled(above) < filled(row) for above in top[:at])
        if (repeats or request.is_header(row)) and is_placed and len(row) >= width - 1:
            return Top(at, at + 1)
    wide = [at for at, row in enumerate(top) if _is_wide(row, width)]
    if typed:
        heads = [at for at in wide if at < end and _heads(rows[at], typed)]
        if heads:
            header = _best_header(rows, heads, typed, width)
            return Top(header, header + 1, not told and _may_be_a_row(rows, header, typed))
    first = next((at for at in wide if len(rows[at]) >= width), 0)
    if typed:
        first = next(at for at, row in enumerate([*top, []]) if not _is_title(row, typed, width))
        first = first if first <= end < len(rows) else 0
    row = rows[first]
    if told or _are_labels(row, rows[first + 1 :]):
        return Top(first, first + 1)
    if typed or request.names or earlier or not _could_be_names(row, rows[first + 1 :]):
        return Top(None, first if typed else 0)
    return Top(first, first + 1, not _has_usual_name(row))


def _is_wide(row: list[str], width: int) -> bool:
    """A spreadsheet pads a title with empty cells. pandas and R leave out one name, the index's."""
    least = 1 if len(row) == 2 and not row[0] else min(width, 2)
    return len(row) >= width - 1 and filled(row) >= least


def _best_header(rows: Table, heads: list[int], typed: list[int], width: int) -> int:
    """The row with the most names, unless that is a row with a stray word below a header."""
    best = max(heads, key=lambda at: _fit_as_header(rows[at], width))
    above, row = rows[best - 1], rows[best]
    has_one_word = sum(_is_text(row[at]) for at in typed if at < len(row)) < 2
    lacks_one_name = sum(map(_is_text, above)) == width - 1 and above[-1] and "" in above
    if best - 1 in heads and has_one_word and lacks_one_name and not _has_usual_name(row):
        return best - 1
    return best


def _may_be_a_row(rows: Table, header: int, typed: list[int]) -> bool:
    """Above the typed columns it has only gaps and stand-ins, or its cells recur below it."""
    row = rows[header]
    below = [later for later in rows[header + 1 :] if later != row]

    def recurs(at: int) -> bool:
        return any(later[at : at + 1] == [row[at]] for later in below)

    names = [at for at in typed if at < len(row) and row[at]]
    others = [at for at, cell in enumerate(row) if cell and at not in typed]
    are_values = all(_IN_PLACE_OF_A_NUMBER.fullmatch(row[at]) or recurs(at) for at in names)
    is_like_a_row = are_values or (bool(others) and all(map(recurs, others)))
    return is_like_a_row and bool(row[0]) and not _has_usual_name(row)


def has_strays(cells: Sequence[str]) -> bool:
    """Whether a column is typed but for a few words, such as a unit or 'unknown'."""
    words = list(filter(_is_text, cells))
    return 0 < len(words) <= sum(map(is_typed, cells)) and len(set(words)) <= _MOST_STRAYS


def _has_usual_name(row: list[str]) -> bool:
    return any(map(_USUAL_NAME.fullmatch, row))


def _fit_as_header(row: list[str], width: int) -> tuple[bool, int]:
    names = [cell for cell in row if not cell.endswith(":") and (_is_text(cell) or _is_year(cell))]
    return len(row) == width, len(names)


def _typed_columns(rows: Table, width: int) -> list[int]:
    """The columns that are mostly typed, once the text at their top has ended."""
    found = []
    for at in range(width):
        cells = [row[at] for row in rows if _is_text(row[at]) or is_typed(row[at])]
        first = next((index for index, cell in enumerate(cells) if is_typed(cell)), len(cells))
        below = cells[first:]
        if (
            below
            and first <= max(2, len(below) // 4)
            and sum(map(is_typed, below)) > len(below) / 2
        ):
            found.append(at)
    return found


def _is_data(row: list[str], typed: list[int], width: int) -> bool:
    cells = [row[at] for at in typed if at < len(row)]
    is_full = len(row) >= width and filled(row) > width / 2
    return is_full and any(map(is_typed, cells)) and not any(map(_is_text, cells))


def _heads(row: list[str], typed: list[int]) -> bool:
    """Text above typed columns. A name may be a year, but other numbers make it a faulty row."""
    cells = [row[at] for at in typed if at < len(row) and row[at]]
    values = [cell for cell in cells if is_typed(cell) and not _is_year(cell)]
    names = sum(map(_is_text, cells))
    return names > len(values) or (len(cells) < len(typed) and not any(map(is_typed, row)))


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d", cell))


def _is_title(row: list[str], typed: list[int], width: int) -> bool:
    """With no header below it, a row is a title only if it could not be a sparse or short row."""
    if not row or not _is_text(next(filter(None, row))):
        return False
    misfit = any(_is_text(row[at]) for at in typed if at < len(row))
    return filled(row) == 1 and (len(row) < width or misfit)


def _are_labels(row: list[str], body: Table) -> bool:
    """Numbers that name columns: pandas' ,0,1,2 or country,2019,2020 above other figures."""
    if len(row) > 2 and row == ["", *map(str, range(len(row) - 1))]:
        return True
    years = [at for at, cell in enumerate(row) if is_typed(cell)]
    if len(years) < 2 or not body or not all(_is_year(row[at]) for at in years):
        return False
    below = [later[at] for later in body for at in years if at < len(later)]
    rising = all(row[left] < row[right] for left, right in pairwise(years))
    return rising and sum(map(_is_year, below)) < len(below) / 2


def _could_be_names(row: list[str], body: Table) -> bool:
    names = [cell for cell in row if cell]
    if _has_usual_name(names) and not any(map(is_typed, names)):
        return True
    recurs = any(
        a and a == b for later in body if later != row for a, b in zip(row, later, strict=False)
    )
    return len(set(names)) == len(names) and not recurs and not any(map(is_typed, names))
