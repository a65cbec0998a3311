"""Parquet files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from perron.engines.parquet import write_batches
from perron.io.options import ReadOptions
from perron.io.sources import LocalFile
from perron.io.typed import BATCH_ROWS, TypedPart
from perron.model.errors import InputError


def part(file: LocalFile, options: ReadOptions) -> TypedPart:
    def damaged(error: Exception) -> InputError:
        return InputError(f"{file.name} is not a whole Parquet file ({error}). Copy it again.")

    def read(schema: pa.Schema, positions: list[int]) -> Iterator[pa.RecordBatch]:
        names = [schema.names[at] for at in positions]
        try:
            with pyarrow.parquet.ParquetFile(file.path, pre_buffer=False) as stored:
                for batch in stored.iter_batches(BATCH_ROWS, columns=names):
                    yield batch.select(names)
        except (pa.ArrowInvalid, OSError) as error:
            raise damaged(error) from error

    try:
        with pyarrow.parquet.ParquetFile(file.path) as stored:
            schema, rows = stored.schema_arrow, stored.metadata.num_rows
    except (pa.ArrowInvalid, OSError) as error:
        raise damaged(error) from error
    return TypedPart(file.name, schema, rows, partial(read, schema))


def write(rows: pa.RecordBatchReader, path: Path, suffix: str) -> None:
    write_batches(rows, path)
