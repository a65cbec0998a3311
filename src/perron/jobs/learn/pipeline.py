"""The Spark ML stages that the models share, and running them over a table."""

from collections.abc import Sequence
from typing import Any

from perron.engines.sql import Table
from perron.jobs.learn.dataset import Dataset
from perron.jobs.learn.features import Feature, slot

VECTOR = "perron_features"


def indexer(values: Sequence[str], source: str, target: str) -> Any:
    """Gives each of `values` its position, and any other value the one after the last."""
    from pyspark.ml.feature import StringIndexerModel

    return StringIndexerModel.from_labels(list(values), source, target, handleInvalid="keep")


def encoders(data: Dataset, table: Table, features: Sequence[Feature], one_hot: bool) -> list[Any]:
    """The stages from slots to VECTOR.

    In one-hot form the commonest category is all zeros, and so is one that was never seen.
    """
    from pyspark.ml.feature import OneHotEncoder, VectorAssembler

    stages, parts = [], []
    for at, feature in enumerate(features):
        part = slot(at)
        if feature.kind == "text":
            stages.append(indexer(feature.categories[one_hot:], part, part := f"{part}_index"))
            if one_hot:
                indexed = stages[-1].transform(data.spark.frame(table))
                encoder = OneHotEncoder(inputCol=part, outputCol=(part := f"{part}_hot"))
                stages.append(encoder.fit(indexed))
        parts.append(part)
    return [*stages, VectorAssembler(inputCols=parts, outputCol=VECTOR, handleInvalid="skip")]


def through(stages: Sequence[Any], frame: Any) -> Any:
    for stage in stages:
        frame = stage.transform(frame)
    return frame


def store_outputs(
    data: Dataset, stages: Sequence[Any], frame: Any, outputs: Sequence[str]
) -> Table:
    """The frame's own columns and the stages' `outputs`."""
    predicted = through(stages, frame).select(*frame.columns, *outputs)
    return data.db.own(data.spark.checkpoint(predicted))
