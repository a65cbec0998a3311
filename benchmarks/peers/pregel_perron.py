"""Perron's side of the Pregel rows, which no command runs: FILE SUPERSTEPS RECORD ENGINE ENDS."""

import json
import sys
from pathlib import Path

import perron
from benchmarks.peers import DAMPING, SPARK_CORES, SPARK_MEMORY, TOP

path, supersteps, record, engine, ends = sys.argv[1:]
cluster = {"master": f"local[{SPARK_CORES}]", "conf": {"spark.driver.memory": SPARK_MEMORY}}
graph = perron.read(path, engine=engine, **(cluster if engine == "spark" else {}))
share = "src.pagerank / src.out_degree"
if ends == "both":
    share = f"if(dst.pagerank > 0, {share}, NULL)"
ranks = perron.pregel(
    graph,
    initial={"pagerank": "1.0"},
    messages={"share": perron.Message(to_dst=share, aggregate="sum")},
    update={"pagerank": "1 - param.d + param.d * coalesce(msg.share, 0)"},
    parameters={"d": DAMPING},
    supersteps=int(supersteps),
)
print(json.dumps(ranks.top(TOP, by="pagerank").to_pylist()))
Path(record).write_text(json.dumps(ranks.record))
