"""The cores and memory that this process may use."""

import os
import re
from pathlib import Path

import psutil

from perron.model.errors import InputError
from perron.model.text import quoted

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def free_memory() -> int:
    limits = [int(psutil.virtual_memory().available)]
    for path in map(Path, _CONTAINER_LIMITS):
        if path.exists() and (limit := path.read_text().strip()).isdigit():
            limits.append(int(limit))
    return min(limits)


def parse_size(size: str | int) -> int:
    """Bytes from '512MB', '2g' or '1.5 GiB'."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", str(size).strip().lower())
    if not match or float(match[1]) == 0:
        raise InputError(
            f"--memory-limit {quoted(size)} is not a size. Write it like 512MB or 8GB."
        )
    power = "kmgt".index(match[2]) + 1 if match[2] else 0
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)
