"""Processes that this one starts, and how they are ended."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from perron.model.errors import PerronError

_SECONDS_TO_END = 0.9


def end_children() -> None:
    _end(psutil.Process().children(recursive=True))


def _end(processes: list[psutil.Process]) -> None:
    """Ask first: Spark's JVM then removes its own files."""
    for end, seconds in ((psutil.Process.terminate, _SECONDS_TO_END), (psutil.Process.kill, 0.1)):
        for process in processes:
            with suppress(psutil.Error):
                end(process)
        _, processes = psutil.wait_procs(processes, seconds)


@contextmanager
def in_own_process(work: Callable[[Any], Any]) -> Iterator[Callable[[Any], Any]]:
    """`work`, whose calls all go to one new process.

    A pool would finish its task before it stopped, and a signal would leave its semaphores behind.
    """
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with theirs:
        (worker := context.Process(target=_serve, args=(work, theirs))).start()

    def call(argument: Any) -> Any:
        try:
            ours.send(argument)
            answer, error = ours.recv()
        except (EOFError, OSError) as lost:
            raise PerronError(
                "A worker process ended before its answer. Check that there is enough memory, and "
                'that a script starts its work under `if __name__ == "__main__":`.'
            ) from lost
        if error:
            raise error
        return answer

    try:
        yield call
    except BaseException:
        with suppress(psutil.Error):
            family = psutil.Process(worker.pid)
            _end([family, *family.children(recursive=True)])
        raise
    finally:
        ours.close()
        worker.join()


def _serve(work: Callable[[Any], Any], pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends this
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):  # a starting PySpark raises that
        while True:
            argument = pipe.recv()
            reply: tuple[Any, Exception | None]
            try:
                reply = work(argument), None
            except Exception as error:
                reply = None, error
            pipe.send(reply)
