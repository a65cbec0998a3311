"""Columns to XML, a batch at a time and without a step in Python for each row."""

from collections.abc import Callable, Iterator
from typing import BinaryIO, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from perron.io.text.cells import holds
from perron.io.writers import as_json
from perron.model.arrays import text_buffers
from perron.model.errors import InputError
from perron.model.text import quoted

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {space: f"&#{ord(space)};" for space in "\t\n\r"}  # which a parser would change
_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_BATCH_CELLS, _BATCH_BYTES = 1 << 17, 16 << 20

Markup: TypeAlias = pa.Array | str


def type_name(kind: pa.DataType) -> str:
    """As GraphML and GEXF both spell it. What neither has a type for is text."""
    if pa.types.is_integer(kind):
        return "long"
    if pa.types.is_floating(kind):
        return "double"
    return "boolean" if pa.types.is_boolean(kind) else "string"


def texts(values: pa.Array) -> pa.Array:
    """Each value as it may stand in an element or between quotes. A null stays null."""
    if pa.types.is_floating(values.type):
        digits = values.cast(pa.float64()).cast(pa.string())
        return pc.replace_substring(pc.replace_substring(digits, "inf", "INF"), "nan", "NaN")
    if type_name(values.type) != "string":
        return values.cast(pa.string())
    if values.type != pa.string():
        spell = as_json if values.type.num_fields else str
        values = pa.array([x if x is None else spell(x) for x in values.to_pylist()], pa.string())
    if len(bad := values.filter(pc.match_substring_regex(values, _FORBIDDEN))):
        raise InputError(
            f"{quoted(bad[0].as_py())} holds a control character, which XML cannot. "
            "Write .json or .parquet."
        )
    for char, escape in _ESCAPES.items():
        values = pc.replace_substring(values, char, escape) if holds(values, char) else values
    return values


def escaped(text: str) -> str:
    return str(texts(pa.array([text]))[0].as_py())


def around(before: str, values: pa.Array, after: str) -> pa.Array:
    """Nothing for a null."""
    return pc.binary_join_element_wise(before, texts(values), after, "").fill_null("")


def write_elements(
    file: BinaryIO,
    rows: pa.RecordBatchReader,
    markup: Callable[[pa.RecordBatch, int], list[Markup]],
) -> None:
    """`markup` gives the parts of a batch's elements, from the batch and the rows before it."""
    done = 0
    for batch in _small(rows):
        offsets, data = text_buffers(pc.binary_join_element_wise(*markup(batch, done), ""))
        file.write(data[offsets[0] : offsets[-1]].data)
        done += len(batch)


def _small(rows: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    for batch in rows:
        pieces = max(len(batch) * batch.num_columns // _BATCH_CELLS, batch.nbytes // _BATCH_BYTES)
        length = max(len(batch) // (pieces + 1), 1)
        yield from (batch.slice(start, length) for start in range(0, len(batch), length))
