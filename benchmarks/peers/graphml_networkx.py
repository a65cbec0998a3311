"""NetworkX on GraphML: `read GRAPHML RECORD`, `export EDGES RECORD` or `weigh EDGES GRAPHML`."""

import json
import random
import sys
from pathlib import Path

import networkx as nx

job, source, target = sys.argv[1:]
if job == "read":
    graph = nx.read_graphml(source)
else:
    # To read, NetworkX is at its best without repeats. An export must keep them.
    kind = nx.DiGraph if job == "weigh" else nx.MultiDiGraph
    graph = nx.read_edgelist(source, create_using=kind, nodetype=int, data=False)

if job == "weigh":
    chance = random.Random(0)
    for *_, data in graph.edges(data=True):
        data["weight"] = round(chance.uniform(0.1, 100), 3)
    nx.write_graphml(graph, target)
else:
    if job == "export":
        nx.write_graphml(graph, f"{target}.graphml")
    counts = {"vertices": len(graph), "edges": graph.number_of_edges()}
    Path(target).write_text(json.dumps({"graph": counts}))
