"""The bytes written to storage, against the sizes of the files."""

import pytest

import perron
from perron.run import checkpoints

EDGES = {"src": [1, 2, 3, 3], "dst": [2, 3, 1, 4]}


def size_of_parts(folder):
    """Hadoop counts the checksums that it keeps beside local files."""
    return sum(file.stat().st_size for file in folder.rglob("*part-*"))


def test_what_is_not_measured_is_null(tmp_path):
    result = perron.pagerank(perron.Graph(EDGES, checkpoint_dir=tmp_path), iterations=2)
    record = result.record
    assert {r["written_bytes"] for r in (record, *record["phases"], *record["iterations"])} == {
        None
    }


@pytest.mark.spark
def test_spark_counts_checkpoints_and_results(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "_WORK_PER_SAVE", 10**6)
    monkeypatch.setattr("perron.run.loop.remove_checkpoint", lambda _: None)
    graph = perron.Graph(EDGES, spark=spark, partitioning="none", checkpoint_dir=tmp_path / "saved")
    result = perron.pagerank(graph, iterations=2)
    result.write(tmp_path / "ranks.parquet")
    saved, written = (size_of_parts(tmp_path / name) for name in ("saved", "ranks.parquet"))
    record = result.record
    steps = [step["written_bytes"] for step in record["iterations"]]
    assert steps == [pytest.approx(saved, rel=0.03), 0] and saved
    assert record["written_bytes"] == pytest.approx(saved + written, rel=0.03)
