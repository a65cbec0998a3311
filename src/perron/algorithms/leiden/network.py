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
_LEAST_GAIN, _LEAST_FULL_GAIN = 1e-6, 1e-3  # of modularity: for any sweep, and a long one of all
_FULL_SWEEPS = 4  # of a large level, which leaves the rest to the next
_SHORT_ARCS = 1 << 22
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
        size, self._arcs = len(base), len(base.neighbours)
        self._tables = Scratch(lambda: kernel.new_table(size), threads, size, self._arcs)

    def move(self, network: Network, groups: Array, price: float) -> None:
        """Sweep over the nodes whose neighbours have moved, until a sweep gains too little."""
        totals = sums_by(groups, network.strengths, len(network))
        degrees = np.diff(network.offsets)
        unsettled, left = degrees > 0, max(_FULL_SWEEPS * len(network.neighbours), 2 * _SHORT_ARCS)
        for _ in range(_MOST_SWEEPS):
            before, arcs = groups.copy(), int(degrees[unsettled].sum())
            gain = 2 * self._sweep(network, groups, totals, _NO_BOUNDS, unsettled, price)
            least = max(_LEAST_GAIN, _LEAST_FULL_GAIN * arcs / max(self._arcs, _SHORT_ARCS))
            left -= arcs
            if gain <= least * self._total or left < arcs / 2:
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
        tasks = list(pairwise(sorted({0, *cuts.tolist(), count})))
        offsets = np.zeros(count + 1, np.int64)
        neighbours, weights = allocate(reach[-1], np.int32), allocate(reach[-1], np.float32)
        given = *network.rows, groups, members, starts, reach, offsets[1:], neighbours, weights

        def write(task: tuple[int, int, int], table: kernel.Table) -> tuple[int, int]:
            return kernel.contract(*given, *task, table)

        # A few tasks at a time write as far apart as they might need, and are then closed up.
        arcs, between, step = 0, 0, 4 * self.threads.count
        for some in (tasks[at : at + step] for at in range(0, len(tasks), step)):
            placed = [(a, b, arcs + int(reach[a] - reach[some[0][0]])) for a, b in some]
            written = self._tables.map(write, placed)
            for (_, _, start), (stop, weight) in zip(placed, written, strict=True):
                for column in neighbours, weights:
                    column[arcs : arcs + stop - start] = column[start:stop]
                arcs, between = arcs + stop - start, between + weight
        np.cumsum(offsets, out=offsets)
        strengths = sums_by(groups, network.strengths, count)
        return Network(offsets, neighbours[:arcs], weights[:arcs], strengths, between)
