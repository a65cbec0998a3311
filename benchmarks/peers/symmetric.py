"""An edge list as a SciPy matrix that ignores direction."""

import numpy as np
from scipy.sparse import csr_matrix

from benchmarks.peers import Job
from benchmarks.peers.numbering import numbered_edges


def symmetric_matrix(job: Job, kind: type, loops: bool) -> csr_matrix:
    """The matrix plus its transpose. Repeated edges add."""
    src, dst, ids = numbered_edges(job)
    if not loops:
        src, dst = src[src != dst], dst[src != dst]
    matrix = csr_matrix((np.ones(len(src), kind), (src, dst)), (len(ids),) * 2)
    return matrix + matrix.T
