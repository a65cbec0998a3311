"""igraph's SVG, by Leiden and Fruchterman-Reingold, with circles of one size: `EDGES RECORD`."""

import json
import sys
from pathlib import Path

import igraph

edges, record = sys.argv[1:]
graph = igraph.Graph.Read_Edgelist(edges)
undirected = graph.as_undirected(mode="each")
groups = undirected.community_leiden("modularity").membership
colors = [f"#{group * 0x3779B1 % 2**24:06x}" for group in groups]
layout = graph.layout_fruchterman_reingold()
graph.write_svg(f"{record}.svg", layout, 1200, 820, labels=None, colors=colors, vertex_size=3)
findings = {"circles": graph.vcount(), "lines": graph.ecount()}
Path(record).write_text(json.dumps({"findings": findings}))
