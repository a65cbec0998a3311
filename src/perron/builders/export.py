"""Write a graph to one file, and keep the record of it."""

import os

from perron.graph.graph import Graph
from perron.model.files import StrPath
from perron.model.record import RunRecord, add_phase
from perron.run.records import new_record


def export_graph(graph: Graph, output: StrPath, scores: RunRecord | None = None) -> RunRecord:
    """`scores` is the record of those that the graph has gained."""
    record = new_record(graph, "export", {"output": os.fspath(output)})
    if scores:
        record["parameters"] |= scores["parameters"]
        record["phases"], record["findings"] = list(scores["phases"]), scores["findings"]
        record["summary"] = list(scores["summary"])
    with graph._backend.meter.measure("write") as reading:
        graph.write(output)
    add_phase(record, reading.phase("write"))
    record["graph"]["degree_distribution"] = graph._data.degree_distribution()
    record["summary"].append(f"Wrote {output}: {graph._describe()}.")
    return record
