"""The measures of shared neighbours as a self-join, for graphs that fit no machine.

Pairs far outnumber edges, so a round joins only a slice of the sources, and keeps only their best.
"""

import pyarrow as pa

from perron.algorithms.similar.question import UNIT, Question, Work
from perron.algorithms.similar.sides import rows_on
from perron.engines.dialect import SPARK, double
from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.graph.tables.simple import simple_arcs
from perron.run.steps import Round, Rounds, State

STEPS_A_SLICE, STEPS_A_SLICE_ON_SPARK = 10_000_000, 200_000_000
_BYTES_PER_STEP = 100
_STEPS_A_SECOND = 5e6  # on one machine, roughly
_MOST_PARTS = 16  # tables of rows, before they are merged


def steps(question: Question, graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    links = _links(question, graph, db)
    degrees = db.store(f"SELECT dst AS w, COUNT(*) AS degree FROM {links} GROUP BY dst")
    most = min(question.max_degree or graph.vertex_count, graph.vertex_count)
    sets = db.place(
        f"""
        SELECT src AS v, w, degree, COUNT(*) OVER (PARTITION BY src) AS size
        FROM {links} JOIN {degrees} ON dst = w WHERE degree <= {most}
        """,
        by=["w"],
    )
    own = _only(graph, db, sets, question.of_side, question.of)
    theirs = _only(graph, db, sets, question.side, None)
    left_out = db.value(f"SELECT COUNT(*) FROM {degrees} WHERE degree > {most}")
    work = _survey(db, own, left_out)
    work.warn_if_long(graph, _STEPS_A_SECOND)
    slices = state["slices"] if state else _slices(db, work)
    done = state["done"] if state else 0
    parts = [part for part in (state or {}).values() if isinstance(part, Table)]

    def so_far() -> Round:
        tables = {f"part{at}": part for at, part in enumerate(parts)}
        return Round(
            lambda: _all_of(parts),
            {"done": done, "slices": slices} | tables,
            details=work.details(),
            stop="done" if done == slices else None,
            progress=(done, slices),
        )

    yield so_far()
    while done < slices:
        some = f"(SELECT * FROM {own} WHERE v % {slices} = {done})"
        parts = [db.store(_all_of(parts))] if len(parts) == _MOST_PARTS else parts
        parts, done = [*parts, db.store(_best(question, some, theirs, links))], done + 1
        yield so_far()


def _links(question: Question, graph: TableGraph, db: Scope) -> Table:
    """(src, dst): a vertex, and one of its neighbours"""
    if question.direction == "both" or not graph.directed:
        return graph.view(simple_arcs)
    ends = "src, dst" if question.direction == "out" else "e.dst AS src, e.src AS dst"
    return db.place(f"SELECT DISTINCT {ends} FROM {graph.edge_table} e WHERE e.src <> e.dst", by=[])


def _only(
    graph: TableGraph, db: Scope, sets: Table, side: str | None, of: list[int] | None
) -> Table:
    tests = ["degree > 1"]
    if side is not None:
        tests.append(f"v IN (SELECT {NUMBER} FROM {rows_on(graph, side)})")
    if of is not None:
        tests.append(f"v IN (SELECT v FROM {db.load(pa.table({'v': pa.array([-1, *of])}))})")
    return db.view(f"SELECT * FROM {sets} WHERE {' AND '.join(tests)}")


def _survey(db: Scope, own: Table, left_out: int) -> Work:
    rows = db.rows(f"""
        SELECT w, degree, (SELECT CAST(SUM(degree) AS BIGINT) FROM {own}) AS steps
        FROM {own} GROUP BY w, degree ORDER BY COUNT(*) * degree DESC, w LIMIT 1
    """)
    steps, hub, degree = (rows[0][name] if rows else 0 for name in ("steps", "w", "degree"))
    return Work(steps, hub, degree, left_out)


def _slices(db: Scope, work: Work) -> int:
    """Odd, as ids of one parity often go together."""
    fitting = min(STEPS_A_SLICE, db.engine.room() // _BYTES_PER_STEP + 1)
    return (work.steps // (STEPS_A_SLICE_ON_SPARK if db.dialect is SPARK else fitting) + 1) | 1


def _best(question: Question, own: str, theirs: Table, links: Table) -> str:
    shared, a, b = "CAST(COUNT(*) AS DOUBLE)", "CAST(MAX(a.size) AS DOUBLE)", "MAX(b.size)"
    term = f"CAST(FLOOR({double(1 / UNIT)} / LN(a.degree) + {double(0.5)}) AS BIGINT)"
    similarity = {
        "jaccard": f"{shared} / ({a} + {b} - {shared})",
        "cosine": f"SQRT({shared} * {shared} / ({a} * {b}))",
        "adamic-adar": f"CAST(SUM({term}) AS DOUBLE) * {double(UNIT)}",
        "common": shared,
    }[question.measure]
    pairs = f"""
        SELECT a.v AS v, b.v AS other, {similarity} AS similarity
        FROM {own} a JOIN {theirs} b ON a.w = b.w AND a.v {"<>" if question.per_vertex else "<"} b.v
        GROUP BY a.v, b.v HAVING COUNT(*) >= {min(question.min_shared, 2**62)}
    """
    if question.unlinked:
        pairs = f"SELECT p.* FROM ({pairs}) p ANTI JOIN {links} l ON v = l.src AND other = l.dst"
    if question.per_vertex is None:
        return pairs
    return f"""
        SELECT v, other, similarity FROM (
            SELECT *, ROW_NUMBER() OVER (PARTITION BY v ORDER BY similarity DESC, other) AS place
            FROM ({pairs})
        ) WHERE place <= {min(question.per_vertex, 2**31 - 1)}
    """


def _all_of(parts: list[Table]) -> str:
    return " UNION ALL ".join(f"SELECT * FROM {part}" for part in parts)
