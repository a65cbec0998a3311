"""Peel the trees off an undirected graph. Their paths are counted, and need no search.

A leaf is folded into its only neighbour, whose *mass* grows by the leaf's, until no leaf is left.
A path between two vertices that went into different ones of the rest is a path between those.

M. Baglioni, F. Geraci, M. Pellegrini and E. Lastres, Fast Exact Computation of Betweenness
Centrality in Social Networks, 2012.
"""

from typing import NamedTuple

import numpy as np

from perron.engines.native.compiler import kernel
from perron.model.arrays import Array


class Trees(NamedTuple):
    parents: Array  # what each vertex was folded into; -1 if it stays
    masses: Array
    components: Array  # the size of each vertex's component

    def through_vertices(self) -> Array:
        """The ordered pairs that a vertex parts, with an end in a tree that hangs from it."""
        peeled = self.parents >= 0
        within = np.bincount(self.parents[peeled], self.masses[peeled] ** 2, len(peeled))
        below, beyond = self.masses - 1, self.components - self.masses
        pairs: Array = below**2 - within + 2 * below * beyond
        return pairs

    def along_edges(self) -> tuple[Array, Array, Array]:
        """Both ends of each peeled edge, and the ordered pairs that it parts."""
        children = np.flatnonzero(self.parents >= 0)
        masses = self.masses[children]
        return children, self.parents[children], 2 * masses * (self.components[children] - masses)


def peel(offsets: Array, ends: Array, keeps_all: bool) -> Trees:
    size = len(offsets) - 1
    trees = Trees(np.full(size, -1), np.ones(size), np.zeros(size))
    if not keeps_all:
        _peel(offsets, ends, np.diff(offsets), np.empty(size, np.int64), *trees)
    return trees


@kernel
def _peel(
    offsets: Array,
    ends: Array,
    degrees: Array,
    queue: Array,
    parents: Array,
    masses: Array,
    components: Array,
) -> None:
    for start in range(len(degrees)):
        leaf = start
        while degrees[leaf] == 1:
            arc = offsets[leaf]
            while parents[ends[arc]] >= 0:
                arc += 1
            parent = parents[leaf] = ends[arc]
            masses[parent] += masses[leaf]
            degrees[leaf] = 0
            degrees[parent] -= 1
            leaf = parent
    for start in range(len(degrees)):
        if components[start]:
            continue
        queue[0], components[start], at, count = start, 1, 0, 1
        while at < count:
            for arc in range(offsets[queue[at]], offsets[queue[at] + 1]):
                if not components[ends[arc]]:
                    queue[count], components[ends[arc]] = ends[arc], 1
                    count += 1
            at += 1
        for at in range(count):
            components[queue[at]] = count
