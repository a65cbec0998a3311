"""The cores and memory that this process may use."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from perron.model.errors import InputError
from perron.model.text import quoted

_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def cores() -> int:
    """No more than a container's CPU quota, rounded up: more threads would only be throttled."""
    counts = [
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    ]
    for group in _groups("cpu"):
        match _words(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period] if quota.isdigit():
                counts.append(max(1, -(-int(quota) // int(period))))
    return min(counts)


def free_memory() -> int:
    """The least that the machine, or any control group around this process, has left."""
    limits = [int(psutil.virtual_memory().available)]
    for group in _groups("memory"):
        match _words(group, "memory.max", "memory.limit_in_bytes"):
            case [limit] if limit.isdigit():
                words = _words(group, "memory.stat")
                used = dict(zip(words[::2], words[1::2], strict=False))  # the page cache gives way
                limits.append(max(int(limit) - int(used.get("anon", used.get("total_rss", 0))), 0))
    return min(limits)


def _groups(controller: str) -> Iterator[Path]:
    """This process's control groups and those above them, of versions 1 and 2."""
    for line in _words(_OWN_GROUPS.parent, _OWN_GROUPS.name):
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (_GROUPS / controllers / group for group in (own, *own.parents))


def _words(folder: Path, *names: str) -> list[str]:
    words = []
    for name in names:
        with suppress(OSError):
            words += (folder / name).read_text().split()
    return words


def parse_size(size: str | int) -> int:
    """Bytes from '512MB', '2g' or '1.5 GiB'."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", str(size).strip().lower())
    if not match or float(match[1]) == 0:
        raise InputError(
            f"--memory-limit {quoted(size)} is not a size. Write it like 512MB or 8GB."
        )
    power = "kmgt".index(match[2]) + 1 if match[2] else 0
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)
