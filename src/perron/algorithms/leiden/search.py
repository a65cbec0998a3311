"""The passes of Leiden's method, over a graph as arrays or as tables.

A pass *climbs*: it moves nodes between communities, refines each community into connected groups,
and contracts these to the nodes of the next level, until nothing merges. The last level's nodes are
the answer, so every community is connected. The next pass starts from them.
"""

from dataclasses import dataclass, field
from itertools import accumulate
from random import Random
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from perron.algorithms.modularity.sums import Sums
from perron.run.steps import Answer, Round, Rounds, State

Labels = TypeVar("Labels")  # a group for each node

SHOWN, MEMBERS_SHOWN = 5, 3
MOST_LEVELS = 64  # of a climb, and above the answer
TOLERANCE = 1e-5  # of modularity: a pass that gains less is the last
_HIGHEST = 1e20  # at this resolution no two nodes can merge


class Settings(NamedTuple):
    resolution: float
    seed: int
    levels: bool


@dataclass
class Level(Generic[Labels]):
    parents: Labels  # of the level below
    count: int
    sums: Sums
    body: str  # "kernel" or "sql"


class Community(NamedTuple):
    label: int
    size: int
    members: list[int]  # with the most weight inside it


@dataclass
class Outcome(Round):
    """The last round, with what the summary needs."""

    count: int = 0
    largest: list[Community] = field(default_factory=list)
    levels: list[dict[str, Any]] = field(default_factory=list)


class Form(Protocol[Labels]):
    """Its `base` and the top of a climb are networks in its own terms."""

    base: Any
    total: int
    tries: int  # of the first passes, of which the best is kept
    passes: int  # at most

    def climb(
        self, network: Any, start: Labels | None, price: float, lots: Random
    ) -> tuple[list[Level[Labels]], Any]:
        """At least one level, and the last one's network."""

    def compose(self, first: Labels, second: Labels) -> Labels: ...

    def describe(self, labels: Labels) -> tuple[Sums, list[Community]]: ...

    def answer(self, columns: dict[str, Labels]) -> tuple[Answer, State]:
        """With each group named by its smallest vertex, and what must be kept for it."""


class Pass(NamedTuple):
    levels: list[Level[Any]]
    top: Any
    labels: Any
    modularity: float


def search(form: Form[Labels], settings: Settings, state: State | None) -> Rounds:
    resolution = min(settings.resolution, _HIGHEST)
    price = resolution / max(form.total, 1)

    def climb(start: Labels | None, lots: Random) -> Pass:
        levels, top = form.climb(form.base, start, price, lots)
        labels = levels[-1].parents
        for level in levels[-2::-1]:  # from the top, so that only the last step is large
            labels = form.compose(level.parents, labels)
        return Pass(levels, top, labels, levels[-1].sums.modularity(resolution) or 0.0)

    def unfinished() -> Answer:
        raise AssertionError("only the last round has an answer")

    yield Round(unfinished, state or {})
    labels, reached = (state["labels"], state["modularity"]) if state else (None, float("-inf"))
    for number in range(state["passes"] + 1 if state else 1, form.passes + 1):
        lots = Random(f"{settings.seed} {number}")
        if labels is None and form.tries > 1:
            tries = (climb(climb(None, lots).labels, lots) for _ in range(form.tries))
            done = max(tries, key=lambda tried: tried.modularity)
        else:
            done = climb(labels, lots)
        is_settled = done.modularity - reached < TOLERANCE or not form.total
        if is_settled or number == form.passes:
            last = _outcome(form, settings, done, price, lots)
            last.stop = "converged" if is_settled else "done"
            yield last
            return
        labels, reached, count = done.labels, done.modularity, done.levels[-1].count
        del done  # its top network may be large
        yield Round(
            unfinished,
            {"labels": labels, "modularity": reached, "passes": number},
            details={"modularity": reached, "communities": count},
        )


def _outcome(
    form: Form[Labels], settings: Settings, done: Pass, price: float, lots: Random
) -> Outcome:
    levels, found = list(done.levels), len(done.levels) - 1
    levels[found].sums, largest = form.describe(done.labels)  # from weights that were not cut short
    resolutions, columns = [settings.resolution] * len(levels), {"community": done.labels}
    top, lower = done.top, min(settings.resolution, _HIGHEST)
    while settings.levels and top.between and lower and len(levels) - found <= MOST_LEVELS:
        lower, price = lower / 2, price / 2
        above, following = form.climb(top, None, price, lots)
        if above[-1].count < levels[-1].count:
            *_, above[-1].parents = accumulate((level.parents for level in above), form.compose)
            levels, resolutions, top = [*levels, above[-1]], [*resolutions, lower], following
        elif lower < 1 / _HIGHEST:
            break
    names = [_name(at - found) for at in range(len(levels))]
    if settings.levels:
        nested = accumulate((level.parents for level in levels), form.compose)
        columns |= dict(zip(names, nested, strict=True))
    answer, kept = form.answer(columns)
    rows = [
        {
            "level": name,
            "groups": level.count,
            "modularity": level.sums.modularity(settings.resolution),
            "resolution": resolution,
            "found_by": level.body,
        }
        for name, level, resolution in zip(names, levels, resolutions, strict=True)
    ]
    count = levels[found].count
    details = {"modularity": rows[found]["modularity"], "communities": count}
    return Outcome(lambda: answer, kept, details=details, count=count, largest=largest, levels=rows)


def _name(height: int) -> str:
    return f"coarser_{height}" if height > 0 else f"finer_{-height}" if height else "community"


LABEL_COLUMNS = tuple(map(_name, range(-2 * MOST_LEVELS, MOST_LEVELS + 1)))
