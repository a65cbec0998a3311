"""Polars reads, and igraph searches. Its kernels' times include making their Python lists."""

import igraph

from benchmarks.peers.reach_job import Reach

job = Reach()
sources, destinations, weights, count, landmark = job.read()

graph = igraph.Graph(count, directed=True)
graph.add_edges(zip(sources.tolist(), destinations.tolist(), strict=True))
costs = None if weights is None else weights.tolist()
del sources, destinations
job.end_phase("prepare")

if costs is None:
    for mode in ("weak", "strong"):
        found = graph.connected_components(mode)
        job.end_phase(mode)
        job.components(mode, found.sizes())

question = "hops" if costs is None else "costs"
(lengths,) = graph.distances(landmark, weights=costs, mode="out")
job.end_phase(question)
job.distances(question, lengths)
job.save()
