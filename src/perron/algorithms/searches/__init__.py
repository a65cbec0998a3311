"""What betweenness and closeness share: a search from every vertex, or from a sample."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from numbers import Real
from typing import Any

from perron.graph.base import GraphData
from perron.model.checks import check_whole
from perron.model.errors import InputError
from perron.run.proof import prove, rounded_up
from perron.run.rows import Rows
from perron.run.steps import Findings, Round


@dataclass(frozen=True)
class Accuracy:
    error: float | None  # None asks for the exact answer
    confidence: float
    seed: int

    def __post_init__(self) -> None:
        if self.error is not None:
            _check_share("--error", self.error, 0.01)
        _check_share("--confidence", self.confidence, 0.95)
        check_whole("--seed", self.seed, 0, 2**63 - 1)

    def parameters(self) -> dict[str, Any]:
        if self.error is None:
            return {"error": None}
        return {"error": self.error, "confidence": self.confidence, "seed": self.seed}

    def risks(self) -> Iterator[float]:
        """The chance of a miss that each look at a growing sample may take. They add up to all."""
        return ((1 - self.confidence) / (look * (look + 1)) for look in count(1))

    def remedy(self) -> str:
        if self.error is None:
            return "For a quick estimate with a stated error, give --error 0.01."
        return "Sampling to this --error would take longer still: give a larger one."


def rounding(size: int) -> float:
    """Bounds the relative error of an exact score, given the count of vertices and arcs.

    A score is made from positive numbers, in at most four roundings for each of those.
    """
    return (4 * size + 16) * 2.0**-53


def conclude(
    column: str, promise: str, accuracy: Accuracy, data: GraphData, rows: Rows, last: Round
) -> Findings:
    """`promise` says what a sampled run has kept."""
    facts = dict(last.details)
    bound = facts.pop("error_bound")
    proven, places = prove(rows, column, 2 * bound)
    name, score = column.capitalize(), "score"
    if column == "closeness" and rows.count:  # the bound is not that of harmonic
        score, places = column, places.replace("That", "By closeness, that", 1)
    if facts["exact"]:
        why = "" if accuracy.error is None else ", which was quicker than sampling"
        sentence = f"{name} is exact{why}; rounding moves no {score} by over {rounded_up(bound)}."
    else:
        sentence = f"With {100 * accuracy.confidence:.10g}% confidence, {promise}."
    sentences = [sentence, places] if rows.count else [places]
    if weight := data.weight:
        # What an expression gave is named weight too, and no option can refer to that.
        is_column = weight.isidentifier() and not weight.startswith("weight")
        sentences.append(
            "The weight was taken as a cost: more means farther. "
            f"For a strength, invert it, as in --weight '1 / {weight if is_column else 'calls'}'."
        )
    return Findings(facts | {"proven_places": proven}, sentences, bound)


def _check_share(option: str, value: Any, example: float) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise InputError(f"{option} must be above 0 and below 1, such as {example}, not {value!r}.")
