"""The head of a text file, from which its layout is settled."""

import re
from dataclasses import dataclass

import pyarrow as pa

from perron.io.batch import Parser, Tally
from perron.io.columns import Picks
from perron.io.options import ReadOptions
from perron.io.sources import MAX_LINE_BYTES, Source, line_too_long
from perron.io.text.cells import is_comment, split_lines
from perron.model.errors import InputError

SAMPLE_BYTES = 64 << 10
_LONG_CELL_LINES = 50
_OPENS_CELL = re.compile(r'(?:^|[,;\t|] ?)"(?:[^"]|"")*+$')


@dataclass(frozen=True)
class Sample:
    name: str
    lines: list[str]
    comments: frozenset[int]
    content: list[int]  # the lines that are not blank, a comment, or under --skip-rows
    is_whole: bool

    def content_lines(self) -> pa.Array:
        return pa.array([self.lines[index] for index in self.content], pa.string())

    def tally_above(self, end: int, headers: range = range(0)) -> Tally:
        """Account for the lines above `end`, none of which is data."""
        tally = Tally(lines=end)
        for index, line in enumerate(self.lines[:end]):
            if index in headers:
                kind = "headers"
            elif index in self.comments:
                kind = "comments"
            else:
                kind = "titles" if line.strip(" \t,;|") else "blanks"
            tally.counts[kind] += 1
        return tally


@dataclass(frozen=True)
class Layout:
    """How to read one text file."""

    parser: Parser
    head: Tally  # of the lines above the first row, which the parser is not given
    columns: dict[str, pa.DataType | None]  # None where the whole input decides the type
    weight: str | None = None
    unused_weight: str | None = None
    directed: bool | None = None  # as the format declares
    numbered_vertices: int | None = None  # the format declares the vertices 1 to this
    declared_rows: int | None = None
    may_count_twice: bool = False  # some writers declare an undirected edge once for each end
    doubted_row: tuple[str, ...] = ()  # the first row's ids, if it could have been a header
    names: tuple[str, ...] = ()  # the header, which later files may lack
    picks: Picks | None = None  # where the columns were a matter of choice


def take_sample(source: Source, options: ReadOptions) -> Sample:
    """The first 64 kB, or more if those hold no more than a header."""
    length = SAMPLE_BYTES
    while True:
        data = source.head(length, options.transcoded_from)
        is_whole = len(data) < length
        if not is_whole:
            data = data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1]
        tally = Tally()
        lines = split_lines(data, tally)
        if tally.fatal:
            raise InputError(f"{source.name}, line {tally.fatal.line}: {tally.fatal.text}.")
        comments = frozenset(is_comment(lines, options.comment_marks).nonzero()[0].tolist())
        text = lines.to_pylist()
        content = [
            index
            for index in range(options.skip_rows, len(text))
            if index not in comments and text[index].strip()
        ]
        if is_whole or len(content) > 2 or (content and length > MAX_LINE_BYTES):
            content = _above_long_cell(text, content, is_whole) if b'"' in data else content
            return Sample(source.name, text, comments, content, is_whole)
        if length > MAX_LINE_BYTES:
            raise line_too_long(source.name)
        length = min(length * 16, MAX_LINE_BYTES + 1)


def _above_long_cell(lines: list[str], content: list[int], is_whole: bool) -> list[int]:
    """The lines inside a quoted cell are no rows, and a long one would outvote the real rows."""
    odd = [at for at, index in enumerate(content) if lines[index].count('"') % 2]
    for start, end in zip(odd[::2], [*odd[1::2], len(content)], strict=False):
        is_long = end - start > _LONG_CELL_LINES or (end == len(content) and not is_whole)
        if is_long and _OPENS_CELL.search(lines[content[start]]):
            return content[:start] or content[:1]
    return content
