from typing import Annotated

from perron.cli.options import GraphCommand, option


def cycles(
    command: GraphCommand,
    max_length: Annotated[int, option(metavar="N", help="The most vertices in a cycle.")],
    rising: Annotated[
        str | None,
        option(
            metavar="COL", help="Only rings along which this edge column, such as a time, rises."
        ),
    ] = None,
    max_rows: Annotated[
        int, option(metavar="N", help="Stop with an error past this many rows.")
    ] = 10_000_000,
) -> None:
    """List each short cycle once, such as accounts that pass money round in a ring.

    \b
    Examples:
      perron cycles transfers.csv --max-length 4
      perron cycles transfers.csv --max-length 4 --rising at --edge-where "amount > 5000"
    """
    from perron.algorithms import cycles as algorithm
    from perron.cli.flow import run_algorithm

    algorithm.checked_limits(max_length, max_rows)
    run_algorithm(
        command,
        lambda graph: algorithm.cycles(
            graph, max_length=max_length, rising=rising, max_rows=max_rows
        ),
        attributes=rising is not None,
    )
