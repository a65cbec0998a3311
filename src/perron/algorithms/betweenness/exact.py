"""Exact betweenness: peel the trees, and search from every vertex of the core that is left."""

import numpy as np

from perron.algorithms.betweenness.brandes import Network, credit
from perron.algorithms.betweenness.scored import Scored, owners
from perron.algorithms.betweenness.ties import Ties
from perron.algorithms.betweenness.trees import peel
from perron.algorithms.searches import rounding
from perron.algorithms.searches.tasks import Searches, shuffled
from perron.engines.native.memory import filled, joined
from perron.engines.native.threads import Threads
from perron.graph.arrays.csr import Arcs, one_way, transposed
from perron.model.arrays import Array
from perron.primitives.workers import Workers
from perron.run.steps import Round, Rounds, State


class Core:
    """Numbered by falling degree: the hubs share cache lines, and rows' lengths are predictable.

    Given `sources`, only the paths from those count, and nothing is peeled.
    """

    def __init__(
        self, scored: Scored, ties: Ties, threads: Threads, sources: Array | None = None
    ) -> None:
        (offsets, dst, costs), size = scored.rows, scored.vertices
        self.scored, self.trees = scored, peel(offsets, dst, scored.directed or sources is not None)
        src, stays = owners(offsets), self.trees.parents < 0
        kept = stays[src] & stays[dst]
        src, dst, costs = src[kept], dst[kept], None if costs is None else costs[kept]
        degrees = np.bincount(src, minlength=size) + np.bincount(dst, minlength=size)
        self.members = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)]
        numbers = np.full(size, -1, np.int32)
        numbers[self.members] = np.arange(size := len(self.members))
        behind = one_way(Arcs(numbers[dst], numbers[src], costs), size, threads)
        offsets, ends, costs = transposed(behind, threads)
        starts = np.flatnonzero(np.diff(offsets))
        if sources is not None:
            starts = np.intersect1d(starts, numbers[sources])
        back = size if scored.directed and costs is None else 0
        if back:
            offsets = np.concatenate([offsets, len(ends) + behind.offsets[1:]])
            ends = joined(ends, behind.neighbours)
        masses = self.trees.masses[self.members]
        self.network = Network(
            offsets, ends, costs, back, masses, shuffled(starts), ties, scored.edges
        )

    def scores(self, sums: Array) -> Array:
        """From the core's `credit`, each vertex's or edge's share of all pairs."""
        scored, network = self.scored, self.network
        if not scored.edges:
            pairs = self.trees.through_vertices()
            pairs[self.members] += sums
            return pairs / scored.pairs
        rows, ends = owners(network.offsets), network.ends
        is_back = rows >= len(self.members)
        src, dst = np.where(is_back, ends, rows), np.where(is_back, rows - network.back, ends)
        places = scored.places(self.members[src], self.members[dst])
        pairs = np.bincount(places, sums, scored.count).astype(float)
        children, parents, parted = self.trees.along_edges()
        pairs[scored.places(children, parents)] = parted
        return pairs / scored.pairs


def steps(core: Core, remedy: str, workers: Workers, state: State | None) -> Rounds:
    network, scored, total = core.network, core.scored, len(core.network.sources)
    zeros = filled(len(network.ends) if scored.edges else len(network.masses), 0)
    sums = yield from Searches(credit, network, total, workers).summed(zeros, remedy, state)
    scores = core.scores(sums)
    details = {
        "exact": True,
        "searches": total,
        "peeled_vertices": int(np.count_nonzero(core.trees.parents >= 0)),
        "error_bound": rounding(scored.vertices + len(network.ends)) * float(scores.max(initial=0)),
    }
    yield Round(
        lambda: scored.answer(scores), details=details, stop="done", progress=(total, total)
    )
