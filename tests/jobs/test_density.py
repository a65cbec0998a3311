import random
from collections import Counter
from fractions import Fraction
from math import ceil, floor

import pytest

import perron
from perron.jobs.density import density


def brute_force(points, extent, cell, origin):
    """Every cell's count, index and neighbours, and the occupied cells in order."""
    width = ceil(extent / cell)
    counts = Counter()
    for x, y in points:
        row = floor((y - 1) / cell)
        counts[
            (row if origin == "bottom" else width - 1 - row) * width + floor((x - 1) / cell) + 1
        ] += 1
    places = {at + 1: divmod(at, width) for at in range(width * width)}
    around = {
        one: [k for k, (r, c) in places.items() if max(abs(r - row), abs(c - column)) == 1]
        for one, (row, column) in places.items()
    }
    index = {}
    for one, others in around.items():
        total = sum(counts[other] for other in others)
        index[one] = float(counts[one] / Fraction(total, len(others))) if total else None
    return counts, index, around, sorted(counts, key=lambda c: (-(index[c] or -1), c))


def rows(result):
    return [tuple(row.values()) for row in result.to_arrow().to_pylist()]


@pytest.mark.parametrize(
    ("engine", "extent", "cell", "origin"),
    [
        ("duckdb", 100, 10, "bottom"),
        ("duckdb", 95, 7, "top"),
        pytest.param("spark", 95, 7, "top", marks=pytest.mark.spark),
    ],
    indirect=["engine"],
)
def test_against_brute_force(write, engine, extent, cell, origin):
    draw = random.Random(extent)
    points = [(draw.randint(1, 40), draw.randint(4, 4 * extent) / 4) for _ in range(150)]
    points += [(1, 1), (extent, 1), (1, extent), (extent, extent), (cell, cell + 1), (70, 50)]
    path = write("points.txt", "".join(f"{x},{y}\n" for x, y in points))
    counts, index, around, order = brute_force(points, extent, cell, origin)
    grid = {"extent": extent, "cell": cell, "origin": origin, "engine": engine}

    result = density(path, **grid)
    assert rows(result) == [(c, counts[c], index[c]) for c in order]
    findings = result.record["findings"]
    assert findings["null_indexes"] == sum(index[c] is None for c in order) == 3
    squares = findings["heat_map"]["counts"][:: 1 if origin == "bottom" else -1]
    assert [n for row in squares for n in row] == [counts[c] for c in around]

    assert rows(density(path, neighbors=True, top=len(order) - 1, **grid)) == [
        (c, counts[c], index[c], n, counts[n], index[n]) for c in order[:-1] for n in around[c]
    ]


def test_the_default_grid_and_its_neighbours(cli, write):
    write("p.txt", "1,1\n21,41\n10000,10000\n10000,21\n")
    listed = cli("density", "p.txt", "--neighbors", "--format", "json").json()
    around = {row["cell"]: [] for row in listed}
    for row in listed:
        around[row["cell"]].append(row["neighbor"])
    assert around == {
        1: [2, 501, 502],
        1000: [499, 500, 999, 1499, 1500],
        1002: [501, 502, 503, 1001, 1003, 1501, 1502, 1503],
        250_000: [249_499, 249_500, 249_999],
    }
    assert {(row["density_index"], row["neighbor_index"]) for row in listed} == {(None, 0)}


def test_the_table_has_fifty_cells_and_the_page_a_heat_map(cli, tmp_path):
    perron.generate_points(tmp_path / "p.txt", rows=5000, style="pairs")
    table = cli("density", "p.txt", "--report", "p.html").out.split("--\n")[-1]
    assert len(table.splitlines()) == 50
    assert 'alt="Points by block of 4 x 4 cells"' in (tmp_path / "p.html").read_text()
    listed = cli("density", "p.txt", "--neighbors", "--top", 9).out.split("--\n")[-1]
    cells = [line.split()[0] for line in listed.splitlines()]
    assert list(dict.fromkeys(cells)) == [line.split()[0] for line in table.splitlines()[:9]]
    assert len(cells) > 60


SAVED = {
    "plain": "1,1\n2,20\n21,1\n",
    "pairs": "(1, 1)\n(2, 20)\n(21, 1)",
    "windows": "\ufeff(1,1)\r\n(2,20)\r\n\r\n(21,1)\r\n",
    "pairs in a sheet": '"(1, 1)"\r\n"(2, 20)"\r\n"(21, 1)"\r\n',
    "swapped header": "Y,X\n1,1\n20,2\n1,21\n",
    "semicolons": "Points;\nx;y\n1,0;1\n2;20,5\n21;1\n;\n",
    "more columns": "name\tx\ty\na\t1\t1\nb\t2\t20\nc\t21\t1\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_they_are_saved(write, way):
    assert rows(density(write("p.csv", SAVED[way]))) == [(1, 2, 6.0), (2, 1, 2.5)]


@pytest.mark.parametrize("line", ["0,5", "5,10001", "5,five", "5", "5,5,5", "inf,5"])
def test_a_bad_row_stops_the_run_or_is_counted(cli, write, line):
    path = write("p.txt", f"1,1\n2,2\n{line}\n21,1\n")
    cli("density", path).assert_refused("p.txt", "line 3", "--skip-bad-rows")
    with pytest.warns(perron.PerronWarning, match="Skipped 1 bad row"):
        result = density(path, skip_bad_rows=True)
    assert rows(result) == [(1, 2, 6.0), (2, 1, 2.5)]
    assert result.record["findings"]["problems"]["bad_rows"]["count"] == 1


def test_a_row_that_lacks_a_coordinate_is_no_point(write):
    with pytest.warns(perron.PerronWarning, match="2 rows with no x or no y"):
        result = density(write("p.csv", "x,y\n1,1\n5,\nNaN,7\n"))
    assert rows(result) == [(1, 1, None)]
    assert result.record["findings"]["problems"]["no_position"]["count"] == 2


@pytest.mark.filterwarnings("error::perron.PerronWarning")
def test_points_that_may_mark_thousands_get_a_warning(write):
    doubtful = "x;y\n997;1.052\n9.301;45\n"
    with pytest.warns(perron.PerronWarning, match="thousands"):
        density(write("p.csv", doubtful))
    for proof_of_decimals in ("500.25;500\n", "1200;7\n"):
        assert len(density(write("p.csv", doubtful + proof_of_decimals))) == 3


@pytest.mark.filterwarnings("error::perron.PerronWarning")
def test_a_guess_among_unnamed_columns_gets_a_warning(write):
    path = write("p.csv", "7,1,1\n8,21,1\n")
    with pytest.warns(perron.PerronWarning, match="column 1 as x.*3 columns.*x= and y="):
        assert rows(density(path)) == [(501, 1, 5.0), (1, 1, 3.0)]
    assert rows(density(path, x=2, y=3)) == [(2, 1, 5.0), (1, 1, 3.0)]


def test_the_smallest_inputs(write):
    assert rows(density(write("none.csv", "x,y\n"))) == []
    assert rows(density({"x": [3], "y": [4]}, extent=5)) == [(1, 1, None)]


@pytest.mark.parametrize(
    ("options", "word"),
    [("--cell 0", "--cell"), ("--extent 1000000000 --cell 1", "wide"), ("-o p.csv", "overwrite")],
)
def test_refusals(cli, write, options, word):
    cli("density", write("p.csv", "1,1\n"), *options.split()).assert_refused(word)
