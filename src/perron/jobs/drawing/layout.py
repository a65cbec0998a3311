"""Where the vertices go: ForceAtlas2, fitted to the sheet, with no circle on another.

Places are a 2 by N array. One thread adds the forces in one order, so they are the same each run.

M. Jacomy, T. Venturini, S. Heymann and M. Bastian, ForceAtlas2, a Continuous Graph Layout Algorithm
for Handy Network Visualization Designed for the Gephi Software, 2014.
"""

import numpy as np

from perron.jobs.drawing.kernel import part_circles, repulsion
from perron.model import progress
from perron.model.arrays import Array

SHEET = np.array([[1200.0], [820.0]])  # in pixels

_ROUNDS = 400
_BETWEEN_GROUPS = 0.28  # the pull of an edge that leaves its community; one inside has 1
_GRAVITY = 0.15
_MOST_STRETCH = 1.35
_MOST_SWEEPS = 300


def lay_out(src: Array, dst: Array, weights: Array, groups: Array, radii: Array) -> Array:
    """`groups` numbers each vertex's community from 0."""
    if len(radii) < 2:
        return np.zeros((2, len(radii)))
    pulls = np.sqrt(weights) * np.where(groups[src] == groups[dst], 1, _BETWEEN_GROUPS)
    pulls /= pulls.mean() if pulls.any() else 1
    places = _settle(_start(src, dst, pulls, groups), src, dst, pulls, _ROUNDS)
    return _without_overlaps(_fitted(_opened(places)), radii)


def _start(src: Array, dst: Array, pulls: Array, groups: Array) -> Array:
    """The communities are laid out first, so that none has to cross another to reach its place."""
    chance, count = np.random.default_rng(0), int(groups.max()) + 1
    centres = chance.random((2, count)) * np.sqrt(len(groups)) * 10
    if 1 < count < len(groups) / 2:
        pairs, pair = np.unique(groups[src] * count + groups[dst], return_inverse=True)
        masses = np.bincount(groups, _masses(src, dst, len(groups)))
        links = (pairs // count, pairs % count, np.bincount(pair, pulls))
        centres = _settle(centres, *links, _ROUNDS // 4, masses)
    spread = np.sqrt(np.bincount(groups))[groups] * 4
    places: Array = centres[:, groups] + (chance.random((2, len(groups))) - 0.5) * spread
    return places


def _masses(src: Array, dst: Array, count: int) -> Array:
    return 1.0 + np.bincount(src, minlength=count) + np.bincount(dst, minlength=count)


def _settle(
    places: Array, src: Array, dst: Array, pulls: Array, rounds: int, masses: Array | None = None
) -> Array:
    count = places.shape[1]
    masses = _masses(src, dst, count) if masses is None else masses
    before, speed = np.zeros_like(places), 0.1
    for done in range(rounds):
        places = places - (places * masses).sum(axis=1, keepdims=True) / masses.sum()
        forces = repulsion(places, masses) - _GRAVITY * masses * places
        for force, along in zip(forces, places, strict=True):
            pull = (along[dst] - along[src]) * pulls
            force += np.bincount(src, pull, count) - np.bincount(dst, pull, count)
        # A vertex whose force keeps turning round is slowed, and so is the whole by their sum.
        swing, traction = masses * _length(forces - before), masses * _length(forces + before) / 2
        speed = min(traction.sum() / (swing.sum() + 1e-9), 1.5 * speed)
        places = places + forces * (speed / (1 + np.sqrt(speed * swing)))
        before = forces
        progress.advance("Laying out", done + 1, rounds)
    return places


def _length(vectors: Array) -> Array:
    lengths: Array = np.sqrt((vectors * vectors).sum(axis=0))
    return lengths


def _opened(places: Array) -> Array:
    """Draw far outliers in, as a lens would, until the inner half has 45% of the radius."""
    places = places - places.mean(axis=1, keepdims=True)
    distances = _length(places) / _length(places).max()
    half = max(float(np.median(distances)), 0.02)
    lens = max(0.0, (0.45 / half - 1) / (1 - 0.45))
    opened: Array = places / (1 + lens * distances)
    return opened


def _fitted(places: Array) -> Array:
    """With the long axis level, and as large as the sheet allows."""
    x, y = places - places.mean(axis=1, keepdims=True)
    angle = round(float(np.arctan2(2 * (x * y).sum(), (x * x - y * y).sum())) / 2, 3)
    cos, sin = np.cos(angle), np.sin(angle)
    turned = np.array([x * cos + y * sin, y * cos - x * sin])
    scales = SHEET / (np.ptp(turned, axis=1, keepdims=True) + 1e-9)
    small = min(1.0, (len(x) / 160) ** 0.4)  # a few vertices do not need the whole sheet
    fitted: Array = turned * np.minimum(scales, scales.min() * _MOST_STRETCH) * small
    return fitted


def _without_overlaps(places: Array, radii: Array) -> Array:
    x, y = (np.ascontiguousarray(along) for along in places)
    padded = radii * 1.35 + np.clip(50 / np.sqrt(len(radii)), 0.2, 6)  # with room for labels
    for _ in range(_MOST_SWEEPS):
        if not part_circles(x, y, padded, np.argsort(x - padded, kind="stable")):
            break
    return np.array([x, y])
