"""Counts on a grid, as a run record keeps them under findings["heat_map"]."""

from typing import TypedDict


class HeatMap(TypedDict):
    title: str
    x: str  # the axes' names
    y: str
    left: float  # the lower left corner
    bottom: float
    step: float  # the side of a square
    counts: list[list[int]]  # the bottom row first
