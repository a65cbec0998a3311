"""Weak components by randomised contraction.

In a round every vertex hooks onto its neighbour of lowest priority. A chain of hooks ends in two
vertices that hook onto each other, so following the chains would at least halve the vertices, as
in Borůvka's algorithm. Shuffled priorities keep the chains short, so four hooks are followed.
Edges inside a merged vertex vanish, and the rounds get cheaper. When no edge is left, the merges
are followed to their ends.

H. Bögeholz, M. Brand and R.-A. Todor, In-database Connected Component Analysis, 2020.
"""

from functools import partial

from perron.algorithms.components.priority import priority
from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import TableGraph
from perron.run.steps import Round, Rounds, State


def steps(graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    edges: Table = state["edges"] if state else graph.edge_table
    merges: list[Table] = [state[f"merges{at}"] for at in range(len(state) - 1)] if state else []
    done = Round(partial(_labels, graph, db, merges))
    while True:
        done.state = {"edges": edges} | {f"merges{at}": table for at, table in enumerate(merges)}
        done.stop = None if edges.rows else "done"
        yield done
        merges.append(_merges(db, edges, graph.vertex_count, seed=len(merges)))
        edges = _contracted(db, edges, merges[-1])
        done = Round(done.answer, change=merges[-1].rows, details={"edges_left": edges.rows})


def _merges(db: Scope, edges: Table, vertices: int, seed: int) -> Table:
    """(v, root), for the vertices that move"""
    hooks = db.store(f"""
        SELECT src AS v, MIN({priority("dst", vertices, seed)}) % {vertices} AS onto
        FROM (SELECT src, dst FROM {edges} UNION ALL SELECT dst, src FROM {edges})
        WHERE src <> dst GROUP BY src
    """)
    # These joins are of vertices, and cheap; they fold a dense core before its edges are touched.
    return db.store(f"""
        SELECT {db.engine.small(b=hooks, c=hooks, d=hooks)} a.v, LEAST(d.v, d.onto) AS root
        FROM {hooks} a JOIN {hooks} b ON a.onto = b.v
        JOIN {hooks} c ON b.onto = c.v JOIN {hooks} d ON c.onto = d.v
        WHERE a.v <> LEAST(d.v, d.onto)
    """)


def _contracted(db: Scope, edges: Table, merges: Table) -> Table:
    return db.store(f"""
        SELECT DISTINCT LEAST(a, b) AS src, GREATEST(a, b) AS dst FROM (
            SELECT {db.engine.small(s=merges, d=merges)}
                   COALESCE(s.root, e.src) AS a, COALESCE(d.root, e.dst) AS b
            FROM {edges} e LEFT JOIN {merges} s ON e.src = s.v LEFT JOIN {merges} d ON e.dst = d.v
        ) WHERE a <> b
    """)


def _labels(graph: TableGraph, db: Scope, merges: list[Table]) -> str:
    ends = f"SELECT v, v AS root FROM {graph.vertices}"
    for table in merges:
        ends = f"""
            SELECT {db.engine.small(m=table)} r.v, COALESCE(m.root, r.root) AS root
            FROM ({ends}) r LEFT JOIN {table} m ON r.root = m.v
        """
    return smallest_of_each_root(db.store(ends))


def smallest_of_each_root(members: Table | str) -> str:
    """(v, root) to (v, component). A window would sort a giant component in one task."""
    return f"""
        SELECT v, component FROM {members}
        JOIN (SELECT root, MIN(v) AS component FROM {members} GROUP BY root) USING (root)
    """
