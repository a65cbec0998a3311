"""Eight routes between seeded pairs. Arguments: FILE 0 RECORD TOOL.

Each tool first answers one untimed question, which builds whatever it keeps between routes.
"""

from collections.abc import Callable

import numpy as np
import pyarrow.parquet as pq

from benchmarks.peers import Job

job = Job()
edges = pq.read_table(job.path)
src, dst, costs = (column.to_numpy() for column in edges)
count = int(dst.max()) + 1


def with_perron() -> Callable[[int, int], float]:
    import perron

    graph = perron.Graph(edges, weight="cost", directed=False)
    return lambda a, b: perron.route(graph, a, b).to_arrow()["distance"][-1].as_py()


def with_networkit() -> Callable[[int, int], float]:
    import networkit as nk

    graph = nk.Graph(count, weighted=True)
    graph.addEdges((costs.copy(), (src.astype(np.uint64), dst.astype(np.uint64))))

    def route(a: int, b: int) -> float:  # a search that is used again finds no way
        search = nk.distance.BidirectionalDijkstra(graph, a, b, storePred=True)
        search.run().getPath()
        return search.getDistance()

    return route


def with_igraph() -> Callable[[int, int], float]:
    import igraph

    graph, weights = igraph.Graph(count, np.column_stack([src, dst])), costs.tolist()
    return lambda a, b: costs[graph.get_shortest_path(a, b, weights, output="epath")].sum()


route = {"perron": with_perron, "networkit": with_networkit, "igraph": with_igraph}[job.extras[0]]()
route(0, 1)
job.end_phase("load")
pairs = np.random.default_rng(1).integers(0, count, (8, 2)).tolist()
lengths = [float(route(a, b)) for a, b in pairs]
job.end_phase("route")
job.save_with(answer=lengths)
