import json
import subprocess
import time

import pytest

import perron
from perron.model import progress
from perron.run import checkpoints
from tests.algorithms.exact import exact_ranks
from tests.graphs import column, untidy_graph
from tests.support import PERRON, ROOT

SAMPLE = untidy_graph()


def interrupt(graph, after, **parameters):
    def stop(step, done, total):
        if step == "pagerank" and done == after:
            raise KeyboardInterrupt

    token = progress.listener.set(stop)
    with pytest.raises(KeyboardInterrupt):
        perron.pagerank(graph, **parameters)
    progress.listener.reset(token)


@pytest.fixture(autouse=True)
def save_every_round(monkeypatch):
    monkeypatch.setattr(checkpoints, "_WORK_PER_SAVE", 0)


def assert_resumes(folder, after=2, **options):
    interrupt(SAMPLE.graph(checkpoint_dir=folder, **options), after, iterations=4)
    result = perron.pagerank(
        SAMPLE.graph(checkpoint_dir=folder, resume=True, **options), iterations=4
    )
    assert column(result, "pagerank") == pytest.approx(exact_ranks(SAMPLE, iterations=4), rel=1e-12)
    assert result.record["resumed_after"] == after
    assert [step["index"] for step in result.record["iterations"]] == [1, 2, 3, 4]
    whole = perron.pagerank(SAMPLE.graph(), iterations=4)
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
    monkeypatch.setattr("perron.graph.blocks.COLLECTED_BYTES", limit)
    assert_resumes(tmp_path, engine="spark", partitioning=partitioning)


def test_a_checkpoint_of_another_run_is_refused(embedded, tmp_path):
    options = {"engine": embedded, "checkpoint_dir": tmp_path}
    interrupt(SAMPLE.graph(**options), 2, iterations=4)
    (manifest,) = tmp_path.glob("perron-checkpoint/*.json")
    saved = manifest.read_text()
    rewired = type(SAMPLE)(SAMPLE.vertices, [(v, u, w) for u, v, w in SAMPLE.edges])

    def refused(cause, sample=SAMPLE, resume=True, damping=0.85):
        with pytest.raises(perron.InputError, match=cause):
            perron.pagerank(sample.graph(resume=resume, **options), iterations=4, damping=damping)

    refused("Give --resume", resume=False)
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
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpoints, "_WORK_PER_SAVE", 100)
        rows = cli(
            *arguments, "--checkpoint-dir", "saved", "--resume", "--record", "run.json"
        ).json()
    assert 1 <= json.loads((tmp_path / "run.json").read_text())["resumed_after"] < 100
    whole = cli(*arguments[:6]).json()
    assert {r["id"]: r["pagerank"] for r in rows} == pytest.approx(
        {r["id"]: r["pagerank"] for r in whole}
    )


def test_a_failed_output_keeps_the_checkpoint(cli, tmp_path):
    arguments = ["pagerank", ROOT / "examples" / "links.csv", "--checkpoint-dir", "saved"]
    cli(*arguments, "--by", "typo").assert_refused("typo")
    assert cli(*arguments, "--resume", "--record", "run.json").status == 0
    assert json.loads((tmp_path / "run.json").read_text())["resumed_after"] > 1
    assert not list((tmp_path / "saved").iterdir())
