"""Real Spark: planted faults, its own codecs, and its live REST API."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from perron.diagnosis import diagnose, server
from perron.diagnosis.replay import read_log
from perron.model.stages import TOTAL_FIELDS
from tests.diagnosis.logs import kinds

pytestmark = pytest.mark.spark


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The folder of logs, and the address of an application that is still alive."""
    folder = tmp_path_factory.mktemp("planted")
    command = [sys.executable, Path(__file__).with_name("planted.py"), folder]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=folder) as child:
        address = child.stdout.readline().strip()
        assert address.startswith("http://127.0.0.1:")
        yield folder, address


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("skew", {"skew"}),
        ("spill", {"spill"}),
        ("failure", {"task_failure"}),
        ("loop", {"growing_lineage", "repeated_shuffle"}),
    ],
)
def test_a_planted_fault_is_found_and_its_mended_twin_is_clean(planted, name, expected):
    faulty, mended = diagnose(planted[0] / name), diagnose(planted[0] / f"{name}-mended")
    assert set(kinds(faulty)) == expected
    assert (mended.findings, mended.incomplete) == ([], False)


@pytest.mark.parametrize("name", ["loop", "loop-mended"])
def test_iterations(planted, name):
    diagnosis = diagnose(planted[0] / name)
    (loop,) = diagnosis.loops
    shuffled = [one["shuffleWriteBytes"] for one in loop["iterations"]]
    assert len(shuffled) == 6
    assert sum(shuffled) == diagnosis.application["shuffleWriteBytes"]


@pytest.mark.parametrize(("name", "codec"), [("skew", ".lz4"), ("skew-mended", ".snappy")])
def test_sparks_own_framings(planted, write, name, codec):
    (log,) = (planted[0] / name).glob(f"local-*{codec}")
    whole = diagnose(log)
    assert (whole.incomplete, whole.application["shuffleReadRecords"]) == (False, 30_000)
    cut = diagnose(write("cut", log.read_bytes()[:-100]))
    assert "cut is cut off." in cut.notes
    assert cut.application["name"] == name


def test_totals_equal_those_of_the_live_rest_api(planted, monkeypatch):
    folder, address = planted
    monkeypatch.setattr(server, "TASKS_A_PAGE", 2)
    monkeypatch.setattr(server, "QUERIES_A_PAGE", 2)
    logged, live = diagnose(folder / "live"), diagnose(f"{address}/stages/stage/?id=1")
    with urlopen(f"{address}/api/v1/applications/{logged.application['id']}/stages") as response:
        answer = sorted(json.load(response), key=lambda stage: stage["stageId"])
    names = ["stageId", "attemptId", "status", *TOTAL_FIELDS]
    for diagnosis in (logged, live):
        found = [[stage[name] for name in names] for stage in diagnosis.stages]
        assert found == [[stage[name] for name in names] for stage in answer]
        assert diagnosis.executors[0]["shuffleReadRecords"] == 600
        assert diagnosis.incomplete
        assert "DIVIDE_BY_ZERO" in diagnosis.findings[0]["summary"]
        assert "hunter2" not in json.dumps(diagnosis.to_dict())
    assert [s["taskSpread"] for s in live.stages] == [s["taskSpread"] for s in logged.stages]


def test_scans_and_broadcasts_are_read_from_real_plans(planted):
    folder, address = planted
    files = list((folder / "csv").glob("*.csv"))
    for application in (read_log(folder / "live"), server.read_server(address, 30)):
        query = application.queries[max(application.queries)]
        ((count, size),) = query.scans
        assert count == len(files) == 12
        assert size == pytest.approx(sum(file.stat().st_size for file in files), rel=0.05)
        ((size, _),) = query.broadcasts
        assert size > 600 * 8
