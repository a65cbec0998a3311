"""Text as a table of its lines, each as it is written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from perron.io.batch import Batch, Tally
from perron.io.options import InputFormat, ReadOptions, Wanted
from perron.io.sources import Source
from perron.io.table.inputs import TableInput
from perron.io.text.cells import split_lines
from perron.io.text.input import TextInput
from perron.io.text.readings import Reading
from perron.io.text.sample import Layout, Sample


@dataclass(frozen=True)
class LineParser:
    file: str

    def parse(self, chunk: bytes | memoryview, more: bool = False) -> Batch:
        tally = Tally()
        lines = split_lines(chunk, tally)
        tally.counts["rows"] = len(lines)
        return Batch({"file": pa.repeat(self.file, len(lines)), "line": lines}, tally)


class LineTable(TableInput, TextInput):
    def __init__(self, sources: Sequence[Source], options: ReadOptions) -> None:
        self.readings, self.found = {"file": Reading("text"), "line": Reading("text")}, {}
        whole = replace(options, comment="none", skip_rows=0)
        TextInput.__init__(self, sources, "delimited", Wanted(()), whole)

    def settle(self, kind: InputFormat, sample: Sample, earlier: Layout | None) -> Layout:
        return Layout(LineParser(sample.name), Tally(), {})
