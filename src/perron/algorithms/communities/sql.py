"""Label propagation as one join and two aggregations a round."""

from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import TableGraph
from perron.run.steps import Round, Rounds, State


def steps(graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    ends = f"SELECT src, dst FROM {graph.arcs}"
    if graph.directed:
        ends += f" UNION ALL SELECT dst, src FROM {graph.arcs}"
    arcs, size = db.place(ends, by=["src"]), max(graph.vertex_count, 1)
    first = f"SELECT v, v AS label, CAST(-1 AS BIGINT) AS before FROM {graph.vertices}"
    labels = state["labels"] if state else db.store(first)
    yield _round(labels, {})
    while True:
        votes = f"""
            SELECT {db.engine.small(n=labels)} e.src AS v, n.label, COUNT(*) AS votes
            FROM {arcs} e JOIN {labels} n ON e.dst = n.v GROUP BY e.src, n.label
        """
        # One number orders by most votes, then by smallest label, and keeps the aggregate cheap.
        winner = f"{size - 1} - MAX(votes * {size} + {size - 1} - label) % {size}"
        labels = db.store(f"""
            SELECT v, COALESCE(winner, label) AS label, label AS before, before AS two_ago
            FROM {labels}
            LEFT JOIN (SELECT v, {winner} AS winner FROM ({votes}) GROUP BY v) USING (v)
        """)
        counts = db.row(f"""
            SELECT COUNT(CASE WHEN label <> before THEN 1 END) AS changed,
                   COUNT(CASE WHEN label <> two_ago THEN 1 END) AS unlike_two_ago
            FROM {labels}
        """)
        yield _round(labels, counts)


def _round(labels: Table, counts: dict[str, int]) -> Round:
    answer = f"SELECT v, label FROM {labels}"
    return Round(lambda: answer, {"labels": labels}, counts.get("changed"), details=counts)
