"""Which format the files are in, and the reader for it."""

import re
from collections.abc import Sequence

from perron.io.inputs import Input
from perron.io.options import InputFormat, ReadOptions, Wanted
from perron.io.sources import LocalFile, Source, plain_suffix
from perron.io.text.input import TextInput
from perron.io.typed import TypedInput, parquet_part
from perron.model.errors import InputError

_BY_SUFFIX: dict[str, InputFormat] = {
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".mtx": "mtx",
    ".graphml": "graphml",
    ".gml": "gml",
    ".adj": "adjacency",
    ".adjlist": "adjacency",
}
_BY_START: dict[bytes, InputFormat] = {
    rb"PAR1[\x00-\x1f]": "parquet",
    rb"(?i)%%?MatrixMarket ": "mtx",
    rb'\s*\{\s*"': "jsonl",
    rb"\s*<(?:\?xml|graphml)": "graphml",
    rb'(?:Creator "[^"]*")?\s*graph\s*\[': "gml",
}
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
    if kind := _BY_SUFFIX.get(plain_suffix(source.name)):
        return kind
    start = source.head(512, None).removeprefix(b"\xef\xbb\xbf")
    refuse_archive(source.name, start)
    return next((kind for mark, kind in _BY_START.items() if re.match(mark, start)), "delimited")


def refuse_archive(name: str, start: bytes) -> None:
    for pattern, refusal in _UNREAD.items():
        if re.match(pattern, start):
            raise InputError(f"{name} is {refusal}.")


def open_table(files: Sequence[LocalFile], wanted: Wanted, options: ReadOptions) -> Input:
    kind = format_of(files, options)
    if kind == "parquet":
        return TypedInput([parquet_part(file) for file in files], wanted, options)
    return open_text(files, kind, wanted, options)


def open_text(
    files: Sequence[Source], kind: InputFormat, wanted: Wanted, options: ReadOptions
) -> TextInput:
    if kind in ("graphml", "gml") or (kind in ("adjacency", "mtx") and not wanted.is_edges):
        raise InputError(f"{files[0].name} is a whole graph in {kind}. Give it as the only INPUT.")
    return TextInput(files, kind, wanted, options)
