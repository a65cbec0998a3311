"""Cytoscape's SIF: a source, a kind of interaction and any number of targets, or a vertex alone."""

from dataclasses import dataclass

import pyarrow as pa

from perron.io import ends
from perron.io.batch import Batch, Tally
from perron.io.options import WHITESPACE, ReadOptions, Wanted
from perron.io.text.cells import is_comment, split_cells, split_lines
from perron.io.text.neighbours import LIKE_AN_ID, neighbours
from perron.io.text.sample import Layout, Sample
from perron.io.text.values import matches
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
        used, comment = cells.used(), is_comment(lines, self.comment_marks)
        hidden = comment & self.doubt_comments & (used > 2) & matches(lines, LIKE_AN_ID)
        faults = [(used == 2, "expected a source, an interaction and a target. Complete it")]
        if self.delimiter == WHITESPACE:
            cause = "it has a tab, unlike the first rows. Separate every row alike"
            faults.append((matches(lines, r"\S\s*\t\s*\S"), cause))
        batch, owners = neighbours(cells, comment, hidden, tally, 2, faults)
        if self.keeps_interaction:
            batch.columns["interaction"] = cells.values.take(owners + 1)
        return batch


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
