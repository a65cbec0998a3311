"""PageRank's join and sum, with the source as a second key. A rank of 0 has no row."""

from functools import partial

from perron.algorithms.pagerank.sql import first_ranks, shape_of, share_of
from perron.algorithms.pagerank.walk import Sums
from perron.algorithms.personalized.walks import Walks
from perron.engines.dialect import double
from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import TableGraph
from perron.run.steps import Rounds, State

_ZERO = double(0)


def steps(walks: Walks, graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    arcs, outflows = graph.placed_arcs, first_ranks(walks.walk, graph, db)
    shape = shape_of(graph, db, outflows)
    share = share_of(graph)

    def with_outflows(ranks: str) -> Table:
        return db.store(f"""
            SELECT {db.engine.small(o=outflows)} r.v, r.source, o.outflow, r.before, r.rank
            FROM ({ranks}) r JOIN {outflows} o ON r.v = o.v
        """)

    starts = _by_source(walks, [walks.walk.start] * len(walks.sources))
    first = f"SELECT source AS v, source, amount AS before, amount AS rank FROM {starts}"
    ranks = state["ranks"] if state else with_outflows(first)
    while True:
        sums = _sums(db, ranks)
        yield walks.round(sums, shape, {"ranks": ranks}, partial(_answer, walks, ranks))
        ranks = with_outflows(f"""
            SELECT v, source, SUM(before) AS before,
                   SUM(jump) + {double(walks.walk.damping)} * SUM(incoming) AS rank
            FROM (
                SELECT v, source, rank AS before, {_ZERO} AS jump, {_ZERO} AS incoming
                FROM {ranks} WHERE rank > 0
                UNION ALL
                SELECT source, source, {_ZERO}, amount, {_ZERO}
                FROM {_by_source(walks, walks.jumps(sums))}
                UNION ALL
                SELECT {db.engine.small(r=ranks)} e.dst, r.source, {_ZERO}, {_ZERO}, {share}
                FROM {arcs} e JOIN {ranks} r ON e.src = r.v WHERE r.outflow > 0 AND r.rank > 0
            ) GROUP BY v, source
        """)


def _by_source(walks: Walks, amounts: list[float]) -> str:
    """(source, amount)"""
    pairs = zip(walks.sources, amounts, strict=True)
    rows = ", ".join(f"(CAST({source} AS BIGINT), {double(amount)})" for source, amount in pairs)
    return f"(VALUES {rows}) AS amounts(source, amount)"


def _sums(db: Scope, ranks: Table) -> list[Sums]:
    rows = db.rows(f"""
        SELECT source, SUM(ABS(rank - before)) AS change, MAX(ABS(rank - before)) AS max_change,
               SUM(CASE WHEN outflow = 0 THEN rank ELSE {_ZERO} END) AS sunk, SUM(rank) AS total
        FROM {ranks} GROUP BY source
    """)
    rows.sort(key=lambda row: row["source"])
    return [Sums(*(row[name] for name in Sums._fields)) for row in rows]


def _answer(walks: Walks, ranks: Table, scales: list[float]) -> str:
    return f"""
        SELECT v, source, rank * amount AS pagerank
        FROM {ranks} JOIN {_by_source(walks, scales)} USING (source) WHERE rank > 0
    """
