import json
import subprocess
import time
from functools import partial

import pytest

import perron
from perron.run import checkpoints
from tests.algorithms.exact import exact_ranks
from tests.graphs import column, untidy_graph
from tests.run.interruptions import interrupt, resumed
from tests.support import PERRON, ROOT

SAMPLE = untidy_graph()
four_rounds = partial(perron.pagerank, iterations=4)


def assert_resumes(folder, after=2, **options):
    result = resumed(four_rounds, partial(SAMPLE.graph, **options), folder, after)
    assert column(result, "pagerank") == pytest.approx(exact_ranks(SAMPLE, iterations=4), rel=1e-12)
    assert [step["index"] for step in result.record["iterations"]] == [1, 2, 3, 4]
    whole = four_rounds(SAMPLE.graph())
    assert result.record["error_bound"] == pytest.approx(whole.record["error_bound"])
    assert not list(folder.iterdir())


@pytest.mark.parametrize("after", [2, 4])
def test_resuming_gives_the_same_answer(embedded, tmp_path, after):
    assert_resumes(tmp_path, after, engine=embedded)


@pytest.mark.spark
@pytest.mark.parametrize(
    ("partitioning", "limit"), [("source", 0), ("blocks", 1 << 20), ("blocks", 0)]
)
def test_resuming_on_spark(spark, tmp_path, monkeypatch, partitioning, limit):
    monkeypatch.setattr("perron.graph.spark.blocks.COLLECTED_BYTES", limit)
    assert_resumes(tmp_path, engine="spark", partitioning=partitioning)


@pytest.mark.parametrize("folder", ["outflow=1", "run [1]", "~/saved"])
def test_the_folders_name_does_not_matter(embedded, tmp_path, monkeypatch, folder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    result = resumed(four_rounds, partial(SAMPLE.graph, engine=embedded), folder, after=2)
    assert column(result, "pagerank") == pytest.approx(exact_ranks(SAMPLE, iterations=4), rel=1e-12)


def test_a_run_resumed_at_its_limit_gives_the_right_remedy(tmp_path):
    with pytest.warns(perron.PerronWarning, match="Raise max_iterations="):
        resumed(partial(perron.pagerank, max_iterations=2), SAMPLE.graph, tmp_path, after=2)


def test_a_checkpoint_of_another_run_is_refused(embedded, tmp_path):
    options = {"engine": embedded, "checkpoint_dir": tmp_path}
    interrupt(four_rounds, SAMPLE.graph(**options), 2)
    (manifest,) = tmp_path.glob("perron-checkpoint/*.json")
    saved = manifest.read_text()
    rewired = type(SAMPLE)(SAMPLE.vertices, [(v, u, w) for u, v, w in SAMPLE.edges])

    def refused(cause, sample=SAMPLE, resume=True, damping=0.85):
        with pytest.raises(perron.InputError, match=cause):
            four_rounds(sample.graph(resume=resume, **options), damping=damping)

    refused("Give resume=True", resume=False)
    refused("another input", sample=rewired)
    refused("another set of parameters", damping=0.5)
    assert manifest.read_text() == saved
    manifest.write_text(saved.replace(perron.__version__, "99.0"))
    refused("another release")
    manifest.write_text(saved[:50])
    refused("damaged")


def test_a_killed_process_resumes(cli, tmp_path):
    arguments = [
        "pagerank",
        ROOT / "examples" / "links.csv",
        "--iterations",
        "100",
        "--format",
        "json",
    ]
    arguments += ["--engine", "duckdb", "--temp-dir", tmp_path]
    with subprocess.Popen([*PERRON, *arguments, "--checkpoint-dir", "saved"]) as process:
        while not any(tmp_path.glob("saved/perron-checkpoint/*.json")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    rows = cli(*arguments, "--checkpoint-dir", "saved", "--resume", "--record", "run.json").json()
    assert 1 <= json.loads((tmp_path / "run.json").read_text())["resumed_after"] < 100
    whole = cli(*arguments[:6]).json()
    assert {r["id"]: r["pagerank"] for r in rows} == pytest.approx(
        {r["id"]: r["pagerank"] for r in whole}
    )


def test_a_failed_output_keeps_the_checkpoint(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "_WORK_PER_SAVE", 0)
    arguments = ["pagerank", ROOT / "examples" / "links.csv", "--checkpoint-dir", "saved"]
    cli(*arguments, "--by", "typo").assert_refused("typo")
    assert cli(*arguments, "--resume", "--record", "run.json").status == 0
    assert json.loads((tmp_path / "run.json").read_text())["resumed_after"] > 1
    assert not list((tmp_path / "saved").iterdir())
