"""Lines of delimited text to columns, under a layout that is already settled."""

import re
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.batch import Batch, Rows, Sighting, Tally
from perron.io.columns import Picks
from perron.io.ends import TOTAL_ROW, TOTALS
from perron.io.options import WHITESPACE
from perron.io.text.cells import (
    MAX_QUOTED_BYTES,
    Cells,
    is_comment,
    join_quoted_lines,
    split_cells,
    split_lines,
)
from perron.io.text.tidy import tidy_columns
from perron.io.text.values import as_integers, is_blank, note, read_attribute, read_required
from perron.model.arrays import Array, text_buffers, to_numpy

HIDDEN_ROW = (
    "it starts like a comment but looks like a row. Say which it is: --comment none reads it as "
    "data, and --comment '#%' skips it"
)
_UNCLOSED = (
    f"a quote opens and is not closed within the limit of {MAX_QUOTED_BYTES >> 20} MiB. Close it"
)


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
    weight_key: str | None = None  # where the weight is in that
    split_by_lines: bool = False  # chunks are read apart, so a row cannot span lines
    other_shapes: str = ""  # what else a short or long row may mean, as a clause of the message
    groups: str = ""  # how the weights group their thousands, once that is known

    converter: ClassVar[str] = "'perron build edges'"

    def parse(self, chunk: bytes | memoryview, more: bool = False) -> Batch:
        return self.parse_plain(chunk) or self.parse_tidy(chunk) or self.parse_general(chunk, more)

    def parse_plain(self, chunk: bytes | memoryview) -> Batch | None:
        separators = b" \t" if self.delimiter == WHITESPACE else self.delimiter.encode()
        if (
            (sorted(self.picks.ids.values()), len(self.delimiter.encode())) != ([0, 1], 1)
            or self.picks.attributes
            or self.last_cell_is_rest
            or not bytes(chunk[:1]).isdigit()
            or any(char.isdigit() for char in self.comment_marks + self.delimiter)
        ):
            return None
        try:
            from perron.io.text.plain import scan_edges
        except ImportError:  # a Spark executor need not have Perron or Numba
            return None
        return scan_edges(chunk, separators, self.width, self.picks)

    def parse_tidy(self, chunk: bytes | memoryview) -> Batch | None:
        picked = self.picks.all
        columns = tidy_columns(chunk, self.delimiter, self.width, picked, self.comment_marks)
        if columns is None or self.last_cell_is_rest:
            return None
        name, at = next(iter(self.picks.ids.items()))
        first_ids = columns[name]
        # A row that may be blank, or the header again, is for the general parser to count.
        if is_blank(first_ids).any() or (
            self.header and pc.any(pc.equal(first_ids, self.header[at])).as_py()
        ):
            return None
        count = len(first_ids)
        return self._read(Rows(columns, np.arange(1, count + 1), Tally(lines=count))).batch()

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
                    f"Convert the file with {self.converter} on another engine first",
                )
            joined, firsts, tally.lines = join_quoted_lines(lines, unclosed, self.delimiter, more)
            if len(left := lines[tally.lines :]):
                offsets, data = text_buffers(pc.binary_join_element_wise(left, "", "\n"))
                rest = bytes(data[: offsets[-1]])
            tally.counts["continued"] = tally.lines - len(joined)
            lines, numbers, comment = joined, firsts + 1, comment[firsts]
            cells = self._split(lines)

        rows = Rows({name: cells.column(at) for name, at in self.picks.all.items()}, numbers, tally)
        rows.drop(self._sort_out(lines, cells, comment, numbers, tally))
        return self._read(rows).batch(rest)

    def _read(self, rows: Rows) -> Rows:
        for name in self.picks.weight:
            if self.weight_key:
                rows.columns[name] = _value_in_dict(rows.columns[name], self.weight_key)
        if "dst" in self.picks.ids and (is_open := is_blank(rows.columns["dst"])).any():
            totals = is_open & to_numpy(pc.is_in(rows.columns["src"], pa.array(TOTALS)))
            note(rows, "src", TOTAL_ROW, totals)
            rows.tally.counts["skipped"] += int(totals.sum())
            rows.drop(totals)
        read_required(rows, self.picks.ids, self.picks.weight, self.groups)
        for name in self.picks.ids:
            if (numbers := as_integers(rows.columns[name])) is not None:
                rows.columns[name] = numbers
        for name in self.picks.attributes:
            read_attribute(rows, name)
        return rows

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
            hidden &= used > max(self.picks.ids.values(), default=0)
        comment, blank = comment & ~hidden, (used == 0) & ~comment
        tally.counts["comments"] += int(comment.sum())
        tally.counts["blanks"] += int(blank.sum())
        least = max(self.picks.required.values()) + 1 if self.ragged else self.width
        again = self._repeats_header(cells) & ~comment
        tally.counts["headers"] += int(again.sum())
        done: Array = comment | blank | again
        for faulty, cause in (
            (hidden, HIDDEN_ROW),
            (cells.unclosed, _UNCLOSED),
            (cells.misquoted, 'a quote inside a quoted cell is not doubled. Write it as ""'),
            (cells.counts < least, f"the row is short: {{}}. Complete it{self.other_shapes}"),
            (used > self.width, f"the row is long: {{}}. Quote its cells{self.other_shapes}"),
        ):
            if (bad := faulty & ~done).any():
                shape = f"it has {cells.counts[bad][0]} of {self.width} cells"
                tally.reject(numbers[bad], cause.replace("{}", shape))
                done = done | bad
        return done

    def _repeats_header(self, cells: Cells) -> Array:
        repeats = np.full(len(cells.counts), any(self.header))
        for at, name in enumerate(self.header):
            if repeats.any():
                repeats &= to_numpy(pc.equal(pc.fill_null(cells.column(at), ""), name))
        return repeats


def _value_in_dict(dicts: pa.Array, key: str) -> pa.Array:
    """Null where the key is missing. NumPy's numbers are printed as np.float64(0.5)."""
    pattern = rf"[{{ ]'{re.escape(key)}': (?:np\.\w+\()?(?P<value>[^,)}}]*)"
    return pc.struct_field(pc.extract_regex(dicts, pattern), "value")
