"""A walk for each source. They differ only in where they jump to, and are judged by the worst."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from perron.algorithms.pagerank.bound import ErrorBound
from perron.algorithms.pagerank.walk import Shape, Sums, Walk
from perron.model.text import counted
from perron.run.rows import Rows
from perron.run.steps import Answer, Findings, Round, State


@dataclass(frozen=True)
class Walks:
    sources: list[int]  # in rising order
    bound: ErrorBound  # of a walk with one chosen vertex

    @property
    def walk(self) -> Walk:
        return self.bound.walk

    def jumps(self, sums: Sequence[Sums]) -> list[float]:
        return [self.walk.jump(one.sunk) for one in sums]

    def round(
        self,
        sums: Sequence[Sums],
        shape: Shape,
        state: State,
        answer: Callable[[list[float]], Answer],
    ) -> Round:
        """`answer` is given each ranking's scale."""
        return Round(
            lambda: answer([self.walk.scale(one.total) for one in sums]),
            state,
            max(one.change for one in sums),
            max(one.max_change for one in sums),
            {"total": 1.0, "each": [self.walk.round(one, shape, {}, str) for one in sums]},
        )

    def judge(self, done: Round) -> None:
        for one in done.details["each"]:
            self.bound.judge(one)
        worst = max(done.details["each"], key=lambda one: one.details["error_bound"])
        done.details, done.stop = worst.details, worst.stop

    def conclude(self, rows: Rows, last: Round, iterations: int) -> Findings:
        # The proven places would be those of all the rankings mixed, so they are left out.
        mixed = self.bound.conclude(rows, last, iterations)
        opening = f"Ranked the vertices from {counted(len(self.sources), 'source')}."
        return Findings({}, [opening, mixed.sentences[0]], mixed.error_bound)
