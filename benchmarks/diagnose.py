"""`perron diagnose` on a 1 GB event log, against a bare json.loads pass over its lines.

The log is real Spark's: a join and an aggregation are run once, and their events are repeated
under new ids and times. The partition count sets the mix: many tasks, or many small stages.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import (
    DATA,
    PERRON,
    Answer,
    Figure,
    Program,
    Run,
    UnavailableError,
    speed_up,
)
from benchmarks.inputs import read_through
from perron.model.files import replacing

SEED_JOB = """
import sys
from pyspark.sql import SparkSession

folder, partitions = sys.argv[1:]
settings = {
    "driver.host": "127.0.0.1", "driver.bindAddress": "127.0.0.1", "ui.enabled": "false",
    "ui.showConsoleProgress": "false", "log.level": "OFF", "eventLog.enabled": "true",
    "eventLog.dir": folder, "eventLog.compress": "false", "eventLog.rolling.enabled": "false",
    "sql.shuffle.partitions": partitions, "sql.autoBroadcastJoinThreshold": "-1",
    "sql.adaptive.coalescePartitions.enabled": "false",
}
builder = SparkSession.builder.master("local[2]")
spark = builder.config(map={f"spark.{key}": value for key, value in settings.items()}).getOrCreate()
edges = spark.range(100_000).selectExpr("id % 1000 AS id", "id % 997 AS dst")
edges.join(spark.range(1000), "id").groupBy("dst").count().collect()
spark.stop()
"""
JSON_PASS = """
import json, sys
ends = sum(json.loads(line)["Event"] == "SparkListenerTaskEnd" for line in open(sys.argv[1], "rb"))
print(f"{ends:,} tasks")
"""

# Each pattern ends just before a number, or a list of them, that must differ in every copy.
_IDS = rb'(?:(?:Job|Stage|Task|RDD) ID"|executionId"|accumulatorId"):|execution\.id":"'
_LISTS = rb'(?:Stage|Parent) IDs":\['
_TIMES = rb'(?:(?:Launch|Finish|Submission|Completion) Time|Timestamp|"time)":'
_NUMBERS = re.compile(rb"(%s|%s|%s)(\d+(?:,\d+)*)" % (_IDS, _LISTS, _TIMES))


@dataclass(frozen=True)
class EventLog:
    partitions: int

    def provide(self, small: bool) -> Path:
        size = 10**7 if small else 10**9
        path = DATA / f"events-{self.partitions}-{size // 10**6}MB"
        if not path.exists():
            DATA.mkdir(exist_ok=True)
            with replacing(path) as draft:
                _repeat(self._seed(), draft, size)
        return read_through(path)

    def _seed(self) -> list[bytes]:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-c", SEED_JOB, Path(folder).as_uri(), str(self.partitions)]
            if subprocess.run(command, capture_output=True).returncode:
                raise UnavailableError("Writing the event log needs PySpark and Java.")
            return next(Path(folder).glob("local-*")).read_bytes().splitlines(keepends=True)


def _repeat(lines: list[bytes], log: Path, size: int) -> None:
    first = next(at for at, line in enumerate(lines) if b"SQLExecutionStart" in line[:100])
    body = b"".join(lines[first:-1])

    pieces = _NUMBERS.split(body.replace(b"%", b"%%"))
    numbers = [[int(number) for number in found.split(b",")] for found in pieces[2::3]]
    pieces[2::3] = [b",".join([b"%d"] * len(found)) for found in numbers]
    template = b"".join(pieces)
    flat = [number for found in numbers for number in found]
    instants = [number for number in flat if number > 10**12]
    length = max(instants) - min(instants)

    copies = size // len(body) + 1
    with log.open("wb") as file:
        file.writelines(lines[:first])
        for copy in range(copies):
            shifted = (n + copy * (length if n > 10**12 else 10_000) for n in flat)
            file.write(template % tuple(shifted))
        end = min(instants) + copies * length
        file.write(b'{"Event":"SparkListenerApplicationEnd","Timestamp":%d}\n' % end)


def _task_difference(first: Run, second: Run) -> str | None:
    counts = [re.findall(r"[\d,]+ tasks", run.output)[:1] for run in (first, second)]
    return None if counts[0] and counts[0] == counts[1] else f"{counts[0]} against {counts[1]}"


def _figures(mix: str, partitions: int) -> list[Figure]:
    log, answer = EventLog(partitions), Answer(f"tasks in the log of {mix}", _task_difference)
    ours = Program(f"perron diagnose, {mix}", (*PERRON, "diagnose", log), answer=answer)
    command = (sys.executable, "-c", JSON_PASS, log)
    bare = Program(f"json.loads, {mix}", command, "json", answer)
    return [
        speed_up("Speed against a json.loads pass", ours, bare, 1),
        Figure("Peak memory", (ours,), lambda run: run.peak_bytes / 1e6, " MB", at_most=500),
    ]


ROWS = {"tasks": _figures("many tasks", 200), "stages": _figures("many stages", 4)}
