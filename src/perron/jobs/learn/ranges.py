"""Checks that a hyperparameter is a number in its range."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from perron.model.errors import InputError


def each_within(option: str, given: Any, low: float, high: float = math.inf) -> list[Any]:
    """One value or several, such as a NumPy array of them, each checked."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(given) if is_several else [given]
    return list(dict.fromkeys(within(option, value, low, high) for value in values or [None]))


def within(option: str, value: Any, low: float, high: float = math.inf) -> Any:
    """The value as a Python number. Where `low` is an integer, so must it be."""
    is_whole = isinstance(low, int)
    is_number = isinstance(value, Integral if is_whole else Real)
    if not is_number or not low <= value <= high or math.isinf(value):
        span = f"from {low:g} to {high:,}" if high < math.inf else f"of at least {low:g}"
        raise InputError(f"{option} must be a {'whole ' * is_whole}number {span}, not {value}.")
    return int(value) if is_whole else float(value)


def checked_seed(seed: int) -> int:
    return int(within("--seed", seed, 0, 2**31 - 1))
