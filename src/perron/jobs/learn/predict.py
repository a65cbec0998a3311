"""Apply a saved model."""

import os
from collections.abc import Sequence
from typing import Any, Unpack

from perron.engines.storage import Storage
from perron.jobs.learn.dataset import Column, Dataset, LearnOptions, learning
from perron.jobs.learn.features import Feature, count_unseen, slot
from perron.jobs.learn.missing import completeness
from perron.jobs.learn.pipeline import through
from perron.jobs.learn.profiles import profile
from perron.jobs.learn.saved import load_stages, read_facts
from perron.model.errors import InputError
from perron.model.files import StrPath, is_url
from perron.model.text import counted, listed
from perron.run.result import Result


def predict(
    model: StrPath,
    table: Any,
    *,
    features: Sequence[Column] | None = None,
    **options: Unpack[LearnOptions],
) -> Result:
    """Apply the model that `regress`, `classify`, `cluster` or `recommend` saved.

    `table` is as for `regress`. The model's features are found by name, or are the columns in
    `features`, in the model's order.

    Returns every row with its `prediction`, which is null where a feature is missing or a
    recommender does not know the user or item. `record["findings"]` counts such rows.
    """
    if not is_url(model):
        read_facts(Storage(), model)  # to refuse before Spark starts
    with learning("predict", {"model": os.fspath(model)}, table, options) as data:
        facts = read_facts(data.job.backend.storage, model)
        data.load()
        with data.job.phase("prepare"):
            columns = profile(data, _find(data, facts.features, features))
            pairs = enumerate(zip(columns, facts.features, strict=True))
            slots = {slot(at): column.sql(feature.kind) for at, (column, feature) in pairs}
            found = completeness(data, slots, [column.name for column in columns])
            stages = load_stages(data, model)
        with data.job.phase("predict"):
            frame = data.spark.frame(data.db.view(f"SELECT * FROM {found.rows}"))
            known = through(stages, frame.where(found.condition))
            if facts.kind == "recommend":  # ALS gives a FLOAT, and NaN for a stranger
                known = known.withColumn(
                    "prediction", data.spark.expr("NANVL(DOUBLE(prediction), NULL)")
                )
            everything = known.select(*frame.columns, *facts.outputs).unionByName(
                frame.where(f"NOT ({found.condition})"), allowMissingColumns=True
            )
            predicted = data.db.own(data.spark.checkpoint(everything))
            done = data.spark.frame(predicted).dropna(subset=facts.outputs).count()
            incomplete, cold = predicted.rows - found.complete, found.complete - done
            data.say(f"Predicted {done:,} of {counted(predicted.rows, 'row')}.")
            if incomplete:
                data.say(f"{counted(incomplete, 'row')} lacked a value: {found.lacking}.")
            if cold:
                data.say(f"{counted(cold, 'row')} had a user or item not seen in training.")
            count_unseen(data, facts.features, str(predicted))
        data.record["findings"] |= {"predicted": done, "incomplete": incomplete, "cold_start": cold}
        return data.result(predicted, facts.outputs)


def _find(data: Dataset, wanted: list[Feature], given: Sequence[Column] | None) -> list[int]:
    names = [feature.name for feature in wanted]
    if columns := data.find_all(given, "--features"):
        if len(columns) != len(names):
            raise InputError(
                f"--features names {counted(len(columns), 'column')}, and the model takes "
                f"{len(names)}. Give one for each of {listed(names)}, in that order."
            )
        return columns
    if absent := [name for name in names if data.index_of(name) is None]:
        raise InputError(
            f"The input lacks {listed(absent)}, which the model needs; it has "
            f"{listed(data.names)}. If the names differ, give --features in the model's order: "
            f"{listed(names)}."
        )
    return [data.find(name, "--features") for name in names]
