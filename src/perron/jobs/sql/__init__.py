"""SQL over files, results and graphs, in DuckDB's dialect or in Spark's."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import pyarrow as pa

from perron.engines.settings import EngineName
from perron.io.keywords import check_keywords
from perron.jobs.sql.results import QueryResult
from perron.jobs.sql.run import Script, run_script
from perron.model.files import StrPath
from perron.run.table_job import TableKeywords


class SqlOptions(TableKeywords, total=False):
    engine: EngineName


def sql(
    query: str,
    tables: Mapping[str, Any] | None = None,
    *,
    columns: Mapping[str, Sequence[str]] | None = None,
    lines: Mapping[str, StrPath | Sequence[StrPath]] | None = None,
    params: Mapping[str, Any] | None = None,
    explain: bool = False,
    **options: Unpack[SqlOptions],
) -> QueryResult:
    """Run a query, or a script of statements separated by semicolons.

    Args:
        query: In the engine's own SQL.
        tables: By name: paths, data frames, results or graphs. A graph or a graph folder called
            `g` is the tables `g_vertices` and `g_edges`.
        columns: By table, the names of its columns, for a file with no header.
        lines: By name, text files to read as tables of `file` and `line`.
        params: Values for `$name` in the query: text, numbers, booleans, dates or None.
        explain: Give each query's plan, in the column `plan`, in place of its rows.
        options: The engine and the files' layout, as for `perron.read`. The engine is DuckDB,
            also under "native", unless a Spark session or DataFrame is given.

    Returns:
        The last query's rows. The results of a script's other queries are in its `earlier`.

    Raises:
        InputError: A table cannot be read, or the engine refuses a statement.

    Example:
        >>> sql("SELECT SUM(n) AS total FROM t", {"t": {"n": [1, 2]}}).to_arrow().to_pylist()
        [{'total': 3}]
    """
    check_keywords(options, SqlOptions)
    script = Script(query, tables or {}, columns or {}, lines or {}, params or {}, explain)
    outcome = run_script(script, options)
    if outcome.results:
        return outcome.results[-1]
    nothing = pa.table({"rows": pa.array([], pa.int64())})
    return QueryResult(outcome.job, outcome.job.db.load(nothing))
