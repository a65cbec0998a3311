"""Stop within two seconds of a signal, whatever the main thread is doing.

Python runs a handler only between its own steps, and a kernel or a query may take far longer. So
the signal also wakes a thread. That gives the run a moment to unwind, and then ends it.
"""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

from perron.model import scratch

_UNWIND_SECONDS, _CHILD_SECONDS = 0.4, 0.9
_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_stopping = threading.Event()


def stop_on_signals() -> None:
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.fileno(), warn_on_full_buffer=False)
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _unwind)
    threading.Thread(target=_watch, args=(heard, told), daemon=True, name="perron-signals").start()


def is_stopping() -> bool:
    return _stopping.is_set()


def wait_if_stopping() -> None:
    """The thread ends the process, after its children, and with the signal's status."""
    if is_stopping():
        time.sleep(10)


def _unwind(number: int, _: object) -> None:
    _stopping.set()
    sys.exit(128 + number)


def _watch(heard: socket.socket, told: socket.socket) -> None:
    while (number := heard.recv(1)[0]) not in _SIGNALS:
        pass
    _stopping.set()
    try:
        time.sleep(_UNWIND_SECONDS)
        if os.isatty(2):
            os.write(2, b"\x1b[?25h")  # a progress bar hides the cursor
    finally:
        with suppress(Exception):
            _end_children()
        scratch.remove_all()
        os._exit(128 + number)


def _end_children() -> None:
    """Such as Spark's JVM, which removes its own files when it is asked to end."""
    import psutil

    children = psutil.Process().children(recursive=True)
    for end, seconds in ((psutil.Process.terminate, _CHILD_SECONDS), (psutil.Process.kill, 0.1)):
        for child in children:
            with suppress(psutil.Error):
                end(child)
        _, children = psutil.wait_procs(children, seconds)
