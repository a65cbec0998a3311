"""Polars reads, and NetworKit runs on every core."""

import networkit as nk
import numpy as np

from benchmarks.peers.structure_job import Structure

job = Structure()
a, b, count = job.read()
graph = nk.Graph(count)
graph.addEdges((a.astype(np.uint64), b.astype(np.uint64)))
job.end_phase("prepare")

found = {
    "triangles": lambda: nk.centrality.LocalClusteringCoefficient(graph, turbo=True),
    "cores": lambda: nk.centrality.CoreDecomposition(graph),
    "communities": lambda: nk.community.PLP(graph),
}[job.algorithm]().run()
job.end_phase("iterate")

if job.algorithm == "triangles":
    job.triangles(found.scores(), a, b)
elif job.algorithm == "cores":
    job.cores(found.scores())
else:
    job.save(communities=found.getPartition().numberOfSubsets())
