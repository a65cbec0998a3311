import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import ElasticNet, LinearRegression
from sklearn.metrics import mean_squared_error, r2_score

import perron
from tests.support import DATA

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]

SIZE, AGE, TOWN = "size.m2", "the `age`", "town's name"


def houses():
    chance = np.random.default_rng(0)
    table = pd.DataFrame({SIZE: chance.normal(90, 30, 120), AGE: chance.integers(0, 80, 120)})
    table[TOWN] = chance.choice(["Ayr", "O'Fallon", "Zürich"], 120, p=[0.6, 0.25, 0.15])
    table["price"] = 2 * table[SIZE] - table[AGE] + 40 * (table[TOWN] == "Zürich")
    table["price"] += chance.normal(0, 10, 120)
    table.loc[:2, SIZE] = [np.nan, np.inf, np.nan]
    return table


def design(rows):
    towns = [rows[TOWN] == town for town in ("O'Fallon", "Zürich")]
    return np.column_stack([rows[SIZE], rows[AGE], *towns]).astype(float)


def elastic_net(x, y, reg, l1_ratio):
    """Spark standardises the features, and divides the ridge part by the label's deviation."""
    lasso, ridge = reg * l1_ratio, reg * (1 - l1_ratio) / np.std(y)
    model = ElasticNet(lasso + ridge, l1_ratio=lasso / (lasso + ridge), tol=1e-12, max_iter=10**6)
    model.fit(x / x.std(0), y)
    return model.coef_ / x.std(0), model.intercept_


def weights(findings):
    return [each["coefficient"] for each in findings["coefficients"]]


@pytest.fixture(scope="module")
def trained(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("regress") / "a model [1]"
    options = {"features": [SIZE, 2, TOWN], "reg": [30, 0.5], "folds": 2, "save": folder}
    return perron.regress(houses(), label="price", **options), folder


def test_the_tuned_elastic_net_is_scikit_learns(trained):
    rows, findings = trained[0].to_pandas(), trained[0].record["findings"]
    assert (findings["dropped"], findings["missing"], len(rows)) == (3, {SIZE: 3}, 117)
    train, test = rows.query("split == 'train'"), rows.query("split == 'test'")
    for tried in findings["tuning"]:
        errors = []
        for fold in (1, 2):
            fitted, judged = train[train.fold != fold], train[train.fold == fold]
            w, b = elastic_net(design(fitted), fitted.price, tried["reg"], 0.5)
            errors.append(mean_squared_error(judged.price, design(judged) @ w + b) ** 0.5)
        assert tried["rmse"] == pytest.approx(np.mean(errors), rel=1e-4)
    w, b = elastic_net(design(train), train.price, 0.5, 0.5)
    assert [*weights(findings), findings["intercept"]] == pytest.approx([*w, b], abs=1e-3)
    assert findings["coefficients"][3]["feature"] == f"{TOWN}=Zürich"
    naive = np.full(len(test), train.price.mean())
    for name, guess in (("test", design(test) @ w + b), ("baseline", naive)):
        mse = mean_squared_error(test.price, guess)
        figures = [findings[name][measure] for measure in ("mse", "rmse", "r2")]
        assert figures == pytest.approx([mse, mse**0.5, r2_score(test.price, guess)], rel=1e-3)


def test_plain_spark_applies_the_saved_model(spark, trained):
    from pyspark.ml import PipelineModel

    result, folder = trained
    rows = result.to_pandas()
    model = PipelineModel.load(str(folder).replace("[", "\\[").replace("]", "\\]"))
    plain = model.transform(spark.createDataFrame(rows[[SIZE, AGE, TOWN]])).select("prediction")
    assert [row[0] for row in plain.collect()] == pytest.approx(list(rows.prediction))


def test_predict_counts_what_it_cannot_know(cli, write, trained):
    result, folder = trained
    write("new.csv", "t,a,s\nZürich,10,100\nOslo,10,100\nAyr,10,NA\n,10,100\n")
    outcome = cli("learn", "predict", folder, "new.csv", "--features", "s,a,t", "--format", "json")
    findings = result.record["findings"]
    size, age, _, zurich = weights(findings)
    usual = findings["intercept"] + 100 * size + 10 * age
    predictions = [row["prediction"] for row in outcome.json()]
    assert predictions == [pytest.approx(usual + zurich), pytest.approx(usual), None, None]
    assert "2 rows lacked a value: 1 in 's', 1 in 't'." in outcome.err
    assert f"1 row had a value of '{TOWN}' not seen" in outcome.err
    cli("learn", "predict", folder, "new.csv").assert_refused(f"lacks '{SIZE}'", "--features")
    wrong = cli("learn", "predict", folder, "new.csv", "--features", "t,a,s")
    wrong.assert_refused("'t' must hold numbers", "'Ayr'")


@pytest.mark.parametrize("name", ["notes", "notes/perron.json", "notes/stages/mine.txt"])
def test_a_model_is_not_saved_over_anything_else(cli, write, name):
    write("t.csv", "x,y\n1,2\n")
    kept = write(name, "mine")
    cli("learn", "regress", "t.csv", "--label", "y", "--save", "notes").assert_refused("notes")
    assert kept.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--label", "y", "--features", "x,y"], ["includes the label"]),
        (["--label", "x", "--test-where", "z >"], ["--test-where", "Syntax error"]),
        (["--label", "y"], ["same in every training row"]),
    ],
)
def test_refusals(cli, write, arguments, words):
    write("t.csv", "x,y\n" + "".join(f"{n},1\n" for n in range(9)))
    cli("learn", "regress", "t.csv", *arguments).assert_refused(*words)


@pytest.mark.reference
def test_car_mileage(cli, tmp_path):
    cars = DATA / "tables" / "car-milage.csv"
    options = ("--test-where", "weight > 4000", "-o", "rows.csv", "--record", "run.json")
    outcome = cli("learn", "regress", cars, "--label", "mpg", *options)
    assert "Dropped 2 rows for missing values: 2 in 'torque'." in outcome.out
    rows = pd.read_csv("rows.csv")
    expected = pd.read_csv(cars).dropna()
    assert list(rows.mpg) == list(expected.mpg)
    train = expected.query("weight <= 4000")
    model = LinearRegression().fit(train.drop(columns="mpg"), train.mpg)
    findings = json.loads((tmp_path / "run.json").read_text())["findings"]
    assert weights(findings) == pytest.approx(model.coef_, rel=1e-5)
    assert list(rows.prediction) == pytest.approx(model.predict(expected.drop(columns="mpg")))
    assert f"{model.intercept_:.6g}" in outcome.out
