"""A picture of a graph as plain JSON data, in pixels with y downwards. Its text is printable."""

from typing import TypedDict


class Key(TypedDict):
    color: str
    text: str
    count: int  # of vertices


class Circles(TypedDict):
    """Columns, with the circle that most deserves a label first."""

    id: list[str]
    name: list[str]
    label: list[str]  # the name, cut short
    x: list[float]
    y: list[float]
    radius: list[float]
    key: list[int]  # its place in the legend
    font: list[float]
    label_above: list[int]  # 1 above the circle, 0 on it
    label_width: list[float]  # an estimate
    label_zoom: list[float]  # from which the label has room


class Lines(TypedDict):
    """Columns, with the strongest line last."""

    src: list[int]
    dst: list[int]
    weight: list[float]
    width: list[float]
    opacity: list[float]


class Scene(TypedDict):
    title: str
    notes: list[str]  # what is shown, how, and what is left out
    legend_title: str
    legend: list[Key]
    directed: bool
    centre: int | None  # the circle that the picture is around
    circles: Circles
    lines: Lines
    details: list[tuple[str, list[str]]]  # the columns that a click shows
