"""Stop within two seconds of a signal, whatever the main thread is doing.

Python runs a handler only between its own steps, and a kernel or a query may take far longer. So
the signal also wakes a thread. That gives the run a moment to unwind, and then ends it.
"""

import logging
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

from perron.model import scratch

_UNWIND_SECONDS, _RELEASE_SECONDS = 0.4, 1.0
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
    logging.disable()  # Py4J would log each call that the end cuts short, with its traceback
    sys.exit(128 + number)


def _watch(heard: socket.socket, told: socket.socket) -> None:
    while (number := heard.recv(1)[0]) not in _SIGNALS:
        pass
    _stopping.set()
    try:
        releasing = threading.Thread(target=scratch.release_all, daemon=True)
        releasing.start()  # on its own thread, because a server may not answer
        time.sleep(_UNWIND_SECONDS)
        releasing.join(_RELEASE_SECONDS)
        if os.isatty(2):
            os.write(2, b"\x1b[?25h")  # a progress bar hides the cursor
    finally:
        with suppress(Exception):
            from perron.engines.processes import end_children

            end_children()
        scratch.remove_all()
        os._exit(128 + number)
