"""s3:// and gs:// on the embedded engines, through Arrow's file systems."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from fnmatch import fnmatchcase
from typing import Any

from perron.engines.storage import Storage
from perron.io.sources import Copies, LocalFile, is_data_name
from perron.model import progress
from perron.model.errors import InputError

_URL = re.compile(r"(s3a?|gs)://(anonymous@)?([^/@:]+(?:/.*)?)", re.DOTALL)
_PATIENCE = timedelta(seconds=20)  # Google's client would retry for a quarter of an hour


def is_cloud(path: str) -> bool:
    return bool(_URL.fullmatch(path))


def s3_endpoint() -> str | None:
    return os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")


@contextmanager
def connected(url: str) -> Iterator[tuple[Any, str]]:
    """The file system, and the path in it. Credentials are found as each cloud's own tools do."""
    import pyarrow.fs

    parts = _URL.fullmatch(url)
    assert parts is not None
    is_public, path = bool(parts[2]), parts[3].rstrip("/")
    try:
        if parts[1] != "gs":
            endpoint = s3_endpoint()
            region = None if endpoint else pyarrow.fs.resolve_s3_region(path.partition("/")[0])
            s3 = {"anonymous": is_public, "endpoint_override": endpoint, "region": region}
            yield pyarrow.fs.S3FileSystem(**s3), path
            return
        gcs: dict[str, Any] = {"anonymous": is_public, "retry_time_limit": _PATIENCE}
        if emulator := os.environ.get("STORAGE_EMULATOR_HOST"):
            scheme, _, host = emulator.rpartition("://")
            gcs |= {"anonymous": True, "scheme": scheme or "http", "endpoint_override": host}
        yield pyarrow.fs.GcsFileSystem(**gcs), path
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot read {url} ({cause}). Check the path, the network and your credentials."
        ) from error


class CloudStorage(Storage):
    """For reading only."""

    reaches_urls = True

    def names(self, folder: str) -> list[str] | None:
        with connected(folder) as (files, path):
            return sorted(entry.base_name for entry in _below(files, path, False)) or None

    def read(self, path: str) -> bytes | None:
        with connected(path) as (files, key), files.open_input_file(key) as file:
            return bytes(file.read())


def download(url: str, copies: Copies) -> list[LocalFile]:
    """Copies of the files that an object, a folder or a glob stands for."""
    with connected(url) as (files, path):
        entries = [entry for entry in [files.get_file_info(path)] if entry.is_file]
        if not entries:
            root = re.sub(r"/[^/]*[*?\[].*", "", path)
            pattern = path[len(root) :].split("/")[1:]
            entries = [
                entry
                for entry in sorted(_below(files, root, True), key=lambda e: e.path.split("/"))
                if entry.is_file and _matches(entry.path[len(root) + 1 :].split("/"), pattern)
            ]
        if not entries:
            raise InputError(f"{url} does not exist, or has no data files. Check the path.")
        found, done, total = [], 0, sum(entry.size for entry in entries)
        for entry in entries:
            found.append(copies.new(f"{url.partition('://')[0]}://{entry.path}"))
            with (
                files.open_input_stream(entry.path, None) as source,
                found[-1].path.open("wb") as copy,
            ):
                while block := source.read(16 << 20):
                    progress.advance("Downloading", done := done + copy.write(block), total)
    return found


def _below(files: Any, path: str, recursive: bool) -> list[Any]:
    import pyarrow.fs

    if files.get_file_info(path).type != pyarrow.fs.FileType.Directory:
        return []
    return list(files.get_file_info(pyarrow.fs.FileSelector(path, recursive=recursive)))


def _matches(names: list[str], pattern: list[str]) -> bool:
    """As on a disk, a folder that matches stands for the data files below it."""
    if not pattern or not names:
        return not pattern and all(map(is_data_name, names))
    if pattern[0] == "**" and _matches(names, pattern[1:]):
        return True
    is_shown = is_data_name(names[0]) or not is_data_name(pattern[0])
    rest = pattern if pattern[0] == "**" else pattern[1:]
    return is_shown and fnmatchcase(names[0], pattern[0]) and _matches(names[1:], rest)
