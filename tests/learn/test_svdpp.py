"""SVD++ against Koren's formula in NumPy, and the recommender's plumbing on DuckDB."""

import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import perron
from perron.algorithms.svdpp.sql import steps
from perron.engines.duckdb import DuckEngine
from perron.engines.sql import Scope
from tests.learn.ratings import assert_errors, made_up_ratings

DUCK = {"method": "svd++", "engine": "duckdb"}


def textbook_loss(u, i, r, reg, b_u, p, b_i, q, y):
    chosen = np.zeros((len(p), len(q)))
    np.add.at(chosen, (u, i), 1)
    taste = p + chosen @ y / np.sqrt(chosen.sum(1, keepdims=True))
    errors = r - b_u[u] - b_i[i] - (taste[u] * q[i]).sum(1)
    sizes = sum((part**2).sum() for part in (b_u[u], p[u], b_i[i], q[i], y[i]))
    return (errors**2).sum() + reg * sizes, taste


def test_rounds_descend_to_a_stationary_point_of_korens_loss():
    chance = np.random.default_rng(0)
    u, i = np.nonzero(chance.random((7, 5)) < 0.7)
    r = chance.integers(1, 6, len(u)).astype(float)
    db = Scope(DuckEngine(1, None, None))
    ratings = db.load(pa.table({"u": u, "i": i, "r": r}))
    given, losses = (u, i, (r - r.mean()) / r.std(), 0.2), []
    for fitted in itertools.islice(steps(Scope(db.engine), ratings, 2, 0.2, 0), 70):
        users = db.engine.fetch(f"SELECT * FROM {fitted.users} ORDER BY u").to_pandas()
        items = db.engine.fetch(f"SELECT * FROM {fitted.items} ORDER BY i").to_pandas()
        parts = [users.z0, users[["p1", "p2"]], items.q0, items[["q1", "q2"]], items[["y1", "y2"]]]
        parts = [part.to_numpy(copy=True) for part in parts]
        loss, taste = textbook_loss(*given, *parts)
        losses.append(loss)
    assert np.diff(losses).max() < 1e-9
    assert taste == pytest.approx(users[["z1", "z2"]].to_numpy(), abs=1e-3)
    assert abs(parts[4]).max() > 0.01
    for part in parts:
        for at in np.ndindex(part.shape):
            part[at] += 1e-6
            assert abs(textbook_loss(*given, *parts)[0] - loss) / 1e-6 < 0.02
            part[at] -= 1e-6


def test_it_beats_the_mean_and_counts_cold_starts():
    ratings = made_up_ratings()
    result = perron.recommend(ratings, rank=4, test_where="day = 0", **DUCK)
    rows, findings = result.to_pandas(), result.record["findings"]
    assert rows[ratings.columns].equals(ratings)
    assert (rows.split == "test").equals(ratings.day == 0)
    assert_errors(rows, findings, "user", "item", "rating")
    assert findings["cold_start"] == 2
    assert findings["test"]["rmse"] < 0.7 * findings["baseline"]["rmse"]


def test_top_items_are_the_best_that_the_user_has_not_rated():
    ratings = made_up_ratings().query("day > 0")
    pairs = itertools.product(ratings.user.unique(), ratings.item.unique())
    unrated = pd.DataFrame(
        sorted(set(pairs) - set(zip(ratings.user, ratings.item, strict=True))),
        columns=["user", "item"],
    )
    options = {"rank": 2, "iterations": 3, **DUCK}
    everything = pd.concat([ratings, unrated.assign(rating=0.0, day=0)])
    scored = perron.recommend(everything, test_where="day = 0", **options).to_pandas()
    best = scored.query("day == 0").sort_values(["user", "prediction"], ascending=[True, False])
    best = best.groupby("user").head(3)
    result = perron.recommend(ratings, test_share=0, items=3, recommendations=True, **options)
    rows = result.to_pandas()
    assert list(rows.columns) == ["user", "rank", "item", "prediction"]
    assert list(rows.item) == list(best.item)
    assert list(rows["rank"]) == [1, 2, 3] * ratings.user.nunique()
    assert list(rows.prediction) == pytest.approx(list(best.prediction))
    assert result.record["findings"]["top_items"] == [
        {"user": user, "items": list(group.item)} for user, group in best.groupby("user")
    ]


def test_a_user_with_few_items_left_gets_only_those():
    ratings = {"user": [1, 1, 1, 2, 2], "item": list("abcab"), "rating": [1, 2, 3, 4, 5]}
    result = perron.recommend(ratings, test_share=0, iterations=1, recommendations=True, **DUCK)
    assert result.to_pandas()[["user", "item"]].values.tolist() == [[2, "c"]]


def test_the_split_follows_the_seed_and_not_the_order_of_rows():
    def split(table, seed):
        rows = perron.recommend(table, rank=1, iterations=1, seed=seed, **DUCK).to_pandas()
        return rows.sort_values(["user", "item", "split"]).split.tolist()

    ratings = made_up_ratings()
    first = split(ratings, 1)
    assert first.count("test") == round(0.2 * len(ratings))
    assert split(ratings.sample(frac=1, random_state=0), 1) == first != split(ratings, 2)


def test_equal_rows_fall_on_both_sides():
    ratings = {"user": [1, 2] * 100, "item": [1] * 200, "rating": [3, 4] * 100}
    with pytest.warns(perron.PerronWarning, match="40 held-out ratings had the same user and item"):
        rows = perron.recommend(ratings, rank=1, iterations=1, **DUCK).to_pandas()
    assert rows.query("split == 'test'").user.value_counts().between(10, 30).tolist() == [True] * 2


def test_a_fold_scores_as_it_would_if_it_were_held_out():
    options = {"rank": 2, "iterations": 2, **DUCK}
    tuned = perron.recommend(made_up_ratings(), reg=[0.001, 1], folds=2, test_share=0, **options)
    rows, findings = tuned.to_pandas(), tuned.record["findings"]
    alone = [perron.recommend(rows, reg=1, test_where=f"fold = {n}", **options) for n in (1, 2)]
    errors = [result.record["findings"]["test"]["rmse"] for result in alone]
    assert findings["tuning"][1]["rmse"] == pytest.approx(np.mean(errors))
    assert findings["tuning"][0]["rmse"] > findings["tuning"][1]["rmse"]
    assert findings["chosen"] == {"rank": 2, "reg": 1}


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Book-Rating,Movie ID,User ID,when", ["User ID", "Movie ID"]),
        (",who,what,liking", ["who", "what"]),
        ("movie,movieId,rating,userId", ["userId", "movieId"]),
    ],
)
def test_the_user_and_item_are_found_as_people_name_them(header, expected, write):
    path = write("r.csv", header + "\n" + "".join(f"{n},{n},{n},{n}\n" for n in range(4)))
    result = perron.recommend(path, rank=1, iterations=1, test_share=0, **DUCK)
    assert result.record["findings"]["features"] == expected


def test_names_are_given_as_on_the_command_line(write):
    path = write("r.csv", "3,1,1\n4,1,2\n5,2,1\n")
    result = perron.recommend(
        path, names="stars, user,item", rank=1, iterations=1, test_share=0, **DUCK
    )
    assert result.to_arrow()["stars"].to_pylist() == [3, 4, 5]
    assert result.record["findings"]["features"] == ["user", "item"]


def test_results_and_numpy_values_are_taken_as_they_come():
    ratings = made_up_ratings()
    plain = perron.recommend(ratings, rank=1, reg=[0.1, 1], iterations=1, folds=2, seed=1, **DUCK)
    one = np.int64(1)
    given = {"rank": one, "reg": np.logspace(-1, 0, 2), "iterations": one, "folds": one + 1}
    query = perron.sql("FROM r", {"r": ratings})
    result = perron.recommend(query, features=ratings.columns[:2], seed=one, **given, **DUCK)
    assert repr(result.record["parameters"]) == repr(plain.record["parameters"])
    assert result.record["findings"]["test"] == pytest.approx(plain.record["findings"]["test"])


def test_the_command_reports_and_keeps_long_ids_exact(cli, write):
    lines = (f"{2**60 + u},m{i},{(u + i) % 5},x" for u in range(6) for i in range(u, u + 5))
    write("r.csv", "\n".join(["who.id,the `item`,my stars,prediction", *lines, "1,m1,NA,x"]))
    command = ("learn", "recommend", "r.csv", "--method", "svd++", "--engine", "native")
    command += ("--iterations", 1, "--features", "who.id,2", "--label", "My Stars")
    report = cli(*command).out
    assert "Dropped 1 row for missing values: 1 in 'my stars'." in report
    assert "naive baseline" in report
    assert str(2**60 + 5) in report.partition("Top items")[2]
    first = cli(*command, "--format", "json").json()[0]
    assert (first["who.id"], first["input_prediction"]) == (str(2**60), "x")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--label", "stars"], ["'stars' is not a column", "'rating'"]),
        (["--label", "note"], ["must hold numbers", "'good'"]),
        (["--features", "user"], ["USER,ITEM"]),
        (["--features", "user,1"], ["twice"]),
        (["--features", "1,2", "--label", "2"], ["three different"]),
        (["--test-where", "nothing > 1"], ["--test-where", "nothing"]),
        (["--test-where", "rating > 9"], ["holds out none"]),
        (["--test-where", "rating > 0"], ["0 complete rows"]),
        (["--test-where", "TRUE", "--test-share", "0.5"], ["not both"]),
        (["--test-share", "20"], ["below 1"]),
        (["--rank", "0"], ["--rank"]),
        (["--reg", "nan"], ["--reg"]),
        (["--folds", "5000"], ["limit"]),
        (["--save", "model"], ["needs Spark"]),
        (["--method", "als", "--engine", "native"], ["ALS needs Spark"]),
        (["-o", "r.csv"], ["overwrite"]),
    ],
)
def test_refusals(cli, write, arguments, words):
    write("r.csv", "user,item,rating,note\n" + "1,1,3,good\n1,2,4,good\n2,1,5,good\n" * 2)
    command = ("learn", "recommend", "r.csv", "--method", "svd++", "--engine", "duckdb")
    cli(*command, *arguments).assert_refused(*words)
