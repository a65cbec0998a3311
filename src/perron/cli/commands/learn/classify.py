from dataclasses import asdict
from typing import Annotated, Literal

from perron.cli.commands.learn import Label, TableCommand, Testing, Training, train, tuned
from perron.cli.options import option


def classify(
    label: Label,
    max_depth: Annotated[list[int] | None, tuned("N", "Of the tree. Default: 5.")] = None,
    min_leaf: Annotated[list[int] | None, tuned("N", "Least rows in a leaf. Default: 1.")] = None,
    impurity: Annotated[Literal["gini", "entropy"], option(help="What a split lowers.")] = "gini",
    bins: Annotated[int, option(metavar="N", help="Ranges that a number is cut into.")] = 32,
    *,
    testing: Testing,
    training: Training,
    command: TableCommand,
) -> None:
    """Predict a class by a decision tree.

    The features default to the other columns, except those that are mostly missing and text with
    over 32 values.

    \b
    Examples:
      perron learn classify passengers.csv --label Survived --features Pclass,Gender,Age
      perron learn classify passengers.csv --label Survived --max-depth 3 --max-depth 6
    """
    from perron.jobs.learn.classify import classify

    own = {"max_depth": max_depth, "min_leaf": min_leaf, "impurity": impurity, "bins": bins}
    train(classify, command, training, label=label, **own, **asdict(testing))
