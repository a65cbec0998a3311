"""A level of the hierarchy as arrays, and Leiden's three steps on it.

Nodes are visited in an order drawn by lot. Where there is enough work for threads, the order is cut
into hands: the nodes of a hand choose at once against the same state, and then move one by one.
The cuts depend on the graph alone, so the thread count changes nothing.
"""

from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np

from perron.algorithms.leiden import kernel
from perron.algorithms.modularity.kernel import sums_by
from perron.engines.native.memory import allocate
from perron.engines.native.scratch import Scratch
from perron.engines.native.threads import Threads
from perron.model.arrays import Array

SHARED_ARCS = 1 << 21  # a sweep over fewer takes one node at a time
_ARCS_A_TASK = 1 << 19
_MOST_SWEEPS = 30
# A level's last sweep is one that gains this little modularity, or too little for its arcs.
_LEAST_GAIN, _ARCS_A_GAIN = 1e-6, 2e9
_NO_BOUNDS = np.empty(0, np.int32)


@dataclass
class Network:
    offsets: Array
    neighbours: Array
    weights: Array  # whole numbers as float32, for half the memory; empty if all are 1
    strengths: Array  # int64, with the weight inside the node
    between: int  # the weight of the arcs that are no loops

    def __len__(self) -> int:
        return len(self.strengths)

    @property
    def rows(self) -> tuple[Array, Array, Array]:
        return self.offsets, self.neighbours, self.weights


def renumbered(groups: Array) -> tuple[Array, int]:
    """The same groups, numbered without gaps, and how many there are."""
    is_used = np.zeros(int(groups.max(initial=0)) + 1, np.bool_)
    is_used[groups] = True
    numbers = np.cumsum(is_used, dtype=np.int32)
    return numbers[groups] - np.int32(1), int(numbers[-1])


class Mover:
    """The steps, for `base` and any network that is contracted from it."""

    def __init__(self, base: Network, threads: Threads, lots: Random) -> None:
        self.threads, self._lots, self._total = threads, lots, float(base.strengths.sum())
        size, arcs = len(base), len(base.neighbours)
        self._tables = Scratch(lambda: kernel.new_table(size), threads, size, arcs)

    def move(self, network: Network, groups: Array, price: float) -> None:
        """Sweep over the nodes whose neighbours have moved, until a sweep gains too little."""
        totals = sums_by(groups, network.strengths, len(network))
        degrees = np.diff(network.offsets)
        unsettled = degrees > 0
        for _ in range(_MOST_SWEEPS):
            before = groups.copy()
            work = degrees[unsettled].sum() / _ARCS_A_GAIN
            gain = 2 * self._sweep(network, groups, totals, _NO_BOUNDS, unsettled, price)
            if gain <= max(work, _LEAST_GAIN) * self._total:
                break
            moved = np.flatnonzero(groups != before)
            if degrees[moved].sum() > 2 * len(network) + SHARED_ARCS // 2:  # nearly all would be
                unsettled = degrees > 0
            else:
                unsettled[:] = False
                kernel.unsettle(network.offsets, network.neighbours, groups, moved, unsettled)

    def refine(self, network: Network, bounds: Array, price: float) -> Array:
        """Connected groups, each within one of `bounds`."""
        groups, totals = np.arange(len(network), dtype=np.int32), network.strengths.copy()
        has_company = sums_by(bounds, totals, len(network))[bounds] > totals
        self._sweep(network, groups, totals, bounds, has_company, price)
        return groups

    def _sweep(
        self,
        network: Network,
        groups: Array,
        totals: Array,
        bounds: Array,
        unsettled: Array,
        price: float,
    ) -> float:
        nodes, salt = np.flatnonzero(unsettled), self._lots.getrandbits(62)
        arcs = int((network.offsets[nodes + 1] - network.offsets[nodes]).sum())
        is_shared = arcs + len(nodes) >= SHARED_ARCS
        bits = max(arcs.bit_length() - 20, 4) if is_shared else min(len(nodes).bit_length(), 8)
        nodes, starts = kernel.shuffle(nodes, salt, bits)
        wishes, pulls = np.empty(len(nodes), np.int32), np.empty(len(nodes), np.int64)
        state = *network.rows, network.strengths, groups, totals, bounds, price, salt

        def visit(phases: int, some: slice, table: kernel.Table) -> float:
            return kernel.visit(*state, phases, nodes[some], wishes[some], pulls[some], table)

        own_table = self._tables.sets[0]
        if not is_shared:
            return visit(kernel.CHOOSE | kernel.COMMIT, slice(None), own_table)
        gained, parts = 0.0, self.threads.count
        for start, stop in pairwise(starts.tolist()):
            cuts = (start + (stop - start) * part // parts for part in range(parts + 1))
            tasks = [slice(*ends) for ends in pairwise(cuts)]
            self._tables.map(lambda some, table: visit(kernel.CHOOSE, some, table), tasks)
            gained += visit(kernel.COMMIT, slice(start, stop), own_table)
        return gained

    def contract(self, network: Network, groups: Array, count: int) -> Network:
        """The network whose nodes are these groups."""
        members, starts, reach = kernel.gather(groups, count, network.offsets)
        cuts = np.searchsorted(reach, np.arange(0, reach[-1], _ARCS_A_TASK))
        offsets = np.zeros(count + 1, np.int64)
        given = *network.rows, groups, members, starts, reach

        def rows(task: tuple[int, int], table: kernel.Table) -> tuple[Array, Array, int]:
            first, end = task
            most = min(reach[end] - reach[first], (end - first) * count)
            ends, sizes = np.empty(most, np.int32), np.empty(most, np.float32)
            arcs, weight = kernel.contract(*given, first, end, table, offsets[1:], ends, sizes)
            return ends[:arcs], sizes[:arcs], weight

        most = min(int(reach[-1]), count * count)  # room that is never written costs nothing
        neighbours, weights = allocate(most, np.int32), allocate(most, np.float32)
        arcs = between = 0
        tasks = pairwise(sorted({0, *cuts.tolist(), count}))
        for ends, sizes, weight in self._tables.stream(rows, tasks):
            neighbours[arcs:][: len(ends)], weights[arcs:][: len(ends)] = ends, sizes
            arcs, between = arcs + len(ends), between + weight
        np.cumsum(offsets, out=offsets)
        strengths = sums_by(groups, network.strengths, count)
        return Network(offsets, neighbours[:arcs], weights[:arcs], strengths, between)
