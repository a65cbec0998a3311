"""Polars reads, and igraph runs two iterations of Leiden, on its one core."""

import random

import igraph

from benchmarks.peers.leiden_job import Communities

job = Communities()
a, b, weights, count = job.read()
graph = igraph.Graph(count)
graph.add_edges(zip(a.tolist(), b.tolist(), strict=True))
job.end_phase("prepare")

random.seed(0)  # igraph draws from Python's generator
runs = (
    graph.community_leiden("modularity", weights, n_iterations=2) for _ in range(job.iterations)
)
job.save([graph.modularity(found, weights) for found in runs])
