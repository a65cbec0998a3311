"""The wall time and peak memory of one process and its descendants."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.25
_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024
_OFFLINE = {"SPARK_LOCAL_IP": "127.0.0.1", "AWS_EC2_METADATA_DISABLED": "true"}


def timed(command: Sequence[str], folder: Path) -> tuple[float, int, str]:
    """Seconds, peak bytes and standard output.

    The kernel knows the exact peak of one process; that of a tree, such as Python with a JVM and
    its workers, is sampled. The larger counts.
    """
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | _OFFLINE,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        )
        tree = _Tree(child.pid)
        tree.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        tree.finish()
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            sys.stderr.writelines(lines := errors.readlines()[-30:])
            raise ChildProcessError(
                f"exit status {child.returncode}: {''.join(lines[-1:]).strip()}"
            )
        return seconds, max(usage.ru_maxrss * _MAXRSS_BYTES, tree.peak_bytes), output.read()


class _Tree(threading.Thread):
    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self.peak_bytes = 0
        self._root = psutil.Process(pid)
        self._descendants: list[psutil.Process] = []
        self._ended = threading.Event()

    def run(self) -> None:
        while not self._ended.wait(_SAMPLE_SECONDS):
            with suppress(psutil.NoSuchProcess):
                self._descendants = self._root.children(recursive=True) or self._descendants
                members = [self._root, *self._descendants]
                self.peak_bytes = max(self.peak_bytes, sum(map(_resident_bytes, members)))

    def finish(self) -> None:
        self._ended.set()
        self.join()
        # A JVM outlives its Python for a moment, and would slow the next program.
        psutil.wait_procs(self._descendants, timeout=5)


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.NoSuchProcess:
        return 0
