"""Recognises loops, knowing nothing of the program but the work that it gave Spark.

A step is one action: a SQL query with all its jobs, or one RDD job. Steps from the same place
in the code that keep coming back are a loop's body. A loop with no action inside is a single
step, and shows as a chain of like stages instead.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from perron.diagnosis.application import Application, Job, Stage

FEWEST_ROUNDS = 3
FEWEST_CHAINED_ROUNDS = 5  # a query may well hold three or four like joins
_LONGEST_INTERRUPTION = 2  # one-off steps in a row; more of them end the loop
_MOST_CALLS_A_ROUND = 4

_CODE_SITE = re.compile(r" at \S.*:[1-9]\d*$")


@dataclass
class Round:
    jobs: list[Job]
    stages: list[Stage]
    start: int
    end: int
    lineage: int  # RDDs
    plan_nodes: int

    @property
    def seconds(self) -> float:
        return (self.end - self.start) / 1000


@dataclass
class Loop:
    call_site: str
    rounds: list[Round]


@dataclass
class _Step:
    jobs: list[Job]
    stages: list[Stage]
    plan_nodes: int
    description: str

    @property
    def call_site(self) -> str:
        return self.description or self.jobs[-1].name

    @property
    def signature(self) -> Hashable:
        if _CODE_SITE.search(self.call_site):
            return self.call_site
        # PySpark gives most actions no line number, and a description may count the rounds.
        operators = self.stages[-1].operators if self.stages else ()
        return re.sub(r"\d+", "#", self.description), self.jobs[-1].name, operators


def find_loops(application: Application) -> list[Loop]:
    steps = _steps(application)
    loops = []
    alone = set(range(len(steps)))
    for rounds in repeats([step.signature for step in steps], FEWEST_ROUNDS):
        loops.append(_loop_of_steps([[steps[at] for at in places] for places in rounds]))
        alone.difference_update(*rounds)
    for at in alone:
        loops += _loops_within(steps[at])
    return sorted(loops, key=lambda loop: loop.rounds[0].start)


def repeats(signatures: Sequence[Hashable], fewest: int) -> Iterator[list[range]]:
    """Yield each loop in a sequence, as the positions of each of its rounds."""
    counts = Counter(signatures)
    last = {signature: at for at, signature in enumerate(signatures)}
    stretches: list[list[int]] = []
    reach = -1  # how far the signatures seen so far go on recurring
    for at, signature in enumerate(signatures):
        if counts[signature] < fewest:
            continue
        if at > reach or at - stretches[-1][-1] > _LONGEST_INTERRUPTION + 1:
            stretches.append([])
        stretches[-1].append(at)
        reach = max(reach, last[signature])
    for stretch in stretches:
        rounds = _cut(signatures, stretch)
        if len(rounds) >= fewest:
            yield rounds


def _cut(signatures: Sequence[Hashable], stretch: list[int]) -> list[range]:
    """Cut at a step that runs once a round: not one called twice, nor a periodic checkpoint."""
    counts = Counter(signatures[at] for at in stretch)
    most = max(counts.values())
    once = min(count for count in counts.values() if count * _MOST_CALLS_A_ROUND >= most)
    anchor = next(signature for signature, count in counts.items() if once <= count <= once + 1)
    marks = [at for at in stretch if signatures[at] == anchor]
    lead = min([marks[0] - stretch[0], *(b - a - 1 for a, b in pairwise(marks))])
    edges = [*(mark - lead for mark in marks), stretch[-1] + 1]
    return [range(start, end) for start, end in pairwise(edges)]


def _steps(application: Application) -> list[_Step]:
    steps: dict[Hashable, _Step] = {}
    step_of_job = {}
    for job in application.jobs.values():
        query = None if job.query is None else application.queries.get(job.query)
        fresh = _Step([], [], query.plan_nodes if query else 0, query.description if query else "")
        step = steps.setdefault(job.id if job.query is None else ("query", job.query), fresh)
        step.jobs.append(job)
        step_of_job[job.id] = step
    for stage in application.stages_run():
        if stage.job in step_of_job:
            step_of_job[stage.job].stages.append(stage)
    return list(steps.values())


def _loop_of_steps(body: list[list[_Step]]) -> Loop:
    rounds: list[Round] = []
    for steps in body:
        jobs = [job for step in steps for job in step.jobs]
        stages = [stage for step in steps for stage in step.stages]
        start, end = _span([*jobs, *stages])
        # Planning comes before a round's first job, and is what a long lineage slows down.
        start = min(start, rounds[-1].end) if rounds else start
        lineage = max(job.lineage for job in jobs)
        rounds.append(Round(jobs, stages, start, end, lineage, max(s.plan_nodes for s in steps)))
    return Loop(body[0][0].call_site, rounds)


def _loops_within(step: _Step) -> Iterator[Loop]:
    chained = [stage for stage in step.stages if stage.depth > 1]
    signatures = [(stage.name, stage.operators) for stage in chained]
    for body in repeats(signatures, FEWEST_CHAINED_ROUNDS):
        groups = [[chained[at] for at in places] for places in body]
        depths = [max(stage.depth for stage in stages) for stages in groups]
        if any(later <= earlier for earlier, later in pairwise(depths)):
            continue  # side by side, as in a union
        rounds = []
        rdds: set[int] = set()
        for stages in groups:
            rdds.update(*(stage.rdds for stage in stages))
            jobs = [job for job in step.jobs if any(stage.job == job.id for stage in stages)]
            rounds.append(Round(jobs, stages, *_span(stages), len(rdds), 0))
        yield Loop(step.description or groups[0][0].name, rounds)


def _span(parts: Sequence[Job | Stage]) -> tuple[int, int]:
    start = min((part.start for part in parts if part.start is not None), default=0)
    return start, max((part.end for part in parts if part.end is not None), default=start)
