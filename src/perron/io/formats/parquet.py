"""Parquet files."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from perron.engines.parquet import write_batches
from perron.io.options import ReadOptions
from perron.io.sources import LocalFile
from perron.io.typed import BATCH_ROWS, TypedPart, pandas_index, whole


def part(file: LocalFile, options: ReadOptions) -> TypedPart:
    def read(positions: list[int]) -> Iterator[pa.RecordBatch]:
        names = [schema.names[at] for at in positions]
        with whole(file.name, "Parquet"), ParquetFile(file.path, pre_buffer=False) as stored:
            for batch in stored.iter_batches(BATCH_ROWS, columns=names):
                yield batch.select(names)

    with whole(file.name, "Parquet"), ParquetFile(file.path) as stored:
        schema, rows = stored.schema_arrow, stored.metadata.num_rows
    return TypedPart(file.name, schema, rows, read, index=pandas_index(schema))


def write(rows: pa.RecordBatchReader, path: Path, suffix: str) -> None:
    write_batches(rows, path)
