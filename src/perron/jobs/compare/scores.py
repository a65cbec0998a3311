"""How two lists of scores agree: in their order, at their top, and in their scale.

Kendall's tau-b takes O(n log n): with the pairs in the order of A, the discordant ones are the
inversions of B. W. Knight, A Computer Method for Calculating Kendall's Tau with Ungrouped Data,
1966.
"""

import math
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.engines.native.compiler import kernel
from perron.jobs.compare.pairs import Compared, Paired, first_rows
from perron.model.arrays import Array, to_numpy
from perron.model.text import cell, quoted

_TOPS = (10, 100, 1000)
_PROPORTIONAL = 1e-3  # the L1 distance, as a share, that rounding and early stops may leave


def compared(paired: Paired) -> Compared:
    a, b = (to_numpy(pc.fill_null(values, 0)) for values in paired.values)
    paired.places = [
        _places(x if paired.is_ascending else -x, present)
        for x, present in zip((a, b), paired.present, strict=True)
    ]
    shared = paired.shared
    with np.errstate(invalid="ignore", over="ignore"):
        change = np.where(a == b, 0, b - a)  # infinity has not moved from infinity
    facts = _correlations(*(places[shared] for places in paired.places))
    facts["changed"] = int(np.count_nonzero(change[shared]))
    facts["factor"] = factor = _factor(a[shared] * 1.0, b[shared] * 1.0)
    facts["top_overlap"] = overlaps = _overlaps(paired.places)
    sentences = []
    if facts["changed"]:
        at = int(np.where(shared, np.abs(change), -1).argmax())
        sentences.append(
            f"{facts['changed']:,} of the scores differ. {quoted(paired.ids[at].as_py())} moved "
            f"most: from {cell(a[at].item())} (place {paired.places[0][at]:,}) "
            f"to {cell(b[at].item())} (place {paired.places[1][at]:,})."
        )
        sentences += _agreement(facts["kendall_tau"], overlaps)
    elif shared.any():
        sentences.append("Every shared id has the same score in both.")
    if factor is not None:
        sentences.append(_scaled(factor, int(shared.sum())))
    return Compared(pa.array(change, mask=~shared), facts, sentences)


def _places(keys: Array, present: Array) -> Array:
    """Equal scores share the best of their places: 1, 2, 2, 4. An absent id has 0."""
    rows = np.flatnonzero(present)
    order = rows[np.argsort(keys[rows])]
    rising, places = keys[order], np.zeros(len(keys), np.int64)
    is_first = np.concatenate([[True], rising[1:] != rising[:-1]])[: len(order)]
    places[order] = np.maximum.accumulate(np.where(is_first, np.arange(1, len(order) + 1), 0))
    return places


def _correlations(a: Array, b: Array) -> dict[str, Any]:
    """Of the shared ids' places. There is none where all of one side are equal."""
    pairs, sizes = len(a) * (len(a) - 1) // 2, [np.bincount(a), np.bincount(b)]
    tied_a, tied_b = map(_pairs_within, sizes)
    if pairs in (tied_a, tied_b):
        return {"kendall_tau": None, "spearman": None}
    keys = np.sort(a << 32 | b)
    tied_in_both = _pairs_within(np.diff(np.flatnonzero(np.diff(keys, prepend=-1, append=-1))))
    discordant = _inversions(keys & 0xFFFFFFFF, np.zeros(len(sizes[1]) + 1, np.int32))
    lead = pairs - tied_a - tied_b + tied_in_both - 2 * discordant
    x, y = ((np.cumsum(n) - n / 2 - len(a) / 2)[p] for n, p in zip(sizes, (a, b), strict=True))
    return {
        "kendall_tau": lead / math.sqrt((pairs - tied_a) * (pairs - tied_b)),
        "spearman": float((x * y).sum() / math.sqrt((x * x).sum() * (y * y).sum())),
    }


def _pairs_within(sizes: Array) -> int:
    return int((sizes * (sizes - 1) // 2).sum())


@kernel
def _inversions(places: Array, tree: Array) -> int:
    """How many earlier places are larger than each, from a Fenwick tree of those seen."""
    total = 0
    for seen in range(len(places)):
        total += seen
        at = places[seen]
        while at > 0:
            total -= tree[at]
            at &= at - 1
        at = places[seen]
        while at < len(tree):
            tree[at] += 1
            at += at & -at
    return total


def _overlaps(places: list[Array]) -> list[dict[str, int]]:
    a, b = (first_rows(side, side > 0, _TOPS[-1] + 1) for side in places)
    tops = [k for k in _TOPS if k < min(len(a), len(b))]
    return [{"top": k, "shared": len(np.intersect1d(a[:k], b[:k]))} for k in tops]


def _agreement(tau: float | None, overlaps: list[dict[str, int]]) -> list[str]:
    sentences = []
    if tau == 1:
        sentences.append("The order is the same.")
    elif tau is not None:
        shown = min(tau, 0.9999)  # rounding must not claim the same order
        sentences.append(
            f"Kendall's tau is {shown:.4g}, where 1 is the same order and 0 unrelated."
        )
    if shares := [f"{row['shared']:,} of the top {row['top']:,}" for row in overlaps[:2]]:
        sentences.append(f"{' and '.join(shares)} are the same ids.")
    return [" ".join(sentences)] if sentences else []


def _factor(a: Array, b: Array) -> float | None:
    """The constant, other than 1, that turns A into B."""
    with np.errstate(all="ignore"):
        factor = b.sum() / a.sum()
        fits = np.abs(b - factor * a).sum() < _PROPORTIONAL * np.abs(b).sum()
    is_other = abs(factor - 1) > 10 * _PROPORTIONAL
    return float(factor) if fits and is_other and np.count_nonzero(a) > 1 else None


def _scaled(factor: float, count: int) -> str:
    larger, smaller, times = ("B", "A", factor) if abs(factor) > 1 else ("A", "B", 1 / factor)
    which = ", the number of ids" * math.isclose(times, count, rel_tol=_PROPORTIONAL)
    return (
        f"{larger} is {smaller} times {times:,.6g}{which}, so they differ only in scale. For "
        "PageRank, --convention sets that: standard sums to 1, graphx to N, classic to at most N."
    )
