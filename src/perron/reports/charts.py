"""Charts as SVG images, which can neither run a script nor fetch anything.

None is a gap, never 0. Each function returns a <figure>, empty if nothing was measured.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pygal
from markupsafe import Markup
from pygal.style import Style

from perron.model.text import duration, printable

Series = Mapping[str, Sequence[float | None]]
Unit = Callable[[float], str]

_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b7280")
_FIGURE = Markup('<figure><figcaption>{0}</figcaption><img alt="{0}" src="{1}"></figure>')


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _power(value: float | None) -> float | None:
    return math.log10(value) if value is not None and 0 < value < math.inf else None


def line(
    title: str, labels: Sequence[object], series: Series, unit: Unit = _number, *, log: bool = False
) -> Markup:
    """Lines over evenly spaced labels. A log scale leaves out zeros."""
    axis = None
    if log:
        series = {name: list(map(_power, row)) for name, row in series.items()}
        powers = [power for row in series.values() for power in row if power is not None]
        low, high = math.floor(min(powers, default=0)), math.ceil(max(powers, default=0))
        step = 1 + (high - low) // 7
        axis = list(range(low, max(high, low + 1) + step, step))
    return draw(
        pygal.Line,
        title,
        labels,
        series,
        (lambda power: _number(10**power)) if log else unit,
        y_labels=axis,
        include_x_axis=not log,
        allow_interruptions=True,
        show_dots=len(labels) <= 60,
    )


def bar(
    title: str,
    labels: Sequence[object],
    series: Series,
    unit: Unit = _number,
    *,
    stacked: bool = False,
) -> Markup:
    return draw(pygal.StackedBar if stacked else pygal.Bar, title, labels, series, unit)


def timeline(title: str, spans: Sequence[tuple[str, float, float]]) -> Markup:
    """A bar for each (name, start, end), in seconds, from the top down."""
    rows = spans[::-1]
    return draw(
        pygal.HorizontalStackedBar,
        title,
        [name for name, _, _ in rows],
        {"start": [start for _, start, _ in rows], "span": [end - start for _, start, end in rows]},
        duration,
        colours=("transparent", _COLOURS[0]),
        show_legend=False,
        **_by_row(len(rows)),
    )


def breakdown(title: str, names: Sequence[str], series: Series, unit: Unit) -> Markup:
    """A stacked bar for each name, from the top down, which leaves room for long names."""
    parts = {part: row[::-1] for part, row in series.items()}
    options = _by_row(len(names) + 2)  # the legend takes two rows
    return draw(pygal.HorizontalStackedBar, title, names[::-1], parts, unit, **options)


def across(title: str, names: Sequence[str], values: Sequence[float]) -> Markup:
    """A bar for each name, from the top down."""
    options: dict[str, Any] = _by_row(len(names)) | {"truncate_label": 24}
    return draw(pygal.HorizontalBar, title, names[::-1], {title: values[::-1]}, _number, **options)


def _by_row(rows: int) -> dict[str, Any]:
    return {"height": 70 + 22 * rows, "x_labels_major_every": None, "show_minor_x_labels": True}


def spread(title: str, series: Series, unit: Unit = _number) -> Markup:
    """A box for each series: quartiles, with whiskers to the extremes."""
    measured = {name: [v for v in row if v is not None] for name, row in series.items()}
    return draw(pygal.Box, title, [], measured, unit, box_mode="extremes")


def _legend_columns(names: list[str]) -> int:
    """As many as fit, in full rows: pygal leaves no room for a row that is part filled."""
    most = 70 // (8 + max(map(len, names)))
    return max((count for count in range(1, most + 1) if len(names) % count == 0), default=1)


def draw(
    kind: Any,
    title: str,
    labels: Sequence[object],
    series: Series,
    unit: Unit,
    colours: Sequence[str] = _COLOURS,
    **options: Any,
) -> Markup:
    measured = {name: row for name, row in series.items() if any(v is not None for v in row)}
    if not measured:
        return Markup()
    style = Style(
        background="#fff",
        plot_background="#fff",
        foreground="#4b5563",
        foreground_strong="#4b5563",
        guide_stroke_color="#e5e7eb",
        major_guide_stroke_color="#e5e7eb",
        font_family="system-ui, sans-serif",
        label_font_size=12,
        major_label_font_size=12,
        legend_font_size=12,
        title_font_size=12,
        opacity=".9",
        stroke_width=2,
        colors=colours,
    )
    defaults = {
        "width": 540,
        "height": 280 if len(measured) < 5 else 380,
        "margin": 12,
        "max_scale": 6,
        "show_legend": len(series) > 1,
        "legend_at_bottom": True,
        "legend_at_bottom_columns": _legend_columns(list(measured)),
        "truncate_label": 40,
        "truncate_legend": 40,
        "x_labels_major_every": 1 + len(labels) // 11 if labels else None,
        "show_minor_x_labels": False,
    }
    chart = kind(style=style, js=[], value_formatter=unit, **(defaults | options))
    chart.x_labels = [printable(str(label)) for label in labels] or None
    for name, row in measured.items():
        chart.add(printable(name), list(row))
    return _FIGURE.format(title, chart.render_data_uri())
