import csv
import re
from collections import Counter, defaultdict
from itertools import pairwise
from math import cos, hypot, radians

import pyarrow.parquet
import pytest

from perron.jobs.generate.points import generate_points
from perron.jobs.generate.positions import generate_positions

OPENSKY = (
    "time,icao24,lat,lon,velocity,heading,vertrate,callsign,onground,alert,spi,squawk,"
    "baroaltitude,geoaltitude,lastposupdate,lastcontact"
)


@pytest.mark.parametrize("kind", ["points", "positions", "transactions"])
def test_a_seed_gives_one_file(cli, tmp_path, kind):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert cli("generate", kind, "--rows", 500, "--seed", seed, "-o", f"{name}.csv").status == 0
    a, b, c = ((tmp_path / f"{name}.csv").read_text() for name in "abc")
    assert a == b != c
    assert a.count("\n") == 501


def test_aircraft_fly_at_the_speed_they_report(tmp_path):
    generate_positions(path := tmp_path / "states.csv", rows=20_000, aircraft=20)
    lines = path.read_text().splitlines()
    assert lines[0] == OPENSKY
    tracks = defaultdict(list)
    for row in csv.DictReader(lines):
        tracks[row["icao24"]].append(row)
    assert len(tracks) == 20
    assert all(re.fullmatch("[0-9a-f]{6}", icao24) for icao24 in tracks)
    states = Counter()
    for before, after in (step for track in tracks.values() for step in pairwise(track)):
        assert int(after["time"]) - int(before["time"]) == 10
        states[before["onground"], after["onground"], bool(after["lat"])] += 1
        if before["lat"] and after["lat"]:
            north, east = (float(after[axis]) - float(before[axis]) for axis in ("lat", "lon"))
            speed = hypot(north, east * cos(radians(float(after["lat"])))) * 111_195 / 10
            assert speed < 320
            if before["onground"] == after["onground"] == "false":
                assert speed == pytest.approx(float(after["velocity"]), rel=0.25, abs=8)
    assert states["true", "false", True] > 10  # take-offs
    assert states["false", "false", False] > 100  # lost positions


def test_points_stay_inside_and_cluster(tmp_path):
    generate_points(path := tmp_path / "points.parquet", rows=300_000, extent=100)
    x, y = pyarrow.parquet.read_table(path).to_pydict().values()
    assert (len(x), min(x), max(x), min(y), max(y)) == (300_000, 1, 100, 1, 100)
    assert max(Counter(zip(x, y, strict=True)).values()) > 10 * 30


def test_both_styles_hold_the_same_points(tmp_path):
    for style in ("plain", "pairs"):
        generate_points(tmp_path / f"{style}.txt", rows=50, style=style)
    plain, pairs = ((tmp_path / f"{s}.txt").read_text().splitlines() for s in ("plain", "pairs"))
    assert pairs == [f"({line.replace(',', ', ')})" for line in plain]


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ("points --rows 0 -o p.txt", "--rows"),
        ("points --style pairs -o p.csv", "--style"),
        ("positions --aircraft 0 -o p.csv", "--aircraft"),
        ("positions -o p.txt", "header"),
    ],
)
def test_refusals(cli, tmp_path, arguments, word):
    cli("generate", *arguments.split()).assert_refused(word)
    assert not list(tmp_path.iterdir())
