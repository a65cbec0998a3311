"""Paths as Spark takes them."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from perron.model.files import StrPath, is_url, with_home


def location(path: StrPath) -> str:
    """A local path is made absolute, so that a cluster does not look for it in HDFS."""
    if is_url(path):
        return os.fspath(path)
    local = Path(with_home(path)).absolute()
    # Hadoop takes a path's characters as they are, and would look for a folder called a%20b.
    return unquote((local.parent.resolve() / local.name).as_uri(), errors="surrogateescape")


def literal_path(path: str) -> str:
    """Spark reads every path as a glob."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)
