"""Lines of JSON objects to columns."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from perron.io.batch import Rows, Tally
from perron.io.text.sample import Sample
from perron.model.arrays import one_chunk
from perron.model.errors import InputError

Record = dict[str, Any]


def load_object(line: str) -> Record | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def sampled_objects(sample: Sample) -> tuple[list[Record], Tally]:
    """With the tally of the lines above them."""
    head = sample.tally_above(sample.content[0])
    records = [record for at in sample.content if (record := load_object(sample.lines[at]))]
    if not records:
        raise InputError(
            f"{sample.name}, line {head.lines + 1}: this is not a JSON object on one line. Save "
            "the file as JSON Lines or as an array of objects, or give --input-format."
        )
    return records, head


def all_at_once(
    chunk: bytes | memoryview, tally: Tally, fields: Mapping[str, pa.Field], only: bool
) -> Rows | None:
    """The quick way, if each line has these keys' types and, with `only`, no other keys."""
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(chunk),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(chunk) + 1),
            pyarrow.json.ParseOptions(
                pa.schema(fields.values()), unexpected_field_behavior="error" if only else "ignore"
            ),
        )
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    columns = dict(zip(fields, map(one_chunk, table.columns), strict=True))
    return Rows(columns, np.arange(1, len(table) + 1), tally) if len(table) == tally.lines else None


def each_object(lines: pa.Array, tally: Tally) -> Iterator[tuple[int, Record]]:
    """With its line's number. The other lines are tallied."""
    for number, line in enumerate(lines.to_pylist(), 1):
        if not line.strip():
            tally.counts["blanks"] += 1
        elif (record := load_object(line)) is None:
            tally.reject(np.array([number]), "this is not a JSON object on one line. Correct it")
        else:
            yield number, record
