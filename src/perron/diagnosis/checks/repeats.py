"""Checks for work that is done again and again."""

from collections.abc import Hashable, Iterator
from itertools import pairwise

from perron.diagnosis.application import Application, Stage
from perron.diagnosis.checks import limits
from perron.diagnosis.checks.finding import Finding
from perron.diagnosis.loops import FEWEST_ROUNDS, Loop
from perron.model.text import duration, size


def check_repeats(application: Application, loops: list[Loop]) -> Iterator[Finding]:
    shuffles = [finding for loop in loops for finding in _repeated_shuffles(application, loop)]
    yield from shuffles
    for loop in loops:
        yield from _growing_lineage(application, loop)
    explained = {stage.id for finding in shuffles for stage in finding.stages}
    yield from _recomputations(application, explained)


def _grows(sizes: list[int]) -> bool:
    """A checkpoint shows as a fall, and a loop that only warms up stops rising."""
    changes = [later - earlier for earlier, later in pairwise(sizes)]
    return (
        sizes[-1] - sizes[0] >= limits.LINEAGE_GROWTH
        and min(changes) >= 0
        and 2 * sum(change > 0 for change in changes) > len(changes)
    )


def _growing_lineage(application: Application, loop: Loop) -> Iterator[Finding]:
    rounds = loop.rounds
    if any(job.status != "SUCCEEDED" for job in rounds[-1].jobs):
        rounds = rounds[:-1]  # it may have stopped before its largest step
    if len(rounds) < limits.LINEAGE_ROUNDS:
        return
    measures = {
        "plan nodes": [one.plan_nodes for one in rounds],
        "RDDs": [one.lineage for one in rounds],
    }
    unit = next((unit for unit, sizes in measures.items() if _grows(sizes)), None)
    if unit is None:
        return
    first, last = measures[unit][0], measures[unit][-1]
    times = [one.seconds for one in rounds]
    quickest = min(times)
    if any(job.query is not None for job in rounds[-1].jobs):
        remedy = (
            "Cut the lineage every few rounds with state = state.localCheckpoint(), or "
            "checkpoint() if executors may be lost. cache() does not cut it."
        )
    else:
        remedy = (
            "Call sc.setCheckpointDir(...) once, then rdd.checkpoint() and an action every few "
            "rounds (GraphX Pregel: spark.graphx.pregel.checkpointInterval=10). "
            "cache() does not cut the lineage."
        )
    yield Finding(
        "growing_lineage",
        sum(time - quickest for time in times[times.index(quickest) :]),
        rounds[-1].stages[-1:],
        f"Over {len(rounds):,} iterations the lineage grew from {first:,} to {last:,} {unit} and "
        f"was never cut. The last took {duration(times[-1])}, the quickest {duration(quickest)}.",
        remedy,
        {
            "iterations": len(rounds),
            "unit": unit,
            "firstSize": first,
            "lastSize": last,
            "quickestSeconds": quickest,
            "lastSeconds": times[-1],
        },
        by_size=True,
        call_site=loop.call_site,
    )


def _repeated_shuffles(application: Application, loop: Loop) -> Iterator[Finding]:
    # Changing state keeps its row count too, but does not compress to the very same size.
    alike: dict[tuple[int, int], dict[int, Stage]] = {}
    for index, one in enumerate(loop.rounds):
        for stage in one.stages:
            totals = stage.totals
            written = totals["shuffleWriteBytes"], totals["shuffleWriteRecords"]
            if written[0] >= limits.REPEATED_SHUFFLE_BYTES:
                alike.setdefault(written, {})[index] = stage
    needed = max(FEWEST_ROUNDS, limits.REPEATED_SHUFFLE_SHARE * len(loop.rounds))
    for (written_bytes, records), by_round in alike.items():
        stages = list(by_round.values())
        if len(stages) < needed:
            continue
        if application.query_of(stages[0]) is None:
            change = "rdd.partitionBy(n).persist(), and join with the same n"
        else:
            change = "table.repartition(key).persist() on the join key"
        yield Finding(
            "repeated_shuffle",
            sum(stage.seconds for stage in stages[1:]),
            stages,
            f"The same {records:,} records ({size(written_bytes)}) were shuffled in "
            f"{len(stages):,} of {len(loop.rounds):,} iterations.",
            f"Partition the constant table once, before the loop: {change}. "
            "If the other side is small, broadcast that instead.",
            {"shuffleWriteBytes": written_bytes, "records": records, "times": len(stages)},
            by_size=True,
        )


def _recomputations(application: Application, explained: set[int]) -> Iterator[Finding]:
    alike: dict[Hashable, dict[Hashable, Stage]] = {}
    for stage in application.stages_run():
        # Without operators (from a server), a read of the cache looks like a read of files.
        if stage.status != "COMPLETE" or stage.cached or not stage.operators:
            continue
        totals = stage.totals
        if stage.id in explained or stage.attempt or totals["shuffleReadBytes"]:
            continue
        # Every query makes new RDDs, so the same files are known by their size.
        read = totals["inputBytes"], totals["inputRecords"], stage.num_tasks
        query = application.query_of(stage)
        action = stage.job if query is None else ("query", query)
        alike.setdefault(read if read[0] else min(stage.rdds), {})[action] = stage
    for by_action in alike.values():
        stages = list(by_action.values())
        if len(stages) < limits.RECOMPUTATIONS:
            continue
        read_bytes = stages[0].totals["inputBytes"]
        source = f"read the same {size(read_bytes)}" if read_bytes else "computed the same RDD"
        yield Finding(
            "recomputation",
            (len(stages) - 1) * min(stage.seconds for stage in stages),
            stages,
            f"{len(stages):,} actions each {source} from scratch.",
            "Call persist() on the last table that these actions share, before the first of them, "
            "and unpersist() after the last.",
            {"times": len(stages), "inputBytes": read_bytes},
        )
