"""Polars reads, and NetworKit runs Louvain with refinement (PLM) on every core."""

import networkit as nk
import numpy as np

from benchmarks.peers.leiden_job import Communities

job = Communities()
a, b, _, count = job.read()
graph = nk.Graph(count)
graph.addEdges((a.astype(np.uint64), b.astype(np.uint64)))
job.end_phase("prepare")

found = nk.community.PLM(graph, refine=True).run().getPartition()
job.save([nk.community.Modularity().getQuality(found, graph)])
