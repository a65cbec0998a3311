"""The sum along tiles, fused with what an algorithm does next while the sums are in the cache."""

import math
from collections.abc import Callable

import numpy as np

from perron.engines.native.scratch import Scratch
from perron.engines.native.threads import Done, Threads
from perron.graph.arrays.tiles import Tiles
from perron.model.arrays import Array


class Sweep:
    """`row` is the shape of one vertex's values: () or (width,)."""

    def __init__(self, tiles: Tiles, threads: Threads, row: tuple[int, ...] = ()) -> None:
        self.blocks, self._tiles = tiles.blocks(), tiles
        shape = (min(1 << tiles.bits, tiles.vertices), *row)
        self._scratch = Scratch(lambda: np.empty(shape), threads, math.prod(shape), len(tiles.arcs))

    def __call__(self, values: Array, work: Callable[[slice, Array], Done]) -> list[Done]:
        """Give `work` each block of vertices, with the sums of the values that its arcs bring."""

        def task(block: slice, sums: Array) -> Done:
            sums.fill(0)
            self._tiles.add_block(block, values, sums)
            return work(block, sums)

        return self._scratch.map(task, self.blocks)
