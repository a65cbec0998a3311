"""Spark's executors as workers: each gets the arrays once, and then waves of tasks."""

import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa

from perron.engines.native.threads import Done, Task
from perron.engines.spark.engine import SparkEngine
from perron.graph.spark.blocks import COLLECTED_BYTES
from perron.primitives.workers import Sent, Share, Workers

_WAVE_SECONDS = 4  # a wave is one job; it grows until its start-up is a small part of it


class Executors(Workers):
    """`run` frees what was sent when it closes."""

    def __init__(self, engine: SparkEngine, run: ExitStack) -> None:
        super().__init__(engine.threads)
        self._engine, self._run = engine, run
        self.count, self.place = engine.cores, "executors"

    def send(self, arrays: Sent) -> Share[Sent]:
        engine, size = self._engine, _size_of(arrays)
        if size > engine.sendable_bytes:
            self.place = "threads"
            return super().send(arrays)
        sent = self._run.enter_context(engine.broadcast(arrays, size))

        def share(work: Callable[[Sent, Task], Done], tasks: Iterable[Task]) -> Iterator[Done]:
            waiting, length = iter(tasks), self.count
            while wave := list(islice(waiting, length)):
                start, parts = time.perf_counter(), min(len(wave), self.count)
                with engine.row_by_row():
                    numbers = engine.spark.range(0, parts, 1, parts)
                    work_part = partial(_work, sent, work, wave, parts)
                    rows = engine.collect(numbers.mapInArrow(work_part, "task long, done binary"))
                is_quick = time.perf_counter() - start < _WAVE_SECONDS / 2
                length *= 4 if is_quick and 8 * rows.nbytes < COLLECTED_BYTES else 1
                yield from (pickle.loads(done.as_buffer()) for done in rows.sort_by("task")["done"])

        return share


def _size_of(arrays: object) -> int:
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(arrays, protocol=5, buffer_callback=buffers.append)
    return len(rest) + sum(buffer.raw().nbytes for buffer in buffers)


def _work(
    sent: Any, work: Any, wave: list[Any], parts: int, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for part in (number for batch in batches for number in batch["id"].to_pylist()):
        for at in range(part, len(wave), parts):
            yield pa.record_batch(
                {"task": [at], "done": [pickle.dumps(work(sent.value, wave[at]))]}
            )
