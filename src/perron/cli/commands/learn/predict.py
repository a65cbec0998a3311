from functools import partial
from typing import Annotated

import typer

from perron.cli.commands.learn import TableCommand, run_job


def predict(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A folder written by --save.")],
    command: TableCommand,
) -> None:
    """Apply a saved model.

    Its features are found by name, or are those of --features, in the model's order.

    \b
    Examples:
      perron learn predict model new-cars.csv
      perron learn predict model new-cars.csv --features 3,5 -o predictions.parquet
    """
    from perron.cli.flow import deliver
    from perron.jobs.learn.predict import predict

    deliver(run_job(partial(predict, model), command, model), command.output, command.records)
