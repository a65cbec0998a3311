"""A sample as rows of cells, from which both readers settle a layout."""

import re
from dataclasses import dataclass, replace

from perron.io.text.cells import join_quoted_lines, split_cells
from perron.io.text.delimiter import Table
from perron.io.text.sample import Sample

ROWS_JUDGED = 200
_EXCEL_HINT = re.compile(r"sep=([^\w\"])\s*")


@dataclass(frozen=True)
class Split:
    """A file's first rows under one delimiter, with the lines that each covers."""

    name: str
    rows: Table
    lines: list[range]


def below_hint(sample: Sample) -> tuple[Sample, str | None]:
    """Without Excel's first line 'sep=;', and the delimiter that it names."""
    if hint := _EXCEL_HINT.fullmatch(sample.lines[sample.content[0]]):
        return replace(sample, content=sample.content[1:]), hint[1]
    return sample, None


def split_sample(sample: Sample, delimiter: str) -> Split:
    lines = sample.content_lines()[:ROWS_JUDGED]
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
