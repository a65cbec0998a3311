"""How two groupings of the shared ids agree, whatever the groups are called.

A group of B *comes from* the group of A that gives it the most members. A group of A has split if
several come from it. Merges are the same the other way, so a few ids that move make neither.
"""

import math
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.jobs.compare.pairs import Compared, Paired
from perron.model.arrays import Array, to_numpy
from perron.model.text import counted, listed, quoted

_GROUPS_RECORDED, _PARTS_RECORDED = 30, 10


def compared(paired: Paired) -> Compared:
    names = [pc.unique(values).drop_null().sort() for values in paired.values]
    codes = [
        to_numpy(pc.fill_null(pc.index_in(values, labels), 0)).astype(np.int64)
        for values, labels in zip(paired.values, names, strict=True)
    ]
    paired.places = [_places(*side) for side in zip(codes, paired.present, strict=True)]
    shared = paired.shared
    a, b = (side[shared] for side in codes)
    sizes = [np.bincount(a), np.bincount(b)]
    cells, cell_of, counts = np.unique(a << 32 | b, return_inverse=True, return_counts=True)
    ends = [cells >> 32, cells & 0xFFFFFFFF]
    change = np.zeros(len(shared))
    change[shared] = (1 - counts / (sizes[0][ends[0]] + sizes[1][ends[1]] - counts))[cell_of]
    split_count, splits = _splits(ends, counts, names, sizes[0], "into")
    merge_count, merges = _splits(ends[::-1], counts, names[::-1], sizes[1], "from")
    is_same = len(cells) == np.count_nonzero(sizes[0]) == np.count_nonzero(sizes[1])
    counted_by = sizes[0], sizes[1], counts
    nmi, rand = (1.0, 1.0) if is_same else (_nmi(*counted_by), _adjusted_rand(*counted_by))
    facts = {
        "nmi": nmi if len(a) else None,
        "adjusted_rand": rand if len(a) else None,
        "groups_in_a": len(names[0]),
        "groups_in_b": len(names[1]),
        "groups_split": split_count,
        "groups_merged": merge_count,
        "splits": splits,
        "merges": merges,
    }
    sentences = [f"A has {counted(len(names[0]), 'group')} and B has {len(names[1]):,}."]
    if is_same:
        sentences[0] += " The shared ids are grouped alike." * bool(len(a))
    else:
        sentences[0] += (
            f" Their normalised mutual information is {min(nmi, 0.9999):.4g}, where 1 is the same "
            "grouping and 0 unrelated."
        )
        kinds = (split_count, "A split", splits, "into"), (merge_count, "B merged", merges, "from")
        sentences += [_told(*kind) for kind in kinds if kind[0]] or ["No group split or merged."]
    return Compared(pa.array(change, mask=~shared), facts, sentences)


def _places(codes: Array, present: Array) -> Array:
    """Of each id's group by size, where equal sizes share a place."""
    sizes = np.bincount(codes[present], minlength=1)
    places: Array = (1 + np.searchsorted(np.sort(-sizes), -sizes))[codes]
    return places


def _entropy(sizes: Array) -> float:
    shares = sizes[sizes > 0] / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


def _nmi(a: Array, b: Array, both: Array) -> float:
    """The mutual information over the mean of the two entropies."""
    total = _entropy(a) + _entropy(b)
    return max(0.0, 2 * (total - _entropy(both)) / total)


def _adjusted_rand(a: Array, b: Array, both: Array) -> float:
    in_a, in_b, in_both = (int((n * (n - 1) // 2).sum()) for n in (a, b, both))
    pairs = math.comb(int(both.sum()), 2)
    return 2 * (in_both * pairs - in_a * in_b) / ((in_a + in_b) * pairs - 2 * in_a * in_b)


def _splits(
    ends: list[Array], counts: Array, names: list[pa.Array], sizes: Array, word: str
) -> tuple[int, list[dict[str, Any]]]:
    """How many groups of the first side split, and the largest of them with their parts."""
    whole, part = ends
    order = np.lexsort((whole, -counts))
    main = order[np.sort(np.unique(part[order], return_index=True)[1])]  # each part's largest cell
    split = np.flatnonzero(np.bincount(whole[main]) > 1)
    rows = []
    for group in split[np.argsort(-sizes[split], kind="stable")[:_GROUPS_RECORDED]]:
        cells = main[whole[main] == group]
        rows.append(
            {
                "group": names[0][group].as_py(),
                "ids": int(sizes[group]),
                "parts": len(cells),
                word: names[1].take(part[cells[:_PARTS_RECORDED]]).to_pylist(),
                "sizes": counts[cells[:_PARTS_RECORDED]].tolist(),
            }
        )
    return len(split), rows


def _told(count: int, what: str, rows: list[dict[str, Any]], word: str) -> str:
    first = rows[0]
    which = ":" if count == 1 else "; the largest is"
    return (
        f"{counted(count, 'group')} of {what}{which} {quoted(first['group'])} "
        f"({counted(first['ids'], 'id')}), {word} {listed(first[word], 4)}."
    )
