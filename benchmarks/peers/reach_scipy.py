"""Polars reads, and scipy.sparse.csgraph searches."""

import numpy as np
from scipy.sparse import csgraph, csr_array

from benchmarks.peers.reach_job import Reach

job = Reach()
sources, destinations, weights, count, landmark = job.read()

if weights is not None:
    # Built row by row, as the usual constructor would add up the weights of repeated edges.
    order = np.argsort(sources, kind="stable")
    offsets = np.concatenate([[0], np.cumsum(np.bincount(sources, minlength=count))], dtype="i4")
    matrix = csr_array((weights[order], destinations[order], offsets), shape=(count, count))
    job.end_phase("prepare")
    costs = csgraph.dijkstra(matrix, indices=landmark)
    job.end_phase("costs")
    job.distances("costs", costs)
else:
    matrix = csr_array((np.ones(len(sources)), (sources, destinations)), shape=(count, count))
    job.end_phase("prepare")
    for connection in ("weak", "strong"):
        _, labels = csgraph.connected_components(matrix, connection=connection)
        job.end_phase(connection)
        job.components(connection, np.bincount(labels))
    # SciPy's fastest search gives no distances, so it is asked for the farthest one only.
    order, parents = csgraph.breadth_first_order(matrix, landmark)
    job.end_phase("hops")
    vertex, hops = order[-1], 0
    while vertex != landmark:
        vertex, hops = parents[vertex], hops + 1
    job.answer("hops", len(order), hops)
job.save()
