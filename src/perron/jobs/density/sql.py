"""Grid cells by relative density, in portable SQL.

Columns x and rows y count from 0, from the corner at (1, 1). Only a cell's id knows of `origin`.
"""

from dataclasses import dataclass
from typing import Literal

from perron.engines.dialect import Dialect, double
from perron.engines.sql import Table

Origin = Literal["bottom", "top"]

RANKING = "density_index DESC NULLS LAST, cell"
_AROUND = ", ".join(f"({dx}, {dy})" for dy in (-1, 0, 1) for dx in (-1, 0, 1))
_STEPS = f"(VALUES {_AROUND}) AS steps(dx, dy)"


@dataclass(frozen=True)
class Grid:
    extent: int
    cell: int
    origin: Origin

    @property
    def width(self) -> int:
        return -(-self.extent // self.cell)

    def id(self, x: str, y: str) -> str:
        row = y if self.origin == "bottom" else f"{self.width - 1} - ({y})"
        return f"({row}) * {self.width} + {x} + 1"

    def neighbours(self, x: str, y: str) -> str:
        """How many a cell has: 8, or 5 along an edge, or 3 in a corner."""
        across, up = (f"(1 + LEAST({at}, 1) + LEAST({self.width - 1} - {at}, 1))" for at in (x, y))
        return f"({across} * {up} - 1)"


def ranked_cells(points: Table, grid: Grid, dialect: Dialect) -> str:
    """(cell, count, density_index, x, y, total of all coordinates) for each occupied cell.

    Each cell sends its count to the nine cells around and at it, so the points are read once and
    nothing is joined. Keys number a grid with a spare column, so that nothing sent wraps around.
    """
    stride = grid.width + 1
    # This changes no key. It tells DuckDB their range, so it counts in an array: 3 times as fast.
    bounded = f"% {stride * (stride + 1)}"
    x, y = (f"FLOOR(({axis} - 1) / {double(grid.cell)})" for axis in "xy")
    # One division of two whole numbers: equal ratios tie exactly, on every engine.
    index = f"CAST(own * {grid.neighbours('x', 'y')} AS DOUBLE) / NULLIF(block - own, 0)"
    return f"""
        WITH counts AS (
            SELECT CAST({y} * {stride} + {x} AS BIGINT) {bounded} AS k, COUNT(*) AS n,
                   SUM(x + y) AS total
            FROM {points} GROUP BY 1
        ), blocks AS (
            SELECT (k + dy * {stride} + dx) {bounded} AS k, CAST(SUM(n) AS BIGINT) AS block,
                   MAX(CASE WHEN dx = 0 AND dy = 0 THEN n END) AS own,
                   MAX(CASE WHEN dx = 0 AND dy = 0 THEN total END) AS total
            FROM counts CROSS JOIN {_STEPS} GROUP BY 1
        )
        SELECT {grid.id("x", "y")} AS cell, own AS count, {index} AS density_index, x, y, total
        FROM (SELECT *, k % {stride} AS x, {dialect.divide("k", stride)} AS y FROM blocks)
        WHERE own IS NOT NULL AND x IS NOT NULL
    """


def totals(cells: Table, grid: Grid) -> str:
    """The cells with no index, and whether coordinates such as 1.037 look like thousands.

    They do if none reaches 1,000, some have three decimals, and only the smallest have any.
    """

    def has_fraction(value: str) -> str:
        return f"ABS({value} - FLOOR({value} + {double(0.5)})) > {double(1e-4)}"

    start = f"(x * {grid.cell} + 1, y * {grid.cell} + 1)"
    is_plain = (
        f"GREATEST{start} >= 1000 "
        f"OR (LEAST{start} > {grid.extent // 1000} AND {has_fraction('total')})"
    )
    return f"""
        SELECT COUNT(*) - COUNT(density_index) AS null_indexes,
               BOOL_OR({has_fraction("total * 100")}) AND NOT BOOL_OR({is_plain}) AS may_group
        FROM {cells}
    """


def first_cells(cells: Table, top: int) -> str:
    return f"SELECT * FROM {cells} ORDER BY {RANKING} LIMIT {min(top, cells.rows)}"


def with_neighbours(chosen: Table, cells: Table, grid: Grid) -> str:
    """A row for each neighbour of each chosen cell. An empty neighbour's index is 0."""
    inside = f"BETWEEN 0 AND {grid.width - 1}"
    return f"""
        SELECT c.cell, c.count, c.density_index, c.neighbor,
               COALESCE(n.count, 0) AS neighbor_count,
               CASE WHEN n.cell IS NULL THEN {double(0)} ELSE n.density_index END AS neighbor_index
        FROM (
            SELECT *, {grid.id("x + dx", "y + dy")} AS neighbor FROM {chosen} CROSS JOIN {_STEPS}
            WHERE (dx <> 0 OR dy <> 0) AND x + dx {inside} AND y + dy {inside}) c
        LEFT JOIN {cells} n ON c.neighbor = n.cell
    """
