"""A model that version 1 saved, on Spark 3.5, keeps its predictions. Never regenerate v1/model."""

import json
from pathlib import Path

import pytest

import perron

MODEL = Path(__file__).parent / "v1" / "model"  # fitted to y = 1 + 2 x, plus 10 if kind is b


@pytest.mark.spark
def test_a_version_1_model_predicts_as_it_did(spark):
    rows = {"kind": ["a", "b", "new", "a"], "x": [3, 0.5, 1, None]}
    predictions = perron.predict(MODEL, rows).to_arrow()["prediction"].to_pylist()
    assert predictions == [pytest.approx(7), pytest.approx(12), pytest.approx(3), None]


@pytest.mark.parametrize(
    ("change", "words"),
    [({"version": 2}, ["version 2 model", "Upgrade"]), ({"features": [1]}, ["damaged"])],
)
def test_a_newer_or_damaged_model_is_refused(cli, write, change, words):
    facts = json.loads((MODEL / "perron.json").read_text())
    write("model/perron.json", json.dumps(facts | change))
    cli("learn", "predict", "model", write("t.csv", "x,kind\n1,a\n")).assert_refused(*words)


def test_a_folder_that_is_no_model_is_refused(cli, write):
    write("t.csv", "x\n1\n")
    cli("learn", "predict", "absent", "t.csv").assert_refused("not a saved model")
