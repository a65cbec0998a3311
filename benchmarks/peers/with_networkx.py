"""NetworkX, to Perron's default error bound. Its DiGraph suits only files with no repeated edge."""

from collections import Counter

import networkx as nx

from benchmarks.peers import DAMPING, TOP, Job

job = Job()
graph = nx.read_edgelist(job.path, create_using=nx.DiGraph, nodetype=int, data=False)
job.end_phase("load")

# NetworkX stops once the L1 change is under N * tol.
tolerance = 1e-6 * (1 - DAMPING) / DAMPING / len(graph)
ranks = nx.pagerank(graph, DAMPING, max_iter=job.iterations, tol=tolerance)
job.end_phase("iterate")
job.finish(Counter(ranks).most_common(TOP))
