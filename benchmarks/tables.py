"""Figures beside their bars, and the runs behind them, as Markdown."""

import os
import platform
import statistics
from collections.abc import Mapping, Sequence

import psutil

from benchmarks.harness import Figure, Outcome, Program, iteration

Outcomes = Mapping[Program, Outcome]


def judged(figure: Figure, outcomes: Outcomes) -> tuple[list[float], str]:
    """The figure's value in each round, and how their median stands to its bar."""
    parts = [outcomes[program] for program in figure.programs]
    for part in parts:
        if part.failed or part.skipped:
            return [], f"FAILED: {part.failed}" if part.failed else f"skipped: {part.skipped}"
    values = [figure.value(*runs) for runs in zip(*(part.runs for part in parts), strict=False)]
    if not values or (figure.at_least is None and figure.at_most is None):
        return values, ""
    median = statistics.median(values)
    is_low = figure.at_least is not None and median < figure.at_least
    is_high = figure.at_most is not None and median > figure.at_most
    return values, "MISSED" if is_low or is_high else "met"


def markdown(rows: Mapping[str, Sequence[Figure]], outcomes: Outcomes) -> str:
    figures = [["Row", "Figure", "Median (range)", "Rounds", "Bar", "Verdict"]]
    for row, members in rows.items():
        for figure in members:
            values, verdict = judged(figure, outcomes)
            spread = _spread(values, figure.unit)
            figures.append([row, figure.label, spread, str(len(values)), _bar(figure), verdict])
    programs = [["Program", "Whole process", "One iteration", "Phases", "Peak memory"]]
    for program, outcome in outcomes.items():
        if runs := outcome.runs:
            looped = [run for run in runs if len(run.record.get("iterations", ())) > 1]
            typical = sorted(runs, key=lambda run: run.seconds)[(len(runs) - 1) // 2]
            phases = typical.record.get("phases", ())
            programs.append(
                [
                    program.name,
                    _spread([run.seconds for run in runs], " s"),
                    _spread([iteration(run) for run in looped], " s"),
                    ", ".join(f"{phase['name']} {phase['seconds']:.2f}" for phase in phases),
                    _spread([run.peak_bytes / 1e9 for run in runs], " GB"),
                ]
            )
    machine = (
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    )
    return "\n\n".join([_table(figures), _table(programs), machine]) + "\n"


def _spread(values: Sequence[float], unit: str) -> str:
    if not values:
        return ""
    middle = f"{statistics.median(values):.3g}{unit}"
    return middle if len(values) == 1 else f"{middle} ({min(values):.3g} to {max(values):.3g})"


def _bar(figure: Figure) -> str:
    bars = {"at least": figure.at_least, "at most": figure.at_most}
    return ", ".join(
        f"{side} {bar:.3g}{figure.unit}" for side, bar in bars.items() if bar is not None
    )


def _table(rows: list[list[str]]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(
        "| " + " | ".join(c.replace("|", r"\|") for c in line) + " |" for line in lines
    )
