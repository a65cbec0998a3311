"""FastRP as `perron embed` computes it, with Polars and SciPy. Arguments: FILE 0 RECORD IDS."""

import json

import numpy as np

from benchmarks.peers import TOP, Job
from benchmarks.peers.symmetric import symmetric_matrix

job = Job()
walk = symmetric_matrix(job, np.float64, loops=True)
count = walk.shape[0]
walk.data /= np.repeat(walk @ np.ones(count), np.diff(walk.indptr))
words = [np.random.PCG64([0, column]).random_raw(count // 64 + 1) for column in range(128)]
octets = np.column_stack([word.view(np.uint8) for word in words])
signs = np.unpackbits(octets, axis=0, count=count).view(np.int8) * 2 - 1
vectors = walk @ (4.0 * signs)
for weight in 2, 1:
    vectors += weight * signs
    vectors = walk @ vectors
vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
print(json.dumps([{"e1": row[0], "e128": row[-1]} for row in vectors[:TOP]]))
