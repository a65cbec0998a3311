"""Making a picture of 5,000 vertices and 50,000 edges, beside igraph, and panning it."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.harness import (
    DATA,
    PERRON,
    RECORD,
    Answer,
    Figure,
    Program,
    Run,
    UnavailableError,
    speed_up,
    whole,
)


@dataclass(frozen=True)
class Groups:
    """Distinct edges without loops, among hubs and 25 unequal groups that keep 85% of them."""

    vertices: int
    edges: int

    def provide(self, small: bool) -> Path:
        count, edges = (300, 2000) if small else (self.vertices, self.edges)
        if not (path := DATA / f"groups-{count}-{edges}.txt").exists():
            chance = np.random.default_rng(0)
            starts = np.r_[0, np.cumsum(1 / np.arange(2, 27))]
            starts = (starts / starts[-1] * count).round().astype(int)
            src = np.r_[np.arange(count), chance.integers(count, size=3 * edges)]
            group, stays = np.searchsorted(starts, src, "right"), chance.random(len(src)) < 0.85
            low, high = np.where(stays, starts[group - 1], 0), np.where(stays, starts[group], count)
            dst = low + ((high - low) * chance.random(len(src)) ** 2).astype(int)
            pairs = dict.fromkeys(pair for pair in zip(src, dst, strict=True) if pair[0] != pair[1])
            DATA.mkdir(exist_ok=True)
            np.savetxt(path, list(pairs)[:edges], "%d")
        return path


@dataclass(frozen=True)
class Chromium:
    def provide(self, small: bool) -> Path:
        if not (found := shutil.which("chromium")):
            raise UnavailableError("Chromium is missing.")
        return Path(found)


def _difference(first: Run, second: Run) -> str | None:
    one, other = (
        [run.record["findings"][n] for n in ("circles", "lines")] for run in (first, second)
    )
    return None if one == other else f"{one} circles and lines against {other}"


def drawing(graph: Groups) -> list[Figure]:
    answer = Answer("what is drawn", _difference)
    page, figure = (
        Program(
            f"Perron, draw, {suffix}",
            (*PERRON, "draw", graph, f"--output={RECORD}{suffix}", f"--record={RECORD}"),
            answer=answer,
        )
        for suffix in (".html", ".svg")
    )
    run = (sys.executable, "-m")
    peer = Program(
        "igraph, draw", (*run, "benchmarks.peers.drawing_igraph", graph, RECORD), "igraph", answer
    )
    pan = Program("Chromium, pan", (*run, "benchmarks.peers.panning", graph, RECORD, Chromium()))
    return [
        Figure("Whole time for the page", (page,), whole, "s", at_most=10),
        speed_up("Whole time for an SVG, igraph's over Perron's", figure, peer),
        Figure(
            "Frames while panning, with no GPU", (pan,), lambda r: r.record["rate"], " a second"
        ),
    ]


ROWS = {"5k": drawing(Groups(5_000, 50_000))}
