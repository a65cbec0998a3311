"""Which format the files are in, and the reader for it."""

import re
from collections.abc import Sequence

from perron.io.formats import FORMATS
from perron.io.inputs import Input
from perron.io.options import InputFormat, ReadOptions, Wanted
from perron.io.sources import LocalFile, Source, plain_suffix
from perron.io.text.input import TextInput
from perron.model.errors import InputError

_UNREAD = {
    # A workbook is an OLE file, or a zip archive whose first entry has one of these names.
    rb"\xd0\xcf\x11\xe0|PK\x03\x04(?s:.{26})(?:\[Content_Types]|_rels/|docProps/|xl/|mimetype)": (
        "a workbook. Save it as CSV"
    ),
    rb"PK\x03\x04": "a zip archive. Unpack it",
    rb"\xfd7zXZ|7z\xbc\xaf|(?s:.{257})ustar[\0 ]": "an archive that Perron cannot read. Unpack it",
}


def format_of(sources: Sequence[Source], options: ReadOptions) -> InputFormat:
    if options.input_format:
        return options.input_format
    one_of_each_suffix = {plain_suffix(source.name): source for source in reversed(sources)}
    formats = {_detect(source): source.name for source in one_of_each_suffix.values()}
    if len(formats) > 1:
        mixture = " and ".join(f"{name} is {kind}" for kind, name in formats.items())
        raise InputError(f"The inputs differ in format: {mixture}. Give files of one format.")
    return next(iter(formats))


def _detect(source: Source) -> InputFormat:
    suffix = plain_suffix(source.name)
    if named := [each.name for each in FORMATS.values() if suffix in each.suffixes]:
        return named[0]
    start = source.head(512, None).removeprefix(b"\xef\xbb\xbf")
    for each in FORMATS.values():
        if each.magic and re.match(each.magic, start):
            return each.name
    refuse_archive(source.name, start)
    return "delimited"


def refuse_archive(name: str, start: bytes) -> None:
    for pattern, refusal in _UNREAD.items():
        if re.match(pattern, start):
            raise InputError(f"{name} is {refusal}.")


def open_local(
    files: Sequence[LocalFile], wanted: Wanted, options: ReadOptions
) -> tuple[Input, Input | None]:
    """The table, and the vertices if the format holds those too."""
    kind = FORMATS[format_of(files, options)]
    if kind.read == "graph" and wanted.is_edges and len(files) == 1:
        edges, vertices = kind.module.read(files[0], wanted, options)
        return edges, vertices
    return open_text(files, kind.name, wanted, options), None


def open_text(
    files: Sequence[Source], kind: InputFormat, wanted: Wanted, options: ReadOptions
) -> TextInput:
    if FORMATS[kind].read == "graph" or (kind in ("adjacency", "mtx") and not wanted.is_edges):
        raise InputError(f"{files[0].name} is a whole graph in {kind}. Give it as the only INPUT.")
    return TextInput(files, kind, wanted, options)
