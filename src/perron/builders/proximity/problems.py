"""What was left out of a build, and what was kept but looks wrong."""

from typing import Any

from perron.engines.sql import Scope, Table
from perron.model.text import counted

_EXAMPLES = 3
LEFT_OUT = {
    "no_id": "without an id",
    "no_time": "without a time",
    "no_position": "without a position",
    "on_ground": "on the ground",
}
DOUBTS = {
    "odd_icao24": "with an icao24 that is not six hex digits. A spreadsheet turns 4e1234 and "
    "001234 into numbers: if one has saved this file, use the original",
    "at_zero_zero": "at latitude 0, longitude 0, which many receivers send for no position",
}


def find_problems(db: Scope, stays: Table, ids_are_icao24: bool) -> dict[str, dict[str, Any]]:
    """The number of rows of each kind, and the earliest few, each of another id."""
    is_odd = "LENGTH(id) <> 6 OR TRANSLATE(LOWER(id), '0123456789abcdef', '') <> ''"
    kind = f"""
        CASE WHEN problem IS NOT NULL THEN problem WHEN at_zero THEN 'at_zero_zero'
             {f"WHEN {is_odd} THEN 'odd_icao24'" * ids_are_icao24} END
    """
    rows = db.rows(f"""
        SELECT * FROM (
            SELECT kind, id, time, CAST(SUM(n) OVER (PARTITION BY kind) AS BIGINT) AS total,
                   ROW_NUMBER() OVER (
                       PARTITION BY kind ORDER BY time NULLS LAST, id NULLS LAST) AS nth
            FROM (
                SELECT kind, id, MIN(first_time) AS time, SUM(n) AS n
                FROM (SELECT {kind} AS kind, id, first_time, n FROM {stays})
                WHERE kind IS NOT NULL GROUP BY kind, id))
        WHERE nth <= {_EXAMPLES} ORDER BY kind, nth
    """)
    found: dict[str, dict[str, Any]] = {}
    for row in rows:
        problem = found.setdefault(row["kind"], {"count": row["total"], "examples": []})
        problem["examples"].append({"id": row["id"], "time": row["time"]})
    return found


def left_out(problems: dict[str, dict[str, Any]]) -> list[str]:
    """A sentence, if any row was left out."""
    parts = [
        f"{counted(problems[kind]['count'], 'row')} {words}"
        for kind, words in (LEFT_OUT | {"bad_rows": "with a bad cell"}).items()
        if kind in problems
    ]
    return [f"Left out {', '.join(parts)}."] * bool(parts)
