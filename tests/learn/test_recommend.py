import numpy as np
import pytest

import perron
from tests.learn.ratings import assert_errors, made_up_ratings
from tests.support import DATA

MOVIES = DATA / "tables" / "sample_movielens_ratings.txt"


@pytest.mark.spark
def test_svdpp_is_the_same_on_spark_and_once_saved(spark, tmp_path):
    from pyspark.ml import PipelineModel

    ratings = made_up_ratings().rename(columns={"user": "u.`id`"})
    options = {"method": "svd++", "rank": 2, "iterations": 3, "seed": 5}
    expected = perron.recommend(ratings, engine="duckdb", **options)
    frame = spark.createDataFrame(ratings).repartition(3)
    result = perron.recommend(frame, save=tmp_path / "model", recommendations=True, **options)
    for name in ("train", "test", "baseline"):
        assert result.record["findings"][name] == pytest.approx(expected.record["findings"][name])
    top = result.to_pandas().groupby("user").item.agg(list).to_dict()
    assert top == {each["user"]: each["items"] for each in expected.record["findings"]["top_items"]}

    again = perron.predict(tmp_path / "model", ratings)
    known = expected.to_pandas().prediction.tolist()
    assert again.to_pandas().prediction.tolist() == pytest.approx(known, abs=1e-5, nan_ok=True)
    assert again.record["findings"]["cold_start"] == np.isnan(known).sum() > 0
    plain = PipelineModel.load(str(tmp_path / "model")).transform(frame).select("prediction")
    plain = np.sort([row[0] for row in plain.collect()])
    assert plain == pytest.approx(np.sort(known), abs=1e-5, nan_ok=True)


@pytest.mark.spark
def test_als_takes_any_ids_and_survives_a_long_lineage(spark):
    result = perron.recommend(made_up_ratings(), rank=3, iterations=15, spark=spark)
    findings = result.record["findings"]
    assert_errors(result.to_pandas(), findings, "user", "item", "rating")
    assert findings["test"]["rmse"] < 0.6 * findings["baseline"]["rmse"]
    assert spark.sparkContext.getCheckpointDir() is None


def numpy_als(train, rank=10, reg=0.1, iterations=10):
    u, i, r = (train[column].to_numpy() for column in ("c1", "c2", "c3"))
    chance = np.random.default_rng(0)
    users, items = (chance.normal(size=(ids.max() + 1, rank)) / rank**0.5 for ids in (u, i))
    for _ in range(iterations):
        for own, ids, others, partners in ((items, i, users, u), (users, u, items, i)):
            for v in np.unique(ids):
                x = others[partners[ids == v]]
                own[v] = np.linalg.solve(x.T @ x + reg * len(x) * np.eye(rank), x.T @ r[ids == v])
    return users, items


@pytest.mark.spark
@pytest.mark.reference
def test_als_on_movielens_is_as_good_as_numpys(spark):
    result = perron.recommend(MOVIES, spark=spark)
    rows, findings = result.to_pandas(), result.record["findings"]
    assert (len(rows), findings["users"], findings["items"]) == (1501, 30, 100)
    assert_errors(rows, findings, "c1", "c2", "c3")
    users, items = numpy_als(rows.query("split == 'train'"))
    test = rows.query("split == 'test'")
    errors = test.c3 - (users[test.c1] * items[test.c2]).sum(1)
    assert findings["test"]["rmse"] == pytest.approx((errors**2).mean() ** 0.5, rel=0.08)
    assert findings["test"]["rmse"] < findings["baseline"]["rmse"]


@pytest.mark.reference
def test_svdpp_beats_the_mean_on_movielens():
    result = perron.recommend(MOVIES, method="svd++", engine="duckdb")
    findings = result.record["findings"]
    assert_errors(result.to_pandas(), findings, "c1", "c2", "c3")
    assert findings["test"]["rmse"] < 0.9 * findings["baseline"]["rmse"]
