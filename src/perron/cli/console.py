"""Standard error: notes, warnings, errors and progress bars. Users' text is always plain text."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from perron.model import progress
from perron.model.text import printable

_BAR_AFTER_SECONDS = 0.5


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def library_notes(debug: bool) -> Iterator[None]:
    """Show what the library logs, such as that it is compiling."""
    logger, handler = logging.getLogger("perron"), _Notes()
    logger.setLevel(logging.DEBUG if debug else logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def progress_bar() -> Iterator[None]:
    """On a terminal, show a bar once the work has gone on for a moment."""
    started = time.monotonic()
    bar: Any = None

    def show(step: str, done: float, total: float | None) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > _BAR_AFTER_SECONDS:
            bar = stack.enter_context(_new_bar())
        if bar is None:
            return
        if not bar.tasks or bar.tasks[0].description != step:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(step, total=total, count="")
        count = "" if total else f"round {done:,.0f}"
        bar.update(bar.task_ids[0], completed=done, total=total, count=count)

    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.callback(progress.listener.reset, progress.listener.set(show))
        yield


def _new_bar() -> Any:
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    return Progress(
        *Progress.get_default_columns(),
        TextColumn("{task.fields[count]}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
