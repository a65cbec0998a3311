"""Polars reads, and NetworKit iterates on every core."""

import networkit as nk
import numpy as np

from benchmarks.peers import DAMPING, Job
from benchmarks.peers.numbering import numbered_edges, top

job = Job()
sources, destinations, ids = numbered_edges(job)
job.end_phase("load")

graph = nk.Graph(len(ids), directed=True)
graph.addEdges((sources.astype(np.uint64), destinations.astype(np.uint64)))
del sources, destinations
job.end_phase("prepare")

spread = nk.centrality.SinkHandling.DistributeSinks
pagerank = nk.centrality.PageRank(graph, damp=DAMPING, tol=0, distributeSinks=spread)
pagerank.maxIterations = job.iterations
pagerank.run()
job.end_phase("iterate")
job.finish(top(ids, np.array(pagerank.scores())))
