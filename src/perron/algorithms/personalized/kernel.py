"""PageRank on tiles, with a row of ranks for each vertex: one for each source.

An arc is decoded once for all the sources, and adds one row to another with vector instructions.
The sums run in PageRank's own order, so each ranking has the bits that it would have alone.
"""

import numpy as np

from perron.algorithms.pagerank.kernel import added, shape_of, transitions
from perron.algorithms.pagerank.walk import Sums
from perron.algorithms.personalized.walks import Walks
from perron.engines.native.compiler import kernel
from perron.engines.native.intrinsics import prefetch
from perron.graph.arrays.graph import ArrayGraph
from perron.model.arrays import Array
from perron.run.steps import Rounds, State

L = np.uint64
_AHEAD = 16


def steps(walks: Walks, graph: ArrayGraph, state: State | None) -> Rounds:
    tiles, divisors = graph.view(transitions)
    shape = shape_of(graph.degrees.incoming, graph.degrees.outgoing, divisors, bool(graph.weight))
    sources, size = np.array(walks.sources), graph.vertex_count
    width = len(sources)
    ranks = state["ranks"].reshape(size, width) if state else np.zeros((size, width))
    if not state:
        ranks[sources, np.arange(width)] = walks.walk.start
    shares, next_shares = np.empty_like(ranks), np.empty_like(ranks)
    blocks = [slice(at, at + (1 << tiles.bits)) for at in range(0, size, 1 << tiles.bits)]

    def begin(block: slice) -> Array:
        parts = (sources - block.start, divisors[block], ranks[block], shares[block])
        return _update(ranks[block], 1.0, np.zeros(width), *parts)

    def advance(block: slice) -> Array:
        incoming, first = np.zeros_like(ranks[block]), (block.start >> tiles.bits) * tiles.rows
        starts = tiles.starts[first : first + tiles.rows + 1]
        _add_column(
            starts, tiles.arcs, tiles.weights, tiles.bits, width, shares.ravel(), incoming.ravel()
        )
        parts = (sources - block.start, divisors[block], ranks[block], next_shares[block])
        return _update(incoming, walks.walk.damping, jumps, *parts)

    def answer(scales: list[float]) -> dict[str, Array]:
        vertices, places = np.nonzero(ranks)
        scaled = ranks[vertices, places] * np.array(scales)[places]
        return {"v": vertices, "source": sources[places], "pagerank": scaled}

    by_block = graph.threads.map(begin, blocks)
    while True:
        sums = [added(Sums(*part) for part in one) for one in np.stack(by_block, 1).tolist()]
        yield walks.round(sums, shape, {"ranks": ranks.ravel()}, answer)
        jumps = np.array(walks.jumps(sums))
        by_block = graph.threads.map(advance, blocks)
        shares, next_shares = next_shares, shares


@kernel
def _add_column(
    starts: Array, arcs: Array, weights: Array, bits: int, width: int, values: Array, sums: Array
) -> None:
    """Like Tiles.add_column, for rows of `width` values."""
    mask = (1 << bits) - 1
    for row in range(len(starts) - 1):
        base, end = row << (32 - bits), starts[row + 1]
        for i in range(starts[row], end):
            ahead = arcs[L(min(i + _AHEAD, end - 1))]
            prefetch(values, (base + (ahead >> bits)) * width)
            prefetch(sums, (ahead & mask) * width)
            src, dst = L((base + (arcs[L(i)] >> bits)) * width), L((arcs[L(i)] & mask) * width)
            weight = weights[L(i)] if len(weights) else 1.0
            for k in range(L(width)):
                sums[dst + k] += values[src + k] * weight


@kernel
def _update(
    incoming: Array,
    damping: float,
    jumps: Array,
    sources: Array,
    divisors: Array,
    ranks: Array,
    shares: Array,
) -> Array:
    """Overwrite `ranks` and `shares`, and return a row of Sums for each source."""
    change, max_change, sunk, total = np.zeros((4, len(sources)))
    for v in range(len(ranks)):
        for k in range(len(sources)):
            rank = jumps[k] * (sources[k] == v) + damping * incoming[v, k]
            moved = abs(rank - ranks[v, k])
            change[k] += moved
            max_change[k] = max(max_change[k], moved)
            sunk[k] += rank * (divisors[v] == 0)
            total[k] += rank
            ranks[v, k] = rank
            shares[v, k] = rank / max(divisors[v], 1)
    return np.column_stack((change, max_change, sunk, total))
