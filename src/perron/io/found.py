"""From the inputs that a user names to files of one format, or to a table with its own types."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeGuard, cast

from perron.io.formats.catalog import format_of
from perron.io.options import ReadOptions
from perron.io.sources import Copies, LocalFile, Partition, Source, has_copy
from perron.io.typed import TypedPart
from perron.model.errors import InputError

# The names by which a workbook's sheet is found, for a table with so many id columns.
_USUAL_SHEETS = {0: (), 1: ("nodes", "vertices"), 2: ("edges", "links")}


@dataclass
class Found:
    names: list[str]
    files: Sequence[Source] = ()
    kind: str = ""  # the format
    parts: Sequence[TypedPart] = ()  # if the input brings its own types
    options: ReadOptions = field(default_factory=ReadOptions)  # as they apply to `files`
    are_sheets: bool = False  # the files are copies of worksheets, as text

    def local_files(self) -> list[LocalFile]:
        if url := next((f.name for f in self.files if not isinstance(f, LocalFile)), None):
            what = "pipes and archives" if has_copy(self.files) else f"{self.kind} files"
            raise InputError(f"The driver reads {what}. Download {url} first.")
        return cast(list[LocalFile], self.files)


def _is_zip(file: Source) -> TypeGuard[LocalFile]:
    if not isinstance(file, LocalFile):
        return False
    with file.reading() as stored:
        return stored.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def unzipped(file: Source, copies: Copies) -> Source:
    if not _is_zip(file):
        return file
    from perron.io import archives

    return file if archives.is_workbook(file) else archives.only_table(file, copies)


def found_in(
    inputs: Sequence[str], stored: Sequence[Source], options: ReadOptions, ids: int, copies: Copies
) -> Found:
    """`stored` is what the inputs match, and `ids` the number of id columns that are sought."""
    names, files, sheets = [file.name for file in stored], [], 0
    sheet = None if ids == 1 else options.sheet  # the option describes the edges
    partitions: list[Partition] = [{}] * len(names)
    if any("=" in name for name in names):
        from perron.io.partitions import partitions_of

        partitions = partitions_of(inputs, names, ids > 0)
    for file, partition in zip(stored, partitions, strict=True):
        file = unzipped(file, copies)
        if _is_zip(file):
            from perron.io.sheets import as_text

            given = None if sheet is None else str(sheet)
            file, sheets = as_text(file, given, _USUAL_SHEETS[ids], copies), sheets + 1
        elif options.input_format == "xlsx":
            raise InputError(f"{file.name} is no .xlsx workbook here. Leave out --input-format.")
        files.append(replace(file, partition=partition) if partition else file)  # type: ignore[type-var]
    if sheets == len(files):
        kind = None if options.input_format == "xlsx" else options.input_format
        options = replace(options, input_format=kind, delimiter="\t", encoding="utf-8")
    found = Found(names, files, format_of(files, options), (), options, sheets == len(files))
    if has_copy(files):
        found.local_files()
    return found
