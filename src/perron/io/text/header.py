"""Which of a sample's first rows is the header, and which are titles above it."""

import re

from perron.io import ends
from perron.io.columns import fold
from perron.io.options import Wanted
from perron.io.text.delimiter import Table, is_number, usual_width
from perron.io.text.split import Split
from perron.io.text.values import MISSING
from perron.model.errors import InputError

_MOST_TITLES = 50
_ONLY_NUMBERS = re.compile(r"[\s,;|]*-?\d[-\d\s.,;|]*")
_ID_NAME = re.compile(r"(?i:\w+[ _.:]id)|[a-z]+Id")
_SIDE_NAME = re.compile(r"[^\W\d]+(?:[ -][^\W\d]+)?")
_SERIAL = re.compile(r"(?<!\d)\d++$|(?<=[a-z])[A-Z]$|(?<=[ _-])[A-Za-z]$")
USUAL_ID_NAME = re.compile(
    r"(?i:id|name|label|key|(?:node|vertex|user)(?:.?(?:id|name))?|.*[ _.:]id)|[a-z]+I[Dd]"
)


def names_columns(row: list[str], wanted: Wanted) -> bool:
    """Whether a row has a known name for each id column, or every name given in options."""
    cells = {"id" if ends.marks_id(cell) else fold(cell) for cell in row} | set(map(fold, row))
    given = {fold(role.given_name) for role in wanted.roles if role.given_name}
    known = (cells & {fold(role.given_name or ""), *role.known} - {""} for role in wanted.ids)
    return all(known) or bool(given and given <= cells)


def id_cells(row: list[str], wanted: Wanted) -> list[str]:
    """The cells that hold the ids if no header says otherwise."""
    start = next((at for at, cell in enumerate(row) if cell), 0)
    places = [role.position or start + at + 1 for at, role in enumerate(wanted.ids)]
    return [row[place - 1] for place in places if 0 < place <= len(row) and row[place - 1]]


def filled(row: list[str]) -> int:
    return sum(map(bool, row))


def count_titles(rows: Table, wanted: Wanted) -> int:
    """How many text rows stand above numeric ids."""
    ids = [id_cells(row, wanted) for row in rows]
    numeric = [len(cells) == len(wanted.ids) and all(map(is_number, cells)) for cells in ids]
    if True not in numeric[:_MOST_TITLES]:
        return 0
    first = numeric.index(True)
    below = [cells for cells in ids[first : first + 20] if len(cells) == len(wanted.ids)]
    mostly_numbers = sum(numeric[first : first + 20]) > 0.9 * len(below)
    full = [ids[at] for at in range(first) if len(rows[at]) == len(rows[first])]
    cells = [cell for row in full for cell in row]
    # Text rows that share ids, or pair a name with a number, are edges of a graph with mixed ids.
    are_rows = len(set(cells)) < len(cells) or (full and any(map(is_number, full[-1])))
    # So is a bad first row: a lone number, or numbers with another delimiter.
    is_bad_row = first > 0 and _ONLY_NUMBERS.fullmatch(" ".join(rows[first - 1]))
    return first if mostly_numbers and not (are_rows or is_bad_row) else 0


def find_header(
    split: Split, wanted: Wanted, told: bool | None, earlier: tuple[str, ...] | None
) -> int | None:
    """The header's index. `told` is --header or --no-header; `earlier`, the first file's names."""
    rows = split.rows
    if not rows or (told is False and wanted.is_edges):
        return None
    for index, row in enumerate(rows[:_MOST_TITLES]):
        if tuple(row) == earlier or names_columns(row, wanted):
            if wanted.is_edges:
                _refuse_rows_above(split, index, wanted)
            elif _is_value(split, index):
                continue
            return index
    if told is False:
        return None
    width = usual_width(rows)
    first = next((at for at, row in enumerate(rows) if _could_head(row, width)), 0)
    if titles := count_titles(rows, wanted):
        above = rows[titles - 1]
        fits = filled(above) >= len(wanted.ids) and len(above) == len(rows[titles])
        return titles - 1 if fits else None
    if rows[0] == ["", *map(str, range(width - 1))]:  # pandas' default header
        return 0
    named = earlier is None and any(role.given_name for role in wanted.ids)
    if not wanted.is_edges:
        return first if named or _heads_vertices(rows[first:], wanted, told) else None
    return first if told or named or _heads_edges(rows[first:], wanted) else None


def _heads_edges(rows: Table, wanted: Wanted) -> bool:
    """By less usual names, which may be ids too: in 'u v', 'v w', the first row is an edge."""
    row, body = rows[0], rows[1:]
    below = {cell for later in body for cell in later if cell}
    if any(map(is_number, row)) or below & set(row):
        return False
    numbered = bool(body) and all(later[0].isdecimal() for later in body)
    if numbered and len(row) > 2 and ends.may_be_row_index(row[0]):
        return True
    if any(map(wanted.mentions, row[2:])) or sum(map(bool, map(_ID_NAME.fullmatch, row[:2]))) == 2:
        return True
    # user1,user2 above user3,user4 is an edge, and so is userA,userB above userC,userD.
    series = {_SERIAL.sub("", cell) for cell in below if _SERIAL.search(cell)}
    if wanted.bipartite and _names_sides(id_cells(row, wanted), series):
        return bool(body)
    stems = (_SERIAL.sub("", row[pair.src]) for pair in ends.pairs_in(row))
    return bool(body) and any(stem not in series for stem in stems)


def _names_sides(cells: list[str], series: set[str]) -> bool:
    """Two kinds of thing have two names. They will begin every id, so a wrong guess shows."""
    names = {cell for cell in cells if _SIDE_NAME.fullmatch(cell)}
    return len(names) == 2 and series.isdisjoint(_SERIAL.sub("", name) for name in names)


def _could_head(row: list[str], width: int) -> bool:
    """A spreadsheet pads a title with empty cells."""
    return len(row) >= width and filled(row) >= min(width, 2)


def _follows_row(split: Split, index: int) -> bool:
    """Whether the line just above a row is as full as it is, and so hardly a title."""
    rows, lines = split.rows, split.lines
    if index == 0 or lines[index - 1].stop != lines[index].start:
        return False
    above, row = rows[index - 1], rows[index]
    return len(above) == len(row) and filled(above) >= filled(row)


def _refuse_rows_above(split: Split, header: int, wanted: Wanted) -> None:
    """In a graph of words, the edge 'from,to' is no header, and what is above it no title."""
    rows = split.rows
    ids = {cell for row in rows[header + 1 :] for cell in id_cells(row, wanted)}
    above = [id_cells(row, wanted) for row in rows[:header] if len(row) == len(rows[header])]
    shared = any(len(cells) == len(wanted.ids) and ids & set(cells) for cells in above)
    if shared or (_follows_row(split, header) and not any(map(is_number, ids))):
        line = split.lines[header].start
        raise InputError(
            f"{split.name}, line {line + 1}: this looks like a header, but the lines above it "
            f"look like rows. Give --no-header to read them all, or --skip-rows {line} to "
            "pass over them in every file."
        )


def _is_value(split: Split, index: int) -> bool:
    """In a vertex table, 'ID' may be Idaho or Indonesia, and no column's name."""
    row = split.rows[index]
    at = list(map(fold, row)).index("id") if "id" in map(fold, row) else 0
    recurs = at > 0 and any(later[at : at + 1] == [row[at]] for later in split.rows[index + 1 :])
    return recurs or _follows_row(split, index) or any(map(is_number, row[:1]))


def _heads_vertices(rows: Table, wanted: Wanted, told: bool | None) -> bool:
    """Whether the first row of a vertex table is a header, though no column is called id.

    --header is meant for the edges first, so it is not believed of a bare list of ids.
    """
    row = rows[0]
    if any(map(is_number, row)):
        return False
    if (told and len(row) > 1) or any(map(USUAL_ID_NAME.fullmatch, id_cells(row, wanted))):
        return True
    below = (
        [later[at] for later in rows[1:] if later[at:] and later[at]] for at in range(len(row))
    )
    return any(
        fold(name) not in ("", *MISSING) and cells and all(map(is_number, cells))
        for name, cells in zip(row, below, strict=True)
    )


def header_names(header: list[str], body: Table) -> list[str]:
    # R's write.table leaves the column of row numbers out of the header.
    numbered = [len(row) == len(header) + 1 and row[0] == str(n) for n, row in enumerate(body, 1)]
    return ["", *header] if len(body) > 1 and all(numbered) else header
