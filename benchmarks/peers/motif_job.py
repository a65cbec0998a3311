"""Directed triangles, by `perron.find` or by a join written by hand: `FILE 0 RECORD WHO`.

Both keep every match in DuckDB and fetch the first 100 in order. Each loads once and then times
the query several times, since one run is short enough for noise to matter.
"""

import json
import time

from benchmarks.peers import TOP, Job

PATTERN = "(a)-[]->(b)-[]->(c)-[]->(a)"
REPEATS = 9


def by_hand(path: str):
    import duckdb

    db = duckdb.connect()
    db.execute(
        "CREATE TABLE e AS FROM read_csv(?, delim = '\t', skip = 4, header = false, "
        "columns = {src: 'BIGINT', dst: 'BIGINT'})",
        [path],
    )

    def query():
        (count,) = db.execute("""
            CREATE OR REPLACE TABLE found AS SELECT x.src AS a, y.src AS b, z.src AS c
            FROM e x JOIN e y ON x.dst = y.src JOIN e z ON y.dst = z.src AND z.dst = x.src
        """).fetchone()
        return count, db.execute(f"FROM found ORDER BY a, b, c LIMIT {TOP}").fetchall()

    return query


def with_perron(path: str):
    import perron

    graph = perron.read(path)

    def query():
        found = perron.find(graph, PATTERN)
        return len(found), [list(row.values()) for row in found.record["top"]]

    return query


if __name__ == "__main__":
    job = Job()
    query = {"duckdb": by_hand, "perron": with_perron}[job.extras[0]](job.path)
    job.end_phase("load")
    for _ in range(REPEATS):
        start = time.perf_counter()
        answer = query()
        job.iteration_seconds.append(time.perf_counter() - start)
    print(json.dumps(answer))
    job.finish([])
