"""Every algorithm, as its own module declares it."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import NamedTuple

from perron import algorithms as package
from perron.run.result import Result
from perron.run.steps import Algorithm


class Entry(NamedTuple):
    algorithm: Algorithm
    function: Callable[..., Result]


def algorithms() -> dict[str, Entry]:
    names = (f"{package.__name__}.{found.name}" for found in pkgutil.iter_modules(package.__path__))
    return {
        module.ALGORITHM.name: Entry(module.ALGORITHM, getattr(module, module.ALGORITHM.name))
        for module in map(importlib.import_module, names)
        if hasattr(module, "ALGORITHM")
    }
