"""The simple undirected graph in SQL, as views: no loops, no repeats, no directions."""

from perron.engines.sql import Table
from perron.graph.tables.graph import TableGraph


def pairs(graph: TableGraph) -> Table:
    """(a, b, ways) with a < b. `ways` is 2 if there are arcs in both directions, else 1."""
    ways = "CASE WHEN MIN(src) = MAX(src) THEN 1 ELSE 2 END" if graph.directed else "2"
    sql = f"""
        SELECT LEAST(src, dst) AS a, GREATEST(src, dst) AS b, {ways} AS ways
        FROM {graph.edge_table} WHERE src <> dst GROUP BY 1, 2
    """
    return graph.db.place(sql, by=[])


def simple_arcs(graph: TableGraph) -> Table:
    """(src, dst): each pair once each way"""
    edges = graph.view(pairs)
    return graph.db.view(
        f"SELECT a AS src, b AS dst FROM {edges} UNION ALL SELECT b, a FROM {edges}"
    )


def simple_degrees(graph: TableGraph) -> Table:
    """(v, degree), for every vertex"""
    counts = f"SELECT src AS v, COUNT(*) AS n FROM {graph.view(simple_arcs)} GROUP BY src"
    return graph.db.store(
        f"SELECT v, COALESCE(n, 0) AS degree FROM {graph.vertices} LEFT JOIN ({counts}) USING (v)"
    )
