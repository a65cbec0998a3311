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
    if series.dtype.kind == "b" or (series.dtype.kind == "f" and graph.find(values[:1]) == [None]):
        return True
    labels = index.tolist()
    is_numbered = labels == list(range(len(labels)))
    # value_counts() calls its result count.
    is_column = index.name is None and (is_numbered or series.name not in (None, "count"))
    if None in graph.find(labels):
        return not is_column and None in graph.find(values)  # if so, the error names the index
    could_be_ids = None not in graph.find(values)
    is_shares = not (is_column and (could_be_ids or is_numbered))
    if could_be_ids or (is_column and is_shares):
        warn(
            "personalize could be ids or shares by id, and is read as "
            f"{'shares' if is_shares else 'ids'}. Give .to_dict() for shares, or .tolist() for ids."
        )
    return is_shares
