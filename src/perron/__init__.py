"""Graph analytics from raw files to proven rankings, on one machine or on Apache Spark.

Only the names in `__all__` are public. Each is imported when it is first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from perron.model.errors import InputError, PerronError, PerronWarning
from perron.model.version import __version__

if TYPE_CHECKING:
    from perron.algorithms.degrees import degrees
    from perron.algorithms.info import info
    from perron.algorithms.pagerank import pagerank
    from perron.builders.edges import build_edges
    from perron.graph.graph import Graph, read
    from perron.run.result import Result

_HOMES = {
    "Graph": "graph.graph",
    "Result": "run.result",
    "build_edges": "builders.edges",
    "degrees": "algorithms.degrees",
    "info": "algorithms.info",
    "pagerank": "algorithms.pagerank",
    "read": "graph.graph",
}

__all__ = [
    "Graph",
    "InputError",
    "PerronError",
    "PerronWarning",
    "Result",
    "__version__",
    "build_edges",
    "degrees",
    "info",
    "pagerank",
    "read",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'perron' has no attribute {name!r}")
    return getattr(importlib.import_module(f"perron.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
