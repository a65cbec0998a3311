"""The options of commands that iterate towards a fixed point."""

from typing import Annotated

from perron.cli.options import option

Residual = Annotated[float, option(metavar="T", help="The largest residual.")]
MaxIterations = Annotated[int, option(metavar="N", help="Give up on the tolerance after N.")]
