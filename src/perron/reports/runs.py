"""The page for one run, or for several side by side."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any, Protocol, cast, runtime_checkable

from markupsafe import Markup

from perron.model.checks import check_whole
from perron.model.errors import InputError
from perron.model.files import StrPath, check_target
from perron.model.record import RunRecord, read_record, record_text
from perron.model.text import cell, counted, duration, size
from perron.reports import charts, comparison, findings
from perron.reports.comparison import TRAFFIC, Setup
from perron.reports.heat import heat_map
from perron.reports.page import write_page

PAGE_ROWS = 20
MOST_PAGE_ROWS = 10_000  # a browser is slow with more


@runtime_checkable
class Recorded(Protocol):
    """A `Result`, which this package does not import."""

    record: RunRecord


Run = Recorded | RunRecord | StrPath


def report(runs: Run | Iterable[Run], output: StrPath, *, top: int = PAGE_ROWS) -> None:
    """Write one run, or several side by side, as one HTML page that works offline.

    A run is a `Result`, a run record, or the path of a file that `--record` wrote. Runs that did
    the same work get a verdict on which setup was faster. Each shows its first `top` rows, of the
    100 that a record keeps.

    Raises InputError if a record is damaged, or if `output` is a record or the input of one.

    >>> perron.report([ranks, "last-week.json"], "comparison.html")  # doctest: +SKIP
    """
    check_whole("--top", top, 0)
    is_one = isinstance(runs, str | dict | Recorded) or not isinstance(runs, Iterable)
    given = cast(list[Run], [runs] if is_one else list(cast(Iterable[Run], runs)))
    records = [whole_record(run) for run in given]
    check_target(output, [run for run in given if isinstance(run, str | os.PathLike)])
    check_target(output, [path for record in records for path in record["graph"]["inputs"]])
    write_report(records, output, top)


def whole_record(run: Run) -> RunRecord:
    """Check every field that a page may show."""
    import msgspec

    if isinstance(run, Recorded):
        return run.record
    if isinstance(run, str | os.PathLike):
        name, stored = os.fspath(run), read_record(run)
    else:
        name, stored = f"This {type(run).__name__}", json.loads(record_text(run))
    try:
        record = msgspec.convert(stored, RunRecord)
        msgspec.convert(record["findings"], findings.Drawn)
    except msgspec.ValidationError as error:
        raise InputError(f"{name} is a damaged run record: {error}. Record it again.") from error
    return record


def write_report(records: Sequence[RunRecord], path: StrPath, top: int = PAGE_ROWS) -> None:
    if not records:
        raise InputError("A report needs at least one run record.")
    setups = comparison.setups(records)
    several = len(records) > 1
    comparable = several and comparison.same_work(records)
    shown = [(setup.name, run) for setup in setups for run in setup.runs[-1 if comparable else 0 :]]
    write_page(
        "runs.html",
        path,
        records=records,
        finding=comparison.verdict(records) if several else _finding(records[0]),
        title=title_of(records),
        rule=comparison.RULE,
        rows=comparison.rows(records) if comparable else [],
        figures=_comparison_charts(setups) if comparable else [],
        runs=[(name, run, _run_charts(run)) for name, run in shown],
        findings=findings,
        top=top,
        size_chart=_size_chart,
    )


def title_of(records: Sequence[RunRecord]) -> str:
    first, *others = dict.fromkeys(map(_title, records))
    if len(records) == 1:
        return first
    return f"{len(records)} runs side by side" if others else f"{len(records)} runs of {first}"


def _title(run: RunRecord) -> str:
    names = [PurePath(name).name or name for name in run["graph"]["inputs"]]
    if run["algorithm"] == "compare" and len(names) == 2:
        return " against ".join(names)
    if not names and run["graph"]["vertices"] is None:
        return run["algorithm"]
    more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    unnamed = "a table" if run["algorithm"].startswith("build ") else "a graph"
    return f"{run['algorithm']} on {', '.join(names[:3]) or unnamed}{more}"


def _finding(run: RunRecord) -> list[str]:
    if run["summary"]:
        return run["summary"]
    vertices, edges = run["graph"]["vertices"], run["graph"]["edges"]
    if vertices is None or edges is None:
        return [f"The job took {duration(sum(phase['seconds'] for phase in run['phases']))}."]
    return [
        f"The graph has {counted(vertices, 'vertex', 'vertices')} and {counted(edges, 'edge')}."
    ]


def _comparison_charts(setups: list[Setup]) -> list[Markup]:
    names = [setup.name for setup in setups]
    traffic = {name: [s.per_iteration(field) for s in setups] for field, name in TRAFFIC.items()}
    phases = {name: [s.phase_seconds(name) for s in setups] for name in _phases(setups)}
    figures = [
        charts.spread("Time of each run", {s.name: s.seconds for s in setups}, duration),
        charts.breakdown("Median time of each phase", names, phases, duration),
        charts.breakdown("Bytes moved in an iteration", names, traffic, size),
    ]
    for partitioning in dict.fromkeys(map(_strategy, setups)):
        sized = sorted(
            (s for s in setups if _strategy(s) == partitioning and _cores(s)), key=_cores
        )
        if len(set(map(_cores, sized))) > 1:
            figures.append(_speed_up(sized))
    return figures


def _phases(setups: list[Setup]) -> list[str]:
    names = (phase["name"] for setup in setups for phase in setup.runs[0]["phases"])
    return [name for name in dict.fromkeys(names) if name != "start"]


def _strategy(setup: Setup) -> str:
    layout = setup.runs[0]["partitioning"]
    return layout["requested"] if layout else ""


def _cores(setup: Setup) -> int:
    cluster = setup.runs[0]["cluster"]
    return (cluster and cluster["cores"]) or 0


def _speed_up(sized: list[Setup]) -> Markup:
    series = {}
    for phase in _phases(sized):
        times = [setup.phase_seconds(phase) for setup in sized]
        series[phase] = [times[0] / time if times[0] and time else None for time in times]
    labels = [f"{_cores(setup)}" for setup in sized]
    title = f"Speed-up over {sized[0].name}, by number of cores"
    return charts.line(title, labels, series, "{:.3g}x".format)


def _size_chart(groups: findings.Rows) -> Markup:
    names = [cell(next(iter(row.values()))) for row in groups]
    return charts.across("Vertices in each", names, [row["vertices"] for row in groups])


def _movers_chart(run: RunRecord) -> Markup:
    rows = run["top"][:PAGE_ROWS] if run["algorithm"] == "compare" else []
    moved = [row for row in rows if isinstance(row.get("change"), int | float) and row["change"]]
    names = [cell(row.get("id")) for row in moved]
    return charts.across("The biggest changes", names, [row["change"] for row in moved])


def _run_charts(run: RunRecord) -> list[Markup]:
    rounds: list[Any] = run["iterations"]
    indexes = [each["index"] for each in rounds]
    traffic = {name: [each[field] for each in rounds] for field, name in TRAFFIC.items()}
    course = rounds if len(rounds) > 1 else []  # one point is no curve
    changes = {"change": [each["change"] for each in course]}
    times = {"time": [each["seconds"] for each in course]}
    bins = run["graph"]["degree_distribution"] or []
    edges = run["partitioning"]["edges_per_partition"] if run["partitioning"] else []
    heat, levels = run["findings"].get("heat_map"), findings.modularity_by_level(run)
    return [
        _movers_chart(run),
        heat_map(heat) if heat else Markup(),
        charts.bar("Modularity of each level", list(levels), {"modularity": list(levels.values())}),
        charts.line("Change in each iteration (log scale)", indexes, changes, log=True),
        charts.line("Time of each iteration", indexes, times, duration),
        charts.bar("Bytes moved in each iteration", indexes, traffic, size, stacked=True),
        charts.bar(
            "Time of each phase",
            [phase["name"] for phase in run["phases"]],
            {"time": [phase["seconds"] for phase in run["phases"]]},
            duration,
        ),
        charts.line(
            "Vertices by degree, in bins that double (log scale)",
            [f"{each['low']:,}" for each in bins],
            {"vertices": [each["vertices"] for each in bins]},
            log=True,  # or the few hubs, which matter most, would not show
        ),
        charts.bar("Edges in each partition", range(len(edges)), {"edges": edges}),
    ]
