import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import root_mean_squared_error


def made_up_ratings():
    """Of rank 2, with users past 32 bits, items as text, and one stranger of each on day 0."""
    chance = np.random.default_rng(1)
    tastes, traits = chance.normal(size=(40, 2)), chance.normal(size=(30, 2))
    u, i = np.nonzero(chance.random((40, 30)) < 0.6)
    stars = 3 + 0.7 * (tastes[u] * traits[i]).sum(1) + chance.normal(0, 0.2, len(u))
    return pd.DataFrame(
        {
            "user": [*(u + 2**40), 7, 2**40],
            "item": [*(f"é{n}" for n in i), "é1", "new"],
            "rating": [*stars.round(1), 3.0, 4.0],
            "day": [*chance.integers(0, 5, len(u)), 0, 0],
        }
    )


def assert_errors(rows, findings, user, item, rating):
    train, test = (rows[rows.split == side] for side in ("train", "test"))
    is_warm = test[user].isin(train[user]) & test[item].isin(train[item])
    assert test.prediction.notna().equals(is_warm)
    assert findings["cold_start"] == (~is_warm).sum()
    truth = test[rating][is_warm]
    naive = np.full(len(truth), train[rating].mean())
    for name, guess in (("test", test.prediction[is_warm]), ("baseline", naive)):
        assert findings[name]["rmse"] == pytest.approx(root_mean_squared_error(truth, guess))
