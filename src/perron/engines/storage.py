"""Small files and folders beside the engines' Parquet: graph.json, checkpoints."""

import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from perron.model.errors import InputError
from perron.model.files import StrPath, check_target, is_url, replacing, with_home


class Storage:
    """This machine's file system. The Spark engine's storage also reaches URLs."""

    reaches_urls = False

    def check_target(self, target: StrPath, inputs: Sequence[str]) -> None:
        check_target(target, inputs)

    def read(self, path: str) -> bytes | None:
        file = self._local(path)
        return file.read_bytes() if file.is_file() else None

    def write(self, path: str, content: bytes) -> None:
        with replacing(self._local(path)) as draft:
            draft.write_bytes(content)

    def names(self, folder: str) -> list[str] | None:
        """What a folder holds; None if it is no folder."""
        path = self._local(folder)
        return sorted(entry.name for entry in path.iterdir()) if path.is_dir() else None

    def make_folder(self, path: str) -> None:
        self._local(path).mkdir(parents=True, exist_ok=True)

    def remove(self, path: str) -> None:
        if (local := self._local(path)).is_dir():
            shutil.rmtree(local)
        else:
            local.unlink(missing_ok=True)

    def replacing(self, target: str) -> AbstractContextManager[StrPath]:
        return replacing(self._local(target))

    def _local(self, path: str) -> Path:
        if is_url(path):
            raise InputError(
                f"{path} is a URL, which only --engine spark reaches, and here not over Spark "
                "Connect. Give a local path."
            )
        return Path(with_home(path))
