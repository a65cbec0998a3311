"""Threads for kernels. Results come back in task order, whatever the thread count."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Done = TypeVar("Done")


class Threads:
    def __init__(self, count: int) -> None:
        self.count = count
        self._pools: dict[int, ThreadPoolExecutor] = {}

    @property
    def _pool(self) -> ThreadPoolExecutor:
        """One for each process: a fork copies a pool, but none of its threads."""
        if (process := os.getpid()) not in self._pools:
            self._pools[process] = ThreadPoolExecutor(self.count, thread_name_prefix="perron")
        return self._pools[process]

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Threads, (self.count,)

    def map(self, work: Callable[[Task], Done], tasks: Iterable[Task]) -> list[Done]:
        tasks = list(tasks)
        if self.count == 1 or len(tasks) == 1:
            return [work(task) for task in tasks]
        return list(self._pool.map(work, tasks))

    def stream(self, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Iterator[Done]:
        """Like `map`, but with only a few tasks in memory at a time."""
        if self.count == 1:
            yield from map(work, tasks)
            return
        running: deque[Future[Done]] = deque()
        try:
            for task in tasks:
                running.append(self._pool.submit(work, task))
                if len(running) > self.count + 1:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for waiting in running:
                waiting.cancel()

    def slices(self, length: int, least: int = 1 << 18) -> list[slice]:
        """Cut range(length) into at most one slice a thread, none needlessly short."""
        parts = max(1, min(self.count, length // least))
        return [slice(length * i // parts, length * (i + 1) // parts) for i in range(parts)]
