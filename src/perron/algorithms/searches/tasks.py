"""Cut many searches into short tasks, and their results into rounds.

A kernel counts its *steps*, each about as dear as reading an arc, and stops when a budget is spent.
How far a first task gets sets the length of all. That depends on the graph alone, so sums in task
order have the same bits on any number of workers.
"""

import logging
import time
from collections.abc import Callable, Generator, Iterator
from typing import Generic, NamedTuple

import numpy as np

from perron.model.arrays import Array
from perron.model.text import duration
from perron.primitives.workers import Sent, Workers
from perron.run.steps import Round, State

DIJKSTRA_STEPS = 64  # for each vertex that passes through the heap
STEPS_A_TASK = 30_000_000  # some 30 ms, or ten times that where every step misses the cache
_FEWEST_TASKS = 8
_UNLIMITED = 1 << 62
_ROUND_SECONDS = 0.25
_LONG_SECONDS = 60
_SETTLED_SECONDS = 15  # from here on, the pace so far says more than the first task's


class Task(NamedTuple):
    """Items are sources, batches of them, or samples."""

    first: int
    end: int
    budget: int = _UNLIMITED


class Searches(Generic[Sent]):
    """`work(network, task)` gives how many of the items it did, and what it found."""

    def __init__(
        self,
        work: Callable[[Sent, Task], tuple[int, Array]],
        network: Sent,
        items: int,
        workers: Workers,
    ) -> None:
        self._work, self._share, self._workers = work, workers.send(network), workers.count
        self._items = items
        work(network, Task(0, 0))  # compiles
        started = time.perf_counter()
        done, _ = work(network, Task(0, -(-items // _FEWEST_TASKS), STEPS_A_TASK))
        self._ended, self.items_a_task = time.perf_counter(), max(done, 1)
        self._seconds_an_item = (self._ended - started) / self.items_a_task

    def parts(self, first: int, end: int, remedy: str = "") -> Iterator[tuple[int, Array]]:
        """What each task found, after the item that it ends before.

        Given a `remedy`, a run that will be long says so, once.
        """
        starts = range(first, end, self.items_a_task)
        tasks = (Task(start, min(start + self.items_a_task, end)) for start in starts)
        started, pace = time.perf_counter(), self._seconds_an_item / self._workers
        remedy = _unless_told(remedy, pace * (end - first))
        for start, (done, part) in zip(starts, self._share(self._work, tasks), strict=True):
            if (spent := time.perf_counter() - started) > _SETTLED_SECONDS:
                remedy = _unless_told(remedy, spent * (end - first) / (start + done - first))
            yield start + done, part

    def summed(
        self, sums: Array, remedy: str, state: State | None
    ) -> Generator[Round, None, Array]:
        """Add what all items find to `sums`, in rounds that a checkpoint can resume."""
        first, sums = (state["done"], state["sums"].copy()) if state else (0, sums)

        def so_far(done: int) -> Round:
            return Round(dict, {"done": done, "sums": sums}, progress=(done, self._items))

        yield so_far(first)
        for done, part in self.parts(first, self._items, remedy):
            sums += part
            if self.is_round_over():
                yield so_far(done)
        return sums

    def is_round_over(self) -> bool:
        """Whether it is time to show progress. If so, the next round begins."""
        if is_over := (now := time.perf_counter()) - self._ended > _ROUND_SECONDS:
            self._ended = now
        return is_over


def shuffled(vertices: Array, together: int = 1) -> Array:
    """In a fixed random order, so that any task is about as dear as the first."""
    groups = np.random.RandomState(0).permutation(-(-len(vertices) // together))
    places = (groups[:, None] * together + np.arange(together)).ravel()
    chosen: Array = vertices[places[places < len(vertices)]]
    return chosen


def _unless_told(remedy: str, seconds: float) -> str:
    if not remedy or seconds <= _LONG_SECONDS:
        return remedy
    span = duration(round(seconds)) if seconds < 7200 else f"{seconds / 3600:,.0f} hours"
    logging.getLogger("perron").warning("An exact answer will take about %s. %s", span, remedy)
    return ""
