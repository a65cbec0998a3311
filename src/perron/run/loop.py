"""Run an algorithm's body on the graph's engine: time it, stop it, checkpoint it, record it."""

import weakref
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from perron.engines.meter import Meter, Reading
from perron.engines.sql import Scope, Table
from perron.graph.base import GraphData
from perron.graph.graph import Graph, data_of
from perron.graph.tables.graph import TableGraph
from perron.model import progress
from perron.model.record import (
    TOP_ROWS,
    Iteration,
    Metrics,
    Phase,
    RunRecord,
    Stop,
    as_data,
    unmeasured,
)
from perron.run.checkpoints import Checkpoints, remove_checkpoint
from perron.run.records import new_record
from perron.run.result import Result, labels_of
from perron.run.rows import ArrayRows, Rows, TableRows
from perron.run.steps import Algorithm, Round, Rounds, State

if TYPE_CHECKING:
    from perron.graph.arrays.graph import ArrayGraph

_PLANNED_ROUND = 2  # the first round may differ from those that follow


def run(graph: Graph, algorithm: Algorithm) -> Result:
    data, meter = data_of(graph), graph._backend.meter
    if algorithm.kernel is None:
        data = graph._as_tables()
    record = new_record(graph, algorithm.name, algorithm.parameters)
    with ExitStack() as on_error:
        db = on_error.enter_context(Scope(data.db.engine)) if isinstance(data, TableGraph) else None
        with meter.measure("prepare") as reading:
            body_name, body = _body(data, algorithm, db)
            checkpoints = Checkpoints(graph, record, body_name, db)
            rounds = body(checkpoints.resume())
            current = next(rounds)
        record["phases"].append(reading.phase("prepare"))
        lasting = [table for table in db or () if table not in _tables(current)]
        current = checkpoints.with_last_round(current)

        def after_round(done: Round) -> None:
            if db:
                db.keep_only([*lasting, *_tables(done)])
            checkpoints.offer(done)

        current = _iterate(algorithm, rounds, current, record, meter, after_round)
        with meter.measure("top") as reading:
            rows = _rows(data, algorithm, current, db)
            findings = algorithm.conclude(rows, current, len(record["iterations"]))
            labels = {name: name for name in labels_of(graph, rows)}
            top = rows.read(algorithm.order, TOP_ROWS, labels).read_all()
            record["top"] = as_data(top.to_pylist())
            record["graph"]["degree_distribution"] = data.degree_distribution()
        record["phases"].append(reading.phase("top"))
        record["findings"], record["summary"] = findings.facts, findings.sentences
        record["error_bound"] = findings.error_bound
        if isinstance(data, TableGraph):
            record["partitioning"] = data.placement.record()
        if not graph._keeps_checkpoint:
            remove_checkpoint(graph)
        weakref.finalize(rows, on_error.pop_all().close).atexit = False
    return Result(graph, rows, algorithm.order, record)


def _body(
    data: GraphData, algorithm: Algorithm, db: Scope | None
) -> tuple[str, Callable[[State | None], Rounds]]:
    """The body that this engine runs, and its name."""
    if not isinstance(data, TableGraph):
        assert algorithm.kernel is not None
        return "kernel", partial(algorithm.kernel, cast("ArrayGraph", data))
    assert db is not None
    if data.placement.begin(algorithm.block_steps is not None) and algorithm.block_steps:
        return "blocks", partial(algorithm.block_steps, data, db)
    return "steps", partial(algorithm.steps, data, db)


def _iterate(
    algorithm: Algorithm,
    rounds: Rounds,
    current: Round,
    record: RunRecord,
    meter: Meter,
    after_round: Callable[[Round], None],
) -> Round:
    iterations = record["iterations"]
    readings: list[Reading] = []
    stop: Stop | None = current.stop
    while stop is None and len(iterations) != algorithm.limit:
        index = len(iterations) + 1
        with_plan = record["plan"] is None or index <= _PLANNED_ROUND
        with meter.measure(f"iteration {index}", with_plan) as reading:
            following = next(rounds, None)
        readings.append(reading)
        if following is None:
            stop = "done"
            break
        current = following
        algorithm.judge(current)
        iterations.append(
            Iteration(
                index=index,
                seconds=reading.seconds,
                change=current.change,
                max_change=current.max_change,
                **reading.metrics,
                details=current.details,
            )
        )
        record["plan"], stop = reading.plan or record["plan"], current.stop
        after_round(current)
        is_exact = algorithm.stop_at_limit == "iterations"
        progress.advance(algorithm.name, index, algorithm.limit if is_exact else None)
    current.stop = record["stop"] = stop or algorithm.stop_at_limit
    record["phases"].append(_sum_of(readings))
    return current


def _tables(done: Round) -> list[Table]:
    return [value for value in done.state.values() if isinstance(value, Table)]


def _sum_of(readings: list[Reading]) -> Phase:
    """Traffic adds up; what is stored, and the skew, are at their worst."""
    metrics: dict[str, Any] = dict(unmeasured())
    for name in metrics:
        values = [cast(Mapping[str, Any], reading.metrics)[name] for reading in readings]
        if known := [value for value in values if value is not None]:
            metrics[name] = max(known) if name in ("stored_bytes", "task_skew") else sum(known)
    seconds = sum(reading.seconds for reading in readings)
    return Reading(seconds, cast(Metrics, metrics)).phase("iterate")


def _rows(data: GraphData, algorithm: Algorithm, last: Round, db: Scope | None) -> Rows:
    answer = last.answer()
    if not isinstance(answer, str):
        return ArrayRows(cast("ArrayGraph", data), answer, algorithm.vertex_columns)
    assert db is not None
    table = db.store(answer)
    db.keep_only([table])
    return TableRows(cast(TableGraph, data), db, table, algorithm.vertex_columns)
