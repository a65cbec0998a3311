"""The squared errors of a model that predicts a number."""

import math

from perron.engines.dialect import double
from perron.engines.sql import Table
from perron.jobs.learn.dataset import Dataset
from perron.jobs.learn.holdout import LABEL, TRAINING


def rmse(data: Dataset, predicted: Table) -> float | None:
    """Over the rows that have a prediction."""
    mean = data.db.value(f"SELECT AVG(POWER({LABEL} - prediction, 2)) FROM {predicted}")
    return None if mean is None else math.sqrt(mean)


def report_errors(data: Dataset, predicted: Table) -> None:
    """Record the errors on each side of the split, beside those of the training mean."""
    mean = data.db.value(f"SELECT AVG({LABEL}) FROM {predicted} WHERE {TRAINING}")
    sides = data.db.rows(f"""
        SELECT split, VAR_POP({LABEL}) AS variance,
               AVG(POWER({LABEL} - prediction, 2)) AS model,
               AVG(POWER({LABEL} - {double(mean)}, 2)) AS baseline
        FROM {predicted} WHERE prediction IS NOT NULL GROUP BY split
    """)
    findings = data.record["findings"]
    findings |= {"train": None, "test": None, "baseline": None}
    for side in sides:
        findings[side["split"]] = _errors(side["model"], side["variance"])
        if side["split"] == "test":
            findings["baseline"] = _errors(side["baseline"], side["variance"]) | {"always": mean}
    if findings["test"]:
        data.say(
            f"Held-out RMSE is {findings['test']['rmse']:.4g}; "
            f"always predicting the mean, {mean:.4g}, gives {findings['baseline']['rmse']:.4g}."
        )


def _errors(mse: float, variance: float) -> dict[str, float | None]:
    return {"rmse": math.sqrt(mse), "mse": mse, "r2": 1 - mse / variance if variance else None}
