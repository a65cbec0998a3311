"""One round of messages, with no state."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from perron.engines.sql import Scope
from perron.expressions import as_type, types
from perron.graph.graph import Graph, data_of
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.model.text import counted
from perron.query.mail import RECEIVED, Mail, Message, described
from perron.query.vertex_names import GraphNames, Triplets, selected
from perron.run.loop import run
from perron.run.result import Result
from perron.run.rows import Order, Rows
from perron.run.steps import Algorithm, Findings, Plan, Round, Rounds, State

__all__ = ["Message", "aggregate_messages"]

ALGORITHM = Algorithm("aggregate_messages", ("id",), Order("id", descending=False), is_score=False)


def aggregate_messages(
    graph: Graph, messages: Mapping[str, Message], *, parameters: Mapping[str, Any] | None = None
) -> Result:
    """Send messages along every edge once, and aggregate them where they arrive.

    The result has a column for each message, and a row for each vertex that got any, in the order
    of their ids. `parameters` are Python values that expressions see as `param.NAME`.

    >>> people = {"id": ["a", "b", "c"], "age": [30, 50, 20]}
    >>> graph = Graph({"src": ["a", "b"], "dst": ["c", "c"]}, people)
    >>> oldest = Message(to_dst="src.age", aggregate="max")
    >>> aggregate_messages(graph, {"oldest": oldest}).to_arrow().to_pylist()
    [{'id': 'c', 'oldest': 50}]

    Raises InputError, before any message is sent, if an expression is at fault. See docs/pregel.md.
    """
    data_of(graph)
    names = GraphNames(graph._as_tables(), parameters or {})
    mail = Mail(names.engine, messages, names.triplet({}, {}), names.constants)
    return run(
        graph,
        Plan(
            ALGORITHM,
            described({"messages": messages, "parameters": parameters}),
            steps=partial(_steps, names, mail),
            conclude=_conclude,
        ),
    )


def _steps(names: GraphNames, mail: Mail, graph: TableGraph, db: Scope, _: State | None) -> Rounds:
    columns = names.vertex_columns(mail.reads)
    vertices = db.view(names.vertices(columns))
    vertices.rows = graph.vertex_count
    arcs = f"({names.arcs(names.edge_columns(mail.reads))})"
    yield Round(lambda: "")
    inbox = db.store(mail.sql(Triplets(graph, arcs, vertices, columns)))
    sent = db.value(f"SELECT CAST(COALESCE(SUM({RECEIVED}), 0) AS BIGINT) FROM {inbox}")
    results = {
        db.dialect.quote(key): as_type(db.engine, name, types.storable(name.type))
        for key, name in mail.inbox.items()
    }
    answer = f"SELECT v AS {NUMBER}{selected(results)} FROM {inbox}"
    details = {"active": graph.vertex_count, "messages": sent}
    yield Round(lambda: answer, {"inbox": inbox}, details=details, stop="done")


def _conclude(rows: Rows, last: Round, _: int) -> Findings:
    sent = last.details["messages"]
    reached = counted(rows.count, "vertex", "vertices")
    return Findings({"messages": sent}, [f"{counted(sent, 'message')} reached {reached}."])
