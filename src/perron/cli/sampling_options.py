"""The options of commands that can sample instead of searching everywhere."""

from typing import Annotated

from perron.cli.options import option

Error = Annotated[
    float | None,
    option(metavar="E", help="Sample until every score is within E, as 0.01. Default: exact."),
]
Confidence = Annotated[
    float, option(metavar="C", help="With --error: the least chance that it holds for all.")
]
Seed = Annotated[int, option(metavar="N", help="With --error: chooses the sample.")]
