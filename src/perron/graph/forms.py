"""The one place that knows which form of a graph each engine holds."""

from functools import partial
from typing import Any, cast

from perron.engines import machine
from perron.graph.base import GraphData
from perron.graph.recipe import Recipe
from perron.io.backend import Backend


def load(recipe: Recipe, backend: Backend) -> tuple[GraphData, int]:
    """The graph, and its number of edges before any were merged.

    Each form imports its libraries only when it is used.
    """
    if backend.settings.engine == "native":
        from perron.graph.arrays.load import load_arrays

        backend.holds_graph = True
        return load_arrays(recipe, backend.threads, backend.memory_limit or machine.free_memory())
    if backend.settings.engine == "spark":
        from perron.graph.spark.load import load_on_spark

        return load_on_spark(recipe, cast(Any, backend))
    from perron.graph.tables.load import load_tables, number_inputs

    return load_tables(recipe, backend.sql, partial(number_inputs, recipe, backend.stage))
