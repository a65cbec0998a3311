"""Arrow's file format, also called Feather, and its stream format."""

from collections.abc import Iterator

import pyarrow as pa

from perron.io.options import ReadOptions
from perron.io.sources import LocalFile
from perron.io.typed import BATCH_ROWS, TypedPart, pandas_index, whole


def part(file: LocalFile, options: ReadOptions) -> TypedPart:
    def batches() -> Iterator[pa.RecordBatch]:
        """The first is empty, and brings the schema."""
        with whole(file.name, "Arrow"), pa.memory_map(str(file.path)) as stored:
            is_file = stored.read_at(6, 0) == b"ARROW1"
            reader = pa.ipc.open_file(stored) if is_file else pa.ipc.open_stream(stored)
            yield pa.RecordBatch.from_pylist([], reader.schema)
            yield from (
                map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader
            )

    def read(positions: list[int]) -> Iterator[pa.RecordBatch]:
        for rows in batches():
            with whole(file.name, "Arrow"):  # its buffers are used as they lie in the file
                (picked := rows.select(positions)).validate(full=True)
            yield from (picked.slice(at, BATCH_ROWS) for at in range(0, len(rows), BATCH_ROWS))

    schema = next(batches()).schema
    return TypedPart(file.name, schema, sum(map(len, batches())), read, index=pandas_index(schema))
