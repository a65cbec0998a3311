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


def line(
    title: str, labels: Sequence[object], series: Series, unit: Unit = _number, *, log: bool = False
) -> Markup:
    """Lines over evenly spaced labels. A log scale leaves out zeros."""
    if log:
        series = {k: [math.log10(v) if v else None for v in row] for k, row in series.items()}
    return _draw(
        pygal.Line,
        title,
        labels,
        series,
        (lambda power: f"{10**power:.2g}") if log else unit,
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
    return _draw(pygal.StackedBar if stacked else pygal.Bar, title, labels, series, unit)


def timeline(title: str, spans: Sequence[tuple[str, float, float]]) -> Markup:
    """A bar for each (name, start, end), in seconds, from the top down."""
    rows = spans[::-1]
    return _draw(
        pygal.HorizontalStackedBar,
        title,
        [name for name, _, _ in rows],
        {"start": [start for _, start, _ in rows], "span": [end - start for _, start, end in rows]},
        duration,
        colours=("transparent", _COLOURS[0]),
        show_legend=False,
        height=70 + 22 * len(rows),
        x_labels_major_count=None,
    )


def spread(title: str, series: Series, unit: Unit = _number) -> Markup:
    """A box for each series: quartiles, with whiskers to the extremes."""
    measured = {name: [v for v in row if v is not None] for name, row in series.items()}
    return _draw(pygal.Box, title, [], measured, unit, box_mode="extremes")


def _draw(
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
        opacity=".9",
        stroke_width=2,
        colors=colours,
    )
    defaults = {
        "width": 540,
        "height": 280,
        "margin": 12,
        "max_scale": 6,
        "show_legend": len(series) > 1,
        "legend_at_bottom": True,
        "truncate_label": 40,
        "truncate_legend": 40,
        "x_labels_major_count": 8 if len(labels) > 10 else None,
        "show_minor_x_labels": len(labels) <= 10 or kind is pygal.HorizontalStackedBar,
    }
    chart = kind(style=style, js=[], value_formatter=unit, **(defaults | options))
    chart.x_labels = [printable(str(label)) for label in labels] or None
    for name, row in measured.items():
        chart.add(printable(name), list(row))
    return _FIGURE.format(title, chart.render_data_uri())
