"""PageRank under several Spark partitionings and masters, compared fairly.

Every setup runs once to warm up, and then all take turns, so that drift in the machine or the JVM
favours none. Each run reads the input afresh.
"""

import csv
import itertools
import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from perron.algorithms.pagerank import check_parameters, pagerank
from perron.engines.meter import Reading, combined
from perron.engines.processes import in_own_process
from perron.engines.settings import PartitioningName, Settings, check_choice
from perron.engines.spark.session import check_master, driver_memory
from perron.graph.graph import FileOptions, Graph
from perron.model.arrays import Array, to_numpy
from perron.model.errors import InputError, PerronError
from perron.model.files import StrPath, check_target, replacing, with_home
from perron.model.record import Iteration, Metrics, Phase, RunRecord, working_seconds, write_record
from perron.model.scratch import scratch_folder
from perron.model.text import duration
from perron.reports.runs import write_report

PARTITIONINGS: tuple[PartitioningName, ...] = ("none", "source", "destination", "grid", "blocks")
_RANKS_COMPARED = 1_000_000
_AGREEMENT = 1e-9  # relative; partitionings differ only in the order of their sums

Trial = Callable[[PartitioningName], tuple[RunRecord, Array]]


def experiment(
    inputs: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    partitionings: PartitioningName | Sequence[PartitioningName] = PARTITIONINGS,
    masters: str | Sequence[str] = (),
    repeats: int = 5,
    iterations: int = 10,
    vertices: StrPath | None = None,
    **options: Unpack[FileOptions],
) -> list[RunRecord]:
    """Time PageRank under each partitioning on each master, and check that the ranks agree.

    Writes `records/`, `plans/`, `metrics.csv` and `report.html` to the new folder `output`, and
    returns the records. The other options are those of `read`. With several masters each gets a
    process of its own, so a script must call this under `if __name__ == "__main__":`.
    """
    paths = [os.fspath(inputs)] if isinstance(inputs, str | os.PathLike) else list(inputs)
    partitionings = [partitionings] if isinstance(partitionings, str) else partitionings
    masters = [masters] if isinstance(masters, str) else masters
    output = with_home(output)
    _check(paths, output, partitionings, masters, repeats, iterations)
    if unfit := options.keys() & {"engine", "master", "partitioning", "checkpoint_dir", "resume"}:
        raise TypeError(f"experiment() does not take {min(unfit)!r}")
    options["engine"] = "spark"
    if len(masters) > 1:
        options["conf"] = {
            "spark.driver.memory": driver_memory(len(masters)),
            **options.get("conf", {}),
        }
    default: list[str | None] = [None]
    records: list[RunRecord] = []
    with ExitStack() as workers:
        # A worker that is ended does not remove its own files. A cluster has no such folder.
        if len(masters) > 1 and all(master.startswith("local") for master in masters):
            Settings(temp_dir=options.get("temp_dir"))  # refuses a folder that is not there
            options["temp_dir"] = workers.enter_context(scratch_folder(options.get("temp_dir")))
        trials: list[Trial] = [
            partial(_run, paths, vertices, options, iterations, master)
            for master in [*dict.fromkeys(masters)] or default
        ]
        if len(masters) > 1:  # a process has one SparkContext, and so one master
            trials = [workers.enter_context(in_own_process(trial)) for trial in trials]
        setups = list(itertools.product(trials, dict.fromkeys(partitionings)))
        expected = None
        for turn, (trial, partitioning) in _turns(setups, repeats):
            record, ranks = trial(partitioning)
            expected = ranks if expected is None else expected
            if ranks.shape != expected.shape or not np.allclose(ranks, expected, _AGREEMENT, 0):
                raise PerronError(
                    f"The ranks of {_name(record)} differ from those of the first run. "
                    "Check that the input did not change meanwhile."
                )
            took = duration(working_seconds(record))
            what = f"Run {turn} of {repeats}" if turn else "Warm-up"
            logging.getLogger("perron").info("%s, %s: %s", what, _name(record), took)
            records += [record] if turn else []
    with replacing(output) as draft:
        _write(records, draft)
    return records


def _check(
    paths: Sequence[StrPath],
    output: StrPath,
    partitionings: Sequence[str],
    masters: Sequence[str],
    repeats: int,
    iterations: int,
) -> None:
    check_parameters(0.85, iterations, None, None, "standard")
    check_target(output, paths)
    if Path(output).exists() and (Path(output).is_file() or any(Path(output).iterdir())):
        raise InputError(f"{output} already exists. Choose a new folder for this experiment.")
    if "-" in paths:
        raise InputError("An experiment reads its input many times. Save standard input to a file.")
    if repeats < 1 or not partitionings:
        raise InputError("An experiment needs at least one partitioning and one repeat.")
    for partitioning in partitionings:
        check_choice("--partitioning", partitioning, PartitioningName)
    for master in masters:
        check_master(master)


def _turns(setups: list[Any], repeats: int) -> Iterator[tuple[int, Any]]:
    """Turn 0 is the warm-up. Every other turn after the first runs backwards."""
    for turn in range(repeats + 1):
        for setup in setups[:: -1 if turn and turn % 2 == 0 else 1]:
            yield turn, setup


def _run(
    paths: Sequence[StrPath],
    vertices: StrPath | None,
    options: FileOptions,
    iterations: int,
    master: str | None,
    partitioning: PartitioningName,
) -> tuple[RunRecord, Array]:
    graph = Graph._read(
        paths, vertices, options | {"master": master, "partitioning": partitioning}, False
    )
    result = pagerank(graph, iterations=iterations)
    return result.record, to_numpy(result.top(_RANKS_COMPARED, by="id")["pagerank"])


def _setup(record: RunRecord) -> tuple[str, str]:
    assert record["cluster"] and record["partitioning"]
    return record["cluster"]["master"], record["partitioning"]["requested"]


def _name(record: RunRecord) -> str:
    return "{1} on {0}".format(*_setup(record))


def _steps(record: RunRecord) -> Iterator[dict[str, Any]]:
    """The build, which is all the work before the first iteration, and then each iteration."""
    phases = [phase for phase in record["phases"] if phase["name"] != "start"]
    phases = list(itertools.takewhile(lambda phase: phase["name"] != "iterate", phases))
    whole = combined([Reading(p["seconds"], p, started=p["started"]) for p in phases])
    yield {
        **whole.phase("build"),
        "index": 0,
        "change": None,
        "max_change": None,
        "phase": "build",
        "ended": _end(phases[-1]),
    }
    for step in record["iterations"]:
        yield {**step, "phase": "iterate", "ended": _end(step)}


def _end(work: Phase | Iteration) -> str:
    end = datetime.fromisoformat(work["started"] or "") + timedelta(seconds=work["seconds"])
    return end.isoformat(timespec="milliseconds")


def _write(records: list[RunRecord], folder: Path) -> None:
    for part in ("records", "plans"):
        (folder / part).mkdir(parents=True)
    fields = ["index", "seconds", "change", "max_change", *Metrics.__annotations__]
    fields += ["phase", "started", "ended"]
    with (folder / "metrics.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["master", "partitioning", "run", *fields])
        for at, record in enumerate(records):
            number = sum(_setup(earlier) == _setup(record) for earlier in records[: at + 1])
            stem = re.sub(r"[^\w.]+", "-", _name(record).replace("*", "all")).strip("-")
            write_record(record, folder / "records" / f"{stem}-run-{number}.json")
            (folder / "plans" / f"{stem}.txt").write_text(record["plan"] or "", encoding="utf-8")
            for step in _steps(record):
                table.writerow([*_setup(record), number, *(step[name] for name in fields)])
    write_report(records, folder / "report.html")
