"""Tell the loop that a graph's owner wants only a few more runs of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from perron.graph.graph import Graph
from perron.run.checkpoints import remove_checkpoint


@dataclass
class _Runs:
    graph: Graph
    left: int


_planned: ContextVar[_Runs | None] = ContextVar("planned runs", default=None)


@contextmanager
def last_use(graph: Graph, runs: int = 1) -> Iterator[None]:
    """Each run frees the views that it has not declared, and the last one frees the edges too.

    The last run's checkpoint stays until the block ends well, when the output is safe.
    """
    token = _planned.set(_Runs(graph, runs))
    try:
        yield
    finally:
        _planned.reset(token)
    remove_checkpoint(graph)


def is_last_run(graph: Graph) -> bool:
    return (planned := _planned.get()) is not None and planned.graph is graph and planned.left <= 0


def free_the_rest(graph: Graph, views: Any) -> None:
    """Called once a run. `views` are all that it reads, or None if it has not said."""
    if (planned := _planned.get()) and planned.graph is graph:
        planned.left -= 1
        if views is not None:
            graph._data.keep_only(views, edges=planned.left > 0)
