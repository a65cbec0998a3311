"""Elastic-net linear regression."""

from collections.abc import Sequence
from typing import Any, Unpack

from perron.jobs.learn.dataset import Column, LearnOptions, learning
from perron.jobs.learn.features import Feature, count_unseen
from perron.jobs.learn.holdout import LABEL, TRAINING, Candidate, plan_holdout
from perron.jobs.learn.pipeline import VECTOR, store_outputs, through
from perron.jobs.learn.ranges import each_within, within
from perron.jobs.learn.saved import Facts, check_destination, save_model
from perron.jobs.learn.scores import report_errors, rmse
from perron.jobs.learn.supervised import prepare
from perron.model.errors import InputError, warn
from perron.model.files import StrPath
from perron.model.text import quoted
from perron.run.result import Result


def regress(
    table: Any,
    *,
    label: Column,
    features: Sequence[Column] | None = None,
    reg: float | Sequence[float] = 0.0,
    l1_ratio: float | Sequence[float] = 0.5,
    max_iterations: int = 1000,
    test_share: float | None = None,
    test_where: str | None = None,
    folds: int | None = None,
    seed: int = 0,
    save: StrPath | None = None,
    **options: Unpack[LearnOptions],
) -> Result:
    """Fit a linear model of `label` on Spark, and judge it on held-out rows.

    `table` is a path, a list of paths, or a pandas, Polars, Arrow or Spark table. The features
    default to the other numeric columns; text ones that you name are one-hot encoded. `reg` is the
    strength of the penalty, and `l1_ratio` runs from ridge at 0 to lasso at 1. Several values of
    either are compared by cross-validation. A fifth of the rows is held out, unless `test_share`
    or the SQL condition `test_where` says otherwise.

    Returns the complete rows with `split` and `prediction`. `record["findings"]` has the
    `intercept` and `coefficients`, and RMSE, MSE and R² under `train`, `test` and `baseline`.
    """
    holdout = plan_holdout(
        test_share,
        test_where,
        folds,
        seed,
        reg=each_within("--reg", reg, 0.0),
        l1_ratio=each_within("--l1-ratio", l1_ratio, 0.0, 1),
    )
    max_iterations = within("--max-iterations", max_iterations, 1, 1_000_000)
    parameters = {"label": label, **holdout.parameters, "max_iterations": max_iterations}
    with learning("regress", parameters, table, options) as data:
        from pyspark.ml.regression import LinearRegression

        check_destination(data, save)
        examples = prepare(data, holdout, features, label, for_tree=False)
        chosen, target, stages = examples.features, examples.label, examples.encoders
        frame = data.spark.frame(examples.rows)
        if data.db.value(
            f"SELECT MIN({LABEL}) = MAX({LABEL}) FROM {examples.rows} WHERE {TRAINING}"
        ):
            raise InputError(
                f"The label {quoted(target.name)} is the same in every training row, so there "
                "is nothing to learn. Check --label and --test-where."
            )

        def fit(candidate: Candidate, condition: str) -> Any:
            return LinearRegression(
                featuresCol=VECTOR,
                labelCol=LABEL,
                regParam=candidate["reg"],
                elasticNetParam=candidate["l1_ratio"],
                maxIter=max_iterations,
                tol=1e-12,
            ).fit(through(stages, frame.where(condition)))

        def score(candidate: Candidate, fitted: str, judged: str) -> float:
            predicted = through([*stages, fit(candidate, fitted)], frame.where(judged))
            return rmse(data, data.db.own(data.spark.name(predicted))) or 0.0

        best = holdout.tune(data, "rmse", score)
        with data.job.phase("fit"):
            model = fit(best, TRAINING)
        if model.summary.totalIterations >= max_iterations:
            data.record["stop"] = "max_iterations"
            warn("The fit stopped before it converged. Raise --max-iterations.")
        with data.job.phase("evaluate"):
            predicted = store_outputs(data, [*stages, model], frame, ["prediction"])
            count_unseen(data, chosen, str(predicted))
            report_errors(data, predicted)
        weights = zip(_terms(chosen), model.coefficients.toArray().tolist(), strict=True)
        data.record["findings"] |= {
            "intercept": model.intercept,
            "coefficients": [{"feature": term, "coefficient": w} for term, w in weights],
        }
        facts = Facts("regress", chosen, ["prediction"], target.name)
        save_model(data, save, facts, [*stages, model])
        return data.result(predicted, [*holdout.columns, "prediction"])


def _terms(features: Sequence[Feature]) -> list[str]:
    terms = []
    for feature in features:
        terms += [f"{feature.name}={value}" for value in feature.categories[1:]] or [feature.name]
    return terms
