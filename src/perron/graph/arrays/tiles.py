"""Arcs grouped into tiles of the adjacency matrix, and the product of tiles and a vector.

    destination block ->  0    1    2       A tile's sources lie in one block of vertices, and its
    source block 0       [0]  [3]  [6]      destinations in another. The values that it reads and
    source block 1       [1]  [4]  [7]      the sums that it writes stay in the CPU's cache, and
    source block 2       [2]  [5]  [8]      an arc's two places in them fit four bytes.

Every column of tiles reads the whole vector, so destination blocks are as wide as the cache
allows: up to 2^18 vertices, against 2^14 sources. One stable counting sort builds the tiles from
arcs in any order. A column is summed by one thread in the stored order, which makes every sum the
same at any thread count.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from perron.engines.native.compiler import kernel
from perron.engines.native.intrinsics import prefetch
from perron.engines.native.memory import allocate
from perron.engines.native.threads import Threads
from perron.model.arrays import Array

U = np.uint32
L = np.uint64
_AHEAD = 16
NO_WEIGHTS = np.empty(0)


@dataclass(frozen=True)
class Tiles:
    vertices: int
    starts: Array  # of each tile in `arcs`
    arcs: Array  # the source's place in its block << bits | the destination's
    weights: Array  # empty if there are none

    @property
    def bits(self) -> int:
        """A destination block holds 2^bits vertices, and a source block 2^(32 - bits)."""
        return grid(self.vertices)[0]

    def blocks(self, reverse: bool = False) -> list[slice]:
        """Of destinations, or in reverse of sources."""
        width = 1 << (32 - self.bits if reverse else self.bits)
        return [slice(at, at + width) for at in range(0, self.vertices, width)]

    def add_block(self, block: slice, values: Array, sums: Array, reverse: bool = False) -> None:
        """For each arc into a block: sums[destination's place] += values[source] * weight.

        In reverse, for each arc out of it: sums[source's place] += values[destination] * weight.
        A vertex may have a row of values; the arrays are then contiguous.
        """
        bits, rows, columns = grid(self.vertices)
        sources, targets = (bits, (1 << 32 - bits) - 1), (0, (1 << bits) - 1)  # shift and mask
        if reverse:
            tiles, near, far = (
                (block.start >> 32 - bits) + rows * np.arange(columns),
                sources,
                targets,
            )
        else:
            tiles, near, far = (block.start >> bits) * rows + np.arange(rows), targets, sources
        given = self.starts, tiles, self.arcs, self.weights
        if values.ndim > 1:
            _add_rows(*given, *near, *far, values.shape[1], values.ravel(), sums.ravel())
        else:
            (_add_back if reverse else _add_ahead)(*given, bits, values, sums)

    def add_product(
        self, values: Array, sums: Array, threads: Threads, reverse: bool = False
    ) -> None:
        """`add_block` for every block."""
        threads.map(lambda b: self.add_block(b, values, sums[b], reverse), self.blocks(reverse))

    def ends(self) -> tuple[Array, Array]:
        """Each arc's source and destination."""
        bits, rows, _ = grid(self.vertices)
        src, dst = allocate(len(self.arcs), np.int32), allocate(len(self.arcs), np.int32)
        for tile, (start, end) in enumerate(pairwise(self.starts)):
            column, row = divmod(tile, rows)
            src[start:end] = (self.arcs[start:end] >> bits) + (row << 32 - bits)
            dst[start:end] = (self.arcs[start:end] & (1 << bits) - 1) + (column << bits)
        return src, dst

    def degrees(self, threads: Threads) -> tuple[Array, Array]:
        """The arcs into and out of each vertex. Here, counting them stays in the cache."""
        kind = np.int32 if len(self.arcs) < 2**30 else np.int64
        incoming, outgoing = np.zeros(self.vertices, kind), np.zeros(self.vertices, kind)
        bits, rows, columns = grid(self.vertices)
        firsts, ends = self.starts[:-1], self.starts[1:]

        def count_column(column: int) -> None:
            tiles = np.arange(column * rows, (column + 1) * rows)
            counts, mask = incoming[column << bits :], (1 << bits) - 1
            _count_ends(self.arcs, firsts[tiles], ends[tiles], 0, mask, counts)

        def count_row(row: int) -> None:
            tiles = np.arange(row, len(firsts), rows)
            counts, mask = outgoing[row << (32 - bits) :], (1 << (32 - bits)) - 1
            _count_ends(self.arcs, firsts[tiles], ends[tiles], bits, mask, counts)

        threads.map(count_column, range(columns))
        threads.map(count_row, range(rows))
        return incoming, outgoing


def grid(vertices: int) -> tuple[int, int, int]:
    """The bits of a destination block, and the rows and columns of tiles.

    Smaller graphs get smaller blocks, so that there are enough to share among threads.
    """
    bits = min(max(vertices.bit_length() - 4, 13), 18)
    return bits, -(-vertices >> (32 - bits)), -(-vertices >> bits)


def build_tiles(
    src: Array, dst: Array, weights: Array | None, vertices: int, threads: Threads
) -> Tiles:
    bits, rows, columns = grid(vertices)
    parts = threads.slices(len(src), least=max(1 << 18, 4 * rows * columns))
    cursors = np.zeros((len(parts), rows * columns), np.int64)
    numbered = list(enumerate(parts))
    threads.map(lambda p: _count(src[p[1]], dst[p[1]], bits, rows, cursors[p[0]]), numbered)
    starts = np.concatenate([[0], np.cumsum(cursors.sum(axis=0))])
    cursors = np.cumsum(cursors, axis=0) - cursors + starts[:-1]
    tiles = Tiles(
        vertices,
        starts,
        allocate(len(src), U),
        NO_WEIGHTS if weights is None else allocate(len(src)),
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
        counts[U((dst[i] >> bits) * rows + (src[i] >> (32 - bits)))] += 1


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
        tile = U((dst[i] >> bits) * rows + (src[i] >> (32 - bits)))
        at = np.uint64(cursors[tile])
        cursors[tile] += 1
        arcs[at] = U(src[i] << bits | (dst[i] & mask))
        if len(weights):
            tiled_weights[at] = weights[i]


@kernel
def _count_ends(
    arcs: Array, firsts: Array, ends: Array, shift: int, mask: int, counts: Array
) -> None:
    for tile in range(len(firsts)):
        for arc in arcs[firsts[tile] : ends[tile]]:
            counts[U(arc >> shift & mask)] += 1


@kernel
def _add_ahead(
    starts: Array, tiles: Array, arcs: Array, weights: Array, bits: int, values: Array, sums: Array
) -> None:
    mask, shift = U((1 << bits) - 1), U(bits)
    for row, at in enumerate(tiles):
        block, tile = values[row << (32 - bits) :], arcs[starts[at] : starts[at + 1]]
        if len(weights):
            for i, weight in enumerate(weights[starts[at] : starts[at + 1]]):
                sums[U(tile[i] & mask)] += block[U(tile[i] >> shift)] * weight
        else:
            for i in range(len(tile)):
                sums[U(tile[i] & mask)] += block[U(tile[i] >> shift)]


@kernel
def _add_back(
    starts: Array, tiles: Array, arcs: Array, weights: Array, bits: int, values: Array, sums: Array
) -> None:
    mask, shift = U((1 << bits) - 1), U(bits)
    for column, at in enumerate(tiles):
        block = values[column << bits :]
        for i in range(L(starts[at]), L(starts[at + 1])):
            weight = weights[i] if len(weights) else 1.0
            sums[U(arcs[i] >> shift)] += block[U(arcs[i] & mask)] * weight


@kernel
def _add_rows(
    starts: Array,
    tiles: Array,
    arcs: Array,
    weights: Array,
    near_shift: int,
    near_mask: int,
    far_shift: int,
    far_mask: int,
    width: int,
    values: Array,
    sums: Array,
) -> None:
    """An arc is decoded once, and adds one row to another with vector instructions."""
    for block, at in enumerate(tiles):
        base, end = block * (far_mask + 1), starts[at + 1]
        for i in range(starts[at], end):
            arc, ahead = arcs[L(i)], arcs[L(min(i + _AHEAD, end - 1))]
            prefetch(values, (base + (ahead >> far_shift & far_mask)) * width)
            prefetch(sums, (ahead >> near_shift & near_mask) * width)
            far = L((base + (arc >> far_shift & far_mask)) * width)
            near = L((arc >> near_shift & near_mask) * width)
            weight = weights[L(i)] if len(weights) else 1.0
            for k in range(L(width)):
                sums[near + k] += values[far + k] * weight
