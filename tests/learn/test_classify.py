import json
import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, confusion_matrix
from sklearn.tree import DecisionTreeClassifier

import perron
from tests.support import DATA, ROOT

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


def assert_scores(rows, findings, label):
    train, test = rows.query("split == 'train'"), rows.query("split == 'test'")
    assert findings["test"]["accuracy"] == accuracy_score(test[label], test.prediction)
    assert findings["confusion"] == confusion_matrix(test[label], test.prediction).tolist()
    assert findings["baseline"]["accuracy"] == (test[label] == train[label].mode()[0]).mean()


def test_default_features_tuning_and_a_readable_tree():
    n = np.arange(200)
    table = pd.DataFrame({"name": [f"n{at}" for at in n], "a.b": n % 7, "rare": np.nan})
    table["colour"] = np.array(["red", "green", "red", "blue", "red"])[n % 5]
    table["class"] = np.where(table.colour == "green", 10, np.where(table["a.b"] > 3, 2, -1))
    table.loc[199, "colour"] = "mauve"
    result = perron.classify(
        table,
        label="class",
        max_depth=[1, 2],
        folds=2,
        test_where="name LIKE '%7' OR name = 'n199'",
    )
    rows, findings = result.to_pandas(), result.record["findings"]
    assert findings["left_out"] == {"name": "text with over 32 values", "rare": "mostly missing"}
    assert (findings["chosen"]["max_depth"], findings["tuning"][1]["accuracy"]) == (2, 1)
    assert (findings["classes"], findings["unseen"]) == (["-1", "2", "10"], {"colour": 1})
    assert list(rows.prediction[:199]) == list(table["class"][:199])
    assert "if a.b <= 3.5:" in map(str.strip, findings["tree"])
    assert "if colour in ('red', 'blue'):" in map(str.strip, findings["tree"])


def test_a_saved_index_and_the_column_that_splits_are_no_features(write):
    lines = (
        f"{n},{n % 3},{'odd' if n == 0 else 'usual'},{'test' if n % 5 == 0 else 'train'},{n // 20}"
        for n in range(40)
    )
    path = write("sorted.csv", "\n".join([",noise,sort,part,kind", *lines]))
    findings = perron.classify(path, label="kind", test_where="part = 'test'").record["findings"]
    same = "the same in every training row"
    assert findings["left_out"] == {"c1": "row labels", "sort": same, "part": same}
    assert findings["test"]["accuracy"] < 0.8  # the index alone would give 0.875
    named = perron.classify(path, label="kind", features="c1,sort", test_where="part = 'test'")
    assert named.record["findings"]["train"]["accuracy"] == 1


def test_the_example_learns_from_pagerank_and_triangles():
    result = runpy.run_path(ROOT / "examples" / "learn" / "spam_accounts.py")["main"]()
    findings = result.record["findings"]
    assert_scores(result.to_pandas(), findings, "kind")
    assert findings["test"]["accuracy"] > 0.9 > 0.75 > findings["baseline"]["accuracy"]
    assert [each["feature"] for each in findings["importances"]][:2] == ["triangles", "pagerank"]


@pytest.mark.reference
def test_titanic(cli, tmp_path):
    features = ["Pclass", "Gender", "Age", "SibSp", "Parch", "Fare"]
    command = ("learn", "classify", DATA / "tables" / "titanic3_02.csv", "--label", "Survived")
    options = ("--features", ",".join(features), "--max-depth", 3, "--bins", 1000)
    outcome = cli(*command, *options, "-o", "rows.csv", "--record", "run.json")
    rows = pd.read_csv("rows.csv")
    findings = json.loads((tmp_path / "run.json").read_text())["findings"]
    assert (findings["rows"], findings["dropped"]) == (1309, 264)
    assert_scores(rows, findings, "Survived")
    x, is_train = rows[features].assign(Gender=rows.Gender == "male"), rows.split == "train"
    tree = DecisionTreeClassifier(max_depth=3, random_state=0)
    tree.fit(x[is_train], rows.Survived[is_train])
    assert (tree.predict(x) == rows.prediction).mean() > 0.99
    importances = {each["feature"]: each["importance"] for each in findings["importances"]}
    # Spark merges leaves that predict the same class, and their splits then count for nothing.
    assert [importances[f] for f in features] == pytest.approx(tree.feature_importances_, abs=0.06)
    assert "if Gender in (" in outcome.out
    assert "actual \\ predicted" in outcome.out
