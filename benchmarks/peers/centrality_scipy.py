"""Polars reads, and SciPy multiplies until a step moves the scores by less than the tolerance.

On R-MAT that takes fewer products than ARPACK needs to fill its first basis.
"""

import numpy as np
from scipy.sparse import csr_array

from benchmarks.peers.centrality_job import Centrality

job = Centrality()
sources, destinations, count = job.read()
into = csr_array((np.ones(len(sources)), (destinations, sources)), shape=(count, count))
del sources, destinations
job.end_phase("prepare")

step = {
    "eigenvector": lambda x: into @ x / np.linalg.norm(x),
    "katz": lambda x: float(job.options["alpha"]) * (into @ x) + 1,
    "hits": lambda x: into @ (into.T @ x) / x.sum(),
}[job.algorithm]
norm = 1 if job.algorithm == "hits" else 2
values, scores, change = np.ones(count), np.zeros(count), np.inf
while change > float(job.options["tolerance"]):
    values = step(values)
    last, scores = scores, values / np.linalg.norm(values, norm)
    change = np.linalg.norm(scores - last, norm)
job.show(scores, "authority" if job.algorithm == "hits" else "")
