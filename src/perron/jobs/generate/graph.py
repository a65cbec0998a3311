"""A seeded edge list with the skewed degrees of real networks."""

from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa

from perron.engines.machine import free_memory
from perron.engines.settings import check_choice
from perron.jobs.generate.output import check_output, in_order, write_chunks
from perron.jobs.generate.rmat import MAX_SCALE, Numbers, draw_edges, scramble
from perron.model.checks import check_whole
from perron.model.errors import InputError
from perron.model.files import StrPath
from perron.model.text import counted, size

Order = Literal["sorted", "shuffled"]
Ids = Literal["plain", "sparse", "text"]

EDGES_A_NUMBER = 16  # Graph500's edge factor
_CHUNK_EDGES = 1 << 17  # part of what a seed means: another size draws other edges
_LETTERS = np.frombuffer(b"abcdefghijklmnop", np.uint8)
_LETTER_PAIRS = np.stack([_LETTERS.repeat(16), np.tile(_LETTERS, 16)], axis=1)


def generate_graph(
    path: StrPath,
    *,
    scale: int = 16,
    edges: int | None = None,
    seed: int = 0,
    order: Order = "sorted",
    ids: Ids = "plain",
    weights: bool = False,
) -> int:
    """Write a directed R-MAT graph, repeats and loops included. The same seed gives the same file.

    Args:
        path: `.txt` is tab-separated with no header; `.csv`, `.tsv`, `.psv` and `.parquet` name the
            columns `src`, `dst` and `weight`. Text may end in `.gz`, `.zst` or `.bz2` as well.
        scale: Vertices are drawn from 2**scale numbers, of which many get no edge.
        edges: How many; by default 16 * 2**scale. Each takes 8 bytes of memory.
        seed: Any whole number from 0 up.
        order: "sorted" by source, then destination, or the same lines "shuffled".
        ids: "plain" integers below 2**scale, "sparse" ones below 2**63, or "text" of 9 to 16
            letters. The graph is the same under all three.
        weights: Add a third column, from 0.01 to 10.

    Returns:
        The number of edges written.

    Raises:
        InputError: An argument is out of range, or the edges would not fit in memory.
    """
    check_choice("--order", order, Order)
    check_choice("--ids", ids, Ids)
    check_whole("--scale", scale, 1, MAX_SCALE)
    check_whole("--seed", seed, 0)
    scale = int(scale)
    edges = EDGES_A_NUMBER << scale if edges is None else edges
    check_whole("--edges", edges, 1, 2**63 - 1)
    edges = int(edges)
    check_output(path)
    if (needed := 8 * edges) > (free := free_memory()):
        raise InputError(
            f"Generating {counted(edges, 'edge')} needs {size(needed)} of memory, and "
            f"{size(free)} is free. Lower --edges or --scale."
        )

    packed = np.empty(edges, np.uint64)
    chunks = [packed[at : at + _CHUNK_EDGES] for at in range(0, edges, _CHUNK_EDGES)]

    def draw(number: int) -> Numbers:
        return draw_edges(scale, len(chunks[number]), seed, number)

    for number, drawn in enumerate(in_order("Drawing edges", range(len(chunks)), draw)):
        chunks[number][:] = drawn
    if order == "sorted":  # as drawn, they are already in random order
        packed.sort()
    write_chunks(path, chunks, partial(_rows, scale, seed, ids, weights))
    return edges


def _rows(scale: int, seed: int, ids: Ids, weights: bool, packed: Numbers) -> pa.Table:
    columns = {
        "src": _ids(packed >> np.uint64(32), scale, seed, ids),
        "dst": _ids(packed & np.uint64(0xFFFFFFFF), scale, seed, ids),
    }
    if weights:  # a function of the edge, so that a line is the same in either order
        columns["weight"] = pa.array((scramble(packed, 64, seed) % 1000 + 1) / 100)
    return pa.table(columns)


def _ids(numbers: Numbers, scale: int, seed: int, kind: Ids) -> pa.Array:
    """Each kind keeps the numbers' order, so that sorted edges stay sorted."""
    if kind == "plain":
        return pa.array(numbers.view(np.int64))
    spare_bits = 63 - scale
    sparse = (numbers << np.uint64(spare_bits)) | scramble(numbers, spare_bits, seed)
    return pa.array(sparse.view(np.int64)) if kind == "sparse" else _words(sparse)


def _words(sparse: Numbers) -> pa.Array:
    """A letter for every 4 bits. The first 9 hold the vertex's number, so the rest may be cut."""
    letters = _LETTER_PAIRS.take(sparse.astype(">u8").view(np.uint8), axis=0).reshape(-1, 16)
    lengths = 9 + (sparse & 7).astype(np.uint8)
    offsets = np.zeros(len(sparse) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:], dtype=np.int32)
    text = letters[np.arange(16, dtype=np.uint8) < lengths[:, None]]
    return pa.StringArray.from_buffers(len(sparse), pa.py_buffer(offsets), pa.py_buffer(text))
