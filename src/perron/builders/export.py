"""Write a graph to one file, and keep the record of it."""

import os

from perron.graph.graph import Graph
from perron.model.files import StrPath
from perron.model.record import RunRecord
from perron.run.records import new_record


def export_graph(graph: Graph, output: StrPath) -> RunRecord:
    record = new_record(graph, "export", {"output": os.fspath(output)})
    with graph._backend.meter.measure("write") as reading:
        graph.write(output)
    record["phases"].append(reading.phase("write"))
    record["graph"]["degree_distribution"] = graph._data.degree_distribution()
    record["summary"] = [f"Wrote {output}: {graph._describe()}."]
    return record
