"""Every cycle of up to five vertices. Arguments: FILE 0 RECORD TOOL.

The answer is the count of cycles, and the count and the sum of their vertices. Perron's time
includes loading its kernels.
"""

import numpy as np
import pyarrow.parquet as pq

from benchmarks.peers import Job

job = Job()
edges = pq.read_table(job.path, columns=["src", "dst"])
if job.extras == ["perron"]:
    import perron

    graph = perron.Graph(edges)
    job.end_phase("load")
    rows = perron.cycles(graph, max_length=5).to_arrow()
    job.end_phase("cycles")
    count, vertices = rows["cycle"][-1].as_py() + 1, rows["id"].to_pylist()
else:
    import igraph

    peer = igraph.Graph(edges=np.column_stack([end.to_numpy() for end in edges]), directed=True)
    job.end_phase("load")
    found = peer.simple_cycles(max=5)
    job.end_phase("cycles")
    count, vertices = len(found), [vertex for cycle in found for vertex in cycle]
job.save_with(answer=[count, len(vertices), sum(vertices)])
