from dataclasses import asdict
from typing import Annotated

from perron.cli.commands.learn import Label, TableCommand, Testing, Training, train, tuned
from perron.cli.options import option


def regress(
    label: Label,
    reg: Annotated[list[float] | None, tuned("X", "Strength of the penalty. Default: 0.")] = None,
    l1_ratio: Annotated[
        list[float] | None, tuned("X", "0 is ridge and 1 is lasso. Default: 0.5.")
    ] = None,
    max_iterations: Annotated[int, option(metavar="N", help="Of the solver.")] = 1000,
    *,
    testing: Testing,
    training: Training,
    command: TableCommand,
) -> None:
    """Predict a number by elastic-net linear regression.

    The features default to the other numeric columns. Text ones are one-hot encoded.

    \b
    Examples:
      perron learn regress cars.csv --label mpg
      perron learn regress cars.csv --label mpg --features hp,weight --reg 0.1 --reg 1
    """
    from perron.jobs.learn.regress import regress

    own = {"label": label, "reg": reg, "l1_ratio": l1_ratio, "max_iterations": max_iterations}
    train(regress, command, training, **own, **asdict(testing))
