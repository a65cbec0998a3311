"""Which format the files are in, and the reader for it."""

import re
from collections.abc import Callable, Sequence

from perron.io.formats import FORMATS
from perron.io.formats.unread import refuse_unread
from perron.io.inputs import Input
from perron.io.options import InputFormat, ReadOptions, Wanted
from perron.io.sources import LocalFile, Source, plain_suffix
from perron.io.text.input import TextInput
from perron.io.text.sample import SAMPLE_BYTES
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
    return _one_format(sources, _detect)


def graph_format_of(
    sources: Sequence[Source], kind: InputFormat, wanted: Wanted, options: ReadOptions
) -> InputFormat:
    """A second look, where a graph is wanted, at what `format_of` takes for rows of text."""
    if options.input_format or kind not in ("delimited", "jsonl"):
        return kind
    # Whoever names columns or a layout reads the file as a table, as with --src 1 --dst 3.
    is_table = not wanted.is_edges or any(role.given is not None for role in wanted.ids)
    is_table |= bool(options.delimiter or options.skip_rows or options.header is not None)

    def look(source: Source) -> InputFormat:
        for length in (SAMPLE_BYTES, 16 * SAMPLE_BYTES):  # a matrix has long lines
            data = source.head(length, options.transcoded_from)
            if len(data) < length or data.count(b"\n") + data.count(b"\r") > 5:
                break
        start, suffix = data.removeprefix(b"\xef\xbb\xbf"), plain_suffix(source.name)
        head = start.decode(errors="replace")
        for each in FORMATS.values():
            if each.resembles == "jsonl" or (each.resembles == kind and not is_table):
                is_hinted = suffix in each.suffixes or (each.magic and re.match(each.magic, start))
                if is_hinted and each.module.claims(head, suffix, len(data) < length):
                    return each.name
        if not is_table:
            refuse_unread(source.name, suffix, head, only_warn=options.skip_bad_rows)
        return kind

    return _one_format(sources, look)


def _one_format(sources: Sequence[Source], detect: Callable[[Source], InputFormat]) -> InputFormat:
    one_of_each_suffix = {plain_suffix(source.name): source for source in reversed(sources)}
    formats = {detect(source): source.name for source in one_of_each_suffix.values()}
    if len(formats) > 1:
        mixture = " and ".join(f"{name} is {kind}" for kind, name in formats.items())
        raise InputError(f"The inputs differ in format: {mixture}. Give files of one format.")
    return next(iter(formats))


def _detect(source: Source) -> InputFormat:
    suffix = plain_suffix(source.name)
    distinct = [each for each in FORMATS.values() if not each.resembles]
    if named := [each.name for each in distinct if suffix in each.suffixes]:
        return named[0]
    start = source.head(512, None).removeprefix(b"\xef\xbb\xbf")
    for each in distinct:
        if each.magic and re.match(each.magic, start):
            return each.name
    refuse_archive(source.name, start)
    return "delimited"


def refuse_archive(name: str, start: bytes) -> None:
    for pattern, refusal in _UNREAD.items():
        if re.match(pattern, start):
            raise InputError(f"{name} is {refusal}.")


def open_local(
    files: Sequence[LocalFile], kind: InputFormat, wanted: Wanted, options: ReadOptions
) -> tuple[Input, Input | None]:
    """The table, and the vertices if the format holds those too."""
    if FORMATS[kind].read == "graph" and (wanted.is_edges or kind == "json") and len(files) == 1:
        edges, vertices = FORMATS[kind].module.read(files[0], wanted, options)
        return edges, vertices
    return open_text(files, kind, wanted, options), None


def open_text(
    files: Sequence[Source], kind: InputFormat, wanted: Wanted, options: ReadOptions
) -> TextInput:
    if FORMATS[kind].read == "graph" or not (wanted.is_edges or kind in ("delimited", "jsonl")):
        raise InputError(f"{files[0].name} is a whole graph in {kind}. Give it as the only INPUT.")
    return TextInput(files, kind, wanted, options)
