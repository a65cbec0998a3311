"""Working arrays with a cell for each vertex, which tasks borrow and do not allocate."""

from collections.abc import Callable, Iterable, Iterator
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
        return self._threads.map(self._borrowing(work), tasks)

    def stream(self, work: Callable[[Task, Arrays], Done], tasks: Iterable[Task]) -> Iterator[Done]:
        return self._threads.stream(self._borrowing(work), tasks)

    def _borrowing(self, work: Callable[[Task, Arrays], Done]) -> Callable[[Task], Done]:
        free: SimpleQueue[Arrays] = SimpleQueue()
        for arrays in self.sets:
            free.put(arrays)

        def borrow(task: Task) -> Done:
            arrays = free.get()
            try:
                return work(task, arrays)
            finally:
                free.put(arrays)

        return borrow
