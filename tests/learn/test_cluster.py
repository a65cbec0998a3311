import json

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import perron
from tests.support import DATA

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


def assert_like_scikit_learn(points, labels, found, scale=1):
    best = KMeans(found["k"], n_init=20, random_state=0).fit(points / scale)
    assert found["wss"] == pytest.approx(best.inertia_)
    assert found["sizes"] == np.bincount(labels).tolist()
    means = [points[labels == group].mean(0) for group in range(found["k"])]
    assert np.array(found["centres"]) == pytest.approx(np.array(means))


def test_standardised_clusters_are_saved_over_an_older_model(write, tmp_path):
    chance = np.random.default_rng(0)
    centres = np.repeat([[0, 0], [0, 9], [9, 0]], 30, axis=0)
    points = (centres + chance.normal(size=(90, 2))) * [1e-7, 1e3]
    table = pd.DataFrame(points, columns=["page.rank", "pay"]).assign(name="someone")
    write("m/perron.json", '{"version": 1, "kind": "regress", "features": [], "outputs": []}')
    old = write("m/stages/old", "")
    result = perron.cluster(table, k=3, standardize=True, restarts=1, save=tmp_path / "m")
    labels = result.to_pandas().prediction.to_numpy()
    found = result.record["findings"]["clusterings"][0]
    assert_like_scikit_learn(points, labels, found, points.std(0))
    assert not old.exists()
    assert list(perron.predict(tmp_path / "m", table).to_pandas().prediction) == list(labels)


def test_more_clusters_than_points_are_refused(cli, write):
    write("p.csv", "x,y\n1,1\n1,1\n2,2\n")
    cli("learn", "cluster", "p.csv", "--k", 3).assert_refused("2 distinct points")


@pytest.mark.reference
def test_cluster_points(cli, tmp_path):
    file = DATA / "tables" / "cluster-points.csv"
    outcome = cli("learn", "cluster", file, "--k", 2, "--k", 4, "-o", "o.csv", "--record", "r.json")
    assert "Centres for K = 4" in outcome.out
    rows, points = pd.read_csv("o.csv"), pd.read_csv(file, header=None).to_numpy()
    assert rows[["c1", "c2"]].values.tolist() == points.tolist()
    for found in json.loads((tmp_path / "r.json").read_text())["findings"]["clusterings"]:
        assert_like_scikit_learn(points, rows[f"prediction_{found['k']}"].to_numpy(), found)
