"""Polars reads, and igraph runs, on its one core."""

import igraph
import numpy as np

from benchmarks.peers.centrality_job import Centrality

job = Centrality()
a, b, count = job.read()
graph = igraph.Graph(count)
graph.add_edges(zip(a.tolist(), b.tolist(), strict=True))
job.end_phase("prepare")

if job.algorithm == "betweenness":
    job.show(np.array(graph.betweenness()) * 2 / ((count - 1) * (count - 2)))
else:
    job.show(graph.closeness())
