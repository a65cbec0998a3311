"""Settle a delimited file's layout from its head: delimiter, title rows, header and columns."""

import re
from dataclasses import dataclass, replace

import pyarrow as pa

from perron.model.errors import InputError, warn
from perron.model.text import quoted
from perron.readers.cells import join_quoted_lines, split_cells
from perron.readers.columns import Picks, fold, pick_columns
from perron.readers.delimited import DelimitedParser
from perron.readers.delimiter import CANDIDATES, Table, choose_delimiter, is_number, usual_width
from perron.readers.options import WHITESPACE, ReadOptions, Wanted
from perron.readers.sample import Layout, Sample

_ROWS_JUDGED = 200
_MOST_TITLES = 50
_KONECT = re.compile(r"% *(sym|asym|bip) +[a-z]+ *")


@dataclass(frozen=True)
class _Split:
    """The sample's first rows under one delimiter, with the lines that each covers."""

    rows: Table
    lines: list[range]


def settle_delimited(
    sample: Sample, wanted: Wanted, options: ReadOptions, earlier: Layout | None
) -> Layout:
    """`earlier` is the layout of the input's first file, whose header this one may lack."""
    delimiter = options.separator or _find_delimiter(sample, wanted, earlier)
    split = _split(sample, delimiter)
    rows = split.rows
    header = _find_header(sample, split, wanted, options, earlier)
    first = _count_titles(rows, wanted, options) if header is None else header + 1
    body = rows[first:]
    has_dict = delimiter == WHITESPACE and bool(body) and "".join(body[0][2:3]).startswith("{")

    if header is not None:
        names = _header_names(rows[header], body)
        head = sample.tally_above(split.lines[header].stop, split.lines[header])
    else:
        width = 3 if has_dict else _width(body, delimiter, len(wanted.ids))
        head = sample.tally_above(split.lines[first].start if body else len(sample.lines))
        names = _borrowed_names(sample, head.lines, delimiter, width, wanted, earlier)
    picks = pick_columns(names, wanted, sample.name, _first_column(names, body))
    unnamed_empty = {
        name
        for name, at in picks.attributes.items()
        if not names[at] and header is not None and not any(row[at:] and row[at] for row in body)
    }
    width = len(names)
    if earlier and earlier.weight:  # one column, however each file spells it
        picks = replace(picks, weight=dict.fromkeys([earlier.weight], *picks.weight.values()))
    picks = replace(
        picks, attributes={n: at for n, at in picks.attributes.items() if n not in unnamed_empty}
    )
    chosen = any(role.given is not None for role in wanted.ids)
    parser = DelimitedParser(
        delimiter,
        width,
        picks,
        options.comment_marks,
        doubt_comments=options.comment is None,
        header=tuple(names) if header is not None and not any(map(is_number, names)) else (),
        ragged=not wanted.is_edges or (delimiter != WHITESPACE and (any(names) or chosen)),
        last_cell_is_rest=has_dict,
    )
    guessed = header is None and options.header is None and bool(body) and not any(names)
    if header is None and options.comment is None:
        _warn_of_hidden_rows(sample, head.lines, parser, wanted, body)
    return Layout(
        parser,
        head,
        dict.fromkeys(picks.all) | dict.fromkeys(picks.weight, pa.float64()),
        weight=next(iter(picks.weight), None),
        unused_weight=picks.unused_weight,
        directed=_konect_direction(sample),
        doubted_row=_doubted(body[0], picks) if guessed else (),
        names=tuple(names),
    )


def _split(sample: Sample, delimiter: str) -> _Split:
    lines = sample.content_lines()[:_ROWS_JUDGED]
    cells = split_cells(lines, delimiter)
    firsts = list(range(len(lines)))
    if cells.unclosed.any():
        joined, starts, _ = join_quoted_lines(lines, cells.unclosed, delimiter, more=False)
        cells, firsts = split_cells(joined, delimiter), starts.tolist()
    spans = [
        range(sample.content[first], sample.content[after - 1] + 1)
        for first, after in zip(firsts, [*firsts[1:], len(lines)], strict=False)
    ]
    kept = [(row, span) for row, span in zip(cells.to_lists(), spans, strict=True) if any(row)]
    return _Split([row for row, _ in kept], [span for _, span in kept])


def _find_delimiter(sample: Sample, wanted: Wanted, earlier: Layout | None) -> str:
    text = "\n".join(sample.lines[index] for index in sample.content[:_ROWS_JUDGED])
    tables = {
        mark: _split(sample, mark).rows for mark in CANDIDATES if mark == WHITESPACE or mark in text
    }
    if earlier and isinstance(earlier.parser, DelimitedParser):
        usual = earlier.parser.delimiter
        if usual != WHITESPACE and usual_width(tables.get(usual, [])) == earlier.parser.width:
            return usual
    return choose_delimiter(
        tables, lambda row: _names_columns(row, wanted), len(wanted.ids), sample.name
    )


def _names_columns(row: list[str], wanted: Wanted) -> bool:
    """Whether a row has a known name for each id column, or every name given in options."""
    cells = set(map(fold, row))
    given = {fold(role.given_name) for role in wanted.roles if role.given_name}
    known = (cells & {fold(role.given_name or ""), *role.known} - {""} for role in wanted.ids)
    return all(known) or bool(given and given <= cells)


def _id_cells(row: list[str], wanted: Wanted) -> list[str]:
    """The cells that hold the ids if no header says otherwise."""
    start = next((at for at, cell in enumerate(row) if cell), 0)
    places = [role.position or start + at + 1 for at, role in enumerate(wanted.ids)]
    return [row[place - 1] for place in places if 0 < place <= len(row) and row[place - 1]]


def _count_titles(rows: Table, wanted: Wanted, options: ReadOptions) -> int:
    """How many text rows stand above numeric ids."""
    ids = [_id_cells(row, wanted) for row in rows]
    numeric = [len(cells) == len(wanted.ids) and all(map(is_number, cells)) for cells in ids]
    if options.header is False or True not in numeric[:_MOST_TITLES]:
        return 0
    first = numeric.index(True)
    below = [cells for cells in ids[first : first + 20] if len(cells) == len(wanted.ids)]
    mostly_numbers = sum(numeric[first : first + 20]) > 0.9 * len(below)
    full = [ids[at] for at in range(first) if len(rows[at]) == len(rows[first])]
    cells = [cell for row in full for cell in row]
    # Text rows that share ids, or pair a name with a number, are edges of a graph with mixed ids.
    are_rows = len(set(cells)) < len(cells) or (full and any(map(is_number, full[-1])))
    return first if mostly_numbers and not are_rows else 0


def _find_header(
    sample: Sample, split: _Split, wanted: Wanted, options: ReadOptions, earlier: Layout | None
) -> int | None:
    rows = split.rows
    if options.header is False or not rows:
        return None
    for index, row in enumerate(rows[:_MOST_TITLES]):
        if _names_columns(row, wanted) or (earlier and tuple(row) == earlier.names):
            _refuse_rows_above(sample, split, index, wanted)
            return index
    width = usual_width(rows)
    if titles := _count_titles(rows, wanted, options):
        above = [cell for cell in rows[titles - 1] if cell]
        fits = len(above) >= len(wanted.ids) and len(rows[titles - 1]) == len(rows[titles])
        return titles - 1 if fits else None
    if options.header or any(role.given_name for role in wanted.ids if not earlier):
        return next(index for index, row in enumerate(rows) if len(row) >= width)
    counts_from_zero = rows[0] == ["", *map(str, range(width - 1))]  # pandas' default header
    if counts_from_zero or (not wanted.is_edges and _text_above_numbers(rows)):
        return 0
    return None


def _text_above_numbers(rows: Table) -> bool:
    below = ([row[at] for row in rows[1:] if row[at:] and row[at]] for at in range(len(rows[0])))
    return not any(map(is_number, rows[0])) and any(
        name and cells and all(map(is_number, cells))
        for name, cells in zip(rows[0], below, strict=True)
    )


def _refuse_rows_above(sample: Sample, split: _Split, header: int, wanted: Wanted) -> None:
    """In a graph of words, the edge 'from,to' is no header, and what is above it no title."""
    width = len(split.rows[header])
    ids = {cell for row in split.rows[header:] for cell in _id_cells(row, wanted)}
    for row in split.rows[:header]:
        cells = _id_cells(row, wanted)
        if len(row) == width and len(cells) == len(wanted.ids) and ids & set(cells):
            line = split.lines[header].start
            raise InputError(
                f"{sample.name}, line {line + 1}: this looks like a header, but the lines above it "
                f"look like rows. Give --no-header to read them all, or --skip-rows {line}."
            )


def _header_names(header: list[str], body: Table) -> list[str]:
    # R's write.table leaves the column of row numbers out of the header.
    numbered = [len(row) == len(header) + 1 and row[0] == str(n) for n, row in enumerate(body, 1)]
    return ["", *header] if len(body) > 2 and all(numbered) else header


def _width(body: Table, delimiter: str, least: int) -> int:
    if least == 1:
        return max(map(len, body), default=1)
    if delimiter == WHITESPACE and body and len(body[0]) >= least:
        return len(body[0])
    return usual_width(body) if body else least


def _first_column(names: list[str], body: Table) -> int:
    """Where the table begins: after an unnamed index, or a spreadsheet's empty margin."""
    if any(names[:2]) or not body:
        return next((at for at, name in enumerate(names) if name), 0)
    return min(next(at for at, cell in enumerate(row) if cell) for row in body)


def _borrowed_names(
    sample: Sample, end: int, delimiter: str, width: int, wanted: Wanted, earlier: Layout | None
) -> list[str]:
    """Names for a file with no header: from the first file, its format, or its last comment."""
    if earlier and len(earlier.names) == width:
        return list(earlier.names)
    if _konect_direction(sample, quietly=True) is not None:
        return ["src", "dst", "weight", "time", *[""] * width][:width]
    if end - 1 in sample.comments:
        comment = pa.array([sample.lines[end - 1].strip()[1:]])
        names = split_cells(comment, delimiter).to_lists()[0]
        if len(names) == width and _names_columns(names, wanted):
            return names
    return [""] * width


def _konect_direction(sample: Sample, quietly: bool = False) -> bool | None:
    if not (match := _KONECT.fullmatch(sample.lines[0] if sample.lines else "")):
        return None
    if match[1] == "bip" and not quietly:
        warn(
            f"{sample.name} is bipartite, and KONECT numbers each side from 1. Equal numbers are "
            "read as one vertex: prefix the ids of one column to keep the sides apart."
        )
    return match[1] == "asym"


def _doubted(row: list[str], picks: Picks) -> tuple[str, ...]:
    ids = tuple(row[at] for at in picks.ids.values() if at < len(row))
    return () if any(map(is_number, ids)) else ids


def _warn_of_hidden_rows(
    sample: Sample, end: int, parser: DelimitedParser, wanted: Wanted, body: Table
) -> None:
    """Above the first edge, '#python,#spark' is a comment by rule; but it may be meant as a row."""
    if body and any(map(is_number, _id_cells(body[0], wanted))):
        return
    for index in sorted(sample.comments & set(range(end))):
        line = sample.lines[index].strip()
        row = split_cells(pa.array([line[1:]]), parser.delimiter).to_lists()[0]
        if line[1:2].strip() and len(row) == parser.width and not _names_columns(row, wanted):
            warn(
                f"{sample.name}, line {index + 1}: {quoted(line)} was read as a comment. "
                "If it is a row, give --comment none."
            )
            return
