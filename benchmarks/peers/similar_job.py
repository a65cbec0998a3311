"""Ten look-alikes a vertex by Jaccard, from the file. Arguments: FILE 0 RECORD IDS TOOL.

Polars reads, and the tool gets every core. sparse-dot-topn can only keep the largest products, so
it keeps the ten by shared neighbours and scores those: no more work, but not Jaccard's best ten.
"""

import os

import numpy as np

from benchmarks.peers import Job

job = Job()
tool = job.extras.pop()
if tool == "perron":
    import perron

    found = perron.similar(perron.read(job.path), per_vertex=10)
    values = found.to_arrow()["similarity"].to_numpy()
else:
    from benchmarks.peers.symmetric import symmetric_matrix

    matrix = symmetric_matrix(job, np.float32, loops=False)
    matrix.data[:] = 1
    if tool == "similaripy":
        import similaripy

        best = similaripy.jaccard(matrix, k=11, verbose=False).tocoo()  # one is the vertex itself
        values = best.data
    else:
        from sparse_dot_topn import sp_matmul_topn

        best = sp_matmul_topn(matrix, matrix, top_n=11, n_threads=os.cpu_count()).tocoo()
        sizes = np.diff(matrix.indptr)
        values = best.data / (sizes[best.row] + sizes[best.col] - best.data)
    # Where eleven tie with a vertex itself it may be missing, so drop a 1 for each vertex.
    values = np.sort(values[values > 0])[: -np.count_nonzero(np.diff(matrix.indptr))]
job.save_with(answer=[len(values), float(values.sum(dtype=np.float64))])
