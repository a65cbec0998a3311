"""A hop for a strip of columns, on arrays.

The tiles' sum reads and writes a row for each arc, once for each direction. Here a vertex pulls
its neighbours' rows into one that stays in the cache, and is scaled in the same pass.
"""

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from perron.algorithms.embed import OVERFLOW, Method, rounds_of
from perron.engines.native.compiler import kernel
from perron.engines.native.intrinsics import prefetch
from perron.graph.arrays import csr
from perron.graph.arrays.graph import ArrayGraph
from perron.model.arrays import Array
from perron.model.errors import InputError
from perron.run.steps import Rounds, State, reads

WIDTH = 16
L = np.uint64
_AHEAD = 12
_LINE = 8  # floats in a cache line


def _around(graph: ArrayGraph) -> csr.Csr:
    return csr.both_ways(graph.edges, graph.vertex_count, graph.threads, loops=1 + graph.directed)


@reads(_around)
def steps(method: Method, graph: ArrayGraph, state: State | None) -> Rounds:
    rows, count = graph.view(_around), graph.vertex_count
    given = rows.offsets, rows.neighbours, np.empty(0) if rows.weights is None else rows.weights
    buffers, tasks = [_on_cache_lines(count * WIDTH) for _ in range(2)], rows.tasks()

    def hop(arrays: tuple[Any, ...], task: tuple[int, int]) -> bool:
        return _hop(*task, *given, *arrays)

    def fill(columns: Array, first: int) -> None:
        signs, (x, y) = method.signs(range(first, first + WIDTH), count).ravel(), buffers
        farthest, *nearer = method.farthest_first()
        np.multiply(signs, farthest, out=x)
        for at, weight in enumerate([*nearer, 0.0]):
            answer = columns if at == len(nearer) else columns[:0]
            if not all(graph.threads.map(partial(hop, (x, weight, signs, y, answer)), tasks)):
                raise InputError(OVERFLOW)
            x, y = y, x

    return rounds_of(method, count, WIDTH, fill, state)


def _on_cache_lines(length: int) -> Array:
    room = np.empty(length + _LINE)
    return room[-room.ctypes.data // 8 % _LINE :][:length]


@intrinsic  # type: ignore[untyped-decorator]
def _add_row(typing: Any, sums: Any, values: Any, start: Any, weight: Any) -> Any:
    """sums += weight * values[start : start + WIDTH]. Numba would unroll so short a loop."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        row = ir.VectorType(ir.DoubleType(), WIDTH)
        near, far = (
            context.make_array(signature.args[at])(context, builder, arguments[at]).data
            for at in (0, 1)
        )
        near = builder.bitcast(near, row.as_pointer())
        far = builder.bitcast(builder.gep(far, [arguments[2]]), row.as_pointer())
        factor = ir.Constant(row, None)
        for lane in range(WIDTH):
            factor = builder.insert_element(factor, arguments[3], ir.IntType(32)(lane))
        term = builder.fmul(builder.load(far, align=8, typ=row), factor)
        builder.store(builder.fadd(builder.load(near, align=8, typ=row), term), near, align=8)

    return types.void(sums, values, types.int64, types.float64), emit


@kernel
def _hop(
    first: int,
    end: int,
    offsets: Array,
    neighbours: Array,
    weights: Array,
    x: Array,
    own: float,
    signs: Array,
    y: Array,
    columns: Array,
) -> bool:
    """y = P x + own * signs; or given `columns`, those = P x. False if weights overflow."""
    sums, last = np.zeros(WIDTH), len(neighbours) - 1
    for v in range(first, end):
        strength = 0.0
        for i in range(offsets[v], offsets[v + 1]):
            ahead = np.int64(neighbours[L(min(i + _AHEAD, last))]) * WIDTH
            prefetch(x, ahead)
            prefetch(x, ahead + _LINE)
            weight = weights[L(i)] if len(weights) else 1.0
            _add_row(sums, x, np.int64(neighbours[L(i)]) * WIDTH, weight)
            strength += weight
        if strength == np.inf:
            return False
        strength = strength if strength else 1.0
        for k in range(len(columns)):
            columns[L(k), L(v)] = sums[L(k)] / strength
        for k in range(0 if len(columns) else WIDTH):
            y[L(v * WIDTH + k)] = sums[L(k)] / strength + own * signs[L(v * WIDTH + k)]
        for k in range(WIDTH):
            sums[k] = 0
    return True
