"""How far the ranks can be from the exact ones, and which places that proves.

A step shrinks L1 distances by the damping d. So if the last step moved the ranks by `change` and
its own rounding error is at most r, they lie within (d * change + r) / (1 - d) of the fixed point.
A sum of k non-negative floats, in any order, is off by at most about k * 2^-53 of itself; r allows
twice that. Rescaling at most doubles the relative error.

None of this asks where the step began, if only at ranks that are not negative. The sinks' sum is
charged at what they hold after the step. They held at most `change` more before it, and the
allowance on `change` for its own rounding is wide enough for that too.
"""

import math
from dataclasses import dataclass

from perron.algorithms.pagerank.walk import Walk
from perron.model.errors import warn
from perron.model.text import counted
from perron.run.proof import prove, rounded_up
from perron.run.rows import Rows
from perron.run.steps import Findings, Round

MOST_ITERATIONS = 10_000  # by default
_EPSILON = 2.0**-52
_OTHER_ROUNDINGS = 8  # the products and quotients around each sum, and in a share of the jump


def enough_iterations(damping: float, tolerance: float) -> int:
    """The change after k steps is at most 2 d^(k-1); the total is at least (1 - d) of the start."""
    if damping == 0:
        return 1
    shrink = math.log(tolerance) + 2 * math.log(1 - damping) - math.log(8)
    return min(max(math.ceil(shrink / math.log(damping)), 0) + 2, MOST_ITERATIONS)


@dataclass(frozen=True)
class ErrorBound:
    walk: Walk
    tolerance: float | None
    max_change: float | None = None  # stops the run in the tolerance's place

    def judge(self, done: Round) -> None:
        walk, d, total = self.walk, self.walk.damping, done.details["total"]
        change = (done.change or 0.0) * (1 + walk.vertices * _EPSILON)
        rounding = (
            _EPSILON * (done.details.pop("rounded_terms") + _OTHER_ROUNDINGS) * (total + change)
        )
        error = (d * change + rounding) / (1 - d)
        if walk.convention == "standard" or not total:
            share = error
        elif walk.convention == "classic":
            share = error / max(total - error, (1 - d) * walk.mass)
        else:
            share = 2 * error / total + walk.vertices * _EPSILON
        done.details["error_bound"] = share
        if self.tolerance is not None and share <= self.tolerance:
            done.stop = "converged"
        if self.max_change is not None and (done.max_change or 0.0) < self.max_change:
            done.stop = "converged"

    def conclude(self, rows: Rows, last: Round, iterations: int) -> Findings:
        walk = self.walk
        # Before any step, all that is known is the total that the exact ranks can have.
        unmoved = 2 / (1 - walk.damping) if walk.convention == "classic" else 2.0
        share = last.details.get("error_bound", unmoved)
        total = last.details["total"] * walk.scale(last.details["total"])
        proven, places = prove(rows, "pagerank", share * total, "ranks")

        steps = counted(iterations, "iteration")
        opening = f"converged in {steps}" if last.stop == "converged" else f"ran {steps}"
        if self.max_change is not None and last.stop == "converged":
            opening = f"ran {steps}, until no rank moved by {self.max_change:g}"
        elif self.max_change is not None:
            opening = f"did not converge in {steps}"
            warn(
                f"PageRank {opening}: a rank still moved by {self.max_change:g} or more. "
                "Raise --max-change or --max-iterations."
            )
        elif last.stop == "max_iterations":
            opening = f"did not converge in {steps}"
            stuck = (last.change or 0) * walk.damping / (1 - walk.damping) < share * total / 10
            remedy = (
                "Rounding allows no less: raise --tolerance" if stuck else "Raise --max-iterations"
            )
            warn(
                f"PageRank {opening}: its error bound is {rounded_up(share)}, above the "
                f"tolerance of {self.tolerance:g}. {remedy}."
            )
        sentence = f"PageRank {opening}; the error bound is {rounded_up(share)} of the total rank."
        return Findings({"proven_places": proven}, [sentence, places], share)
