"""Distances by Bellman-Ford, for all landmarks at once.

Only a distance that fell in the last round is passed on, so counting hops is a breadth-first
search. It takes a round for each arc of the longest shortest path, and one to see that. On a road
map that is thousands, so a run that drags on is handed to the kernel if the edges fit this process.
"""

import time
from functools import partial

from perron.algorithms.distances.question import Question
from perron.engines.dialect import double
from perron.engines.sql import Scope, Table
from perron.graph.tables import topology
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.model import progress
from perron.model.errors import warn
from perron.model.text import counted, duration, size
from perron.run.array_rows import arrow_columns
from perron.run.steps import Round, Rounds, State

PATIENCE = 16  # rounds; most networks of people or pages are crossed in fewer
_ROUNDS_WORTH_A_WARNING = 100
_BYTES_PER_GROUP = 128
_ROWS_A_LOAD, _BYTES_PER_LOADED_ROW = 1 << 22, 256


def steps(question: Question, graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    kind, length = ("DOUBLE", "e.w") if graph.weight else ("BIGINT", "1")
    if question.backwards:
        turned = f"SELECT dst AS src, src AS dst{', w' * bool(graph.weight)} FROM {graph.arcs}"
        arcs = db.place(turned, by=["src"])
    else:
        arcs = graph.placed_arcs
    start = f"""
        SELECT CAST(v AS BIGINT) AS v, CAST(v AS BIGINT) AS landmark,
               CAST(0 AS {kind}) AS distance, TRUE AS fresh
        FROM (VALUES {", ".join(f"({vertex})" for vertex in question.landmarks)}) AS landmarks(v)
    """
    known, rounds = (state["known"], state["rounds"]) if state else (db.store(start), 0)
    pairs, has_warned = graph.vertex_count * len(question.landmarks), False

    def standing(change: int | None = None) -> Round:
        answer = partial(_answer, known)
        if question.with_previous:
            answer = partial(_with_previous, db, known, arcs, length)
        state = {"known": known, "rounds": rounds}
        return Round(answer, state, change, stop="done" if change == 0 else None)

    yield standing()
    # A round groups all its rows at once, which a tight limit may not allow. The kernel streams.
    limit = db.engine.memory_limit
    is_crowded = len(question.landmarks) > 1 and limit and pairs * _BYTES_PER_GROUP > limit
    while (rounds < PATIENCE and not is_crowded) or not graph.has_room_for_topology():
        before, rounds, began = known, rounds + 1, time.perf_counter()
        known = db.store(f"""
            SELECT v, landmark, MIN(distance) AS distance,
                   COALESCE(MIN(distance) < MIN(before), TRUE) AS fresh
            FROM (
                SELECT v, landmark, distance, distance AS before FROM {known}
                UNION ALL
                SELECT {db.engine.small(k=known)} e.dst, k.landmark, k.distance + {length}, NULL
                FROM {arcs} e JOIN {known} k ON e.src = k.v
                WHERE k.fresh {_near_enough(question, db, known, length)}
            ) GROUP BY v, landmark
        """)
        fresh = gained = known.rows - before.rows  # a count of hops never falls again
        if graph.weight:
            fresh = db.value(f"SELECT COUNT(*) FROM {known} WHERE fresh")
        is_steady = rounds > PATIENCE and 2 * gained * rounds >= known.rows
        if is_steady and not has_warned and pairs - known.rows > _ROUNDS_WORTH_A_WARNING * gained:
            has_warned = True
            _warn(graph, rounds, known.rows / pairs, gained / pairs, time.perf_counter() - began)
        yield standing(fresh)
    parts = _by_kernel(question, graph, db)
    columns = f"{NUMBER} AS v, landmark, distance" + ", previous" * question.with_previous
    rows = " UNION ALL ".join(f"SELECT {columns} FROM {part}" for part in parts)
    tables = {f"part{at}": part for at, part in enumerate(parts)}
    yield Round(lambda: rows, tables, details={"step": "kernel"}, stop="done")


def _near_enough(question: Question, db: Scope, known: Table, length: str) -> str:
    if question.no_farther_than is None:
        return ""
    bound = db.value(f"SELECT MIN(distance) FROM {known} WHERE v = {question.no_farther_than}")
    return "" if bound is None else f"AND k.distance + {length} <= {double(bound)}"


def _warn(graph: TableGraph, rounds: int, done: float, pace: float, seconds: float) -> None:
    left = round((1 - done) / pace)
    warn(
        f"The graph is long and thin: {rounds} rounds, of one edge each, have covered {done:.2%} "
        f"of it. At this pace up to {counted(left, 'more round')} remain, or "
        f"{duration(left * seconds)}. One search would do, with memory for the edges: "
        f"{size(topology.size_of(graph))} beside the engine's own."
    )


def _by_kernel(question: Question, graph: TableGraph, db: Scope) -> list[Table]:
    """The whole answer, in parts: only a few landmarks' rows are in this process at a time."""
    from perron.algorithms.distances.kernel import as_columns, searches

    most = min(_ROWS_A_LOAD, db.engine.room() // _BYTES_PER_LOADED_ROW)
    parts, waiting, rows, total = [], {}, 0, len(question.landmarks)
    for done, (landmark, reached) in enumerate(searches(question, graph.topology()), 1):
        waiting[landmark], rows = reached, rows + len(reached[0])
        if rows >= most or done == total:
            parts.append(graph.placement.load(db, arrow_columns(as_columns(waiting))))
            waiting, rows = {}, 0
        progress.advance("distances", done, total)
    return parts


def _answer(known: Table) -> str:
    return f"SELECT v, landmark, distance FROM {known}"


def _with_previous(db: Scope, known: Table, arcs: Table, length: str) -> str:
    """By the rule of `tree.py`."""
    tight = db.store(f"""
        SELECT t.v, t.landmark, k.distance < t.distance AS is_nearer, k.v AS previous
        FROM {arcs} e JOIN {known} k ON e.src = k.v
        JOIN {known} t ON e.dst = t.v AND k.landmark = t.landmark
        WHERE k.distance + {length} = t.distance
    """)
    tree = db.store(f"""
        SELECT v, landmark, MIN(previous) AS previous FROM {tight} WHERE is_nearer GROUP BY 1, 2
        UNION ALL SELECT v, landmark, NULL FROM {known} WHERE v = landmark
    """)
    hung = 0
    while hung < tree.rows < known.rows:
        hung = tree.rows
        tree = db.store(f"""
            SELECT * FROM {tree} UNION ALL
            SELECT t.v, t.landmark, MIN(t.previous) FROM {tight} t
            JOIN {tree} p ON t.previous = p.v AND t.landmark = p.landmark
            LEFT JOIN {tree} hung ON t.v = hung.v AND t.landmark = hung.landmark
            WHERE hung.v IS NULL GROUP BY 1, 2
        """)
        db.keep_only([tight, tree, known])
    return f"SELECT v, landmark, distance, previous FROM {known} JOIN {tree} USING (v, landmark)"
