"""The Spark engine's way to find files, take them in and measure work."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, TypeGuard

import pyarrow.parquet

from perron.engines.meter import Meter
from perron.engines.settings import Settings
from perron.engines.spark.engine import SparkEngine
from perron.engines.spark.frames import arrow_schema
from perron.engines.spark.metrics import SparkMeter
from perron.engines.spark.session import open_session
from perron.engines.spark.storage import HadoopStorage
from perron.engines.sql import Scope, SqlEngine, Table
from perron.io.backend import Backend, Found, is_spark_frame
from perron.io.inputs import Input
from perron.io.options import ReadOptions
from perron.io.sources import LocalFile, Source, has_copy, is_data_name
from perron.io.spark.files import parquet_frame, remote_files, stage_text
from perron.io.spark.frames import stage_frame
from perron.io.staging import Summary
from perron.io.text.input import TextInput
from perron.io.typed import PartsInput, TypedPart
from perron.model.errors import InputError
from perron.model.files import is_url
from perron.model.record import Cluster

DRIVER_BYTES = 1 << 20  # up to here, starting Python on the executors takes longer than reading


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
        if has_copy(files):
            Found([], files).local_files()
        return files

    def _parts(self, found: Found, options: ReadOptions, is_graph: bool) -> list[TypedPart]:
        if has_copy(found.files) or (not is_graph and _is_small(found.files)):
            return super()._parts(found, options, is_graph)
        place = found.names[0] + " and the files after it" * (len(found.names) > 1)
        return [self.frame_part(parquet_frame(found.files, self.engine), place)]

    def frame_part(self, frame: Any, name: str) -> TypedPart:
        if not is_spark_frame(frame):
            return super().frame_part(frame, name)
        return TypedPart(name, arrow_schema(frame), 0, lambda _: (), frame)

    def stage(self, source: Input, db: Scope) -> Table:
        if isinstance(source, PartsInput) and source.parts[0][0].frame is not None:
            return stage_frame(source, db, self.engine)
        if executors_read(source):
            return stage_text(source, db, self.engine)
        return super().stage(source, db)

    def stage_table(
        self, source: Input, db: Scope, summarise: Summary | None = None, hold: bool = False
    ) -> Table:
        earlier = list(db)
        with self.engine.working():
            table = self.stage(source, db)
            table.rows = source.account.total.counts["rows"]
            if summarise:
                table = db.store(summarise(table))
                db.keep_only([*earlier, table])
        return table

    def keep(self, sql: str, db: Scope) -> Table:
        return db.place(sql, by=())

    def view(self, found: Found, db: Scope) -> Table:
        frame = found.parts[0].frame
        if frame is None and found.kind == "parquet":
            if has_copy(found.files):
                return db.load(pyarrow.parquet.read_table([f.path for f in found.local_files()]))
            frame = parquet_frame(found.files, self.engine)
        return super().view(found, db) if frame is None else db.own(self.engine.name(frame))


def executors_read(source: Input) -> TypeGuard[TextInput]:
    """The driver reads what only it has, and small inputs that are tables or cannot be split."""
    if not isinstance(source, TextInput):
        return False
    files = [file for file, _ in source.parts]
    if has_copy(files) or not _is_small(files):
        return not has_copy(files)
    lines = (line for file in files for line in file.head(DRIVER_BYTES, None).splitlines())
    return bool(source.ids) and not any(line.count(b'"') % 2 for line in lines)


def _is_small(files: Sequence[Source]) -> bool:
    sizes = [file.path.stat().st_size for file in files if isinstance(file, LocalFile)]
    return len(sizes) == len(files) and sum(sizes) <= DRIVER_BYTES


def _is_foreign(name: str) -> bool:
    return is_data_name(name) and not name.startswith("part-")
