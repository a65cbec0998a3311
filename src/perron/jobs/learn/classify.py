"""A decision tree."""

import re
from collections.abc import Sequence
from typing import Any, Literal, Unpack

from perron.engines.settings import check_choice
from perron.engines.sql import Table
from perron.jobs.learn.dataset import Column, Dataset, LearnOptions, learning
from perron.jobs.learn.features import MOST_CATEGORIES, Feature, count_unseen, frequencies
from perron.jobs.learn.holdout import LABEL, TRAINING, Candidate, plan_holdout
from perron.jobs.learn.pipeline import VECTOR, indexer, store_outputs, through
from perron.jobs.learn.profiles import Profile
from perron.jobs.learn.ranges import each_within, within
from perron.jobs.learn.saved import Facts, check_destination, save_model
from perron.jobs.learn.supervised import prepare
from perron.model.errors import InputError
from perron.model.files import StrPath
from perron.model.text import listed, quoted
from perron.run.result import Result

Impurity = Literal["gini", "entropy"]
_CLASS, _GUESS, _GUESS_TEXT = "perron_class", "perron_guess", "perron_guess_text"


def classify(
    table: Any,
    *,
    label: Column,
    features: Sequence[Column] | None = None,
    max_depth: int | Sequence[int] = 5,
    min_leaf: int | Sequence[int] = 1,
    impurity: Impurity = "gini",
    bins: int = 32,
    test_share: float | None = None,
    test_where: str | None = None,
    folds: int | None = None,
    seed: int = 0,
    save: StrPath | None = None,
    **options: Unpack[LearnOptions],
) -> Result:
    """Grow a decision tree for `label` on Spark, and judge it on held-out rows.

    `table` and the split are as for `regress`. The features default to the other columns, except
    text with over 32 values and columns that are mostly missing. Several values of `max_depth` or
    `min_leaf` are compared by cross-validation. A number is cut at no more than `bins` - 1 places.

    Returns the complete rows with `split` and `prediction`, which has the label's type.
    `record["findings"]` has the accuracy under `train`, `test` and `baseline`, and `classes`,
    `confusion`, `importances` and `tree`.
    """
    holdout = plan_holdout(
        test_share,
        test_where,
        folds,
        seed,
        max_depth=each_within("--max-depth", max_depth, 0, 30),
        min_leaf=each_within("--min-leaf", min_leaf, 1, 2**31 - 1),
    )
    check_choice("--impurity", impurity, Impurity)
    bins = within("--bins", bins, 2, 10_000)
    parameters = {"label": label, **holdout.parameters, "impurity": impurity, "bins": bins}
    with learning("classify", parameters, table, options) as data:
        from pyspark.ml.classification import DecisionTreeClassifier

        check_destination(data, save)
        examples = prepare(data, holdout, features, label, for_tree=True)
        chosen, target, frame = examples.features, examples.label, data.spark.frame(examples.rows)
        classes = _classes(data, examples.rows, target)
        numbering = indexer(classes, LABEL, _CLASS).setHandleInvalid("error")
        encoded = through([*examples.encoders, numbering], frame)

        def fit(candidate: Candidate, condition: str) -> Any:
            return DecisionTreeClassifier(
                featuresCol=VECTOR,
                labelCol=_CLASS,
                predictionCol=_GUESS,
                rawPredictionCol="",
                probabilityCol="",
                maxDepth=candidate["max_depth"],
                minInstancesPerNode=candidate["min_leaf"],
                impurity=impurity,
                maxBins=max(bins, *(len(feature.categories) + 1 for feature in chosen)),
                seed=holdout.seed,
            ).fit(encoded.where(condition))

        def score(candidate: Candidate, fitted: str, judged: str) -> float:
            guessed = fit(candidate, fitted).transform(encoded.where(judged))
            return float(guessed.selectExpr(f"AVG(INT({_GUESS} = {_CLASS}))").first()[0])

        _check_categories_fit(data, chosen, holdout.folds)
        best = holdout.tune(data, "accuracy", score)
        with data.job.phase("fit"):
            tree = fit(best, TRAINING)
        label_type = frame.schema[f"c{target.at}"].dataType.simpleString()
        stages = [*examples.encoders, tree, *_decoders(classes, label_type)]
        with data.job.phase("evaluate"):
            predicted = store_outputs(data, stages, frame, [_GUESS_TEXT, "prediction"])
            count_unseen(data, chosen, str(predicted))
            _report_accuracy(data, predicted, classes)
        shares = zip(chosen, tree.featureImportances.toArray().tolist(), strict=True)
        data.record["findings"] |= {
            "importances": [
                {"feature": feature.name, "importance": share}
                for feature, share in sorted(shares, key=lambda pair: -pair[1])
            ],
            "tree": _tree_lines(tree.toDebugString, chosen, classes),
        }
        save_model(data, save, Facts("classify", chosen, ["prediction"], target.name), stages)
        return data.result(predicted, [*holdout.columns, "prediction"])


def _classes(data: Dataset, rows: Table, label: Profile) -> list[str]:
    classes = list(frequencies(data, LABEL, str(rows)))
    if len(classes) > MOST_CATEGORIES:
        raise InputError(
            f"The label {quoted(label.name)} has over {MOST_CATEGORIES:,} values, too many to be "
            "classes. To predict a quantity, use perron learn regress."
        )
    if len(classes) < 2:
        raise InputError(
            f"The label {quoted(label.name)} is {quoted(classes[0])} in every complete row, so "
            "there is nothing to learn. Check --label, and leave out features that are missing."
        )
    if label.type.equals("bool") or not label.is_number:
        return sorted(classes)
    return sorted(classes, key=lambda text: float(text.rstrip("dDfF")))


def _check_categories_fit(data: Dataset, features: Sequence[Feature], folds: int | None) -> None:
    """Spark's tree wants a training row for each category, and one for unseen values."""
    rows = data.record["findings"]["train_rows"]
    rows -= -(-rows // folds) if folds else 0
    for feature in features:
        if len(feature.categories) >= rows:
            raise InputError(
                f"The text column {quoted(feature.name)} has {len(feature.categories):,} values, "
                f"too many for {rows:,} training rows. Name the other columns with --features."
            )


def _decoders(classes: list[str], label_type: str) -> list[Any]:
    from pyspark.ml.feature import IndexToString, SQLTransformer

    cast = f"SELECT *, CAST({_GUESS_TEXT} AS {label_type}) AS prediction FROM __THIS__"
    return [
        IndexToString(inputCol=_GUESS, outputCol=_GUESS_TEXT, labels=classes),
        SQLTransformer(statement=cast),
    ]


def _report_accuracy(data: Dataset, predicted: Table, classes: list[str]) -> None:
    index = {name: at for at, name in enumerate(classes)}
    counts = {side: [[0] * len(classes) for _ in classes] for side in ("train", "test")}
    for row in data.db.rows(f"""
        SELECT split, {LABEL} AS actual, {_GUESS_TEXT} AS guess, COUNT(*) AS n
        FROM {predicted} GROUP BY 1, 2, 3
    """):
        counts[row["split"]][index[row["actual"]]][index[row["guess"]]] = row["n"]
    findings = data.record["findings"]
    for side, matrix in counts.items():
        right, total = sum(row[at] for at, row in enumerate(matrix)), findings[f"{side}_rows"]
        findings[side] = {"accuracy": right / total} if total else None
    judged = "test" if findings["test"] else "train"
    findings |= {"baseline": None, "classes": classes, "confusion": counts[judged]}
    if findings["test"]:
        common = max(classes, key=lambda name: sum(counts["train"][index[name]]))
        naive = sum(counts["test"][index[common]]) / findings["test_rows"]
        findings["baseline"] = {"accuracy": naive, "always": common}
        data.say(
            f"Held-out accuracy is {findings['test']['accuracy']:.1%}; "
            f"always predicting {quoted(common)} gives {naive:.1%}."
        )


def _tree_lines(described: str, features: Sequence[Feature], classes: list[str]) -> list[str]:
    """Spark's own description of the tree, with names in place of its numbers."""

    def test(match: re.Match[str]) -> str:
        word, feature, relation, operand = match[1], features[int(match[2])], match[3], match[4]
        if feature.kind == "number":
            return f"{word.lower()} {feature.name} {relation} {float(operand):.12g}:"
        values = [*feature.categories, "(unseen)"]
        members = (values[int(float(at))] for at in operand.strip("{}").split(","))
        return f"{word.lower()} {feature.name} {relation} ({listed(members, len(values))}):"

    lines = []
    for line in described.splitlines()[1:]:
        text, depth = line.strip(), len(line) - len(line.lstrip()) - 2
        if match := re.fullmatch(r"(If|Else) \(feature (\d+) (<=|>|in|not in) (.+)\)", text):
            lines.append("  " * depth + test(match))
        else:
            lines.append("  " * depth + f"predict {classes[int(float(text.split()[-1]))]}")
    return lines
