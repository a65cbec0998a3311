"""PageRank by dense linear algebra, sharing nothing with Perron's."""

import numpy as np


def _system(sample, convention, chosen):
    place = {vertex: at for at, vertex in enumerate(sample.vertices)}
    size = len(place)
    matrix = np.zeros((size, size))
    for src, dst, weight in sample.arcs():
        matrix[place[dst], place[src]] += weight
    outflow = matrix.sum(axis=0)
    matrix /= np.where(outflow > 0, outflow, 1)
    jump = np.array([not chosen or vertex in chosen for vertex in sample.vertices], float)
    if isinstance(chosen, dict):
        jump = np.array([chosen.get(vertex, 0) for vertex in sample.vertices], float)
    jump /= jump.sum()
    if convention == "standard":
        matrix[:, outflow == 0] = jump[:, None]
    return matrix, jump * (1 if chosen or convention == "standard" else size)


def exact_ranks(sample, damping=0.85, convention="standard", personalize=None, iterations=None):
    matrix, start = _system(sample, convention, personalize)
    ranks = np.linalg.solve(np.eye(len(start)) - damping * matrix, (1 - damping) * start)
    if iterations is not None:
        ranks = start
        for _ in range(iterations):
            ranks = (1 - damping) * start + damping * matrix @ ranks
    if convention == "graphx":
        ranks = ranks * start.sum() / ranks.sum()
    return dict(zip(sample.vertices, ranks, strict=True))
