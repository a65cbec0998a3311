"""Leiden on a graph in this process's memory."""

from random import Random

import numpy as np

from perron.algorithms.leiden.network import Mover, Network, renumbered
from perron.algorithms.leiden.search import (
    MEMBERS_SHOWN,
    MOST_LEVELS,
    SHOWN,
    Community,
    Level,
    Settings,
    search,
)
from perron.algorithms.modularity.kernel import Weighed, expected, links, sums_by
from perron.algorithms.modularity.sums import Sums
from perron.engines.native.memory import allocate
from perron.engines.native.threads import Threads
from perron.graph.arrays.graph import ArrayGraph
from perron.model import progress
from perron.model.arrays import Array
from perron.run.steps import Answer, Rounds, State, reads

_ARCS_TO_SPARE = 1 << 22  # small graphs get more passes and tries, for about this much work

# If no community has this share of the weight after the first moves, the large ones have yet to
# form. By chance alone, one can then snowball into a mixture that no later pass takes apart.
# Splits are easily mended, so the next levels move at a higher resolution until few nodes are left.
_UNFORMED, _CAUTION, _SMALL_LEVEL = 0.02, 3, 1 / 30


@reads(links)
def steps(settings: Settings, graph: ArrayGraph, state: State | None) -> Rounds:
    return search(Arrays(Weighed(graph.view(links), graph.threads)), settings, state)


def climb(
    base: Network, start: Array | None, price: float, lots: Random, threads: Threads
) -> tuple[list[Level[Array]], Network]:
    mover, total = Mover(base, threads, lots), int(base.strengths.sum())
    network, nodes = base, np.arange(len(base), dtype=np.int32)
    groups = (nodes if start is None else start).copy()
    levels: list[Level[Array]] = []
    caution = 1
    while len(levels) < MOST_LEVELS:
        progress.advance("leiden levels", len(levels))
        mover.move(network, groups, price * caution)
        if start is None and not levels:
            largest = int(sums_by(groups, base.strengths, len(base)).max(initial=0))
            caution = _CAUTION if largest < _UNFORMED * total else 1
        parents, count = renumbered(mover.refine(network, groups, price))
        if count == len(network) and levels:
            if caution == 1:
                break
            caution = 1
            continue
        if count < _SMALL_LEVEL * len(base):
            caution = 1
        nodes, above = parents[nodes], np.empty(count, np.int32)
        above[parents] = groups
        groups, _ = renumbered(above)
        if 2 * len(network.neighbours) > len(base.neighbours):
            del network  # so that two large levels are never held at once
            network = mover.contract(base, nodes, count)
        else:
            network = mover.contract(network, parents, count)
        sums = Sums(total, total - network.between, expected(network.strengths, network.strengths))
        levels.append(Level(parents, count, sums, "kernel"))
    return levels, network


class Arrays:
    def __init__(self, weighed: Weighed) -> None:
        self._weighed = weighed
        offsets, neighbours, given = weighed.rows
        weights = allocate(0 if given is None else len(given), np.float32)
        for part, whole in weighed.whole_weights(weighed.scale):
            weights[part] = whole
        strengths, loops = weighed.by_vertex(np.arange(len(offsets) - 1, dtype=np.int32))
        self.total = int(strengths.sum())
        self.base = Network(offsets, neighbours, weights, strengths, self.total - int(loops.sum()))
        spare = _ARCS_TO_SPARE // (len(neighbours) + len(strengths) + 1)
        self.passes, self.tries = min(2 + spare, 10), min(1 + spare // 4, 6)

    def climb(
        self, network: Network, start: Array | None, price: float, lots: Random
    ) -> tuple[list[Level[Array]], Network]:
        return climb(network, start, price, lots, self._weighed.threads)

    def compose(self, first: Array, second: Array) -> Array:
        composed: Array = second[first]
        return composed

    def describe(self, labels: Array) -> tuple[Sums, list[Community]]:
        strengths, inside = self._weighed.by_vertex(labels)
        totals = sums_by(labels, strengths, len(labels))
        names = _named(labels)
        sizes, largest = np.bincount(names), []
        for name in _highest(np.flatnonzero(sizes), sizes, SHOWN):
            members = _highest(np.flatnonzero(names == name), inside, MEMBERS_SHOWN)
            largest.append(Community(name, int(sizes[name]), members))
        return Sums(self.total, int(inside.sum()), expected(totals, totals)), largest

    def answer(self, columns: dict[str, Array]) -> tuple[Answer, State]:
        return {name: _named(labels) for name, labels in columns.items()}, {}


def _named(labels: Array) -> Array:
    smallest = np.full(len(labels), len(labels), np.int32)
    np.minimum.at(smallest, labels, np.arange(len(labels), dtype=np.int32))
    names: Array = smallest[labels]
    return names


def _highest(among: Array, values: Array, count: int) -> list[int]:
    return list(among[np.argsort(-values[among], kind="stable")[:count]].tolist())
