import base64
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

import perron
from perron.reports import charts, comparison
from perron.reports.runs import write_report

MARKUP = "<script>document.title='ran'</script>"


@pytest.fixture
def run(cli, write):
    edges = write("e.csv", f"source,target\n{MARKUP},b\nb,c\nc,b\nc,{2**53 + 1}\n")
    assert cli("pagerank", edges, "--record", "run.json").status == 0
    return json.loads(edges.with_name("run.json").read_text())


def chart_texts(page, title):
    image = re.search(f'alt="{title}[^"]*" src="[^"]*base64,([^"]+)', page)[1]
    return list(ElementTree.fromstring(base64.b64decode(image)).itertext())


def table_after(page, heading):
    table = page.partition(f"<h3>{heading}</h3>")[2].partition("</table>")[0]
    return [
        re.findall("<t[hd].*?>(.*?)</t[hd]>", row) for row in re.findall("<tr>(.*)</tr>", table)
    ]


def repeats(run, times, cores, master=None):
    cluster = {"master": master or f"local[{cores}]", "cores": cores, "spark_version": "4.0.0"}
    return [
        run | {"cluster": cluster, "phases": [{"name": "iterate", "seconds": t}]} for t in times
    ]


@pytest.mark.parametrize(
    ("after", "words"),
    [
        ([5, 5, 5, 6], "Running on local[2] is 2.00 times as fast as running on local[1]. A run"),
        ([20, 20, 20, 20], "as fast as running on local[2]. A run takes 10 s against 20 s."),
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


@pytest.mark.parametrize(
    "change", [{"iterations": []}, {"parameters": {"damping": 0.5}}, {"resumed_after": 2}]
)
def test_unequal_work_gets_no_verdict(run, change):
    assert "No verdict" in comparison.verdict([run, run | change])[0]


def test_one_master_at_two_sizes_is_two_setups(run, tmp_path):
    records = repeats(run, [12] * 4, 8, "yarn") + repeats(run, [4] * 4, 32, "yarn")
    write_report(records, tmp_path / "sizes.html")
    page = (tmp_path / "sizes.html").read_text()
    assert "yarn with 32 cores is 3.00 times as fast as running on yarn with 8 cores" in page
    assert "3x" in chart_texts(page, "Speed-up over yarn with 8 cores")


def test_two_numbers_of_partitions_are_two_setups(run):
    records = [run | {"partitioning": {"requested": "grid", "partitions": n}} for n in (4, 64, 4)]
    found = [(setup.partitioning, len(setup.runs)) for setup in comparison.setups(records)]
    assert found == [("grid in 4 partitions", 2), ("grid in 64 partitions", 1)]


@pytest.mark.parametrize(
    ("command", "rows", "finding"),
    [
        ("pagerank", "", "The graph has no vertices."),
        ("pagerank --iterations 0", "a,b\n", "0 iterations"),
        ("components", "a,b\n", "1 weakly connected component"),
        ("triangles", "a,b\nb,c\nc,a\n", "1 triangle"),
        ("degrees", "a,b\n", "2 vertices and 1 edge"),
        ("info", "", "0 vertices"),
        ("build edges -o graph", "a,b\n", "Stored 2 vertices"),
    ],
)
def test_every_run_has_a_finding_and_no_idle_chart(cli, write, tmp_path, command, rows, finding):
    edges = write("e.csv", f"source,target\n{rows}")
    assert cli(*command.split(), edges, "--report", "run.html").status == 0
    page = (tmp_path / "run.html").read_text()
    assert finding in re.search('<div class="finding">(.*?)</div>', page, re.DOTALL)[1]
    assert " on e.csv</h1>" in page
    assert "Time of each phase" in page
    assert "each iteration" not in page


def test_a_spark_run_shows_its_cluster_bytes_and_balance(run, tmp_path):
    (run,) = repeats(run, [1], 3)
    measured = {"shuffle_write_bytes": 2000, "spill_bytes": 5_000_000, "task_skew": 3.456}
    run["iterations"] = [each | measured for each in run["iterations"]]
    run["plan"] = f"Exchange {MARKUP}"
    run["partitioning"] = {
        "requested": "auto",
        "chosen": "grid",
        "reason": "No kernel.",
        "partitions": 2,
        "edges_per_partition": [1, 3],
        "replication_factor": 1.256,
        "heavy_vertices": [{"id": MARKUP, "edges": 3}],
    }
    write_report([run], tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text()
    assert "4.0.0 on local[3]" in page
    head, *rows = table_after(page, "Iterations")
    assert head == ["iteration", "time", "change", "shuffle write", "spill", "task skew"]
    assert [row[3:] for row in rows] == [["2 kB", "5 MB", "3.46"]] * len(run["iterations"])
    assert "Replication factor: 1.26." in page
    assert "<script" not in page
    assert "2 kB" in chart_texts(page, "Bytes moved in each iteration")
    assert "3" in chart_texts(page, "Edges in each partition")


def test_an_experiment_names_its_partitions_in_plain_sentences(run):
    records = [
        each | {"partitioning": {"requested": name, "partitions": count}}
        for name, count, seconds in (("none", 2, 9), ("source", 8, 3))
        for each in repeats(run, [seconds] * 4, 2)
    ]
    assert comparison.verdict(records) == [
        "Partitioning by source (8 partitions) is 3.00 times as fast as no partitioning "
        "(2 partitions). A run takes 3 s against 9 s."
    ]
    assert [row["partitions"] for row in comparison.rows(records)] == [2, 8]


def test_the_page_has_the_rows_asked_for_with_their_proof(cli, write, tmp_path):
    def rows(*options):
        cli("pagerank", "e.csv", "--report", "run.html", "--record", "run.json", *options)
        return table_after((tmp_path / "run.html").read_text(), "First rows of the result")[1:]

    write("e.csv", "src,dst\n" + "".join(f"{n},{int(n % 3 == 0)}\n" for n in range(2, 200)))
    assert [row[:2] for row in rows("--top", 3)] == [["✓ 1", "0"], ["✓ 2", "1"], ["3", "2"]]
    assert [row[0] for row in rows("--top", 150)[2:]] == [str(n) for n in range(3, 151)]
    assert len(rows()) == 20
    assert [row[0] for row in rows("--top", 2, "--by", "id")] == ["1", "2"]
    cli("report", "run.json", "-o", "later.html", "--top", 40)
    assert len(table_after((tmp_path / "later.html").read_text(), "First rows of the result")) == 41


@pytest.mark.parametrize("command", ["components", "communities", "leiden"])
def test_groups_open_with_their_sizes(cli, write, tmp_path, command):
    write("e.csv", "src,dst\na,b\nb,c\nc,a\nw,x\nw,y\nw,z\nx,y\nx,z\ny,z\n")
    cli(command, "e.csv", "--undirected", "--report", "run.html")
    page = (tmp_path / "run.html").read_text()
    heading = re.search("<h3>(.*?)</h3>", page)[1]
    sizes = [row[:4] for row in table_after(page, heading)[1:]]
    assert sizes == [["1", "w", "4", "57.1"], ["2", "a", "3", "42.8"]]


def test_a_log_scale_is_marked_at_powers_of_ten():
    figure = charts.line("Change", range(4), {"change": [0.4, 0, 0.002, float("inf")]}, log=True)
    assert {"0.001", "0.01", "0.1", "1"} <= set(chart_texts(figure, "Change"))


def test_damaged_record_is_refused(run, cli, write, tmp_path):
    write("bad.json", json.dumps(run | {"phases": [{"name": 3}]}))
    assert cli("report", "bad.json", "-o", "bad.html").status == 2
    assert not (tmp_path / "bad.html").exists()


def test_python_reports_results_records_and_files_alike(run, tmp_path):
    result, page = perron.pagerank(perron.read("e.csv")), tmp_path / "page.html"
    perron.report([result, run, "run.json"], page)
    assert "<h1>3 runs of pagerank on e.csv</h1>" in page.read_text()
    for one in (result, run, "run.json", tmp_path / "run.json"):
        perron.report(one, page)
        assert "<h1>pagerank on e.csv</h1>" in page.read_text()
    for runs, output, words in [
        ("run.json", "run.json", "overwrite"),
        (result, "e.csv", "overwrite"),
        ({"version": 1}, page, "damaged"),
        ([], page, "at least one"),
    ]:
        with pytest.raises(perron.InputError, match=words):
            perron.report(runs, output)


def test_text_stays_text_in_a_chart():
    figure = charts.timeline("Stages", [("<b>x</b>", 0, 2), ("y", 1, 4)])
    assert "<b>x</b>" in chart_texts(figure, "Stages")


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
