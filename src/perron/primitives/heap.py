"""A heap of vertices by rising key, for kernels: the arrays `keys` and `heap`, and their count.

To add an entry, `rise` from the count and raise it. To take the root, lower the count and `sink`.
"""

from typing import Any

import numpy as np

from perron.engines.native.compiler import helper
from perron.model.arrays import Array

L = np.uint64


@helper
def rise(keys: Array, heap: Array, at: Any, v: Any, key: float) -> None:
    """A node of the heap has four children."""
    while at:
        parent = (at - 1) >> 2
        if keys[L(parent)] <= key:
            break
        keys[L(at)], heap[L(at)], at = keys[L(parent)], heap[L(parent)], parent
    keys[L(at)], heap[L(at)] = key, v


@helper
def sink(keys: Array, heap: Array, count: int) -> None:
    """Fill the root's place with the entry just past the heap's end."""
    v, key, at = heap[count], keys[count], 0
    while 4 * at + 1 < count:
        first = 4 * at + 1
        least, least_key = first, keys[L(first)]
        for child in range(first + 1, min(first + 4, count)):
            if keys[L(child)] < least_key:
                least, least_key = child, keys[L(child)]
        if least_key >= key:
            break
        keys[L(at)], heap[L(at)], at = least_key, heap[L(least)], least
    keys[L(at)], heap[L(at)] = key, v
