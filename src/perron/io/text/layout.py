"""Settle a delimited file's layout from its head: delimiter, title rows, header and columns."""

import re
from dataclasses import replace

import pyarrow as pa

from perron.io import ends
from perron.io.columns import Picks, fold, is_column, pick_columns
from perron.io.options import WHITESPACE, ReadOptions, Wanted
from perron.io.text.cells import join_quoted_lines, split_cells
from perron.io.text.delimited import DelimitedParser
from perron.io.text.delimiter import CANDIDATES, Table, choose_delimiter, is_number, usual_width
from perron.io.text.header import (
    Split,
    count_titles,
    filled,
    find_header,
    header_names,
    id_cells,
    names_columns,
)
from perron.io.text.sample import Layout, Sample
from perron.model.errors import InputError, warn
from perron.model.text import quoted

_ROWS_JUDGED = 200
EXCEL_HINT = re.compile(r"sep=([^\w\"])\s*")
_CUT_TUPLE = re.compile(r"[(\[][^)\]]+")
_ADJACENCY = "; if each line is a vertex and its neighbours, give --input-format adjacency"
_KONECT = re.compile(r"% *(sym|asym|bip) +[a-z]+ *")


def settle_delimited(
    sample: Sample, wanted: Wanted, options: ReadOptions, earlier: Layout | None
) -> Layout:
    """`earlier` is the layout of the input's first file, with the columns of all files so far."""
    if hint := EXCEL_HINT.fullmatch(sample.lines[sample.content[0]]):
        sample = replace(sample, content=sample.content[1:])
    delimiter = options.separator if wanted.is_edges else None
    delimiter = delimiter or (
        hint[1] if hint else _find_delimiter(sample, wanted, options, earlier)
    )
    split = split_sample(sample, delimiter)
    rows = split.rows
    if wanted.is_edges and not options.delimiter and all(r.given is None for r in wanted.ids):
        _refuse_tuples(sample, split, delimiter)
    header = find_header(split, wanted, options.header, earlier.names if earlier else None)
    if header == 0 and not (options.header or names_columns(rows[0], wanted)):
        above = _comment_names(sample, split.lines[0].start, delimiter, len(rows[0]), wanted)
        header = None if above and names_columns(above, wanted) else header
    if header is not None:
        first = header + 1
    else:
        first = 0 if options.header is False else count_titles(rows, wanted)
    body = rows[first:]
    has_dict = delimiter == WHITESPACE and bool(body) and "".join(body[0][2:3]).startswith("{")

    if header is not None:
        names = header_names(rows[header], body)
        head = sample.tally_above(split.lines[header].stop, split.lines[header])
    else:
        width = 3 if has_dict else _width(body, delimiter, len(wanted.ids))
        head = sample.tally_above(split.lines[first].start if body else len(sample.lines))
        names = _borrowed_names(sample, head.lines, delimiter, width, wanted, earlier)
        is_strict = wanted.is_edges and width > 1 and not options.skip_bad_rows
        if is_strict and not has_dict:
            _refuse_odd_first_row(sample.name, body, width, delimiter == WHITESPACE, head.lines + 1)
    weight_key = wanted.weight.given_name if has_dict and wanted.weight else None
    if weight_key and wanted.weight and not is_column(wanted.weight, _dict_keys(body)):
        weight_key = None
    if weight_key:
        names, wanted = [*names[:2], weight_key], replace(wanted, condition="")
    picks = _pick(names, body, wanted, sample.name, earlier)
    if header is not None:
        picks = _without_padding(picks, names, body)
    chosen = any(role.given is not None for role in wanted.ids)
    parser = DelimitedParser(
        delimiter,
        len(names),
        replace(picks, head=()),  # the parser goes to Spark's executors
        options.comment_marks,
        doubt_comments=options.comment is None,
        header=tuple(names) if header is not None and not any(map(is_number, names)) else (),
        ragged=not wanted.is_edges or (delimiter != WHITESPACE and (any(names) or chosen)),
        last_cell_is_rest=has_dict,
        weight_key=weight_key,
        other_shapes=_ADJACENCY if header is None and _could_be_adjacency(body, wanted) else "",
    )
    told = options.header is False or (options.header and wanted.is_edges)
    guessed = header is None and not told and bool(body) and not any(names)
    if header is None and options.comment is None:
        _warn_of_hidden_rows(sample, head.lines, parser, wanted, body)
    return Layout(
        parser,
        head,
        dict.fromkeys(picks.all) | dict.fromkeys(picks.weight, pa.float64()),
        weight=picks.weight_name,
        unused_weight=picks.unused_weight,
        directed=_konect_direction(sample, wanted),
        doubted_row=_doubted(body[0], picks) if guessed else (),
        names=tuple(names),
        picks=replace(
            picks,
            head=body[:1] if earlier else body,
            first_line=head.lines + 1,
            is_header_doubted=header is not None
            and not (options.header or names_columns(rows[header], wanted)),
        ),
    )


def split_sample(sample: Sample, delimiter: str) -> Split:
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
    return Split(sample.name, [row for row, _ in kept], [span for _, span in kept])


def _find_delimiter(
    sample: Sample, wanted: Wanted, options: ReadOptions, earlier: Layout | None
) -> str:
    """--delimiter is meant for the edges, so for a vertex table it is only the first choice."""
    text = "\n".join(sample.lines[index] for index in sample.content[:_ROWS_JUDGED])
    marks = dict.fromkeys(filter(None, (options.separator, *CANDIDATES)))
    tables = {mark: split_sample(sample, mark).rows for mark in marks if mark in WHITESPACE + text}
    if not wanted.is_edges and fold(text.partition("\n")[0]).strip('"') == "id":
        return "\t"  # one column, so the comma in 'Lee, Ann' separates nothing
    if earlier and isinstance(earlier.parser, DelimitedParser):
        usual = earlier.parser.delimiter
        if usual != WHITESPACE and usual_width(tables.get(usual, [])) == earlier.parser.width:
            return usual
    return choose_delimiter(
        tables,
        lambda row: names_columns(row, wanted),
        len(wanted.ids),
        sample.name,
        options.separator,
    )


def _dict_keys(body: Table) -> list[str]:
    return [key for row in body for key in re.findall(r"'([^']*)':", " ".join(row[2:]))]


def _width(body: Table, delimiter: str, least: int) -> int:
    if least == 1:
        return max(map(len, body), default=1)
    if delimiter == WHITESPACE and body and len(body[0]) >= least and not _is_odd_one(body):
        return len(body[0])
    return usual_width(body) if body else least


def _is_odd_one(body: Table) -> bool:
    """Whether the first row alone has another number of cells."""
    widths = {len(row) for row in body[1:]}
    return len(body) > 3 and len(widths) == 1 and len(body[0]) not in widths


def _could_be_adjacency(body: Table, wanted: Wanted) -> bool:
    """Ids alone, and none that starts two lines."""
    if not wanted.is_edges or any(role.given is not None for role in wanted.roles):
        return False
    is_ids = all(ends.holds_ids(body, at) for at in range(1, 4))
    return is_ids and len({row[0] for row in body}) == len(body)


def _pick(
    names: list[str], body: Table, wanted: Wanted, place: str, earlier: Layout | None
) -> Picks:
    start = _first_column(names, body)
    if earlier and isinstance(earlier.parser, DelimitedParser):
        first = earlier.parser.picks
        return pick_columns(names, wanted, place, start, first, earlier.columns, lambda: body)
    return pick_columns(names, wanted, place, start, peek=lambda: body)


def _without_padding(picks: Picks, names: list[str], body: Table) -> Picks:
    """A column with neither a name nor a value is no attribute."""
    attributes = {
        name: at
        for name, at in picks.attributes.items()
        if names[at] or any(row[at:] and row[at] for row in body)
    }
    return replace(picks, attributes=attributes)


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
    if _KONECT.fullmatch(sample.lines[0]):
        return ["src", "dst", "weight", "time", *[""] * width][:width]
    return _comment_names(sample, end, delimiter, width, wanted) or [""] * width


def _comment_names(
    sample: Sample, end: int, delimiter: str, width: int, wanted: Wanted
) -> list[str] | None:
    """A header behind a comment mark. Less usual names count only if they move the ends."""
    if end - 1 not in sample.comments:
        return None
    names = split_cells(pa.array([sample.lines[end - 1].strip()[1:]]), delimiter).to_lists()[0]
    moved = [pair.kind == "way" and pair[:2] != (0, 1) for pair in ends.pairs_in(names)[:1]]
    is_named = names_columns(names, wanted) or (wanted.is_edges and any(moved))
    is_named = is_named or any(map(wanted.mentions, names[2:]))
    return names if len(names) == width and is_named else None


def _konect_direction(sample: Sample, wanted: Wanted) -> bool | None:
    if not (match := _KONECT.fullmatch(sample.lines[0])):
        return None
    if match[1] == "bip" and not wanted.bipartite:
        warn(
            f"{sample.name} is bipartite, and KONECT numbers each side from 1. Equal numbers are "
            "read as one vertex: give --bipartite to keep the sides apart."
        )
    return match[1] == "asym"


def _refuse_odd_first_row(name: str, body: Table, width: int, is_spaced: bool, line: int) -> None:
    skip = f"give --skip-rows {line}, which holds for every file"
    if body and filled(body[0]) == 1 and not is_number("".join(body[0])):
        raise InputError(
            f"{name}, line {line}: the row is short, or one of its ids is blank. Complete it; "
            f"if it is a title, {skip}."
        )
    if is_spaced and _is_odd_one(body) and all(map(str.isdecimal, body[0])):
        raise InputError(
            f"{name}, line {line}: the row is {'short' if len(body[0]) < width else 'long'}: it "
            f"has {len(body[0])} of {width} cells. If it counts the vertices and edges, {skip}."
        )


def _refuse_tuples(sample: Sample, split: Split, delimiter: str) -> None:
    """Cut at its commas or spaces, '(0, 0) (0, 1)' gives ids such as '(0'."""
    is_cut = [bool(_CUT_TUPLE.fullmatch(row[0])) and row[1:] != [] for row in split.rows]
    is_cut += [bool(re.search(r"[)\]]", "".join(row))) for row in split.rows]
    is_cut += [not sample.lines[span.start].lstrip().startswith('"') for span in split.lines]
    if delimiter in (",", WHITESPACE) and is_cut and all(is_cut):
        raise InputError(
            f"{split.name}, line {split.lines[0].start + 1}: the row holds a tuple or a list, "
            "whose commas separate no columns. Save the two ids with a tab between them, as "
            "NetworkX does with delimiter='\\t'."
        )


def _doubted(row: list[str], picks: Picks) -> tuple[str, ...]:
    ids = tuple(row[at] for at in picks.ids.values() if at < len(row))
    return () if any(map(is_number, ids)) else ids


def _warn_of_hidden_rows(
    sample: Sample, end: int, parser: DelimitedParser, wanted: Wanted, body: Table
) -> None:
    """Above the first edge, '#python,#spark' is a comment by rule; but it may be meant as a row."""
    if body and any(map(is_number, id_cells(body[0], wanted))):
        return
    for index in sorted(sample.comments & set(range(end))):
        line = sample.lines[index].strip()
        row = split_cells(pa.array([line[1:]]), parser.delimiter).to_lists()[0]
        is_header = names_columns(row, wanted) or ends.pairs_in(row)
        if line[1:2].strip() and len(row) == parser.width and not is_header:
            warn(
                f"{sample.name}, line {index + 1}: {quoted(line)} was read as a comment. "
                "If it is a row, give --comment none."
            )
            return
