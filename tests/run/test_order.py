"""`--by` gives one order on every engine."""

import pyarrow as pa
import pytest

import perron
from perron.run.job import Job

NAN, INF = float("nan"), float("inf")
SCORES = pa.table({"id": range(7), "score": [None, NAN, 1.0, -INF, NAN, None, INF]})
HIGHEST_FIRST = [6, 2, 3, 1, 4, 0, 5]


def test_nan_and_then_null_go_last(engine):
    degrees = perron.degrees(perron.Graph({"src": [0], "dst": [1]}, SCORES, engine=engine))
    for k in (2, 7):
        assert degrees.top(k, by="score", show=["score"])["id"].to_pylist() == HIGHEST_FIRST[:k]


def test_they_go_last_in_the_rows_of_a_job_too():
    job = Job.on(perron.Graph({"src": [0], "dst": [1]}), "scores", {})
    result = job.result(job.db.load(SCORES), order_by="id")
    assert result.top(7, by="score")["id"].to_pylist() == HIGHEST_FIRST


def test_the_native_engine_names_a_column_that_it_cannot_order():
    graph = perron.Graph({"src": [0], "dst": [1]}, {"id": [0, 1], "tags": [["a"], ["b"]]})
    with pytest.raises(perron.InputError, match="cannot order by 'tags', which holds list"):
        perron.degrees(graph).top(by="tags", show=["tags"])
