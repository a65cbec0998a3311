"""R-MAT: each edge picks a quadrant of the adjacency matrix, then one of that, down to a cell.

D. Chakrabarti, Y. Zhan and C. Faloutsos, R-MAT: A Recursive Model for Graph Mining, 2004.
Only PCG64's raw stream is used: NumPy's distributions may change between its releases.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.uint64]

MAX_SCALE = 32  # an edge is one word: the source in its high half, the destination in its low half
_PERCENTAGES = (57, 19, 19, 5)  # Graph500's a, b, c and d
_LEVELS_A_DRAW = 3
_ODD_MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x9E3779B97F4A7C15)


def draw_edges(scale: int, count: int, seed: int, chunk: int) -> Numbers:
    """`count` independent edges. Each chunk of a graph has a random stream of its own."""
    stream = np.random.PCG64([chunk, seed])
    outcomes = _outcomes()
    sources, destinations = np.zeros((2, count), np.uint32)
    for level in range(0, scale, _LEVELS_A_DRAW):
        levels = min(_LEVELS_A_DRAW, scale - level)
        words = stream.random_raw((count + 1) // 2).astype("<u8", copy=False).view("<u4")[:count]
        drawn = outcomes.take(words % len(outcomes))
        for ends, bits in ((sources, drawn >> _LEVELS_A_DRAW), (destinations, drawn)):
            ends <<= levels
            ends |= bits & ((1 << levels) - 1)
    # Unscrambled, the hubs would be the lowest numbers, and would flatter every cache.
    high, low = (scramble(ends.astype(np.uint64), scale, seed) for ends in (sources, destinations))
    return (high << np.uint64(32)) | low


def scramble(numbers: Numbers, bits: int, seed: int) -> Numbers:
    """A seeded permutation of the numbers below 2**bits: every step can be undone."""
    keys = np.random.PCG64(seed).random_raw(len(_ODD_MULTIPLIERS))
    mixed = numbers.copy()
    for key, multiplier in zip(keys, _ODD_MULTIPLIERS, strict=True):
        mixed += key
        mixed *= np.uint64(multiplier)
        mixed &= np.uint64((1 << bits) - 1)
        mixed ^= mixed >> ((bits + 1) // 2)
    return mixed


@cache
def _outcomes() -> NDArray[np.uint8]:
    """Three levels' source bits over their destination bits, each as often as it is likely."""
    quadrants = np.repeat(np.arange(4, dtype=np.uint8), _PERCENTAGES)
    one_level = ((quadrants >> 1) << _LEVELS_A_DRAW) | (quadrants & 1)
    outcomes = np.zeros(1, np.uint8)
    for _ in range(_LEVELS_A_DRAW):
        outcomes = np.bitwise_or.outer(outcomes << 1, one_level).ravel()
    return outcomes
