"""Lines of delimited text to columns, under a layout that is already settled."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.model.arrays import Array, to_numpy
from perron.readers.batch import Batch, Rows, Sighting, Tally
from perron.readers.cells import Cells, is_comment, join_quoted_lines, split_cells, split_lines
from perron.readers.columns import Picks
from perron.readers.options import WHITESPACE
from perron.readers.values import read_attribute, read_ids, read_weights

HIDDEN_ROW = (
    "it starts like a comment but looks like a row. Say which it is: --comment none reads it as "
    "data, and --comment '#%' skips it"
)
_OTHER_SHAPES = "or give --delimiter, --skip-rows or --input-format adjacency"


@dataclass(frozen=True)
class DelimitedParser:
    delimiter: str
    width: int
    picks: Picks
    comment_marks: str = "#%"
    doubt_comments: bool = True  # a comment that looks like a row is a bad row
    header: tuple[str, ...] = ()  # skipped where it repeats, as it does in joined files
    ragged: bool = False  # a row may lack trailing attributes
    last_cell_is_rest: bool = False  # NetworkX ends its lines with {'weight': 3}
    split_by_lines: bool = False  # chunks are read apart, so a row cannot span lines

    def parse(self, chunk: bytes | memoryview, more: bool = False) -> Batch:
        return self.parse_plain(chunk) or self.parse_general(chunk, more)

    def parse_plain(self, chunk: bytes | memoryview) -> Batch | None:
        separators = b" \t" if self.delimiter == WHITESPACE else self.delimiter.encode()
        if (
            (self.width, len(self.picks.ids), len(self.delimiter.encode())) != (2, 2, 1)
            or not bytes(chunk[:1]).isdigit()
            or any(char.isdigit() for char in self.comment_marks + self.delimiter)
        ):
            return None
        try:
            from perron.readers.plain import scan_pairs
        except ImportError:  # a Spark executor need not have Perron or Numba
            return None
        if (pair := scan_pairs(chunk, separators)) is None:
            return None
        tally = Tally(lines=len(pair[0]))
        tally.counts["rows"] = tally.lines
        return Batch({name: pa.array(pair[at]) for name, at in self.picks.ids.items()}, tally)

    def parse_general(self, chunk: bytes | memoryview, more: bool = False) -> Batch:
        tally = Tally()
        lines, rest = split_lines(chunk, tally), b""
        numbers = np.arange(1, len(lines) + 1)
        cells, comment = self._split(lines), is_comment(lines, self.comment_marks)
        if (unclosed := cells.unclosed & ~comment).any():
            if self.split_by_lines:
                tally.fatal = tally.fatal or Sighting(
                    int(numbers[unclosed][0]),
                    "a quoted cell holds a line break, which cannot be read on Spark. "
                    "Convert the file with 'perron build edges' on another engine first",
                )
            joined, firsts, tally.lines = join_quoted_lines(lines, unclosed, self.delimiter, more)
            rest = "".join(f"{line}\n" for line in lines[tally.lines :].to_pylist()).encode()
            lines, numbers, comment = joined, firsts + 1, comment[firsts]
            cells = self._split(lines)

        rows = Rows({name: cells.column(at) for name, at in self.picks.all.items()}, numbers, tally)
        rows.drop(self._sort_out(lines, cells, comment, numbers, tally))
        self._drop_repeated_headers(rows)
        read_ids(rows, self.picks.ids, untyped=True)
        for name in self.picks.weight:
            read_weights(rows, name)
        for name in self.picks.attributes:
            read_attribute(rows, name)
        return rows.batch(rest)

    def _split(self, lines: pa.Array) -> Cells:
        return split_cells(lines, self.delimiter, self.width if self.last_cell_is_rest else None)

    def _sort_out(
        self, lines: pa.Array, cells: Cells, comment: Array, numbers: Array, tally: Tally
    ) -> Array:
        """Tally the lines that are no good rows, and return where they are."""
        used = cells.used()
        hidden = np.zeros(len(lines), bool)
        if self.doubt_comments and comment.any():
            tight = ~to_numpy(pc.match_substring_regex(lines, r"^ *.\s"))
            hidden = comment & tight & (cells.counts == self.width)
            hidden &= used > max(self.picks.ids.values())
        comment, blank = comment & ~hidden, used == 0
        tally.counts["comments"] += int(comment.sum())
        tally.counts["blanks"] += int(blank.sum())
        least = max(self.picks.required.values()) + 1 if self.ragged else self.width
        done: Array = comment | blank
        for faulty, cause in (
            (hidden, HIDDEN_ROW),
            (cells.unclosed, "a quote opens and never closes. Close it"),
            (cells.misquoted, 'a quote inside a quoted cell is not doubled. Write it as ""'),
            (cells.counts < least, f"the row is short: {{}}. Complete it, {_OTHER_SHAPES}"),
            (used > self.width, f"the row is long: {{}}. Quote its cells, {_OTHER_SHAPES}"),
        ):
            if (bad := faulty & ~done).any():
                shape = f"it has {cells.counts[bad][0]} of {self.width} cells"
                tally.reject(numbers[bad], cause.replace("{}", shape))
                done = done | bad
        return done

    def _drop_repeated_headers(self, rows: Rows) -> None:
        if not self.header:
            return
        repeats = np.ones(len(rows.lines), bool)
        for name, at in self.picks.required.items():
            repeats &= to_numpy(pc.fill_null(pc.equal(rows.columns[name], self.header[at]), False))
        rows.tally.counts["headers"] += int(repeats.sum())
        rows.drop(repeats)
