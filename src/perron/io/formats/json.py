"""JSON documents."""

from typing import TextIO

import pyarrow as pa

from perron.io.formats.jsonl import objects


def write_json(rows: pa.RecordBatchReader, file: TextIO) -> None:
    file.write("[")
    file.writelines(f"{',' if at else ''}\n{row}" for at, row in enumerate(objects(rows)))
    file.write("\n]\n")
