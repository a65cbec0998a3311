"""Programs, the figures taken from their runs, and the loop that runs them in turn.

A suite is any module of this package with `ROWS`, a dict from a row's name to its figures. A figure
names the programs that it needs, so equal programs run once a round, however many rows use them.
"""

import json
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from benchmarks.process import timed

ROOT = Path(__file__).parent.parent
DATA = ROOT / "benchmarks" / "data"
PERRON = (sys.executable, "-m", "perron")
RECORD = "{record}"  # in a command: the path where the program writes JSON about its run


class UnavailableError(Exception):
    """An input or a tool is missing, so the figures that need it are skipped."""


class Input(Protocol):
    """A hashable word of a command that stands for a file, made when first needed."""

    def provide(self, small: bool) -> Path: ...


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str
    record: dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """Programs that answer the same question must agree."""

    question: str
    difference: Callable[[Run, Run], str | None]  # None where two runs agree


@dataclass(frozen=True)
class Program:
    name: str
    command: tuple[str | Input, ...]
    peer: str | None = None  # its name in --peers; None for Perron itself
    answer: Answer | None = None
    most_rounds: int | None = None  # for the very slow
    warm_up: bool = True  # one untimed run on small inputs, which fills the compile cache


@dataclass(frozen=True)
class Figure:
    label: str
    programs: tuple[Program, ...]
    value: Callable[..., float]  # of one round's runs of `programs`, in their order
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None


def whole(run: Run) -> float:
    return run.seconds


def iteration(run: Run) -> float:
    """The median iteration. The first is left out: lazy engines build their graph in it."""
    return statistics.median(step["seconds"] for step in run.record["iterations"][1:])


def speed_up(
    label: str,
    ours: Program,
    peer: Program,
    at_least: float | None = None,
    of: Callable[[Run], float] = whole,
) -> Figure:
    return Figure(label, (ours, peer), lambda a, b: of(b) / of(a), at_least=at_least)


@dataclass
class Outcome:
    runs: list[Run] = field(default_factory=list)
    skipped: str | None = None
    failed: str | None = None


def race(programs: Sequence[Program], rounds: int, small: bool) -> Iterator[dict[Program, Outcome]]:
    """Run the programs in turn, round after round, and yield what is known after each run."""
    outcomes = {program: Outcome() for program in programs}
    first_answers: dict[str, tuple[str, Run]] = {}
    for number in range(rounds):
        # Every other round runs backwards, so that drift favours nobody.
        for program in list(outcomes)[:: -1 if number % 2 else 1]:
            outcome = outcomes[program]
            if outcome.skipped or outcome.failed or number >= (program.most_rounds or rounds):
                continue
            try:
                if number == 0 and program.warm_up and not small:
                    execute(program, small=True)
                run = execute(program, small)
                _check_answer(program, run, first_answers)
                outcome.runs.append(run)
                news = f"{run.seconds:.2f} s, {run.peak_bytes / 1e6:,.0f} MB"
            except UnavailableError as reason:
                news = outcome.skipped = str(reason)
            except ChildProcessError as reason:
                news = outcome.failed = str(reason)
            print(f"round {number + 1}: {program.name}: {news}", file=sys.stderr)
            yield outcomes


def execute(program: Program, small: bool) -> Run:
    with tempfile.TemporaryDirectory(prefix="perron-bench-") as scratch:
        record = Path(scratch, "record.json")
        command = [
            word.replace(RECORD, str(record)) if isinstance(word, str) else str(word.provide(small))
            for word in program.command
        ]
        seconds, peak_bytes, output = timed(command, ROOT)
        facts = json.loads(record.read_bytes()) if record.exists() else {}
        return Run(seconds, peak_bytes, output, facts)


def _check_answer(program: Program, run: Run, first_answers: dict[str, tuple[str, Run]]) -> None:
    if program.answer:
        name, first = first_answers.setdefault(program.answer.question, (program.name, run))
        if difference := program.answer.difference(first, run):
            raise ChildProcessError(f"its answer differs from that of {name}: {difference}")
