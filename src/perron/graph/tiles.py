"""Arcs grouped into square tiles of the adjacency matrix, and the product of tiles and a vector.

    destination block ->  0    1    2       A tile's sources and destinations each lie in one
    source block 0       [0]  [3]  [6]      block of up to 2^16 vertices, so the values that it
    source block 1       [1]  [4]  [7]      reads and the sums that it writes stay in the CPU's
    source block 2       [2]  [5]  [8]      cache, and an arc takes four bytes.

One stable counting sort builds them from arcs in any order. A column of tiles is summed by one
thread in the stored order, which makes every sum the same at any thread count.
"""

from dataclasses import dataclass

import numpy as np

from perron.engines.native.compiler import kernel
from perron.engines.native.threads import Threads
from perron.model.arrays import Array

U = np.uint32
NO_WEIGHTS = np.empty(0)


@dataclass(frozen=True)
class Tiles:
    bits: int  # a block holds 2^bits vertices
    rows: int  # source blocks
    starts: Array  # of each tile in `arcs`
    arcs: Array  # the source's place in its block << 16 | the destination's
    weights: Array  # empty if there are none

    def add_column(self, column: int, values: Array, sums: Array) -> None:
        """For each arc into a block: sums[destination's place] += values[source] * weight."""
        starts = self.starts[column * self.rows : (column + 1) * self.rows + 1]
        _add_column(starts, self.arcs, self.weights, self.bits, values, sums)


def block_bits(vertices: int) -> int:
    """Smaller graphs get smaller blocks, so that there are enough to share among threads."""
    return min(max(vertices.bit_length() - 5, 13), 15 if vertices < 1 << 25 else 16)


def build_tiles(
    src: Array, dst: Array, weights: Array | None, shape: tuple[int, int], threads: Threads
) -> Tiles:
    """`shape` is the number of sources and of destinations."""
    bits = block_bits(max(shape))
    rows, columns = (-(-length >> bits) for length in shape)
    parts = threads.slices(len(src), least=max(1 << 18, 4 * rows * columns))
    cursors = np.zeros((len(parts), rows * columns), np.int64)
    numbered = list(enumerate(parts))
    threads.map(lambda p: _count(src[p[1]], dst[p[1]], bits, rows, cursors[p[0]]), numbered)
    starts = np.concatenate([[0], np.cumsum(cursors.sum(axis=0))])
    cursors = np.cumsum(cursors, axis=0) - cursors + starts[:-1]
    tiles = Tiles(
        bits,
        rows,
        starts,
        np.empty(len(src), U),
        NO_WEIGHTS if weights is None else np.empty(len(src)),
    )

    def fill(numbered_part: tuple[int, slice]) -> None:
        at, part = numbered_part
        given = NO_WEIGHTS if weights is None else weights[part]
        _fill(src[part], dst[part], given, bits, rows, cursors[at], tiles.arcs, tiles.weights)

    threads.map(fill, numbered)
    return tiles


@kernel
def _count(src: Array, dst: Array, bits: int, rows: int, counts: Array) -> None:
    for i in range(len(src)):
        counts[U((dst[i] >> bits) * rows + (src[i] >> bits))] += 1


@kernel
def _fill(
    src: Array,
    dst: Array,
    weights: Array,
    bits: int,
    rows: int,
    cursors: Array,
    arcs: Array,
    tiled_weights: Array,
) -> None:
    mask = (1 << bits) - 1
    for i in range(len(src)):
        tile = U((dst[i] >> bits) * rows + (src[i] >> bits))
        at = np.uint64(cursors[tile])
        cursors[tile] += 1
        arcs[at] = (src[i] & mask) << 16 | (dst[i] & mask)
        if len(weights):
            tiled_weights[at] = weights[i]


@kernel
def _add_column(
    starts: Array, arcs: Array, weights: Array, bits: int, values: Array, sums: Array
) -> None:
    for row in range(len(starts) - 1):
        block, tile = values[row << bits :], arcs[starts[row] : starts[row + 1]]
        if len(weights):
            for i, weight in enumerate(weights[starts[row] : starts[row + 1]]):
                sums[U(tile[i] & 0xFFFF)] += block[U(tile[i] >> 16)] * weight
        else:
            for i in range(len(tile)):
                sums[U(tile[i] & 0xFFFF)] += block[U(tile[i] >> 16)]
