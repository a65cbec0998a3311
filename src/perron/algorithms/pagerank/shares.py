"""What `personalize` may be: ids, or a share for each id."""

import math
from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from perron.graph.base import GraphData, id_list
from perron.model.errors import InputError, warn
from perron.model.text import quoted

_NUMBER = (Real, Decimal, np.bool_)


def chosen_shares(graph: GraphData, given: Any) -> dict[int, float]:
    """By rising vertex number. Each is above 0, and they have no set total."""
    ids, amounts = _ids_and_amounts(graph, given)
    if not ids:
        raise InputError("personalize is empty. Give at least one id, or None.")
    if amounts is None:
        return dict.fromkeys(sorted(graph.numbers(ids, "--personalize")), 1.0)
    for id, amount in zip(ids, amounts, strict=True):
        if not isinstance(amount, _NUMBER) or not 0 <= float(amount) < math.inf:
            raise InputError(
                f"personalize gives {quoted(id)} the share {amount!r}. Give a number, 0 or more."
            )
    if not (largest := max(map(float, amounts))):
        raise InputError("personalize has only shares of 0. Give some vertex more.")
    parts = defaultdict(list)  # an index may repeat an id
    for id, vertex, amount in zip(ids, graph.find(ids), amounts, strict=True):
        if vertex is None:
            (vertex,) = graph.numbers([id], "--personalize")
        if share := float(amount) / largest:  # so that no sum overflows
            parts[vertex].append(share)
    return {vertex: math.fsum(parts[vertex]) for vertex in sorted(parts)}


def _ids_and_amounts(graph: GraphData, given: Any) -> tuple[list[Any], list[Any] | None]:
    if isinstance(given, Mapping):
        amounts = list(given.values())  # with no number among them, it serves as a set
        return list(given), amounts if any(isinstance(a, _NUMBER) for a in amounts) else None
    if hasattr(given, "index") and hasattr(given, "dtype") and _holds_shares(graph, given):
        return given.index.tolist(), given.tolist()
    return id_list(given), None


def _holds_shares(graph: GraphData, series: Any) -> bool:
    """A pandas Series may be shares by id, or a table's column of ids."""
    index, values = series.index, series.tolist()
    if not values or not any(isinstance(value, _NUMBER) for value in values):
        return False
    has_ids_in_index = None not in graph.find(index.tolist())
    has_ids_in_values = series.dtype.kind != "b" and None not in graph.find(values)
    is_numbered = index.tolist() == list(range(len(values)))
    is_column = index.name is None and (series.name is not None or is_numbered)
    if has_ids_in_index and has_ids_in_values:
        warn(
            f"personalize has ids both as its index and as its values, and is read as "
            f"{'ids' if is_column else 'shares'}. Give .to_dict() for shares, or .tolist() for ids."
        )
    elif has_ids_in_values or (has_ids_in_index and not (is_column and series.dtype.kind in "iu")):
        return not has_ids_in_values
    return not is_column or series.dtype.kind == "f"
