"""What --size and --color name: a vertex attribute, or a score that is computed for the picture."""

from typing import NamedTuple

import pyarrow as pa

from perron.algorithms.catalog import algorithms
from perron.graph.graph import Graph
from perron.io.columns import fold
from perron.model.arrays import is_number
from perron.model.errors import InputError
from perron.model.text import listed, quoted


class Measure(NamedTuple):
    column: str
    algorithm: str | None = None  # None for an attribute
    names_groups: bool = False  # its values are ids that stand for groups, as Leiden's are


PAGERANK = Measure("pagerank", "pagerank")
LEIDEN = Measure("community", "leiden", names_groups=True)


def measure_named(given: str, option: str, graph: Graph) -> Measure:
    """An attribute comes first, so that a score made with other parameters can be drawn."""
    attributes = {name: Measure(name) for name in graph._data.vertex_attributes}
    scores: dict[str, Measure] = {}
    for name, (algorithm, _) in algorithms().items():
        if algorithm.is_score:
            for column in algorithm.columns[1:]:
                scores[column] = Measure(column, name, column in algorithm.vertex_columns)
            scores.setdefault(name, scores[algorithm.order.by])
    for name, measure in (*attributes.items(), *scores.items()):
        if fold(name) == fold(str(given)):
            return measure
    raise InputError(
        f"{option} {quoted(given)} is neither a score nor a vertex attribute. "
        f"Choose from {listed([*attributes, *sorted(scores)], 60)}."
    )


def check_size(size: Measure, graph: Graph) -> None:
    if size.names_groups or not (size.algorithm or is_number(_type_of(size, graph))):
        raise InputError(f"--size needs numbers, and {quoted(size.column)} has none. Try --color.")


def _type_of(attribute: Measure, graph: Graph) -> pa.DataType:
    tables = graph._as_tables()
    return tables.db.engine.schema(tables.vertex_table).field(attribute.column).type
