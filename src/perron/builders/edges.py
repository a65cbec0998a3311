"""Store a graph as a graph folder, and as adjacency lists if asked."""

from perron.builders.finish import check_destination, write_folder
from perron.graph.graph import Graph, data_of
from perron.model.files import StrPath
from perron.model.record import RunRecord
from perron.run.records import new_record


def build_edges(graph: Graph, output: StrPath, *, adjacency: StrPath | None = None) -> RunRecord:
    """Write a graph folder, which `read` and every command open, whole or not at all.

    `adjacency` names a file that also gets one line for each vertex: its id and its neighbours',
    separated by tabs. Returns the record of the build, which is also in the folder's graph.json.
    """
    data = data_of(graph)
    check_destination(graph._backend, graph._files, output, adjacency)
    record = new_record(graph, "build edges", {"weight": data.weight})
    record["summary"] = [f"Stored {graph._describe()}."]
    write_folder(graph._backend, data, record, output, adjacency)
    return record
