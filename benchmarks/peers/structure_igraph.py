"""Polars reads, and igraph runs, on its one core."""

import igraph

from benchmarks.peers.structure_job import Structure

job = Structure()
a, b, count = job.read()
graph = igraph.Graph(count)
graph.add_edges(zip(a.tolist(), b.tolist(), strict=True))
job.end_phase("prepare")

found = {
    "triangles": lambda: graph.transitivity_local_undirected(mode="zero"),
    "cores": graph.coreness,
    "communities": graph.community_label_propagation,
}[job.algorithm]()
job.end_phase("iterate")

if job.algorithm == "triangles":
    job.triangles(found, a, b)
elif job.algorithm == "cores":
    job.cores(found)
else:
    job.save(communities=len(found))
