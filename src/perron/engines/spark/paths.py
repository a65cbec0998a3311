"""Paths as Spark takes them."""

import os
import re
from pathlib import Path

from perron.model.files import StrPath, is_url, with_home


def location(path: StrPath) -> str:
    """A local path is made absolute, so that a cluster does not look for it in HDFS."""
    if is_url(path):
        return os.fspath(path)
    local = Path(with_home(path)).absolute()
    return f"file://{local.parent.resolve() / local.name}"


def literal_path(path: str) -> str:
    """Spark reads every path as a glob."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)
