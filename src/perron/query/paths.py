"""Shortest paths between two sets of vertices.

Listing walks until one arrives takes time that is exponential in their length. So this searches
breadth first with a visited set, and only counts the ways to each vertex. It then goes back from
the arrivals, keeping the edges that lie on a shortest path, and joins those alone.
"""

from typing import NamedTuple

from perron.algorithms.unweighted import warn_if_weighted
from perron.engines.dialect import double
from perron.engines.sql import Scope, Table
from perron.expressions import Expression
from perron.graph.graph import Graph
from perron.graph.tables.graph import NUMBER
from perron.graph.tables.predicates import edges_where, vertices_where
from perron.model import progress
from perron.model.checks import check_whole
from perron.model.errors import InputError
from perron.model.record import Iteration
from perron.model.text import counted
from perron.query.motifs.chain import Chain, Hop, Tables, arcs
from perron.query.structs import struct_result
from perron.run.job import Job
from perron.run.result import Result

MAX_LENGTH = 1_000
MAX_PATHS = 10_000_000
_JOINED_AT_ONCE = 8


class _Stretch(NamedTuple):
    """Parts of paths, from the vertex number `tail` to `head`, with a struct in each column."""

    table: Table
    columns: list[str]


def paths(
    graph: Graph,
    *,
    from_where: Expression,
    to_where: Expression,
    edge_where: Expression | None = None,
    max_length: int = MAX_LENGTH,
) -> Result:
    """Find the paths with the fewest edges from one set of vertices to another.

    Only the closest pairs of the two sets have rows, so all paths have one length. Repeated edges
    each make a path. Weights do not count: for costs, see `distances`.

    Args:
        graph: Any graph.
        from_where: A condition on the first vertex's `id` and attributes.
        to_where: The same for the last.
        edge_where: A condition on each edge's attributes, and its ends as `src.` and `dst.`.
        max_length: Give up after this many edges.

    Returns:
        The struct columns `from`, `e0`, `v1`, `e1` and so on to `to`, ordered by the ids. The
        record's `findings` hold the number of `paths`, and their `length`.

    Raises:
        InputError: A condition is at fault, or there are more than ten million such paths.

    >>> graph = Graph({"src": ["a", "b", "a"], "dst": ["b", "c", "x"]})
    >>> paths(graph, from_where="id = 'a'", to_where="id = 'c'").to_arrow()["v1"].to_pylist()
    [{'id': 'b'}]
    """
    check_max_length(max_length)
    warn_if_weighted(graph, "paths")
    conditions = {"from_where": from_where, "to_where": to_where, "edge_where": edge_where}
    parameters = {name: None if c is None else str(c) for name, c in conditions.items()}
    with Job.on(graph, "paths", {**parameters, "max_length": int(max_length)}) as job:
        db = job.db
        with job.phase("prepare"):
            data = graph._as_tables()
            first = vertices_where(data, from_where, "--from-where")
            last = vertices_where(data, to_where, "--to-where")
            edges = None
            if edge_where is not None:
                edges = db.store(edges_where(data, edge_where, "--edge-where"))
            tables = Tables.of(data, edges)
            levels = [db.store(f"SELECT {NUMBER} AS v, {double(1)} AS ways FROM ({first})")]
            targets = db.store(f"SELECT {NUMBER} AS v FROM ({last})")
        with job.phase("iterate"):
            count = _search(job, tables, levels, targets, max_length)
        if count > MAX_PATHS:
            raise InputError(
                f"There are more than {MAX_PATHS:,} shortest paths of "
                f"{counted(len(levels) - 1, 'edge')}. Narrow the conditions, or use distances."
            )
        length = len(levels) - 1 if count else None
        job.record["findings"] = {"paths": count, "length": length}
        job.record["summary"] = [_summary(count, levels, targets)]
        vertices = ["from", *(f"v{at}" for at in range(1, length or 0)), "to"]
        with job.phase("list"):
            if length:
                table = _joined(db, _steps(db, tables, levels, targets, vertices))
            else:
                table = _without_edges(db, tables, levels[0], targets)
            db.keep_only([table])
        return struct_result(job, table, vertices)


def check_max_length(max_length: int) -> None:
    check_whole("--max-length", max_length, 0, MAX_LENGTH)


def _search(job: Job, tables: Tables, levels: list[Table], targets: Table, limit: int) -> int:
    """Add a level, (v, ways), until one holds a target. Returns the number of paths to those."""
    db, visited = job.db, levels[0]
    lasting = list(db)
    ways_out = arcs(tables, "forward" if tables.directed else "either")
    while targets.rows and (frontier := levels[-1]).rows:
        if count := db.value(f"SELECT SUM(ways) FROM {frontier} SEMI JOIN {targets} USING (v)"):
            return int(count)
        if len(levels) > limit:
            job.record["stop"] = "max_iterations"
            break
        with job.backend.meter.measure(f"iteration {len(levels)}") as reading:
            reached = db.store(f"""
                SELECT v, ways FROM (
                    SELECT {db.engine.small(f=frontier)}
                           a.r AS v, LEAST(SUM(f.ways), {double(MAX_PATHS + 1)}) AS ways
                    FROM {ways_out} a JOIN {frontier} f ON a.l = f.v GROUP BY a.r
                ) n ANTI JOIN {visited} USING (v)
            """)
            visited = db.store(f"SELECT v FROM {visited} UNION ALL SELECT v FROM {reached}")
        job.record["iterations"].append(
            Iteration(
                index=len(levels),
                seconds=reading.seconds,
                change=reached.rows,
                max_change=None,
                **reading.metrics,
                details={"visited": visited.rows},
            )
        )
        progress.advance("paths", len(levels), None)
        levels.append(reached)
        db.keep_only([*lasting, *levels, visited])
    return 0


def _summary(count: int, levels: list[Table], targets: Table) -> str:
    length = counted(len(levels) - 1, "edge")
    if count:
        return f"Found {counted(count, 'shortest path')} of {length}."
    if not levels[0].rows or not targets.rows:
        return f"No vertex meets {'--to-where' if levels[0].rows else '--from-where'}."
    return f"There is no path of at most {length}." if levels[-1].rows else "There is no path."


def _steps(
    db: Scope, tables: Tables, levels: list[Table], targets: Table, vertices: list[str]
) -> list[_Stretch]:
    """For each place in a path, the edges that some shortest path has there."""
    steps: list[_Stretch] = []
    heads = f"SELECT v FROM {levels[-1]} SEMI JOIN {targets} USING (v)"
    for at in reversed(range(len(levels) - 1)):
        chain, hop = Chain(tables, "h"), Hop("tail", "head", "forward", "e")
        chain.follow(hop)
        tail, head = chain.keys.values()
        chain.conditions += [
            f"{tail} IN (SELECT v FROM {levels[at]})",
            f"{head} IN ({heads})",
        ]
        parts = {f"e{at}": chain.edge(hop), vertices[at + 1]: chain.vertex("head")}
        parts = {"from": chain.vertex("tail")} | parts if at == 0 else parts
        columns = list(map(db.dialect.quote, parts))
        structs = map("{} AS {}".format, map(db.dialect.struct, parts.values()), columns)
        table = db.store(chain.select([f"{tail} AS tail", f"{head} AS head", *structs]))
        steps.insert(0, _Stretch(table, columns))
        heads = f"SELECT tail FROM {table}"
    return steps


def _joined(db: Scope, stretches: list[_Stretch]) -> Table:
    """Join neighbours in groups, so that no query is deep and no column is copied often."""

    def join(group: list[_Stretch], is_whole: bool) -> _Stretch:
        joins = "".join(
            f" JOIN {part.table} s{at} ON s{at - 1}.head = s{at}.tail"
            for at, part in enumerate(group[1:], 1)
        )
        ends = "" if is_whole else f"s0.tail, s{len(group) - 1}.head, "
        columns = [column for part in group for column in part.columns]
        sql = f"SELECT {ends}{', '.join(columns)} FROM {group[0].table} s0{joins}"
        return _Stretch(db.store(sql), columns)

    while len(stretches) > _JOINED_AT_ONCE:
        starts = range(0, len(stretches), _JOINED_AT_ONCE)
        stretches = [join(stretches[at : at + _JOINED_AT_ONCE], False) for at in starts]
    return join(stretches, True).table


def _without_edges(db: Scope, tables: Tables, sources: Table, targets: Table) -> Table:
    """The vertices that meet both conditions, each as a path from itself to itself."""
    chain = Chain(tables, "h")
    vertex = db.dialect.struct(chain.vertex("v"))
    chain.conditions += [f"{chain.keys['v']} IN (SELECT v FROM {t})" for t in (sources, targets)]
    return db.store(chain.select([f"{vertex} AS {db.dialect.quote(n)}" for n in ("from", "to")]))
