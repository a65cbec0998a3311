"""Cytoscape's SIF: a source, a kind of interaction and any number of targets, or a vertex alone."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io import ends
from perron.io.batch import Batch, Tally
from perron.io.options import WHITESPACE, ReadOptions, Wanted
from perron.io.text.cells import is_comment, split_cells, split_lines
from perron.io.text.delimited import HIDDEN_ROW
from perron.io.text.sample import Layout, Sample
from perron.io.text.values import as_integers, matches
from perron.model.arrays import to_numpy
from perron.model.errors import InputError


def claims(head: str, suffix: str, is_whole: bool) -> bool:
    """An edge list may have this suffix: its second column has vertices, or is named as an end."""
    lines = [line.strip() for line in head.splitlines() if line.strip()[:1] not in "#%"]
    rows = [line.split("\t" if "\t" in head else None) for line in lines]
    if max(map(len, rows), default=0) < 3 or _is_named(rows[0], 1):
        return False
    seconds, thirds = (len(ends.shared_ids(rows, 0, at)) for at in (1, 2))
    return seconds <= thirds or len(set(map(len, rows))) > 1


def _is_named(row: list[str], target: int) -> bool:
    """Whether it is a header, with the source first and the target at this place."""
    return any(pair == (0, target, "way") for pair in ends.pairs_in(row))


@dataclass(frozen=True)
class SifParser:
    delimiter: str
    comment_marks: str
    doubt_comments: bool
    keeps_interaction: bool

    def parse(self, chunk: bytes | memoryview, more: bool = False) -> Batch:
        tally = Tally()
        lines = split_lines(chunk, tally)
        cells = split_cells(lines, self.delimiter)
        used, filled = cells.used(), to_numpy(pc.binary_length(cells.values)) > 0
        comment = is_comment(lines, self.comment_marks)
        hidden = comment & self.doubt_comments & (used > 2) & matches(lines, r"^ *.[\pL\pN]")
        done = (comment & ~hidden) | (used == 0)
        tally.counts["comments"] = int((comment & ~hidden).sum())
        tally.counts["blanks"] = int(done.sum()) - tally.counts["comments"]
        has_tab = matches(lines, r"\S\s*\t\s*\S") if self.delimiter == WHITESPACE else False
        for faulty, cause in (
            (hidden, HIDDEN_ROW),
            (cells.unclosed | cells.misquoted, "its quotes do not pair up. Correct them"),
            (~filled[cells.starts], "the first id is blank. Fill it in"),
            (used == 2, "expected a source, an interaction and a target. Complete it"),
            (has_tab, "it has a tab, unlike the first rows. Separate every row alike"),
        ):
            if (bad := faulty & ~done).any():
                tally.reject(np.flatnonzero(bad) + 1, cause)
                done |= bad
        tally.counts["rows"] = int((~done).sum())

        owners = np.repeat(cells.starts, cells.counts)
        is_target = filled & np.repeat(~done, cells.counts) & (np.arange(len(filled)) > owners + 1)
        src, dst, lone = (
            text if (numbers := as_integers(text)) is None else numbers
            for text in (
                cells.values.take(owners[is_target]),
                cells.values.filter(pa.array(is_target)),
                cells.values.take(cells.starts[~done & (used == 1)]),
            )
        )
        columns = {"src": src, "dst": dst}
        if self.keeps_interaction:
            columns["interaction"] = cells.values.take(owners[is_target] + 1)
        return Batch(columns, tally, lone=lone)


def settle(sample: Sample, wanted: Wanted, options: ReadOptions, earlier: Layout | None) -> Layout:
    if any(role.given is not None for role in wanted.roles):
        raise InputError(
            f"{sample.name} is read as SIF, which has no weights and no columns to choose. "
            "Leave out --src, --dst and --weight."
        )
    # A tab anywhere means that names may hold spaces.
    has_tabs = any("\t" in sample.lines[at].strip() for at in sample.content)
    delimiter = options.separator or ("\t" if has_tabs else WHITESPACE)
    first = sample.content[0]
    (row,) = split_cells(pa.array([sample.lines[first]]), delimiter).to_lists()
    has_header = options.header
    if has_header is None:
        has_header = _is_named(row, 2) or "".join(row[1:2]).lower() == "interaction_type"
    is_kept = wanted.attributes or wanted.mentions("interaction")
    parser = SifParser(delimiter, options.comment_marks, options.comment is None, is_kept)
    columns: dict[str, pa.DataType | None] = {"src": None, "dst": None}
    columns |= {"interaction": pa.string()} if is_kept else {}
    end = first + has_header
    return Layout(parser, sample.tally_above(end, range(first, end)), columns)
