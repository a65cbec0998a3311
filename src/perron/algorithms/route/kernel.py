"""One cheapest way, by Dijkstra's search from both ends.

Where two searches meet depends on their pace, and their sums round differently from one that runs
straight through. So meeting only marks out a *corridor*: the vertices on a way that is, within
rounding, the cheapest. The forward search then runs on inside it. The route has the same bits, and
settles ties the same way, as the tree of `distances`.

I. Pohl, Bi-directional Search, 1971.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from perron.algorithms.distances.tree import NO_VERTEX, cost_of, plain, previous_of
from perron.engines.native.compiler import helper, kernel
from perron.engines.native.intrinsics import prefetch
from perron.engines.native.memory import allocate
from perron.graph.arrays.csr import Csr, incoming, outgoing
from perron.graph.arrays.graph import ArrayGraph
from perron.model.arrays import Array
from perron.primitives.heap import rise, sink
from perron.run.steps import Answer, Round, Rounds, State, reads

U = np.uint32
L = np.uint64
_TURN = 1 << 8  # arcs, at first; a turn grows with the work done
_LONGEST_TURN = 1 << 20
_ARCS_A_ROUND = 1 << 22


@reads(outgoing, incoming)
def steps(source: int, target: int, graph: ArrayGraph, state: State | None) -> Rounds:
    search = Search(graph.view(outgoing), graph.view(incoming), source, target)

    def answer() -> Answer:
        vertices, costs = search.route()
        distances = costs if graph.weight else costs.astype(np.int64)
        return {"v": vertices, "step": np.arange(len(vertices)), "distance": distances}

    yield Round(answer)
    told = 0
    for _ in search.turns():
        if search.arcs_followed - told >= _ARCS_A_ROUND:
            yield Round(answer, change=search.arcs_followed - told)
            told = search.arcs_followed
    yield Round(answer, change=search.arcs_followed - told, stop="done")


class Side(NamedTuple):
    offsets: Array
    neighbours: Array
    weights: Array  # none, for hops
    costs: Array  # NaN until a vertex is seen
    keys: Array
    heap: Array


class Search:
    def __init__(self, ahead: Csr, behind: Csr, source: int, target: int) -> None:
        self._source, self._target = source, target
        self._sides = _side(ahead, source), _side(behind, target)
        self._waiting = [1, 1]
        self._best = 0.0 if source == target else np.nan
        self._rounding = 1 + len(ahead.offsets) * 2.0**-50  # more than any sum of arcs can suffer
        self.arcs_followed = 0

    def turns(self) -> Iterator[None]:
        """Search, and pause now and then."""
        sides, waiting = self._sides, self._waiting
        while all(waiting) and not self._radius(0) + self._radius(1) > self._best * self._rounding:
            way = int(waiting[1] < waiting[0])
            self._turn(way, self._radius(1 - way), inside_corridor=False)
            yield
        while waiting[0] and sides[0].keys[0] <= self._best * self._rounding:
            self._turn(0, 0.0, inside_corridor=True)
            yield

    def route(self) -> tuple[Array, Array]:
        """The vertices from the source to the target, and their costs; none if there is no way."""
        ahead, behind = self._sides
        way = np.empty(len(ahead.costs), np.int32)
        count = 0
        if not np.isnan(ahead.costs[self._target]):
            count = _leading_to(
                self._target, *behind[:3], ahead.costs, np.zeros(len(way), bool), way
            )
            previous = previous_of(Csr(*ahead[:3]), self._source, way[:count], ahead.costs)
            count = _climb(self._target, previous, way)
        vertices = way[:count][::-1].copy()
        return vertices, ahead.costs[vertices]

    def _radius(self, way: int) -> float:
        return float(self._sides[way].keys[0])

    def _turn(self, way: int, beyond: float, inside_corridor: bool) -> None:
        length = min(_TURN + self.arcs_followed // 32, _LONGEST_TURN)
        self._waiting[way], self._best, arcs = _advance(
            *self._sides[way],
            self._waiting[way],
            self._sides[1 - way].costs,
            beyond,
            self._best,
            self._rounding,
            inside_corridor,
            length,
        )
        self.arcs_followed += arcs


def _side(rows: Csr, start: int) -> Side:
    room = len(rows.neighbours) + 1  # what is never written costs no memory
    costs = np.full(len(rows.offsets) - 1, np.nan)
    side = Side(*plain(rows), costs, allocate(room), allocate(room, U))
    costs[start], side.keys[0], side.heap[0] = 0.0, 0.0, start
    return side


@kernel
def _advance(
    offsets: Array,
    neighbours: Array,
    weights: Array,
    costs: Array,
    keys: Array,
    heap: Array,
    count: int,
    other_costs: Array,
    beyond: float,
    best: float,
    rounding: float,
    inside_corridor: bool,
    length: int,
) -> tuple[int, float, int]:
    """Settle vertices for about `length` arcs. `beyond` is how far the other side has come."""
    arcs, taken = 0, 0
    while count and arcs + taken < length and not keys[0] + beyond > best * rounding:
        u, so_far = heap[0], keys[0]
        count, taken = count - 1, taken + 1
        sink(keys, heap, count)
        prefetch(neighbours, offsets[heap[0]])
        prefetch(weights, offsets[heap[0]])
        if so_far > costs[u]:  # settled by a cheaper entry
            continue
        if inside_corridor and not so_far + other_costs[u] <= best * rounding:
            continue
        arcs += offsets[u + 1] - offsets[u]
        for arc in range(offsets[u], offsets[u + 1]):
            v, cost = U(neighbours[L(arc)]), so_far + cost_of(weights, arc)
            if not cost >= costs[v]:
                costs[v], best = cost, _lesser(best, cost + other_costs[v])
                prefetch(offsets, v)
                rise(keys, heap, count, v, cost)
                count += 1
    return count, best, arcs


@helper
def _lesser(one: float, other: Any) -> float:
    """NaN is no cost yet."""
    return float(other) if other < one or one != one else one


@kernel
def _leading_to(
    target: int,
    offsets: Array,
    neighbours: Array,
    weights: Array,
    costs: Array,
    seen: Array,
    found: Array,
) -> int:
    """Find the vertices on all the cheapest ways, back along the arcs that `costs` makes tight."""
    found[0], seen[target], at, count = target, True, 0, 1
    while at < count:
        v = found[at]
        at += 1
        for arc in range(offsets[v], offsets[v + 1]):
            u = U(neighbours[L(arc)])
            if costs[u] + cost_of(weights, arc) == costs[v] and not seen[u]:
                found[count], seen[u] = u, True
                count += 1
    return count


@kernel
def _climb(v: int, previous: Array, way: Array) -> int:
    count = 0
    while v != NO_VERTEX:
        way[count], v = v, previous[v]
        count += 1
    return count
