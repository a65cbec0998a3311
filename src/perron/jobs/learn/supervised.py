"""What regression and classification do alike: from a dataset to split rows of vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from perron.engines.sql import Table
from perron.jobs.learn.dataset import Column, Dataset
from perron.jobs.learn.features import Feature, choose, learn_categories
from perron.jobs.learn.holdout import LABEL, TRAINING, Holdout
from perron.jobs.learn.pipeline import encoders
from perron.jobs.learn.profiles import Profile


@dataclass(frozen=True)
class Examples:
    features: list[Feature]
    label: Profile
    rows: Table  # complete and split, with the features' slots and LABEL
    encoders: list[Any]  # the stages from slots to vectors, which know only the training rows


def prepare(
    data: Dataset,
    holdout: Holdout,
    features: Sequence[Column] | None,
    label: Column,
    *,
    for_tree: bool,
) -> Examples:
    """A tree predicts classes and cuts categories. A linear model needs numbers for both."""
    data.load(holdout.where)
    with data.job.phase("prepare"):
        chosen, slots, target = choose(
            data, features, label, text="by default" if for_tree else "if asked"
        )
        assert target is not None
        slots[LABEL] = target.class_sql() if for_tree else target.sql("number")
        rows = holdout.split(data, slots, [*(feature.name for feature in chosen), target.name])
        training = f"(SELECT * FROM {rows} WHERE {TRAINING})"
        learn_categories(data, chosen, training, least=1 if for_tree else 2)
        return Examples(chosen, target, rows, encoders(data, rows, chosen, one_hot=not for_tree))
