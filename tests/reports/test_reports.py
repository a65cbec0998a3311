import base64
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

from perron.reports import charts, comparison
from perron.reports.runs import write_report

MARKUP = "<script>document.title='ran'</script>"


@pytest.fixture
def run(cli, write):
    edges = write("e.csv", f"source,target\n{MARKUP},b\nb,c\nc,b\nc,{2**53 + 1}\n")
    assert cli("pagerank", edges, "--record", "run.json").status == 0
    return json.loads(edges.with_name("run.json").read_text())


def repeats(run, times, cores):
    cluster = {"master": f"local[{cores}]", "cores": cores}
    return [
        run | {"cluster": cluster, "phases": [{"name": "iterate", "seconds": t}]} for t in times
    ]


@pytest.mark.parametrize(
    ("after", "words"),
    [
        ([5, 5, 5, 6], "local[2] (5 s, 5 s to 6 s) is 2.00 times as fast as local[1]"),
        ([20, 20, 20, 20], "is 2.00 times as fast as local[2]"),
        ([5, 5, 5, 10.5], "no measurable difference"),
        ([9.9] * 4, "no measurable difference"),
        ([1], "Too few runs"),
    ],
)
def test_verdict(run, after, words, tmp_path):
    records = repeats(run, [10, 10, 10, 11], 1) + repeats(run, after, 2)
    assert words in comparison.verdict(records)[0]
    write_report(records, tmp_path / "several.html")
    page = (tmp_path / "several.html").read_text()
    assert words in page
    assert "Speed-up over local[1]" in page
    assert "Bytes moved" not in page


def test_unequal_work_gets_no_verdict(run):
    assert "No verdict" in comparison.verdict([run, run | {"iterations": []}])[0]


def test_damaged_record_is_refused(run, cli, write, tmp_path):
    write("bad.json", json.dumps(run | {"phases": [{"name": 3}]}))
    assert cli("report", "bad.json", "-o", "bad.html").status == 2
    assert not (tmp_path / "bad.html").exists()


def test_text_stays_text_in_a_chart():
    figure = charts.timeline("Stages", [("<b>x</b>", 0, 2), ("y", 1, 4)])
    svg = ElementTree.fromstring(base64.b64decode(re.search('base64,([^"]+)', figure)[1]))
    assert "<b>x</b>" in list(svg.itertext())


@pytest.mark.browser
def test_ids_stay_text_in_a_browser(run, cli, tmp_path):
    assert cli("report", "run.json", "-o", "run.html").status == 0
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --dump-dom"
    )
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    command += ["--no-sandbox"] * (os.geteuid() == 0) + [(tmp_path / "run.html").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert f"<td>{2**53 + 1}</td>" in page
