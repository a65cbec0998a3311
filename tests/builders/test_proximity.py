import csv
import gzip
import json
import random
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from itertools import combinations
from math import floor
from statistics import fmean

import pandas as pd
import pyarrow.parquet
import pytest

import perron
from perron.builders.proximity import build_proximity

BOTH = pytest.mark.parametrize(
    "engine", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)], indirect=True
)


def stored(folder):
    """The edges' weights, and the vertices' attributes."""
    edges, vertices = (
        pyarrow.parquet.read_table(folder / f"{name}.parquet").to_pylist()
        for name in ("edges", "vertices")
    )
    weights = {(edge["src"], edge["dst"]): edge["weight"] for edge in edges}
    assert len(weights) == len(edges)
    return weights, {row.pop("id"): row for row in vertices}


def check_against_brute_force(path, folder, cell, window, engine):
    left_out, tracks, present = defaultdict(list), defaultdict(list), defaultdict(set)
    for row in csv.DictReader(path.read_text().splitlines()):
        row = {k: "" if v in ("null", "NaN") else v.strip() for k, v in row.items()}
        faults = {
            "no_id": not row["icao24"],
            "no_time": not row["time"],
            "no_position": not row["lat"] or not row["lon"],
            "on_ground": row["onground"].lower() == "true",
        }
        if any(faults.values()):
            time = float(row["time"]) if row["time"] else None
            left_out[max(faults, key=faults.get)].append(
                {"id": row["icao24"] or None, "time": time}
            )
            continue
        tracks[row["icao24"]].append(row)
        steps = {"lat": cell, "lon": cell, "time": window}
        place = tuple(floor(Decimal(row[k]) / Decimal(step)) for k, step in steps.items())
        present[place].add(row["icao24"])
    met = Counter(pair for ids in present.values() for pair in combinations(sorted(ids), 2))
    alone = tracks.keys() - {end for pair in met for end in pair}

    record = build_proximity(path, folder, cell=float(cell), window=float(window), engine=engine)
    weights, vertices = stored(folder)
    assert weights == met
    assert vertices.keys() == tracks.keys()
    for icao24, track in tracks.items():
        times = [float(row["time"]) for row in track]
        named = [(float(row["time"]), row["callsign"]) for row in track if row["callsign"]]
        assert vertices[icao24] == {
            "callsign": max(named)[1] if named else None,
            "first_time": min(times),
            "last_time": max(times),
            **{k: pytest.approx(fmean(float(row[k]) for row in track)) for k in ("lat", "lon")},
        }
    findings = record["findings"]
    left_out["isolated"] = [{"id": icao24} for icao24 in alone]
    assert findings["problems"].keys() == left_out.keys()
    for kind, problem in findings["problems"].items():
        assert problem["count"] == len(left_out[kind])
        assert problem["examples"]
        assert all(example in left_out[kind] for example in problem["examples"])
    assert findings["pairs"] == met.total() > 100
    assert findings["most_crowded"]["ids"] == max(map(len, present.values()))
    assert sum(map(sum, findings["heat_map"]["counts"])) == sum(map(len, present.values()))
    assert json.loads((folder / "graph.json").read_text())["build"] == record


@BOTH
def test_generated_flights(tmp_path, engine):
    perron.generate_positions(path := tmp_path / "states.csv", rows=12_000, aircraft=150)
    check_against_brute_force(path, tmp_path / "graph", "2", "300", engine)


@BOTH
def test_untidy_rows_on_the_borders_of_decimal_cells(write, tmp_path, engine):
    draw = random.Random(5)

    def mostly(value, *gaps):
        return draw.choice(gaps) if draw.random() < 0.04 else value

    lines = ["time,icao24,lat,lon,callsign,onground", "0,ffffff,80,80,,false"]
    for _ in range(1500):
        icao24 = draw.choice(["4e1234", "001234", *(f"{n:06}" for n in range(20))])
        cells = [
            mostly(draw.randint(-45, 45), "", "null"),
            mostly(icao24, ""),
            mostly(draw.choice(["0.3", "0.29999999999", "0.35", "-0.3", "-0.01"]), "NaN", ""),
            mostly(draw.choice(["0.7", "0.6", "-0.7", "-0.70000000001", "0"]), "null"),
            draw.choice(["SWR1    ", "DLH22   ", "        ", "null"]),
            mostly(draw.choice(["False", "false", "FALSE", ""]), "True", "TRUE"),
        ]
        lines.append(",".join(map(str, cells)))
    path = write("states.csv", "\n".join(lines))
    check_against_brute_force(path, tmp_path / "graph", "0.1", "22.5", engine)


# The first two share two cell-windows; the third comes a second too late, and the last is parked.
REPORTS = pd.DataFrame(
    [
        (1654495200, "4e1234", 47.5, 8.5, "SWR1    ", False),
        (1654495499, "001234", 46.0, 9.875, "DLH22   ", False),
        (1654495500, "123456", 47.5, 8.5, None, False),
        (1654495800, "4e1234", -0.5, -0.5, "SWR1    ", False),
        (1654495810, "001234", -2.0, -1.5, "DLH22   ", False),
        (1654495810, "999999", -2.0, -1.5, "TUG     ", True),
    ],
    columns=["time", "icao24", "lat", "lon", "callsign", "onground"],
)
TRAFFIC = REPORTS[:5].drop(columns="onground")
TRAFFIC = TRAFFIC.rename(columns={"time": "timestamp", "lat": "latitude", "lon": "longitude"})
STAMPED = TRAFFIC.assign(timestamp=pd.to_datetime(TRAFFIC.timestamp, unit="s", utc=True))


def spelt(zone, pattern):
    times = [format(datetime.fromtimestamp(time, zone), pattern) for time in REPORTS.time]
    return REPORTS.assign(time=times).to_csv(index=False)


SAVED = {
    "pandas.csv": (REPORTS.to_csv(), "epoch seconds"),
    "excel.csv": (
        "\ufeffStates;;;;;\r\n\r\n"
        + REPORTS.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
        "epoch seconds",
    ),
    "unicode.txt": (REPORTS.to_csv(index=False, sep="\t").encode("utf-16"), "epoch seconds"),
    "quoted.csv": (REPORTS.to_csv(index=False, quoting=csv.QUOTE_ALL), "epoch seconds"),
    "plain.csv": (spelt(UTC, "%Y-%m-%d %H:%M:%S"), "ISO text"),
    "zoned.csv": (spelt(timezone(timedelta(hours=5.75)), "%Y-%m-%dT%H:%M:%S%z"), "ISO text"),
    "lines.jsonl": (REPORTS.to_json(orient="records", lines=True), "epoch seconds"),
    "traffic.json.gz": (
        gzip.compress(
            TRAFFIC.assign(timestamp=TRAFFIC.timestamp * 1000).to_json(orient="records").encode()
        ),
        "epoch milliseconds",
    ),
    "traffic.parquet": (STAMPED.to_parquet(), "timestamps"),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_they_are_saved(cli, write, tmp_path, name):
    content, spelling = SAVED[name]
    encoding = ["--encoding", "utf-16"] * (name == "unicode.txt")
    outcome = cli("build", "proximity", write(name, content), "-o", "graph", *encoding)
    assert f"with times as {spelling}." in outcome.err
    assert "from 2022-06-06 06:00:00 to 2022-06-06 06:10:10 UTC" in outcome.err
    assert "warning" not in outcome.err
    weights, vertices = stored(tmp_path / "graph")
    assert weights == {("001234", "4e1234"): 2}
    assert {icao24: tuple(row.values()) for icao24, row in vertices.items()} == {
        "001234": ("DLH22", 1654495499, 1654495810, 22, 4.1875),
        "123456": (None, 1654495500, 1654495500, 47.5, 8.5),
        "4e1234": ("SWR1", 1654495200, 1654495800, 23.5, 4),
    }


@pytest.mark.spark
def test_a_spark_data_frame(spark, tmp_path):
    record = build_proximity(spark.createDataFrame(STAMPED), tmp_path / "graph")
    assert record["engine"] == "spark"
    assert stored(tmp_path / "graph")[0] == {("001234", "4e1234"): 2}


def test_ships_across_the_date_line(cli, write, tmp_path):
    write("ais.csv", "MMSI,At,N,E\n7,0,5,179\n7,60,5,-177\n0012,70,5,-176.5\n")
    options = "--id mmsi --time At --lat 3 --lon E --adjacency ships.tsv"
    assert cli("build", "proximity", "ais.csv", "-o", "ships", *options.split()).status == 0
    assert stored(tmp_path / "ships")[1]["7"]["lon"] == -179
    assert (tmp_path / "ships.tsv").read_text() == "0012\t7\n7\t0012\n"
    assert "callsign" not in cli("pagerank", "ships").out


def test_direction_makes_the_rank_follow_the_id(tmp_path):
    crowd = {"id": list("cadb"), "time": [0] * 4, "lat": [1] * 4, "lon": [1] * 4}
    ranks = {}
    for directed in (False, True):
        build_proximity(crowd, tmp_path / "graph", directed=directed)
        ranks[directed] = perron.pagerank(perron.read(tmp_path / "graph")).to_arrow().to_pydict()
    assert ranks[False]["pagerank"] == pytest.approx([0.25] * 4)
    assert ranks[True]["id"] == list("dcba")


def test_tables_show_the_callsign_and_the_page_the_traffic(cli, write, tmp_path):
    path = write("states.csv", REPORTS.to_csv(index=False))
    assert cli("build", "proximity", path, "-o", "graph", "--report", "build.html").status == 0
    page = (tmp_path / "build.html").read_text()
    assert 'alt="Traffic' in page
    assert "id = 999999" in page
    table = cli("pagerank", "graph", "--report", "ranks.html").out
    assert table.splitlines()[-3].split()[::2] == ["001234", "DLH22"]
    assert "<td>DLH22</td>" in (tmp_path / "ranks.html").read_text()
    assert cli("pagerank", "graph", "--show", "callsign").out.count("DLH22") == 1
    assert list(cli("pagerank", "graph", "--format", "csv").csv()[0]) == ["id", "pagerank"]
    assert "DLH22" in repr(perron.degrees(perron.read(tmp_path / "graph", engine="duckdb")))


@BOTH
def test_damage_that_is_kept_gets_a_warning(write, tmp_path, engine):
    rows = "0,4.00E+12,1,1\n0,1234,1,1\n0,abcdef,0,0\n0,ABCDEF,1,1\n0,FFFFFF,1,1\n"
    path = write("s.csv", f"time,icao24,lat,lon\n{rows}")
    with pytest.warns(perron.PerronWarning) as warned:
        problems = build_proximity(path, tmp_path / "graph", engine=engine)["findings"]["problems"]
    assert any("spreadsheet" in str(warning.message) for warning in warned)
    assert {kind: each["count"] for kind, each in problems.items()} == {
        "odd_icao24": 2,
        "recased_icao24": 1,
        "at_zero_zero": 1,
    }


def test_long_numbers_that_a_spreadsheet_rounded_get_a_warning(cli, write):
    write("s.csv", "time,id,lat,lon\n1.65449E+12,3.56938E+14,1,1\n1.6545E+12,E+12,1,1\n")
    said = cli("build", "proximity", "s.csv", "-o", "graph").err
    assert "Kept 1 row, first of '3.56938E+14'" in said
    assert "multiples of 10,000 seconds" in said


def test_words_for_a_missing_id_are_no_vertices(tmp_path):
    ids = ["null", "NULL", "NaN", "\\N", "#N/A", None, "Nan", "Ann"]
    phones = {"id": ids} | {name: [1] * len(ids) for name in ("time", "lat", "lon")}
    record = build_proximity(phones, tmp_path / "graph")
    assert stored(tmp_path / "graph")[0] == {("Ann", "Nan"): 1}
    assert record["findings"]["problems"]["no_id"]["count"] == 6


def test_a_crowd_is_refused_before_it_is_joined(cli, write, tmp_path):
    rows = "".join(f"1654495210,{n:06x},47.5,-8.5\n" for n in range(40_000))
    path = write("s.csv", f"time,icao24,lat,lon\n{rows}0,abcdef,1,1\n")
    cli("build", "proximity", path, "-o", "graph").assert_refused(
        "799,980,000 pairs",
        "--max-pairs",
        "40,000 ids at latitude 46 to 48, longitude -10 to -8, from 2022-06-06 06:00:00 UTC",
    )
    assert not (tmp_path / "graph").exists()


@pytest.mark.parametrize("line", ["0,bbbbbb,91,1", "0,bbbbbb,1,-181", "noon,bbbbbb,1,1"])
def test_a_bad_row_stops_the_build_or_is_counted(cli, write, tmp_path, line):
    path = write("s.csv", f"time,icao24,lat,lon\n0,aaaaaa,90,180\n{line}\n")
    cli("build", "proximity", path, "-o", "graph").assert_refused("s.csv", "line 3")
    with pytest.warns(perron.PerronWarning, match="Skipped 1 bad row"):
        record = build_proximity(path, tmp_path / "graph", skip_bad_rows=True)
    assert record["findings"]["problems"]["bad_rows"]["count"] == 1
    assert "line 3" in record["findings"]["problems"]["bad_rows"]["examples"][0]
    assert (record["graph"]["vertices"], record["graph"]["edges"]) == (1, 0)


@pytest.mark.parametrize(
    ("content", "options", "word"),
    [
        ("time,icao24,lat,lon,onground\n0,aaaaaa,1,1,true\n", "", "1 row on the ground"),
        ("time,icao24,lat,lon\n", "", "no rows"),
        ("time,icao24,lat,lon\n44718.25,aaaaaa,1,1\n44718.75,bbbbbb,1,1\n", "", "day numbers"),
        ("time,icao24,lat,lon\n20220606,aaaaaa,1,1\n20220607,bbbbbb,1,1\n", "", "separators"),
        ("time,icao24,lat,lon\n202206061201,aaaaaa,1,1\n", "", "202206061201, which look"),
        ("time,mmsi,lat,lon\n0,1,1,1\n", "", "--id"),
        ("", "--cell 0", "--cell"),
        ("", "--window nan", "--window"),
    ],
)
def test_refusals(cli, write, content, options, word):
    path = write("s.csv", content)
    cli("build", "proximity", path, "-o", "graph", *options.split()).assert_refused(word)


@BOTH
def test_a_repeated_state_vector_is_warned_of_or_left_out(engine, write, tmp_path):
    ages = {"aaaaaa": 0.5, "bbbbbb": 15, "cccccc": 15.5, "dddddd": 290}
    rows = [f"{name},1654490123,47,8,{1654490123 - age}\n" for name, age in ages.items()]
    path = write(
        "s.csv", f"icao24,time,lat,lon,lastcontact\n{''.join(rows)}eeeeee,1654490123,47,8,"
    )
    with pytest.warns(perron.PerronWarning, match="2 rows, first of 'cccccc'.*max_age=15"):
        kept = build_proximity(path, tmp_path / "all", engine=engine)
    assert (kept["findings"]["problems"]["stale"]["count"], kept["graph"]["edges"]) == (2, 10)
    cut = build_proximity(path, tmp_path / "fresh", max_age=20, engine=engine)
    assert {k: found["count"] for k, found in cut["findings"]["problems"].items()} == {"too_old": 1}
    assert set(stored(tmp_path / "fresh")[1]) == {"aaaaaa", "bbbbbb", "cccccc", "eeeeee"}


def test_the_last_contact_matters_only_to_max_age(cli, write, tmp_path):
    table = {"id": ["a", "b"], "time": [1654490123] * 2, "lat": [47] * 2, "lon": [8] * 2}
    for heard in (["never", ""], [1654490123e3, None], pd.to_datetime(table["time"], unit="s")):
        record = build_proximity(pd.DataFrame(table | {"lastcontact": heard}), tmp_path / "g")
        assert (record["graph"]["edges"], record["findings"]["problems"]) == (1, {})
    with pytest.warns(perron.PerronWarning, match="Kept 1 row"):
        build_proximity(pd.DataFrame(table | {"lastcontact": [1654489900.5, None]}), tmp_path / "g")
    write("s.csv", "id,time,lat,lon\na,1654490123,47,8\n")
    cli("build", "proximity", "s.csv", "--max-age", "15", "-o", "h").assert_refused("lastcontact")
    cli("build", "proximity", "s.csv", "--max-age", "-1", "-o", "h").assert_refused("--max-age")


def test_an_odd_id_does_not_hide_that_a_row_is_stale(cli, write, tmp_path):
    rows = write("s.csv", "time,icao24,lat,lon,lastcontact\n1000,a,10,10,999\n1000,b,10,10,700\n")
    notes = cli("build", "proximity", rows, "-o", tmp_path / "g").err
    assert "Kept 2 rows" in notes and "Kept 1 row" in notes and "--max-age 15" in notes
