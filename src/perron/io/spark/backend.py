"""The Spark engine's way to find files, take them in and measure work."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, TypeGuard

from perron.engines.meter import Meter
from perron.engines.settings import Settings
from perron.engines.spark.engine import SparkEngine
from perron.engines.spark.metrics import SparkMeter
from perron.engines.spark.session import open_session
from perron.engines.spark.storage import HadoopStorage
from perron.engines.sql import Scope, SqlEngine, Table
from perron.io.backend import Backend, is_spark_frame
from perron.io.formats import FORMATS
from perron.io.formats.catalog import format_of, open_text
from perron.io.inputs import Input
from perron.io.options import ReadOptions, Wanted
from perron.io.sources import LocalFile, Source, is_data_name
from perron.io.spark.files import parquet_frame, remote_files, stage_text
from perron.io.spark.frames import FrameInput
from perron.io.staging import stage_in_one_piece
from perron.io.text.input import TextInput
from perron.model.errors import InputError
from perron.model.files import is_url
from perron.model.record import Cluster


class SparkBackend(Backend):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        with Meter().measure("start") as reading:
            self.engine = SparkEngine(open_session(settings), settings.conf, settings.partitions)
            self.meter = self._meter = SparkMeter(self.engine)
        self.start = [reading.phase("start")]
        if not self.engine.is_connect:
            self.storage = HadoopStorage(self.engine.spark)

    @property
    def sql(self) -> SqlEngine:
        return self.engine

    def cluster(self) -> Cluster:
        return self._meter.cluster()

    def write_parts(self, sql: str, path: str) -> None:
        if others := list(filter(_is_foreign, self.storage.names(path) or [])):
            raise InputError(
                f"{path} holds {others[0]}, which is no Parquet part. Choose a new path."
            )
        super().write_parts(sql, path)

    def find_files(self, inputs: Sequence[str], scratch: ExitStack) -> Sequence[Source]:
        files: list[Source] = []
        for given in inputs:
            if is_url(given):
                files += remote_files(given, self.engine, self.storage)
            else:
                files += super().find_files([given], scratch)
        return files

    def _open(
        self, sources: Sequence[Source], wanted: Wanted, options: ReadOptions
    ) -> tuple[Input, Input | None]:
        kind, names = format_of(sources, options), [source.name for source in sources]
        is_split = FORMATS[kind].read == "lines" or kind == "parquet"
        if not is_split or any(map(_is_copy, sources)):
            if url := next((s.name for s in sources if not isinstance(s, LocalFile)), None):
                what = "pipes" if is_split else f"{kind} files"
                raise InputError(f"The driver reads {what}. Download {url} first.")
            return super()._open(sources, wanted, options)
        if kind == "parquet":
            return FrameInput(parquet_frame(sources, self.engine), names, wanted, options), None
        return open_text(sources, kind, wanted, options), None

    def open_frame(self, frame: Any, name: str, wanted: Wanted, options: ReadOptions) -> Input:
        if is_spark_frame(frame):
            return FrameInput(frame, [name], wanted, options)
        return super().open_frame(frame, name, wanted, options)

    def stage(self, source: Input, db: Scope) -> Table:
        if isinstance(source, FrameInput):
            return source.stage(db, self.engine)
        if executors_read(source):
            return stage_text(source, db, self.engine)
        return stage_in_one_piece(source, db, self.threads)


def executors_read(source: Input) -> TypeGuard[TextInput]:
    return isinstance(source, TextInput) and not any(_is_copy(file) for file, _ in source.parts)


def _is_copy(file: Source) -> bool:
    return isinstance(file, LocalFile) and file.is_copy


def _is_foreign(name: str) -> bool:
    return is_data_name(name) and not name.startswith("part-")
