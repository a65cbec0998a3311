"""What was left out of a build, and what was kept but looks wrong."""

from operator import itemgetter
from typing import Any

from perron.builders.proximity.sql import STALE_SECONDS
from perron.engines.sql import Scope, Table
from perron.model.text import counted

LEFT_OUT = {
    "no_id": "without an id",
    "no_time": "without a time",
    "no_position": "without a position",
    "on_ground": "on the ground",
    "too_old": "with a last contact older than --max-age",
}
DOUBTS = {
    "odd_icao24": "with an icao24 that is not six hex digits. A spreadsheet turns 4e1234 and "
    "001234 into numbers: if one has saved this file, use the original",
    "rounded_id": "with an id that a spreadsheet seems to have rounded, which merges different "
    "ones. If so, use the original file",
    "recased_icao24": "with an icao24 that also occurs in lower case, so that one aircraft is two "
    "vertices. Write all in one case",
    "at_zero_zero": "at latitude 0, longitude 0, which many receivers send for no position",
    "stale": f"more than {STALE_SECONDS} s after the last contact. OpenSky repeats a position for "
    f"300 s, which makes false neighbours: to leave them out, give --max-age {STALE_SECONDS}",
}


def find_problems(db: Scope, stays: Table, ids_are_icao24: bool) -> dict[str, dict[str, Any]]:
    """The number of rows of each kind, with the earliest and the latest as examples."""
    if not ids_are_icao24:
        is_rounded = " OR ".join(f"id LIKE '{start}E+__'" for start in ("_", "_.%", "_,%"))
        return _count(db, stays, f"WHEN {is_rounded} THEN 'rounded_id'")
    # Not LOWER: at its first use, Spark 4 spends seconds on Unicode's case tables.
    lower = "TRANSLATE(id, 'ABCDEF', 'abcdef')"
    is_odd = "LENGTH(id) <> 6 OR TRANSLATE(id, '0123456789abcdefABCDEF', '') <> ''"
    odd_ids = f"WHEN {is_odd} THEN 'odd_icao24' WHEN id <> {lower} {{}} THEN 'recased_icao24'"
    found = _count(db, stays, odd_ids.format(""))
    if "recased_icao24" in found:  # only capitals make the join worth its cost
        found = _count(db, stays, odd_ids.format(f"AND {lower} IN (SELECT id FROM {stays})"))
    return found


def _count(db: Scope, stays: Table, odd_ids: str) -> dict[str, dict[str, Any]]:
    doubts = f"WHEN at_zero THEN 'at_zero_zero' {odd_ids}"
    kind = f"COALESCE(problem, CASE {doubts} END)"
    kinds = f"""
        SELECT {kind} AS kind, * FROM {stays}
        UNION ALL SELECT 'stale', * FROM {stays} WHERE is_old AND problem IS NULL
    """  # another doubt about a row must not hide that it is stale
    rows = db.rows(f"""
        SELECT kind, CAST(SUM(n) AS BIGINT) AS n,
               MIN_BY(id, (COALESCE(first_time, 0), id)) AS first_id, MIN(first_time) AS first_time,
               MAX_BY(id, (COALESCE(last_time, 0), id)) AS last_id, MAX(last_time) AS last_time
        FROM ({kinds}) WHERE kind IS NOT NULL GROUP BY kind
    """)
    found = {}
    for row in sorted(rows, key=itemgetter("kind")):
        ends = dict.fromkeys((row[f"{end}_id"], row[f"{end}_time"]) for end in ("first", "last"))
        examples = [{"id": name, "time": time} for name, time in ends]
        found[row["kind"]] = {"count": row["n"], "examples": examples}
    return found


def left_out(problems: dict[str, dict[str, Any]]) -> list[str]:
    """A sentence, if any row was left out."""
    parts = [
        f"{counted(problems[kind]['count'], 'row')} {words}"
        for kind, words in (LEFT_OUT | {"bad_rows": "with a bad cell"}).items()
        if kind in problems
    ]
    return [f"Left out {', '.join(parts)}."] * bool(parts)
