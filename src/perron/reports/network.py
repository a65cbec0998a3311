"""A scene as a page that Bokeh draws, or as an SVG figure."""

import json
import math
import textwrap
from collections.abc import Iterator
from functools import cache
from typing import Any

from rich.cells import cell_len

from perron.model.scene import Scene
from perron.reports.page import render

BEND = 0.14  # of a line's length, always to the same side, so that opposite edges part
MOST_ARROWS = 1_500
_MARGIN = 16
_FONT = "Helvetica, Arial, sans-serif"


def page(scene: Scene) -> str:
    scripts, plot = _bokeh()
    settings = {"bend": BEND, "arrows": _has_arrows(scene), "box": _box(scene)}
    return render("network.html", scene=scene, settings=settings, scripts=scripts, plot=plot)


def svg(scene: Scene) -> str:
    left, top, right, bottom = _box(scene)
    texts = [f"{key['text']} ({key['count']:,})" for key in scene["legend"]]
    legend_width = 36 + 7.4 * max(map(cell_len, [scene["legend_title"], *texts]))
    width = right - left + legend_width
    notes = textwrap.wrap(" ".join(scene["notes"]), int(width / 7))
    bottom = max(bottom, top + 60 + 22 * len(texts))
    circles = scene["circles"]
    return render(
        "network.svg",
        scene=scene,
        circles=[
            dict(zip(circles, row, strict=True)) for row in zip(*circles.values(), strict=True)
        ],
        curves=list(_curves(scene)),
        arrows=_has_arrows(scene),
        box={"left": left, "top": top, "right": right, "bottom": bottom},
        size=(round(width), bottom - top + 18 * len(notes) + _MARGIN),
        notes=notes,
        font=_FONT,
    )


def _has_arrows(scene: Scene) -> bool:
    return scene["directed"] and len(scene["lines"]["src"]) <= MOST_ARROWS


def _box(scene: Scene) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of the circles, the labels that show at first, and the bends."""
    c = scene["circles"]
    xs, ys = [], []
    for v, (x, y, radius) in enumerate(zip(c["x"], c["y"], c["radius"], strict=True)):
        is_named = c["label_zoom"][v] <= 1
        half = max(radius, is_named * c["label_width"][v] / 2)
        xs += [x - half, x + half]
        ys += [y - radius - is_named * c["font"][v], y + radius]
    if len(scene["lines"]["src"]) <= MOST_ARROWS:
        for curve in _curves(scene):
            xs.append(curve["middle"][0])
            ys.append(curve["middle"][1])
    left, top = (round(min(each, default=0)) - _MARGIN for each in (xs, ys))
    right, bottom = (round(max(each, default=0)) + _MARGIN for each in (xs, ys))
    return left, top, right, bottom


def _curves(scene: Scene) -> Iterator[dict[str, Any]]:
    """A line has the colour of its smaller end, which shows whom a hub draws on."""
    x, y, keys = (scene["circles"][name] for name in ("x", "y", "key"))
    lines = scene["lines"]
    for s, d, width, opacity in zip(
        lines["src"], lines["dst"], lines["width"], lines["opacity"], strict=True
    ):
        dx, dy = x[d] - x[s], y[d] - y[s]
        control = f"{dx / 2 + BEND * dy:.0f} {dy / 2 - BEND * dx:.0f}"
        yield {
            "path": f"M{x[s]} {y[s]}q{control} {dx:.1f} {dy:.1f}",
            "middle": (
                round(x[s] + (dx + BEND * dy) / 2, 1),
                round(y[s] + (dy - BEND * dx) / 2, 1),
            ),
            "degrees": round(math.degrees(math.atan2(dy, dx))),
            "color": scene["legend"][int(keys[max(s, d)])]["color"],
            "width": width,
            "opacity": opacity,
        }


@cache
def _bokeh() -> tuple[list[str], str]:
    """BokehJS, and a plot with an empty layer for each source that network.js fills."""
    from bokeh import models
    from bokeh.embed import json_item
    from bokeh.resources import Resources

    wheel, pan = models.WheelZoomTool(speed=0.002), models.PanTool()
    plot = models.Plot(
        name="plot",
        x_range=models.Range1d(start=0, end=1),
        y_range=models.Range1d(start=1, end=0),
        sizing_mode="stretch_both",
        min_border=0,
        outline_line_color=None,
        lod_threshold=None,
        toolbar_location=None,
        toolbar=models.Toolbar(tools=[wheel, pan], active_scroll=wheel, active_drag=pan),
    )

    def layer(name: str, *glyphs: Any) -> None:
        columns = "x y x0 y0 x1 y1 cx cy size angle color rim alpha width text font lift"
        source = models.ColumnDataSource({column: [] for column in columns.split()}, name=name)
        for glyph in glyphs:
            plot.add_glyph(source, glyph, name=f"{name} layer")

    ends: dict[str, Any] = {name: name for name in ("x0", "y0", "x1", "y1", "cx", "cy")}
    for name in ("weak lines", "lines"):
        layer(
            name,
            models.Quadratic(**ends, line_color="color", line_alpha="alpha", line_width="width"),
        )
    marks: dict[str, Any] = {
        "x": "x",
        "y": "y",
        "size": "size",
        "fill_color": "color",
        "fill_alpha": "alpha",
    }
    layer("arrows", models.Scatter(**marks, marker="triangle", angle="angle", line_color=None))
    layer("circles", models.Scatter(**marks, line_color="rim", line_width="width"))
    words: dict[str, Any] = {
        "x": "x",
        "y": "y",
        "text": "text",
        "text_font_size": "font",
        "y_offset": "lift",
    }
    looks: dict[str, Any] = {
        "text_align": "center",
        "text_baseline": "middle",
        "text_font": {"value": _FONT},
    }
    halo: dict[str, Any] = {
        "text_outline_color": "white",
        "text_outline_width": 3,
        "text_alpha": 0.85,
    }
    layer(
        "labels",
        models.Text(**words, **looks, **halo, text_color="white"),
        models.Text(**words, **looks, text_color="#111827"),
    )
    scripts = Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw
    return scripts, json.dumps(json_item(plot))  # as text, since the order of its keys matters
