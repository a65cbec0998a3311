"""Columns that were kept apart from a table's own: a pandas index, and folder names."""

import re
from collections.abc import Sequence

import pyarrow as pa

from perron.io.columns import fold, free_name
from perron.io.options import Wanted

_NAMES_EDGES = re.compile(r"(?i)(?:edge|link|row)s?(?:.?(?:id|no|number|index))?")


def unrivalled(names: list[str], folders: Sequence[str], wanted: Wanted) -> list[str]:
    """Beside a column src, the folder source=web is no second source."""
    own = {fold(name) for name in names if name not in folders}
    for role in wanted.ids:
        if role.given is None and own & set(role.known):
            rivals = [name for name in folders if fold(name) in role.known]
            names = [free_name(name, names) if name in rivals else name for name in names]
    return names


def index_placed(
    names: list[str], types: list[pa.DataType], levels: Sequence[str], wanted: Wanted
) -> list[int]:
    """The columns' order: an index first where it holds ids, and last where it does not."""
    order = list(range(len(names)))
    index = [names.index(name) for name in levels if name in names]
    others = [at for at in order if at not in index]
    if not index or not wanted.ids or any(role.position is not None for role in wanted.roles):
        return order
    if not wanted.is_edges or len(others) < 2:
        return index + others
    own, first, second = (types[at] for at in (index[0], *others[:2]))
    is_timed = pa.types.is_temporal(own) and not pa.types.is_temporal(first)
    if is_timed or _NAMES_EDGES.fullmatch(names[index[0]]):
        return others + index
    return index + others if len(index) > 1 or own == first != second else order
