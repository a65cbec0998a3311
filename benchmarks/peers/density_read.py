"""The floor for `perron density`: DuckDB, told the layout, parses both numbers of every line."""

import json
import sys
from pathlib import Path

import duckdb

path, record = sys.argv[1:]
# A literal, since binding a parameter makes DuckDB import pandas.
literal = path.replace("'", "''")
layout = "header = false, auto_detect = false, delim = ',', columns = {x: 'INTEGER', y: 'INTEGER'}"
query = f"SELECT COUNT(*), SUM(x), SUM(y) FROM read_csv('{literal}', {layout})"
Path(record).write_text(json.dumps({"findings": {"points": duckdb.sql(query).fetchall()[0][0]}}))
