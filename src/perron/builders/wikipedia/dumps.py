"""Tell a dump's layout from its first bytes, and stream its records on this machine."""

import codecs
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from perron.builders.wikipedia.export import ROOT, Export, read_export
from perron.builders.wikipedia.pages import ROWS, Layout, PageReader, check_length, cut_off
from perron.builders.wikipedia.static import PAGE_START, StaticDump, is_unfinished
from perron.engines.duckdb import DuckEngine
from perron.engines.native.threads import Threads
from perron.engines.sql import Scope, Table
from perron.io.formats.catalog import refuse_archive
from perron.io.sources import CHUNK_BYTES, LocalFile, Source, check_bzip2_end
from perron.model.errors import InputError, import_extra
from perron.model.progress import advance
from perron.model.text import quoted

_HEAD_BYTES = 1 << 18
_TAIL_BYTES = 1 << 22
_APPEND_BYTES = 16 << 20


def layouts_of(files: Sequence[Source]) -> list[Layout]:
    """Refuses at once the files that could only fail after hours of reading."""
    layouts = []
    for file in files:
        if file.compression == "bz2":
            check_bzip2_end(file)
        layouts.append(layout := layout_of(file))
        if not file.compression:
            _check_plain_end(file, layout)
        if _origin(layout) != _origin(layouts[0]):
            raise InputError(
                f"{files[0].name} is {_origin(layouts[0])}, but {file.name} is {_origin(layout)}. "
                "Build each by itself."
            )
    return layouts


def layout_of(file: Source) -> Layout:
    head = file.head(_HEAD_BYTES, None).removeprefix(codecs.BOM_UTF8)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{file.name} is UTF-16 text. Save it as UTF-8.")
    refuse_archive(file.name, head)
    if root := ROOT.match(head):
        return read_export(head, root[1], file.name)
    layout = StaticDump(b"\r" if b"\n" not in head and b">\r" in head else b"\n")
    if head.strip() and not any(map(PAGE_START.match, head.split(layout.separator))):
        raise InputError(
            f"{file.name} is not a Wikipedia dump: it starts with "
            f"{quoted(head[:80].decode(errors='replace'), 40)}. Give a MediaWiki XML export, or "
            "lines like PageName:<html>…"
        )
    return layout


def _origin(layout: Layout) -> str:
    if isinstance(layout, Export):
        return f"an XML export of {quoted(layout.wiki)}" if layout.wiki else "an XML export"
    return "a static HTML dump"


def _check_plain_end(file: Source, layout: Layout) -> None:
    last = layout.split(file.tail(_TAIL_BYTES).rpartition(layout.separator)[2])[-1]
    if isinstance(layout, Export):
        layout.page(last, file.name)
    elif PAGE_START.match(last) and is_unfinished(last):
        raise cut_off(file.name)


def records_of(
    file: LocalFile, layout: Layout, threads: int, run_bytes: int = CHUNK_BYTES
) -> Generator[tuple[list[bytes], int], None, None]:
    """Runs of whole records, each with about how far into the file it ends."""
    unfinished = b""
    with _opened(file, threads) as (stream, position):
        while data := stream.read(max(run_bytes, len(unfinished))):
            *records, unfinished = (unfinished + data).split(layout.separator)
            check_length(unfinished, file.name)
            yield records, position()
    yield [unfinished], file.path.stat().st_size


@contextmanager
def _opened(file: LocalFile, threads: int) -> Iterator[tuple[Any, Any]]:
    if file.compression != "bz2":
        with file.open() as (stream, stored):
            yield stream, stored.tell
        return
    bzip2 = import_extra("indexed_bzip2", "wikipedia", "Reading a bzip2 dump")
    try:
        with bzip2.open(str(file.path), parallelization=threads) as stream:
            yield stream, lambda: stream.tell_compressed() // 8
    except (RuntimeError, ValueError, OSError) as error:  # bare, and without the file's name
        raise cut_off(file.name) from error


def stage(dumps: Sequence[tuple[LocalFile, Layout]], db: Scope, threads: Threads) -> Table:
    """Decompress, parse and store side by side, with a few chunks in memory at a time."""
    engine = db.engine
    assert isinstance(engine, DuckEngine)
    total = sum(file.path.stat().st_size for file, _ in dumps)

    def chunks() -> Iterator[tuple[PageReader, list[bytes]]]:
        done = 0
        for file, layout in dumps:
            reader = PageReader(layout, file.name)
            for records, position in records_of(file, layout, threads.count):
                advance("Reading", done + position, total)
                yield reader, records
            done += position

    table, waiting, size = db.load(ROWS.empty_table()), [], 0
    for rows in threads.stream(lambda chunk: PageReader.rows(*chunk), chunks()):
        waiting.append(rows)
        if (size := size + rows.nbytes) > _APPEND_BYTES:
            engine.append(table, pa.Table.from_batches(waiting))
            waiting, size = [], 0
    engine.append(table, pa.Table.from_batches(waiting, ROWS))
    return table
