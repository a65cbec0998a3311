"""Polars reads, and NetworKit searches."""

import networkit as nk
import numpy as np

from benchmarks.peers.reach_job import Reach

job = Reach()
sources, destinations, weights, count, landmark = job.read()

graph = nk.Graph(count, weighted=weights is not None, directed=True)
ends = sources.astype(np.uint64), destinations.astype(np.uint64)
graph.addEdges(ends if weights is None else (weights.copy(), ends))
del sources, destinations, ends
job.end_phase("prepare")

if weights is None:
    for question, kind in (
        ("weak", nk.components.WeaklyConnectedComponents),
        ("strong", nk.components.StronglyConnectedComponents),
    ):
        found = kind(graph).run()
        job.end_phase(question)
        job.components(question, list(found.getComponentSizes().values()))

question, kind = ("hops", nk.distance.BFS) if weights is None else ("costs", nk.distance.Dijkstra)
search = kind(graph, landmark, storePaths=False).run()
job.end_phase(question)
job.distances(question, search.getDistances(asarray=True))
job.save()
