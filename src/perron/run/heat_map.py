"""Shrink a grid of any size to a heat map that fits in a run record."""

from perron.engines.sql import Scope
from perron.model.heat_map import HeatMap

MOST_SQUARES = 125  # along a side


def heat_map(
    db: Scope,
    cells: str,
    *,
    columns: range,
    rows: range,
    side: float,
    unit: str,
    axes: tuple[str, str],
) -> HeatMap:
    """`cells` is a table (x, y, n) of grid positions and counts; cell x starts at x * side."""
    merged = -(-max(len(columns), len(rows)) // MOST_SQUARES)
    squares = db.engine.fetch(f"""
        SELECT {db.dialect.divide(f"(x - ({columns.start}))", merged)} AS x,
               {db.dialect.divide(f"(y - ({rows.start}))", merged)} AS y,
               CAST(SUM(n) AS BIGINT) AS n
        FROM {cells} GROUP BY 1, 2
    """)
    counts = [[0] * len(columns[::merged]) for _ in rows[::merged]]
    for x, y, count in zip(*squares.to_pydict().values(), strict=True):
        counts[y][x] = count
    return HeatMap(
        title=f"{unit} by cell" if merged == 1 else f"{unit} by block of {merged} x {merged} cells",
        x=axes[0],
        y=axes[1],
        left=columns.start * side,
        bottom=rows.start * side,
        step=merged * side,
        counts=counts,
    )
