"""nx.pagerank on a file's first million distinct edges. Arguments: FILE 0 RECORD BACKEND KIND.

The graph is built before any timing. The first call pays for imports too. The second has no
converted graph in the cache, and the third has.
"""

from collections import Counter

import networkx as nx
import numpy as np

from benchmarks.peers import TOP, Job

job = Job()
backend, kind = job.extras
nx.config.warnings_to_ignore.add("cache")
edges = np.unique(np.loadtxt(job.path, dtype=np.int64), axis=0)[:1_000_000].tolist()
graph = nx.DiGraph(map(tuple, edges))
if kind == "weighted":
    for u, v, data in graph.edges(data=True):
        data["weight"] = (u + v) % 100 / 10 + 0.1
del edges
job.end_phase("load")

nx.pagerank(graph, backend=backend)
job.end_phase("first")
graph.__networkx_cache__.clear()
job.end_phase("forget")
for phase in ("converting", "converted"):
    ranks = nx.pagerank(graph, backend=backend)
    job.end_phase(phase)
job.finish(Counter(ranks).most_common(TOP))
