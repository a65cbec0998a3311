"""ORC files."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.orc

from perron.io.options import ReadOptions
from perron.io.sources import LocalFile
from perron.io.typed import TypedPart, whole


def part(file: LocalFile, options: ReadOptions) -> TypedPart:
    def read(positions: list[int]) -> Iterator[pa.RecordBatch]:
        names = [schema.names[at] for at in positions]
        # In a name, ORC would take a dot for a way into a struct.
        wanted = None if any("." in name for name in names) else names
        with whole(file.name, "ORC"), pa.OSFile(str(file.path)) as opened:
            stored = pyarrow.orc.ORCFile(opened)
            for stripe in range(stored.nstripes):
                yield stored.read_stripe(stripe, wanted).select(names)

    with whole(file.name, "ORC"), pa.OSFile(str(file.path)) as opened:
        stored = pyarrow.orc.ORCFile(opened)
        schema, rows = stored.schema, stored.nrows
    return TypedPart(file.name, schema, rows, read)
