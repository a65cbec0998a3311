"""The page of a job with no graph, of a build with data problems, and of a heat map."""

import base64
import json
import re
from xml.etree import ElementTree

import pytest

from perron.engines.settings import Settings
from perron.io.backend import Backend
from perron.reports import comparison
from perron.reports.heat import heat_map
from perron.run.records import job_record

MARKUP = "<script>document.title='ran'</script>"
HEAT = {"title": "Points", "x": "x", "y": "y", "left": 0, "bottom": 0, "step": 10}


@pytest.fixture
def job():
    return job_record(Backend(Settings()), "sql", {}, [])


@pytest.fixture
def page(cli, write, tmp_path):
    def of(record):
        write("run.json", json.dumps(record))
        assert cli("report", "run.json", "-o", "run.html").status == 0
        return (tmp_path / "run.html").read_text()

    return of


def test_a_job_with_no_graph_speaks_of_none(job, page):
    query = f"SELECT '{MARKUP}'\nFROM t"
    top = [{"n": None, "tags": ["a"]}, {"n": 2, "tags": []}]
    text = page(job | {"parameters": {"query": query}, "top": top})
    assert "<h1>sql</h1>" in text
    assert "&lt;/script&gt;&#39;\nFROM t</pre>" in text
    assert '<td class="number">2</td>' in text
    assert not re.search("graph|Vertices|not measured|Data problems|<script", text)


def test_problems_totals_and_lists(job, page):
    job["findings"] = {
        "problems": {
            "no_position": {"count": 1200, "examples": [{"id": MARKUP, "time": 1654495200.0}]},
            "never_met": {"count": 0, "examples": []},
        },
        "test_rows": 2500,
        "metrics": {"rmse": 0.25},
        "coefficients": [{"feature": "age", "value": 1.5}],
    }
    text = page(job)
    assert '<td>no position</td><td class="number">1,200</td><td>id = &lt;script' in text
    assert "time = 1654495200<" in text
    assert "never met" not in text
    assert "<dt>test rows</dt><dd>2,500</dd>" in text
    assert "<dt>metrics: rmse</dt><dd>0.25</dd>" in text
    assert re.search("Coefficients</h3>.*<td>age</td>", text, re.DOTALL)
    assert "None were found" in page(job | {"findings": {"problems": {}}})


def test_a_tree_keeps_its_lines_and_lists_read_as_words(job, page):
    tree = [f"if {MARKUP} <= 1:", *["  predict a"] * 40]
    job["findings"] = {"tree": tree, "classes": ["a", "b"], "confusion": [[1200, 2], [3, 4]]}
    text = page(job)
    assert "&lt;/script&gt; &lt;= 1:" + "\n  predict a" * 40 + "</pre>" in text
    assert "<dt>classes</dt><dd>a, b</dd>" in text
    assert "<dt>confusion</dt><dd>1200 2; 3 4</dd>" in text


def test_jobs_on_other_files_get_no_verdict(job):
    other = job | {"graph": job["graph"] | {"inputs": ["other.csv"]}}
    assert "No verdict" in comparison.verdict([job, other])[0]


def test_the_darkest_square_lies_where_the_highest_count_does():
    figure = heat_map(HEAT | {"counts": [[1, 0], [0, 900]]})
    svg = ElementTree.fromstring(base64.b64decode(re.search('base64,([^"]+)', figure)[1]))
    paths = [path for path in svg.findall(".//{*}path") if path.get("shape-rendering")]
    (x1, y1), (x2, y2) = (map(float, re.findall(r"[\d.]+", p.get("d"))[:2]) for p in paths)
    assert x1 < x2
    assert y1 > y2  # an image's y runs down
    assert [path.get("fill") for path in paths] == ["#fdf0b8", "#150b35"]
    assert any(text.endswith(" to 900") for text in svg.itertext())
    assert heat_map(HEAT | {"counts": [[0]]}) == ""
    assert "<img" in heat_map(HEAT | {"counts": [[3]]})


@pytest.mark.parametrize("findings", [{"heat_map": HEAT}, {"problems": {"odd": 3}}])
def test_damaged_findings_are_refused(job, cli, write, findings):
    write("run.json", json.dumps(job | {"findings": findings}))
    cli("report", "run.json", "-o", "run.html").assert_refused("damaged")
