"""Polars reads, and igraph solves with PRPACK, which takes no iteration count."""

import igraph
import numpy as np

from benchmarks.peers import DAMPING, Job
from benchmarks.peers.numbering import numbered_edges, top

job = Job()
sources, destinations, ids = numbered_edges(job)
job.end_phase("load")

graph = igraph.Graph(len(ids), directed=True)
graph.add_edges(zip(sources.tolist(), destinations.tolist(), strict=True))
del sources, destinations
job.end_phase("prepare")

ranks = graph.pagerank(damping=DAMPING)
job.end_phase("iterate")
job.finish(top(ids, np.array(ranks)))
