"""Files behind URLs, through the Hadoop file systems of the driver's JVM."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from perron.engines.spark.failures import explained
from perron.engines.spark.paths import location
from perron.engines.storage import Storage
from perron.model.errors import InputError, PerronError
from perron.model.files import StrPath, is_url, overwrites


class HadoopStorage(Storage):
    reaches_urls = True

    def __init__(self, spark: Any) -> None:
        self._spark = spark

    @contextmanager
    def _open(self, url: str) -> Iterator[tuple[Any, Any]]:
        with explained():
            path = self._spark.sparkContext._jvm.org.apache.hadoop.fs.Path(url)
            settings = self._spark._jsparkSession.sessionState().newHadoopConf()
            yield path.getFileSystem(settings), path

    def check_target(self, target: StrPath, inputs: Sequence[str]) -> None:
        super().check_target(target, inputs)
        written = self._qualified(target)
        for source in inputs:
            if (is_url(source) or is_url(target)) and self._qualified(source).startswith(written):
                raise overwrites(target, source)

    def _qualified(self, path: StrPath) -> str:
        with self._open(location(path)) as (files, place):
            return f"{files.makeQualified(place).toString()}/"

    def read(self, path: str, length: int = 2**31 - 9) -> bytes | None:
        if not is_url(path):
            return super().read(path)
        with self._open(path) as (files, place):
            if not files.isFile(place):
                return None
            stream = files.open(place)
            try:
                return bytes(stream.readNBytes(length))
            finally:
                stream.close()

    def tail(self, url: str, length: int) -> bytes:
        with self._open(url) as (files, place):
            stream = files.open(place)
            try:
                stream.seek(max(files.getFileStatus(place).getLen() - length, 0))
                return bytes(stream.readNBytes(length))
            finally:
                stream.close()

    def write(self, path: str, content: bytes) -> None:
        if not is_url(path):
            return super().write(path, content)
        with self.replacing(path) as draft, self._open(str(draft)) as (files, place):
            stream = files.create(place)
            stream.write(content)
            stream.close()
        return None

    def names(self, folder: str) -> list[str] | None:
        if not is_url(folder):
            return super().names(folder)
        with self._open(folder) as (files, place):
            if not files.isDirectory(place):
                return None
            return sorted(entry.getPath().getName() for entry in files.listStatus(place))

    def make_folder(self, path: str) -> None:
        if not is_url(path):  # Hadoop makes a folder with the first file in it
            super().make_folder(path)

    def remove(self, path: str) -> None:
        if not is_url(path):
            return super().remove(path)
        with self._open(path) as (files, place):
            files.delete(place, True)
        return None

    @contextmanager
    def replacing(self, target: str) -> Iterator[StrPath]:
        if not is_url(target):
            with super().replacing(target) as local_draft:
                yield local_draft
            return
        draft = f"{target.rstrip('/')}.draft-{uuid.uuid4().hex[:8]}"
        try:
            yield draft
            self._swap(draft, target)
        finally:
            self.remove(draft)

    def _swap(self, draft: str, target: str) -> None:
        with self._open(target) as (files, place), self._open(draft) as (_, new):
            if files.exists(place) and files.isFile(place) != files.isFile(new):
                raise InputError(f"{target} already holds something else. Choose another path.")
            old = new.suffix(".old")
            had_old = files.exists(place) and files.rename(place, old)
            try:
                if files.exists(place) or not files.rename(new, place):
                    raise PerronError(f"Could not write {target}. Check its permissions.")
            except BaseException:
                if had_old:
                    files.delete(place, True)
                    files.rename(old, place)
                raise
            files.delete(old, True)
