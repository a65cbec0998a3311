"""First rows that the layout of an edge list would misread: what is refused, and what doubted."""

import re

import pyarrow as pa

from perron.io import ends
from perron.io.columns import Picks
from perron.io.options import WHITESPACE, Wanted
from perron.io.text.cells import split_cells
from perron.io.text.delimited import DelimitedParser
from perron.io.text.delimiter import Table, is_number
from perron.io.text.header import filled, id_cells, names_columns
from perron.io.text.sample import Sample
from perron.io.text.split import Split
from perron.model.errors import InputError, warn
from perron.model.text import quoted

_CUT_TUPLE = re.compile(r"[(\[][^)\]]+")


def is_odd_one(body: Table) -> bool:
    """Whether the first row alone has another number of cells."""
    widths = {len(row) for row in body[1:]}
    return len(body) > 3 and len(widths) == 1 and len(body[0]) not in widths


def refuse_odd_first_row(name: str, body: Table, width: int, is_spaced: bool, line: int) -> None:
    skip = f"give --skip-rows {line}, which holds for every file"
    if body and filled(body[0]) == 1 and not is_number("".join(body[0])):
        raise InputError(
            f"{name}, line {line}: the row is short, or one of its ids is blank. Complete it; "
            f"if it is a title, {skip}."
        )
    if is_spaced and is_odd_one(body) and all(map(str.isdecimal, body[0])):
        raise InputError(
            f"{name}, line {line}: the row is {'short' if len(body[0]) < width else 'long'}: it "
            f"has {len(body[0])} of {width} cells. If it counts the vertices and edges, {skip}."
        )


def refuse_tuples(sample: Sample, split: Split, delimiter: str) -> None:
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


def doubted_ids(row: list[str], picks: Picks) -> tuple[str, ...]:
    ids = tuple(row[at] for at in picks.ids.values() if at < len(row))
    return () if any(map(is_number, ids)) else ids


def warn_of_hidden_rows(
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
