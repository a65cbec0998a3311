"""A worksheet as the text that Excel would save of it, so that one reader settles its layout."""

import csv
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL

from perron.io import archives
from perron.io.columns import fold
from perron.io.sources import Copies, LocalFile
from perron.model.errors import InputError, warn
from perron.model.text import listed, quoted

MAX_CELLS = 50_000_000  # in the rectangle that a sheet uses
_MAX_ROWS = 1 << 20  # Excel's own limit
_DIGITS = re.compile("0{2,}")  # the number format of a code with leading zeros
# openpyxl takes a workbook's structure on trust, and so meets a bad one as any of these.
_MALFORMED = (SyntaxError, ValueError, LookupError, TypeError, AttributeError, OverflowError)


def as_text(
    file: LocalFile, given: str | None, usual: tuple[str, ...], copies: Copies
) -> LocalFile:
    """Tab-separated, a line for each row. Unless a sheet is `given`, a `usual` name picks it."""
    if not archives.is_workbook(file):
        raise InputError(f"{file.name} is an archive inside an archive. Unpack it first.")
    try:
        with archives.opened(file), warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and drawings
            rows = _read(file, given, usual)
    except _MALFORMED as error:
        raise InputError(f"{file.name} is a damaged workbook ({error}). Save it again.") from error
    copy, width = copies.new(file.name), max(map(len, rows), default=0)
    _check_size(file, len(rows), len(rows) * width)
    with copy.path.open("w", encoding="utf-8", newline="") as text:
        padded = (row and row + [""] * (width - len(row)) for row in rows)
        csv.writer(text, delimiter="\t").writerows(padded)
    return copy


def _read(file: LocalFile, given: str | None, usual: tuple[str, ...]) -> list[list[str]]:
    with file.path.open("rb") as stored, closing(_book(stored, values=True)) as book:
        sheet = _choose(book, given, usual, file.name)
        rows, valueless, seen = [], set(), 0
        for number, cells in enumerate(_rows(sheet), 1):
            _check_size(file, number, seen := seen + len(cells))
            row = list(map(_text, cells))
            while row and not row[-1]:
                row.pop()
            rows.append(row)
            valueless |= {c.coordinate for c in cells if c is not EMPTY_CELL and _has_no_value(c)}
    if valueless:
        _refuse_uncomputed(file, sheet.title, valueless)
    while rows and not rows[-1]:
        rows.pop()
    return rows


def _book(stored: Any, values: bool) -> Any:
    return openpyxl.load_workbook(stored, read_only=True, data_only=values, keep_links=False)


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs declare a range that leaves rows out
    yield from sheet.iter_rows()


def _check_size(file: LocalFile, rows: int, cells: int) -> None:
    if rows > _MAX_ROWS or cells > MAX_CELLS:
        raise InputError(
            f"{file.name} has a sheet past the limit of {_MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
            "Clear any stray cells, or save it as CSV."
        )


def _choose(book: Any, given: str | None, usual: tuple[str, ...], place: str) -> Any:
    sheets = {fold(sheet.title): sheet for sheet in book.worksheets}
    if given is not None:
        numbered = {str(number): sheet for number, sheet in enumerate(book.worksheets, 1)}
        if (sheet := (numbered | sheets).get(fold(given))) is None:
            titles = listed(sheet.title for sheet in book.worksheets)
            raise InputError(f"{place} has no sheet {quoted(given)}. Its sheets are {titles}.")
        return sheet
    if named := [sheets[name] for name in usual if name in sheets]:
        return named[0]
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    widths = {sheet: 2 if len(shown) == 1 else _width(sheet) for sheet in shown}
    used = sorted(filter(widths.get, shown), key=lambda sheet: -widths[sheet])
    if "edges" in usual:  # a sheet of notes cannot have been meant
        used = [sheet for sheet in used if widths[sheet] > 1] or used
    if not used:
        raise InputError(f"{place} is empty: no sheet that is shown has a value. Check the path.")
    if len(used) > 1:
        remedy = f"name it {quoted(usual[0])}" if "nodes" in usual else "give --sheet"
        warn(
            f"Read the sheet {quoted(used[0].title)} of {place}, which also has "
            f"{listed(sheet.title for sheet in used[1:])}. To read another, {remedy}."
        )
    return used[0]


def _width(sheet: Any) -> int:
    """The most values in any of the first rows, up to two."""
    rows = islice(_rows(sheet), 1000)
    return min(max((sum(c.value is not None for c in cells) for cells in rows), default=0), 2)


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | float() if value % 1 == 0 and abs(value) < 2**53:
            code = cell.has_style and _DIGITS.fullmatch(cell.number_format)
            return str(int(value)).zfill(len(code[0]) if code else 0)
        case datetime() if value.time() == time() and "h" not in cell.number_format.lower():
            return str(value.date())
    return str(value)


def _has_no_value(cell: Any) -> bool:
    """It is blank and has a style, or it is a formula that was never computed."""
    return cell.value is None and cell.data_type == "n"


def _refuse_uncomputed(file: LocalFile, title: str, valueless: set[str]) -> None:
    with file.path.open("rb") as stored, closing(_book(stored, values=False)) as book:
        for cell in (cell for cells in _rows(book[title]) for cell in cells):
            if cell.data_type == "f" and cell.coordinate in valueless:
                raise InputError(
                    f"{file.name}, cell {cell.coordinate}: its formula has no saved result. "
                    "Open the workbook in a spreadsheet program, and save it."
                )
