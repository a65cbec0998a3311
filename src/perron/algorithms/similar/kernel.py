"""From one source at a time, score whoever it reaches in an array of all vertices; keep the best.

The best so far are a heap with the worst on top, which most candidates need only be compared with.
"""

from typing import Any

import numpy as np

from perron.engines.native.compiler import helper, kernel
from perron.engines.native.intrinsics import prefetch
from perron.model.arrays import Array

U = np.uint32
L = np.uint64
F = np.float32
_DENSE, _BLOCK = 12, 256
JACCARD, COSINE, SUM = range(3)


@helper
def _is_worse(value: float, vertex: Any, than: float, other: int) -> bool:
    return bool((value < than) | ((value == than) & (vertex > other)))


@kernel
def _offer(others: Array, values: Array, held: int, vertex: Any, value: float) -> int:
    """Add to a heap, or if it is full replace its worst. Returns how many it then holds."""
    if held < len(others):
        at, held = held, held + 1
        while at and _is_worse(value, vertex, values[(at - 1) >> 1], others[(at - 1) >> 1]):
            others[at], values[at] = others[(at - 1) >> 1], values[(at - 1) >> 1]
            at = (at - 1) >> 1
        others[at], values[at] = vertex, value
    elif _is_worse(values[0], others[0], value, vertex):
        at = 0
        while 2 * at + 1 < held:
            child = 2 * at + 1
            if child + 1 < held:
                child += _is_worse(
                    values[child + 1], others[child + 1], values[child], others[child]
                )
            if _is_worse(value, vertex, values[child], others[child]):
                break
            others[at], values[at], at = others[child], values[child], child
        others[at], values[at] = vertex, value
    return held


@helper
def _sift(
    counts: Array,
    sizes: Array,
    start: int,
    end: int,
    formula: int,
    size: float,
    worst: float,
    met: Array,
) -> int:
    """List a block's vertices if any may beat `worst`; or else clear its counts.

    One test with no branch serves each formula, so that it becomes vector instructions.
    """
    low = worst * (1 - 1e-5)  # far more than single precision loses
    linear, square, fixed, each = F(1), F(0), F(low), F(0)
    if formula == JACCARD:
        linear, fixed, each = F(1 + low), F(low * size), F(low)
    elif formula == COSINE:
        linear, square, fixed, each = F(0), F(1), F(0), F(low * low * size)
    may: Any = False
    for v in range(L(start), L(end)):
        may |= F(counts[v]) * (linear + square * F(counts[v])) > fixed + each * F(sizes[v])
    found = 0
    if may:
        for v in range(L(start), L(end)):
            met[L(found)] = v
            found += counts[v] != 0
    else:
        for v in range(L(start), L(end)):
            counts[v] = 0
    return found


@kernel
def best_overlaps(
    sources: Array,
    costs: Array,
    offsets: Array,
    neighbours: Array,
    holder_offsets: Array,
    holders: Array,
    terms: Array,
    sizes: Array,
    allowed: Array,
    formula: int,
    per_vertex: int,
    unlinked: bool,
    least: int,
    counts: Array,
    met: Array,
    ends: Array,
    others: Array,
    values: Array,
) -> None:
    """A shared neighbour adds its term to a count, which must reach `least`.

    With `per_vertex` 0, keep every later vertex. `ends` gets where each source's rows end.
    """
    end = 0
    for place, u in enumerate(sources):
        own, found = neighbours[offsets[u] : offsets[u + 1]], 0
        # Looking through all vertices, many at once, can cost less than listing those met.
        is_dense = per_vertex > 0 and costs[place] * _DENSE > len(counts)
        for w in own:
            term, first, last = terms[w], holder_offsets[w], holder_offsets[w + 1]
            if not term:
                continue
            if not per_vertex:
                first = last - 1
                while holders[first] > u:  # u is one of them
                    first -= 1
            if is_dense:
                for i in range(L(first), L(last)):
                    counts[U(holders[i])] += term
                continue
            for i in range(L(first), L(last)):
                v = U(holders[i])
                count = counts[v]
                met[L(found)], counts[v] = v, count + term
                found += count == 0
        counts[u] = 0
        if unlinked:
            for w in own:
                counts[w] = 0
        stop = min(end + per_vertex, len(others)) if per_vertex else len(others)
        best, scores, held = others[end:stop], values[end:stop], 0
        size, worst = float(sizes[u]), 0.0
        for start in range(0, len(counts) if is_dense else 1, _BLOCK):
            if is_dense:
                after = min(start + _BLOCK, len(counts))
                found = _sift(counts, sizes, start, after, formula, size, worst, met)
            for j in range(found):
                v = U(met[L(j)])
                count, counts[v] = counts[v], 0
                if count < least:
                    continue
                value = float(count)
                if formula == JACCARD:
                    union = size + sizes[v] - value
                    if value < worst * union:  # most leave here, without a division
                        continue
                    value /= union
                elif formula == COSINE:
                    if value * value < worst * worst * size * sizes[v]:
                        continue
                    value = np.sqrt(value * value / (size * sizes[v]))  # equal ratios, equal bits
                if (worst and _is_worse(value, v, scores[0], best[0])) or not allowed[v]:
                    continue
                if not per_vertex:
                    best[held], scores[held], held = v, value, held + 1
                    continue
                held = _offer(best, scores, held, v, value)
                if held == len(best):
                    worst = scores[0] * (1 - 1e-12)
        ends[place] = end = end + held


@kernel
def push(
    source: int,
    offsets: Array,
    neighbours: Array,
    damping: float,
    tolerance: float,
    cells: Array,
    met: Array,
    queue: Array,
    cursor: Array,
    budget: int,
) -> bool:
    """Pass on what is left at vertices until none has more than `tolerance` for each neighbour.

    A row of `cells` is a vertex's rank, what is left at it, and its count of neighbours (0 until it
    is met). `cursor` is the count met, and the queue's head and length. Returns whether it is done;
    if the `budget` of steps is spent first, call it again.
    """
    found, head, waiting = cursor[0], cursor[1], cursor[2]
    if not waiting:
        for v in met[:found]:
            if cells[v, 1] > tolerance * cells[v, 2]:
                queue[waiting], waiting = v, waiting + 1
        head = 0
    while waiting and budget > 0:
        u, head, waiting = queue[head], head + 1 if head + 1 < len(queue) else 0, waiting - 1
        left, row = cells[u, 1], neighbours[offsets[u] : offsets[u + 1]]
        cells[u, 0], cells[u, 1] = cells[u, 0] + (1 - damping) * left, 0
        steps = max(len(row), 1)
        share, budget = damping * left / steps, budget - steps
        for i in range(steps):
            v = U(row[i] if len(row) else source)  # from a sink, the walk starts again
            if i + 8 < steps:
                prefetch(cells, 3 * np.int64(row[i + 8]))
            if not cells[v, 2]:
                cells[v, 2] = max(offsets[v + 1] - offsets[v], 1)
                met[found], found = v, found + 1
            before, limit = cells[v, 1], tolerance * cells[v, 2]
            cells[v, 1] = before + share
            if before <= limit < before + share:
                tail = head + waiting
                queue[tail if tail < len(queue) else tail - len(queue)] = v
                waiting += 1
    cursor[0], cursor[1], cursor[2] = found, head, waiting
    return bool(waiting == 0)


@kernel
def best_ranks(
    met: Array, cells: Array, allowed: Array, damping: float, others: Array, values: Array
) -> tuple[int, float, bool]:
    """How many it keeps, all that is left, and whether every vertex that can be reached is met.

    A share of what is left at a vertex is sure to stay there, so that counts too.
    """
    held, left, is_whole = 0, 0.0, True
    for v in met:
        left, is_whole = left + cells[v, 1], is_whole and cells[v, 0] > 0
        rank = cells[v, 0] + (1 - damping) * cells[v, 1]
        if allowed[v] and (held < len(others) or rank >= values[0]):
            held = _offer(others, values, held, v, rank)
    return held, left, is_whole


@kernel
def clear(met: Array, cells: Array) -> None:
    for v in met:
        cells[v, 0] = cells[v, 1] = cells[v, 2] = 0


@kernel
def sum_rows(offsets: Array, neighbours: Array, values: Array, sums: Array) -> None:
    for v in range(len(sums)):
        for i in range(offsets[v], offsets[v + 1]):
            sums[v] += values[U(neighbours[L(i)])]
