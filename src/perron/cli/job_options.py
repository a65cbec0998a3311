"""The options that the commands for raw data share, declared once."""

from pathlib import Path
from typing import Annotated

from perron.cli.options import option
from perron.engines.settings import EngineName

FOLDER = option("-o", "--output", metavar="DIR", help="The graph folder to write.")
Adjacency = Annotated[Path | None, option(metavar="FILE", help="Also write adjacency lists.")]
Engine = Annotated[EngineName, option(help="native and duckdb: this machine, spilling to disk.")]
MaxDegree = Annotated[
    int | None, option(metavar="N", help="Leave out neighbours that more than N vertices share.")
]
