"""Modularity from whole numbers, whose sums are the same in any order and on any engine.

Weights are multiplied by a power of two and rounded up, so that all of them add up to about 2^61.
"""

import math
from collections.abc import Callable
from numbers import Real
from typing import NamedTuple

from perron.model.errors import InputError

ONE = 2**61  # shares of the total are counted in such parts

Scale = tuple[float, float]  # two factors: for the tiniest weights, one would be infinite


class Sums(NamedTuple):
    """Of one labelling."""

    total: int  # the weight of all arcs
    inside: int  # of those between equal labels
    expected: int  # the share that would be inside by chance, in parts of ONE

    def modularity(self, resolution: float) -> float | None:
        """None where no edge has any weight."""
        return self.inside / self.total - self.expected / ONE * resolution if self.total else None


def scale_of(largest: float, arcs: int, total_at: Callable[[Scale], int]) -> Scale:
    """The largest weight gives a safe scale, and the total at that scale gives the finest."""

    def factors(power: int) -> Scale:
        return 2.0 ** (power // 2), 2.0 ** (power - power // 2)

    safe = 61 - math.frexp(largest)[1] - arcs.bit_length()
    return factors(safe + 61 - total_at(factors(safe)).bit_length())


def check_resolution(resolution: float) -> float:
    if not isinstance(resolution, Real) or not 0 <= float(resolution) < math.inf:
        raise InputError(f"--resolution must be a finite number from 0 up, not {resolution!r}.")
    return float(resolution)
