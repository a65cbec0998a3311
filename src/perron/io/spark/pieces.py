"""Parsed edges as Arrow pieces, one in each row of a Spark table.

Spark handles a row at a time, so passing 20 million rows to it costs more than parsing them.
Passing a few binary cells costs next to nothing. This runs on executors, which may lack Perron.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.model.arrays import gathered

PIECE_BYTES = 112 << 20  # as staged: four million edges between integers, and fewer wide ones
# A row holds a piece, a split's tally, or last of all its task's ids with their counts.
SCHEMA = pa.schema(
    {
        "piece": pa.binary(),
        "tally": pa.string(),
        "ids": pa.binary(),
        "ids_bytes": pa.int64(),
        "edges": pa.int64(),
        "is_text": pa.bool_(),
    }
)
_ENDS = ("c0", "c1")
_DENSE = 4  # integers up to this many times their number are looked up, and not hashed


def pack(
    directed: bool, most_id_bytes: int, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """From staged rows and tallies. Ids that are too many for the driver are left out."""
    tallies: list[str] = []

    def rows() -> Iterator[pa.RecordBatch]:
        for batch in batches:
            if batch["tally"].null_count:
                yield batch
            else:
                tallies.extend(batch["tally"].to_pylist())

    counts, edges, is_text, too_many = [], 0, False, False
    for staged in gathered(rows(), PIECE_BYTES, lambda batch: batch.nbytes):
        piece = _with_plain_ids(staged.drop_columns("tally"))
        edges += len(piece) - piece["c1"].null_count
        is_text |= piece["c0"].type == pa.string()
        yield _row(piece=to_bytes(piece))
        if not too_many:
            counts += _counts(piece["c0"], piece["c1"], directed)
            if sum(table.nbytes for table in counts) > 2 * most_id_bytes:
                counts = [merged(counts)]
                too_many = counts[0].nbytes > most_id_bytes
    yield from (_row(tally=tally) for tally in tallies)
    if counts:
        ids = to_bytes(merged(counts))
        sent = ids if len(ids) <= most_id_bytes else None
        yield _row(ids=sent, ids_bytes=len(ids), edges=edges, is_text=is_text)


def unpack(schema: pa.Schema, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for piece in _pieces(batches):
        yield from piece.cast(schema).to_batches()


def numbered(ids: pa.Array, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The edges, with the places of their ends among the sorted `ids`."""
    places = None
    if ids.type == pa.int64() and _is_dense(ids):
        places = np.zeros(ids[-1].as_py() + 1, np.int64)
        places[ids.to_numpy()] = np.arange(len(ids))
    for piece in _pieces(batches):
        if piece["c1"].null_count:
            piece = piece.filter(piece["c1"].is_valid())
        if places is None:  # in one call, because each call hashes all the ids
            both = pa.chunked_array([*piece["c0"].chunks, *piece["c1"].chunks], piece["c0"].type)
            found = pc.index_in(both.cast(ids.type), ids).cast(pa.int64())
            ends = [found[: len(piece)], found[len(piece) :]]
        else:
            ends = [pa.array(places[piece[name].to_numpy()]) for name in _ENDS]
        for at, name in enumerate(_ENDS):
            piece = piece.set_column(at, name, ends[at])
        yield from piece.to_batches()


def merged(counts: list[pa.Table]) -> pa.Table:
    """Add up tables of (id, leaving, reaching). If some ids are text, all are."""
    schema = counts[0].schema
    if any(map(_is_text, counts)):
        schema = schema.set(0, pa.field("id", pa.large_string()))
    groups = pa.concat_tables(table.cast(schema) for table in counts).group_by("id", False)
    sums = groups.aggregate([("leaving", "sum"), ("reaching", "sum")])
    return sums.select(["id", "leaving_sum", "reaching_sum"]).rename_columns(schema.names)


def _with_plain_ids(staged: pa.Table) -> pa.Table:
    """One type for both ends: the narrowest that holds them."""
    texts = [name for name in ("text0", "text1") if name in staged.column_names]
    ends = [staged[name] for name in _ENDS]
    if any(end.type == pa.string() for end in ends) or any(
        staged[name].null_count < len(staged) for name in texts
    ):
        ends = [end.cast(pa.string()) for end in ends]
        for name in texts:
            ends[int(name[-1])] = pc.coalesce(staged[name], ends[int(name[-1])])
    else:
        with suppress(pa.ArrowInvalid):
            ends = [end.cast(pa.int32()) for end in ends]
    rest = staged.drop_columns([*_ENDS, *texts])
    return pa.table([*ends, *rest.columns], [*_ENDS, *rest.column_names]).combine_chunks()


def _counts(src: pa.ChunkedArray, dst: pa.ChunkedArray, directed: bool) -> list[pa.Table]:
    """A row with no dst only declares its src. An undirected loop counts once."""
    lone = src[:0]
    if dst.null_count:
        lone, src, dst = src.filter(dst.is_null()), src.filter(dst.is_valid()), dst.drop_null()
    if not directed:
        dst = dst.filter(pc.not_equal(src, dst))
    tables = []
    for values, leaves, reaches in ((src, 1, 0), (dst, 0, 1), (lone, 0, 0)):
        ids, times = _times(values)
        tables.append(pa.table({"id": ids, "leaving": times * leaves, "reaching": times * reaches}))
    return tables


def _times(values: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    is_text = values.type == pa.string()
    if not is_text and len(values) and _is_dense(values):
        times = np.bincount(values.to_numpy())
        return pa.array(ids := np.flatnonzero(times), pa.int64()), times[ids]
    found, counts = values.value_counts().flatten()
    return found.cast(pa.large_string() if is_text else pa.int64()), counts.to_numpy()


def _is_dense(values: pa.Array | pa.ChunkedArray) -> bool:
    ends = pc.min_max(values).as_py()
    return bool(ends["min"] >= 0 and ends["max"] < _DENSE * len(values))


def _is_text(counts: pa.Table) -> bool:
    return bool(counts["id"].type == pa.large_string())


def _row(**cells: object) -> pa.RecordBatch:
    return pa.RecordBatch.from_pylist([cells], SCHEMA)


def _pieces(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    for batch in batches:
        yield from from_bytes(batch["piece"])


def to_bytes(table: pa.Table) -> memoryview:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return memoryview(sink.getvalue())


def from_bytes(cells: Iterable[pa.Scalar]) -> list[pa.Table]:
    return [pa.ipc.open_stream(cell.as_buffer()).read_all() for cell in cells if cell.is_valid]
