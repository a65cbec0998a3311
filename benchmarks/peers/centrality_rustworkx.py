"""Polars reads, and rustworkx runs on every core."""

import rustworkx as rx

from benchmarks.peers.centrality_job import Centrality

job = Centrality()
a, b, count = job.read()
graph = rx.PyGraph()
graph.extend_from_edge_list(list(zip(a.tolist(), b.tolist(), strict=True)))
job.end_phase("prepare")

run = rx.betweenness_centrality if job.algorithm == "betweenness" else rx.closeness_centrality
scores = run(graph)
job.show([scores[v] for v in range(count)])
