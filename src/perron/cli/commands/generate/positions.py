from typing import Annotated

from perron.cli.commands.generate import Seed, output_file, write
from perron.cli.options import option


def positions(
    output: Annotated[str, output_file(".csv, .tsv, .psv or .parquet")],
    rows: Annotated[int, option(metavar="N", help="How many; about 125 bytes each.")] = 100_000,
    aircraft: Annotated[
        int, option(metavar="N", help="The size of the fleet. Each reports every 10 seconds.")
    ] = 2_000,
    seed: Seed = 0,
) -> None:
    """Write flights over Europe as OpenSky state vectors, for perron build proximity.

    \b
    Examples:
      perron generate positions -o states.csv
      perron generate positions --rows 10000000 --aircraft 5000 -o states.parquet
    """
    from perron.jobs.generate.positions import generate_positions

    write("position", generate_positions, output, rows=rows, aircraft=aircraft, seed=seed)
