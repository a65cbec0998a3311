"""Share a kernel's many sources among this machine's threads, or among Spark's executors."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Protocol, TypeVar

from perron.engines.native.threads import Done, Task, Threads

Sent = TypeVar("Sent")
Held = TypeVar("Held", covariant=True)


class Share(Protocol[Held]):
    def __call__(self, work: Callable[[Held, Task], Done], tasks: Iterable[Task]) -> Iterator[Done]:
        """`work(arrays, task)` for each task, in their order. It may work ahead of the reader.

        `work`, the tasks and what they give must pickle. `work` leaves the arrays as they are.
        """


class Workers:
    def __init__(self, threads: Threads) -> None:
        self.threads, self.count = threads, threads.count
        self.place = "threads"  # for the record

    def send(self, arrays: Sent) -> Share[Sent]:
        """Give every worker these arrays, such as a `Csr`, for the rest of the run."""

        def share(work: Callable[[Sent, Task], Done], tasks: Iterable[Task]) -> Iterator[Done]:
            return self.threads.stream(partial(work, arrays), tasks)

        return share
