"""Generated rows to a file, in the format that its name asks for."""

import bz2
import gzip
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.csv

from perron.engines.native.threads import Threads
from perron.model.errors import InputError
from perron.model.files import StrPath, check_target, replacing
from perron.model.progress import advance
from perron.readers.sources import COMPRESSION_SUFFIXES, plain_suffix

Chunk = TypeVar("Chunk")
Made = TypeVar("Made")

_WITH_HEADER = {".csv": ",", ".tsv": "\t", ".psv": "|"}
_BARE = (".txt", ".edges", "")
# Each of these formats may be a series of members, so chunks are compressed side by side.
COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": partial(gzip.compress, compresslevel=3, mtime=0),
    "bz2": bz2.compress,
    "zstd": partial(pa.compress, codec="zstd", asbytes=True),
}


def check_output(path: StrPath) -> None:
    name = Path(path).name.lower()
    if not name.endswith(".parquet") and plain_suffix(name) not in (*_WITH_HEADER, *_BARE):
        raise InputError(
            f"Cannot generate {path} in that format. End its name in .parquet, or in .txt, .csv, "
            ".tsv or .psv with an optional .gz, .zst or .bz2."
        )
    check_target(path)


def write_chunks(
    path: StrPath,
    chunks: Sequence[Chunk],
    rows_of: Callable[[Chunk], pa.Table],
    threads: Threads,
    bare_delimiter: str = "\t",
) -> None:
    """Write the rows of one or more chunks. Text is never quoted, so it may hold no delimiter."""
    suffix = plain_suffix(Path(path).name)
    codec = COMPRESSION_SUFFIXES.get(Path(path).suffix.lower())

    def in_order(make: Callable[[int], Made]) -> Iterator[Made]:
        for done, made in enumerate(threads.stream(make, range(len(chunks))), 1):
            yield made
            advance("Writing", done, len(chunks))

    def text(number: int) -> bytes:
        has_header = number == 0 and suffix in _WITH_HEADER
        delimiter = _WITH_HEADER.get(suffix, bare_delimiter)
        lines = _lines(rows_of(chunks[number]), delimiter, has_header)
        return COMPRESSORS[codec](lines) if codec else lines

    with replacing(path) as draft:
        if suffix == ".parquet":
            _write_parquet(in_order(lambda number: rows_of(chunks[number])), draft)
        else:
            with draft.open("wb") as file:
                file.writelines(in_order(text))


def _lines(rows: pa.Table, delimiter: str, has_header: bool) -> bytes:
    sink = pa.BufferOutputStream()
    if has_header:
        sink.write(f"{delimiter.join(rows.column_names)}\n".encode())
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=delimiter, quoting_style="none"
    )
    pyarrow.csv.write_csv(rows, sink, options)
    return bytes(sink.getvalue())


def _write_parquet(tables: Iterator[pa.Table], path: Path) -> None:
    import pyarrow.parquet

    first = next(tables)
    with pyarrow.parquet.ParquetWriter(path, first.schema) as file:
        file.write_table(first)
        for table in tables:
            file.write_table(table)
