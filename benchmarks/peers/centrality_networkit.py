"""Polars reads, and NetworKit runs on every core."""

import networkit as nk
import numpy as np

from benchmarks.peers.centrality_job import Centrality

job = Centrality()
a, b, count = job.read(simple="error" in job.options)
graph = nk.Graph(count)
graph.addEdges((a.astype(np.uint64), b.astype(np.uint64)))
job.end_phase("prepare")

if "error" in job.options:
    nk.setSeed(0, True)
    error, risk = float(job.options["error"]), 1 - float(job.options["confidence"])
    scores = np.array(nk.centrality.KadabraBetweenness(graph, error, risk).run().scores())
    job.show(scores / 2)  # on an undirected graph it doubles the sampled shares
elif job.algorithm == "betweenness":
    job.show(nk.centrality.Betweenness(graph, normalized=True).run().scores())
else:
    variant = nk.centrality.ClosenessVariant.GENERALIZED
    job.show(nk.centrality.Closeness(graph, True, variant).run().scores())
