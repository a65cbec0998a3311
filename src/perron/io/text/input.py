"""Text files of any line-based format, parsed in chunks on several threads."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pyarrow as pa

from perron.engines.native.threads import Threads
from perron.io.batch import Batch, Rows, Tally
from perron.io.columns import fold
from perron.io.formats import FORMATS
from perron.io.inputs import Input, ReadAgain
from perron.io.options import InputFormat, ReadOptions, Wanted
from perron.io.sources import LocalFile, Partition, Source
from perron.io.text.cells import MAX_QUOTED_BYTES, after_lines
from perron.io.text.sample import Layout, Sample, take_sample
from perron.io.text.values import read_required, warn_of_thousands
from perron.model import progress
from perron.model.errors import InputError
from perron.model.text import counted

_LEAST_COMPRESSION = 2.5  # edge lists shrink by more, so the estimate errs low


class TextInput(Input):
    unit = "line"  # what messages count

    def __init__(
        self, sources: Sequence[Source], kind: InputFormat, wanted: Wanted, options: ReadOptions
    ) -> None:
        super().__init__([source.name for source in sources], wanted, options)
        self.parts: list[tuple[Source, Layout]] = []
        self._rows, self._kind = 0.0, kind
        folders = sources[0].partition if kind in ("delimited", "jsonl") else {}
        sought = fold(wanted.weight.given_name or "") if wanted.weight else None
        if weight := next((key for key in folders if fold(key) == sought), None):
            self.wanted = replace(wanted, weight=None)  # which the files themselves lack
        for source in sources:
            sample = take_sample(source, options)
            if not sample.content:  # Spark writes empty parts
                self.account.add(source.name, sample.tally_above(len(sample.lines)))
                continue
            earlier = replace(self.parts[0][1], columns=dict(self.columns)) if self.parts else None
            layout = self.settle(kind, sample, earlier)
            self.parts.append((source, layout))
            self.columns |= layout.columns
            if isinstance(source, LocalFile) and not sample.is_whole:
                stored = source.path.stat().st_size
                length = stored * (_LEAST_COMPRESSION if source.compression else 1)
                self._rows += length * len(sample.lines) / sum(len(x) + 1 for x in sample.lines)
        if not self.parts:
            raise InputError(
                f"{self.names[0]}{' and every other input' * (len(self.names) > 1)} "
                "is empty: no line is a row. Check the path"
                f"{', --skip-rows and --comment' if self.account.total.lines else ''}."
            )
        first, self._of_empty_files = self.parts[0][1], deepcopy(self.account.total)
        self.picks = {source.name: layout.picks for source, layout in self.parts if layout.picks}
        self.weight, self.unused_weight = first.weight, first.unused_weight
        self.directed, self.doubted_row = first.directed, first.doubted_row
        self.lists_both_ways = kind == "adjacency"
        self.wanted, self.folder_columns = wanted, self._wanted_of(folders, weight)
        self.columns |= self.folder_columns
        if weight:
            self.weight, self.unused_weight = weight, None
        for source, layout in self.parts:
            if layout.directed not in (None, first.directed) and first.directed is not None:
                raise InputError(
                    f"Only one of {self.parts[0][0].name} and {source.name} is directed. "
                    "Read them separately."
                )
            if layout.numbered_vertices is not None:
                self.numbered_vertices = max(self.numbered_vertices or 0, layout.numbered_vertices)

    def _wanted_of(self, folders: Partition, weight: str | None) -> dict[str, pa.DataType]:
        """The types of the columns that are read from folder names."""
        own, wanted = set(map(fold, self.columns)), self.wanted
        return {
            key: pa.float64() if key == weight else value.type
            for key, value in folders.items()
            if key == weight
            or (fold(key) not in own and (wanted.attributes or wanted.mentions(key)))
        }

    def constants(self, file: Source) -> Partition:
        """A file's values in those columns."""
        values = {key: file.partition[key] for key in self.folder_columns}
        if self.weight in values:
            rows = Rows({self.weight: pa.repeat(values[self.weight], 1)}, np.ones(1, int), Tally())
            read_required(rows, (), [self.weight])
            if bad := rows.tally.bad_row:
                raise InputError(f"In the folder name of {file.name}, {bad.text}.")
            values[self.weight] = rows.columns[self.weight][0]
        return values

    def settle(self, kind: InputFormat, sample: Sample, earlier: Layout | None) -> Layout:
        layout: Layout = FORMATS[kind].module.settle(sample, self.wanted, self.options, earlier)
        if layout.picks and not earlier and getattr(layout.parser, "delimiter", None) == ";":
            for at in layout.picks.weight.values():
                warn_of_thousands(("".join(r[at : at + 1]) for r in layout.picks.head), sample.name)
        return layout

    def rewind(self) -> None:
        super().rewind()
        self.account.total = deepcopy(self._of_empty_files)

    def final_types(self) -> dict[str, pa.DataType]:
        resettle = getattr(FORMATS[self._kind].module, "resettle", lambda *_: None)
        known = [replace(layout, columns=dict(self.columns)) for _, layout in self.parts]
        layouts: list[Layout] = [
            new for old in known if (new := resettle(old, self.account.traits))
        ]
        if not layouts:
            return super().final_types()
        self.parts = [(file, new) for (file, _), new in zip(self.parts, layouts, strict=True)]
        self.columns = layouts[0].columns
        raise ReadAgain

    def expected_rows(self) -> int:
        return int(self._rows)

    def batches(self, threads: Threads) -> Iterator[Batch]:
        files = [(file, layout) for file, layout in self.parts if isinstance(file, LocalFile)]
        total, done = sum(file.path.stat().st_size for file, _ in files), 0
        for file, layout in files:
            tally, constants = deepcopy(layout.head), self.constants(file)
            for batch, position in self._parse(file, layout, threads):
                tally.extend(batch.tally)
                self.account.check(file.name, tally, self.unit)
                progress.advance("Reading", done + position, total)
                yield batch.beside(constants)
            self.close_file(file.name, layout, tally)
            done += file.path.stat().st_size

    def close_file(self, name: str, layout: Layout, tally: Tally) -> None:
        self.account.add(name, tally, self.unit)
        found = tally.counts["rows"] + tally.counts["skipped"]
        if layout.declared_rows not in (None, found, found * (1 + layout.may_count_twice)):
            raise InputError(
                f"{name} has {counted(found, 'entry', 'entries')}, but its size line says "
                f"{layout.declared_rows:,}. It may be cut off: copy or download it again."
            )

    def _parse(
        self, file: LocalFile, layout: Layout, threads: Threads
    ) -> Iterator[tuple[Batch, int]]:
        def below_head() -> Iterator[tuple[memoryview, int]]:
            to_skip = layout.head.lines
            for chunk, position in file.chunks(self.options.transcoded_from):
                chunk, to_skip = after_lines(chunk, to_skip)
                if len(chunk):
                    yield chunk, position

        def parse(task: tuple[memoryview, int]) -> tuple[memoryview, Batch, int]:
            return task[0], layout.parser.parse(task[0], more=True), task[1]

        rest, parsed, position = b"", 0, 0
        for chunk, batch, position in threads.stream(parse, below_head()):
            if rest:  # this chunk began inside a quoted cell, so its thread misread it
                rest += chunk
                # A long cell is not parsed again for every chunk.
                may_close = b'"' in rest[parsed:] and len(rest) >= 2 * parsed
                if not may_close and len(rest) <= 2 * MAX_QUOTED_BYTES:
                    continue
                batch = layout.parser.parse(rest, more=True)
            rest, parsed = batch.rest, len(batch.rest)
            yield batch, position
        if rest:
            yield layout.parser.parse(rest), position
