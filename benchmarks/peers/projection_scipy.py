"""The destinations linked by the sources that they share, as a sparse product, from file to file.

Arguments: FILE 0 RECORD IDS TOOL. Both tools leave out the sources with too many destinations.
"""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.peers import Job

MIN_SHARED, MAX_DEGREE = 2, 100


def with_perron(job: Job, folder: Path) -> None:
    import perron

    graph = perron.read(job.path, bipartite=True)
    perron.build_projection(graph, folder, onto="dst", min_shared=MIN_SHARED, max_degree=MAX_DEGREE)


def with_scipy(job: Job, folder: Path) -> None:
    from scipy.sparse import csr_matrix, triu

    from benchmarks.peers.numbering import numbered_edges

    src, dst, labels = numbered_edges(job)
    matrix = csr_matrix((np.ones(len(src), np.int32), (src, dst)), (len(labels),) * 2)
    matrix.data[:] = 1
    matrix = matrix[np.diff(matrix.indptr) <= MAX_DEGREE]
    shared = matrix.T.tocsr() @ matrix
    shared.data[shared.data < MIN_SHARED] = 0
    shared.eliminate_zeros()
    pairs, ids = triu(shared, 1, "coo"), labels.to_numpy()
    folder.mkdir()
    edges = {"src": ids[pairs.row], "dst": ids[pairs.col], "weight": pairs.data}
    pq.write_table(pa.table(edges), folder / "edges.parquet")


if __name__ == "__main__":
    job = Job()
    with tempfile.TemporaryDirectory() as scratch:
        (with_perron if job.extras.pop() == "perron" else with_scipy)(job, Path(scratch, "out"))
        file = Path(scratch, "out", "edges.parquet")
        weights = pq.read_table(file, columns=["weight"])["weight"].to_numpy()
    job.save_with(answer=[len(weights), int(weights.sum())])
