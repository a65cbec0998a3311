"""PageRank on tiles.

One task takes a block of destinations: it sums what their arcs bring and, while those sums are in
the cache, turns them into new ranks and next round's shares. Blocks depend on the graph alone, and
their totals are added in order, so the result has the same bits at any thread count.
"""

from collections.abc import Iterable

import numpy as np

from perron.algorithms.pagerank.walk import Shape, Sums, Walk, weights_too_large
from perron.engines.native.compiler import kernel
from perron.engines.native.scratch import Scratch
from perron.graph.arrays import ArrayGraph
from perron.graph.tiles import Tiles, build_tiles
from perron.model.arrays import Array
from perron.run.steps import Rounds, State


def steps(walk: Walk, graph: ArrayGraph, state: State | None) -> Rounds:
    tiles, divisors = graph.view(transitions)
    shape = shape_of(graph.degrees.incoming, graph.degrees.outgoing, divisors, bool(graph.weight))
    chosen = chosen_mask(walk, 0, walk.vertices)
    ranks = state["ranks"] if state else chosen * walk.start
    shares, next_shares = np.empty(walk.vertices), np.empty(walk.vertices)
    blocks = [slice(at, at + (1 << tiles.bits)) for at in range(0, walk.vertices, 1 << tiles.bits)]

    def begin(block: slice) -> Sums:
        here = ranks[block]
        return Sums(*update(here, 1.0, 0.0, chosen[block], divisors[block], here, shares[block]))

    scratch = Scratch(
        lambda: np.empty(1 << tiles.bits), graph.threads, 1 << tiles.bits, len(tiles.arcs)
    )

    def advance(block: slice, incoming: Array) -> Sums:
        incoming.fill(0)
        tiles.add_column(block.start >> tiles.bits, shares, incoming)
        jump = walk.jump(sums.sunk)
        parts = (chosen[block], divisors[block], ranks[block], next_shares[block])
        return Sums(*update(incoming, walk.damping, jump, *parts))

    sums = added(graph.threads.map(begin, blocks))
    while True:
        yield walk.round(sums, shape, {"ranks": ranks}, lambda scale: {"pagerank": ranks * scale})
        sums = added(scratch.map(advance, blocks))
        shares, next_shares = next_shares, shares


def transitions(graph: ArrayGraph) -> tuple[Tiles, Array]:
    """The tiles, and what to divide each rank by to get its share: 0 for a sink."""
    src, dst, weights = graph.arcs
    size = graph.vertex_count
    divisors = graph.degrees.outgoing
    if weights is not None:
        # Scaling the weights, and not the ranks, is safe for weights of any magnitude.
        totals = np.bincount(src, weights, size)
        if not np.isfinite(totals).all():
            raise weights_too_large()
        scaled = np.where(totals > 0, totals, 1.0)[src]
        weights, divisors = np.divide(weights, scaled, out=scaled), (totals > 0).astype(np.int32)
    return build_tiles(src, dst, weights, (size, size), graph.threads), divisors


def shape_of(incoming: Array, outgoing: Array, divisors: Array, weighted: bool) -> Shape:
    terms = incoming.max(initial=0) + weighted * outgoing.max(initial=0)
    return Shape(int(terms), len(divisors) - int(np.count_nonzero(divisors)))


def chosen_mask(walk: Walk, start: int, end: int) -> Array:
    if walk.chosen is None:
        return np.ones(end - start, np.uint8)
    mask = np.zeros(end - start, np.uint8)
    mask[[vertex - start for vertex in walk.chosen if start <= vertex < end]] = 1
    return mask


def added(parts: Iterable[Sums]) -> Sums:
    change, max_change, sunk, total = zip(Sums(0.0, 0.0, 0.0, 0.0), *parts, strict=True)
    return Sums(sum(change), max(max_change), sum(sunk), sum(total))


@kernel
def update(
    incoming: Array,
    damping: float,
    jump: float,
    chosen: Array,
    divisors: Array,
    ranks: Array,
    shares: Array,
) -> tuple[float, float, float, float]:
    """Overwrite `ranks` and `shares`, and return their Sums."""
    change = max_change = sunk = total = 0.0
    for v in range(len(ranks)):
        rank = jump * chosen[v] + damping * incoming[v]
        moved = abs(rank - ranks[v])
        change += moved
        max_change = max(max_change, moved)
        sunk += rank * (divisors[v] == 0)
        total += rank
        ranks[v] = rank
        shares[v] = rank / max(divisors[v], 1)
    return change, max_change, sunk, total
