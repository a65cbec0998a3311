from dataclasses import replace
from functools import partial
from typing import Annotated

from perron.cli.options import QueryCommand, option


def paths(
    command: QueryCommand,
    from_where: Annotated[str, option(metavar="EXPR", help="A condition on the first vertex.")],
    to_where: Annotated[str, option(metavar="EXPR", help="A condition on the last vertex.")],
    max_length: Annotated[int, option(metavar="N", help="Give up after N edges.")] = 1000,
) -> None:
    """List the paths with the fewest edges from one set of vertices to another.

    \b
    Examples:
      perron paths links.csv --from-where "id = 'home'" --to-where "id = 'blog'"
      perron paths routes.csv --vertices airports.csv --from-where "id = 'ZRH'" \\
          --to-where "country = 'Peru'" --edge-where "stops = 0" --max-length 3
    """
    from perron.cli.flow import run_query
    from perron.query import paths as query

    query.check_max_length(max_length)
    search = partial(
        query.paths,
        from_where=from_where,
        to_where=to_where,
        edge_where=command.reading.edge_where,
        max_length=max_length,
    )
    command = replace(command, reading=replace(command.reading, edge_where=None))  # it is in search
    run_query(command, search, attributes=True)
