"""The one allocator of arrays that have a cell for each edge."""

import numpy as np
from numpy.typing import DTypeLike

from perron.model.arrays import Array


def allocate(length: int, kind: DTypeLike = np.float64) -> Array:
    """Its content is undefined, and room that is never written costs no memory."""
    return np.empty(int(length), kind)


def joined(*parts: Array) -> Array:
    return np.concatenate(parts, out=allocate(sum(map(len, parts)), parts[0].dtype))


def taken(values: Array, places: Array) -> Array:
    """values[places], a part at a time: NumPy would widen all of `places` first."""
    chosen, step = allocate(len(places), values.dtype), 1 << 20
    for at in range(0, len(places), step):
        chosen[at : at + step] = values[places[at : at + step]]
    return chosen
