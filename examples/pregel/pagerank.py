"""PageRank, with the rank of sinks spread over every vertex: python pagerank.py EDGES"""

import sys

import perron


def pagerank(graph, damping=0.85, tolerance=1e-9):
    return perron.pregel(
        graph,
        parameters={"d": damping, "tolerance": tolerance},
        initial={"rank": "1 / vertex_count"},
        messages={"share": perron.Message(to_dst="src.rank / src.out_degree", aggregate="sum")},
        update={
            "rank": "(1 - param.d + param.d * global.sunk) / vertex_count"
            " + param.d * coalesce(msg.share, 0)"
        },
        aggregators={
            "sunk": "sum(if(out_degree = 0, rank, 0))",
            "change": "sum(abs(rank - old.rank))",
        },
        until="global.change < param.tolerance",
    )


if __name__ == "__main__":
    print(pagerank(perron.read(sys.argv[1])).top(10, by="rank").to_pylist())
