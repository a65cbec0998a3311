"""Working arrays with a cell for each vertex, which tasks borrow and do not allocate."""

from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import Generic, TypeVar

from perron.engines.native.threads import Done, Task, Threads

Arrays = TypeVar("Arrays")


class Scratch(Generic[Arrays]):
    """A set for each thread, but so few that many threads cannot outweigh the graph itself."""

    def __init__(
        self, make: Callable[[], Arrays], threads: Threads, vertices: int, arcs: int
    ) -> None:
        affordable = max(2, max(arcs, 1 << 25) // max(vertices, 1))
        self.sets = [make() for _ in range(min(threads.count, affordable))]
        self._threads = threads

    def map(self, work: Callable[[Task, Arrays], Done], tasks: Iterable[Task]) -> list[Done]:
        free: SimpleQueue[Arrays] = SimpleQueue()
        for arrays in self.sets:
            free.put(arrays)

        def borrow(task: Task) -> Done:
            arrays = free.get()
            try:
                return work(task, arrays)
            finally:
                free.put(arrays)

        return self._threads.map(borrow, tasks)
