"""Where one vertex's rank comes from.

The parts are those of one more step from the final ranks, scaled to add up to the rank. In a run
that has converged, that scale is 1 but for the error.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from perron.algorithms.pagerank.walk import Walk
from perron.graph.base import GraphData
from perron.graph.graph import Graph, data_of
from perron.model.arrays import Array, to_numpy
from perron.model.text import cell, counted, quoted
from perron.run.loop import result_of
from perron.run.result import Result
from perron.run.steps import Algorithm, Order, Round

_SHARES = Algorithm("pagerank", ("id", "from", "share"), Order("share"), ("from",), is_score=False)


class Explanation(NamedTuple):
    vertex: int
    senders: Array  # rising
    fractions: Array  # of each sender's outflow

    @classmethod
    def of(cls, graph: GraphData, id: Any) -> "Explanation":
        """Before the run, which may free the edges."""
        (vertex,) = graph.numbers([id], "--explain")
        senders, sent, outflows = graph.inflow(vertex)
        return cls(vertex, senders, sent / np.where(outflows > 0, outflows, 1))

    def result(self, graph: Graph, walk: Walk, ranks: Result, last: Round) -> Result:
        rank, record = _ranks_at(ranks, np.array([self.vertex])).item(), ranks.record
        jump = last.details["jump"] * walk.scale(last.details["total"]) * walk.share_of(self.vertex)
        shares = np.append(walk.damping * _ranks_at(ranks, self.senders) * self.fractions, jump)
        if not shares.any():
            shares[-1] = 1
        shares = shares / shares.sum() * rank
        (id,) = data_of(graph).ids_of([self.vertex])
        record["parameters"]["explain"] = id
        record["findings"] = {"pagerank": rank, "from_jumps": float(shares[-1])}
        record["summary"][1:2] = [
            f"{quoted(id)} has the rank {cell(rank)}: {cell(float(shares[:-1].sum()))} from "
            f"{counted(len(self.senders), 'vertex', 'vertices')} with an edge to it, and "
            f"{cell(float(shares[-1]))} from jumps and sinks."
        ]
        senders = pa.concat_arrays([pa.array(self.senders, pa.int64()), pa.nulls(1, pa.int64())])
        answer = {"v": np.full(len(shares), self.vertex), "from": senders, "share": shares}
        return result_of(graph, _SHARES, answer, record)


def _ranks_at(ranks: Result, vertices: Array) -> Array:
    rows = ranks._rows.read_among(vertices, Order("id", descending=False))
    return to_numpy(rows["pagerank"])
