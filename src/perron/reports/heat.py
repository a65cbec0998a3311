"""A record's heat map, on pygal's axes, with a series for each shade so that it gets a legend."""

from bisect import bisect_right
from typing import Any

import pygal
from markupsafe import Markup

from perron.model.heat_map import HeatMap
from perron.reports.charts import draw

_SHADES = ("#fdf0b8", "#fcd27f", "#f9a45c", "#ec7248", "#c8434f", "#8f2368", "#4b1566", "#150b35")
_WIDTH = 560


class _Squares(pygal.XY):  # type: ignore[misc]
    """A point is the lower left corner of a square of side `step`."""

    def __init__(self, step: float, **options: Any) -> None:
        super().__init__(**options)
        self.step = step

    def _plot(self) -> None:
        for shade, series in zip(self.style.colors, self.series, strict=False):
            path = []
            for x, y in filter(lambda point: None not in point, series.values):
                left, bottom = self.view((x, y))
                right, top = self.view((x + self.step, y + self.step))
                path.append(f"M{left:.1f} {bottom:.1f}H{right:.1f}V{top:.1f}H{left:.1f}z")
            crisp = {"shape-rendering": "crispEdges"}
            self.svg.node(self.nodes["plot"], "path", d="".join(path), fill=shade, **crisp)


def heat_map(heat: HeatMap) -> Markup:
    step, rows = heat["step"], heat["counts"]
    squares = [
        (count, (heat["left"] + across * step, heat["bottom"] + up * step))
        for up, row in enumerate(rows)
        for across, count in enumerate(row)
        if count > 0
    ]
    if not squares or step <= 0:
        return Markup()
    counts = [count for count, _ in squares]
    floors = _floors(min(counts), max(counts))
    ceilings = [*(floor - 1 for floor in floors[1:]), max(counts)]
    names = [
        f"{low:,}" + f" to {high:,}" * (high > low)
        for low, high in zip(floors, ceilings, strict=True)
    ]
    series: dict[str, list[Any]] = {name: [] for name in names}
    for count, corner in squares:
        series[names[bisect_right(floors, count) - 1]].append(corner)
    shades = [
        _SHADES[round(at * (len(_SHADES) - 1) / (len(names) - 1)) if len(names) > 1 else 4]
        for at, name in enumerate(names)
        if series[name]
    ]
    across, up = max(map(len, rows)), len(rows)
    return draw(
        _Squares,
        heat["title"],
        [],
        series,
        "{:,.10g}".format,
        shades,
        step=step,
        xrange=(heat["left"], heat["left"] + across * step),
        range=(heat["bottom"], heat["bottom"] + up * step),
        x_title=heat["x"],
        y_title=heat["y"],
        x_value_formatter="{:,.10g}".format,
        show_minor_x_labels=True,
        show_legend=True,
        legend_at_bottom_columns=max(n for n in (1, 2, 3, 4) if len(shades) % n == 0),
        width=_WIDTH,
        height=110 + round(min(max(up / across, 0.3), 1.2) * (_WIDTH - 90)),
    )


def _floors(least: int, most: int) -> list[int]:
    """Where each shade starts, in equal ratios: a few crowded cells would wash out the rest."""
    ratio = (most + 1) / least
    return sorted({min(most, round(least * ratio ** (at / 8))) for at in range(len(_SHADES))})
