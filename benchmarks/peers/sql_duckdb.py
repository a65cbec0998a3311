"""The floor for `perron sql`: the same script on bare DuckDB, which reads the file itself.

`table` reads the file once and holds it in memory; `view` reads what it needs for each query.
"""

import sys
from pathlib import Path

import duckdb

script, path, kind = sys.argv[1:]
# A literal, since binding a parameter makes DuckDB import pandas.
literal = path.replace("'", "''")
duckdb.execute("SET enable_progress_bar = false")
duckdb.execute(f"CREATE {kind} transactions AS FROM read_csv('{literal}')")
for statement in duckdb.extract_statements(Path(script).read_text(encoding="utf-8")):
    rows = duckdb.execute(statement).fetchall()
    if statement.type == duckdb.StatementType.SELECT:
        print(*(",".join(map(str, row)) for row in rows), sep="\n")
