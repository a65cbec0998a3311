"""How far a long step has come. Silent unless a listener, such as the command line, is set."""

from collections.abc import Callable
from contextvars import ContextVar

Listener = Callable[[str, float, float | None], None]

listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


def advance(step: str, done: float, total: float | None = None) -> None:
    if show := listener.get():
        show(step, done, total)
