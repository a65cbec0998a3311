"""How the part looks: radii, colours and their legend, the lines' ink, and which labels fit."""

from collections import Counter
from typing import Any

import numpy as np
from rich.cells import cell_len

from perron.jobs.drawing.layout import SHEET, lay_out
from perron.jobs.drawing.measures import Measure
from perron.jobs.drawing.selection import Part
from perron.model.arrays import Array, is_number
from perron.model.scene import Circles, Key, Lines
from perron.model.text import page_cell

PALETTE = (
    *("#3b7dd8", "#f08a24", "#2fa866", "#e0475b", "#9561d0", "#17b1c4"),
    *("#d9b310", "#e377c2", "#96603f", "#8fbf2f", "#31488f", "#a12a6b"),
    *("#8fbcf2", "#f7b98a", "#86d6ae", "#f29ba6", "#c3a6ea", "#1d6b63", "#77751f", "#b8430f"),
)
RAMP = ("#f2cf4a", "#8fcb55", "#2fae84", "#27869a", "#3d5a9e", "#4b1f78")
GREY = "#aab1bb"

_MOST_CODES = 12  # distinct integers of an attribute that are categories, not amounts
_LONGEST_LABEL = 28
_LARGEST_RADIUS = 30
_COVERED = 0.07  # the most of the sheet that circles take


def circles_of(part: Part, color: Measure) -> tuple[Circles, list[Key]]:
    ids = [repr(id) if isinstance(id, float) else page_cell(id) for id in part.ids]
    names = [
        id if label == own else page_cell(label) or id
        for id, own, label in zip(ids, part.ids, part.labels, strict=True)
    ]
    keys, legend = _colors(part, color, names)
    radii = _radii(part.sizes)
    x, y = _places(part, radii)
    labels = [shortened(name) for name in names]
    above_least = radii - radii.min(initial=_LARGEST_RADIUS)
    fonts = np.round(11 + 7 * (above_least / above_least.max(initial=8)) ** 1.3, 1)
    widths = np.array([cell_len(label) for label in labels]) * fonts * 0.54
    # On a large circle, a label cannot be taken for a neighbour's. It would hide a small one.
    are_above = radii < fonts * 0.95
    middles = y - are_above * (radii + fonts * 0.6)
    leaders = np.unique(keys, return_index=True)[1].tolist()
    circles = Circles(
        id=ids,
        name=names,
        label=labels,
        x=x.round(1).tolist(),
        y=y.round(1).tolist(),
        radius=radii.tolist(),
        key=keys,
        font=fonts.tolist(),
        label_above=are_above.astype(int).tolist(),
        label_width=widths.round(1).tolist(),
        label_zoom=_label_zooms(x, y, radii, middles, widths, fonts, leaders).round(2).tolist(),
    )
    return circles, legend


def _places(part: Part, radii: Array) -> Array:
    """Laid out in the order of the ids, so that another --size moves no vertex far."""
    order, numbers = np.argsort(part.numbers), dict[Any, int]()
    groups = [numbers.setdefault(part.communities[v], len(numbers)) for v in order]
    back = np.argsort(order)
    places = lay_out(back[part.src], back[part.dst], part.weights, np.array(groups), radii[order])
    return places[:, back]


def shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


def lines_of(part: Part) -> Lines:
    """The strongest last, so that they lie on top. The more lines, the fainter each is."""
    order = np.lexsort((-np.minimum(part.src, part.dst), part.weights))
    weights = part.weights[order]
    strength = np.zeros(len(weights))
    if len(weights) and weights[0] < weights[-1]:
        strength = ((weights - weights[0]) / (weights[-1] - weights[0])) ** 0.7
    crowd = max(len(weights), 1)
    opacity, width = np.clip(9 / crowd**0.5, 0.05, 0.6), np.clip(4 / crowd**0.22, 0.5, 1.3)
    return Lines(
        src=part.src[order].tolist(),
        dst=part.dst[order].tolist(),
        weight=[float(f"{weight:.6g}") for weight in weights],
        width=(width + 4 * strength).round(1).tolist(),
        opacity=(opacity + (0.7 - opacity) * strength).round(2).tolist(),
    )


def _radii(sizes: Array) -> Array:
    """The area shows the size, down to a least radius. Negative sizes count from the lowest."""
    sizes = np.nan_to_num(sizes / 2 - np.nanmin(sizes, initial=0) / 2)
    shares = sizes / sizes.max() if sizes.any() else np.ones(len(sizes))
    room = _COVERED * SHEET.prod() * min(1, len(sizes) / 150 + 0.03)
    largest = min(_LARGEST_RADIUS, np.sqrt(room / np.pi / max(shares.sum(), 1)))
    least = np.clip(60 / np.sqrt(len(sizes) + 1), 1.5, 3.5)
    radii: Array = np.round(np.maximum(largest * np.sqrt(shares), least), 1)
    return radii


def _colors(part: Part, color: Measure, names: list[str]) -> tuple[list[int], list[Key]]:
    """Each circle's place in the legend, and the legend."""
    values: list[Any] = [None if v != v else v for v in part.colors.to_pylist()]  # NaN is missing
    if is_number(part.colors.type) and not color.names_groups:
        values = [float(page_cell(v)) if isinstance(v, float) else v for v in values]  # as shown
        known = set(values) - {None}
        are_codes = all(isinstance(v, int) for v in known) and len(known) <= _MOST_CODES
        if color.algorithm or not are_codes:
            return _keyed(*_ranges(values, known), "no value")
    texts = [None if value is None else str(value) for value in values]
    counts = Counter(text for text in texts if text is not None)
    shown = [text for text, _ in counts.most_common(len(PALETTE))]
    if color.names_groups and counts and max(counts.values()) > 1:
        shown = [text for text in shown if counts[text] > 1]
    titles = [names[texts.index(t)] if color.names_groups else page_cell(t) for t in shown]
    places = [shown.index(text) if text in shown else None for text in texts]
    rest = "others" if len(counts) > len(shown) else "no value"
    return _keyed(places, list(zip(PALETTE, titles, strict=False)), rest)


def _ranges(values: list[Any], known: set[Any]) -> tuple[list[int | None], list[tuple[str, str]]]:
    """Classes with about as many distinct values each, the highest first."""
    distinct, count = sorted(known, reverse=True), min(len(RAMP), len(known))
    classes = [
        distinct[len(known) * at // count : len(known) * (at + 1) // count] for at in range(count)
    ]
    place = {value: at for at, inside in enumerate(classes) for value in inside}
    keys = []
    for at, inside in enumerate(classes):
        shade = RAMP[-1 - at * (len(RAMP) - 1) // max(count - 1, 1)]
        keys.append(
            (shade, " to ".join(dict.fromkeys([page_cell(inside[-1]), page_cell(inside[0])])))
        )
    return [place.get(value) for value in values], keys


def _keyed(
    places: list[int | None], keys: list[tuple[str, str]], rest: str
) -> tuple[list[int], list[Key]]:
    numbers = [len(keys) if place is None else place for place in places]
    counts = Counter(numbers)
    legend = [
        Key(color=color, text=shortened(text), count=counts[at])
        for at, (color, text) in enumerate([*keys, (GREY, rest)])
    ]
    return numbers, legend if legend[-1]["count"] else legend[:-1]


def _label_zooms(
    x: Array,
    y: Array,
    radii: Array,
    middles: Array,
    widths: Array,
    fonts: Array,
    leaders: list[int],
) -> Array:
    """The zoom from which each label is clear of the labels and circles of larger vertices.

    A label keeps its size while the distances grow. More labels than `at_first` would hide the
    picture, but the `leaders` of the legend's colours do not wait their turn.
    """
    zooms, at_first = np.zeros(len(x)), 80 if len(x) <= 150 else 55
    for v in range(1, len(x)):
        across = np.abs(x[:v] - x[v]) + 1e-3
        off_labels = np.minimum(
            ((widths[:v] + widths[v]) / 2 + 4) / across,
            (fonts[:v] + fonts[v]) * 0.6 / (np.abs(middles[:v] - middles[v]) + 1e-3),
        )
        off_circles = np.minimum(
            (widths[v] / 2 + radii[:v] * 0.3) / across,
            (fonts[v] * 0.3 + radii[:v] * 0.7) / (np.abs(y[:v] - middles[v]) + 1e-3),
        )
        zooms[v] = off_labels[off_labels > zooms[:v]].max(initial=0)
        if v not in leaders:
            is_larger = radii[:v] > 1.3 * radii[v]
            zooms[v] = max(zooms[v], off_circles[is_larger].max(initial=np.sqrt(v / at_first)))
    return zooms
