"""Polars reads, and SciPy multiplies. An iteration's time is that of the CSR product alone."""

import time

import numpy as np
from scipy.sparse import csr_array

from benchmarks.peers import DAMPING, Job
from benchmarks.peers.numbering import numbered_edges, top

job = Job()
sources, destinations, ids = numbered_edges(job)
job.end_phase("load")

count = len(ids)
out_degrees = np.bincount(sources, minlength=count)
sinks = np.flatnonzero(out_degrees == 0)
shares = DAMPING / np.maximum(out_degrees, 1)
matrix = csr_array((shares[sources], (destinations, sources)), shape=(count, count))
del sources, destinations
job.end_phase("prepare")

ranks = np.full(count, 1 / count)
for _ in range(job.iterations):
    jump = (1 - DAMPING + DAMPING * ranks[sinks].sum()) / count
    start = time.perf_counter()
    ranks = matrix @ ranks
    job.iteration_seconds.append(time.perf_counter() - start)
    ranks += jump
job.end_phase("iterate")
job.finish(top(ids, ranks))
