"""No PageRank: every core merely reads its share of the edges, held as two 32-bit numbers each."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.peers import Job
from benchmarks.peers.numbering import numbered_edges

job = Job()
cores = os.cpu_count() or 1
shares = np.array_split(np.concatenate(numbered_edges(job)[:2]), cores)
with ThreadPoolExecutor(cores) as pool:
    for _ in range(job.iterations):
        start = time.perf_counter()
        list(pool.map(np.max, shares))
        job.iteration_seconds.append(time.perf_counter() - start)
job.finish([])
