from typing import Annotated

import typer

from perron.cli.options import QueryCommand, option


def find(
    pattern: Annotated[
        str, typer.Argument(metavar="PATTERN", help="Such as '(a)-[e]->(b); !(b)-[]->(a)'.")
    ],
    command: QueryCommand,
    where: Annotated[
        str | None, option(metavar="EXPR", help="A condition, such as 'a.age > b.age'.")
    ] = None,
) -> None:
    """Find every match of a small pattern (a motif).

    \b
    (a) is a vertex; -[e]->, <-[e]- and -[e]- are edges; -[*3]-> and -[*1..3]-> are walks.
    Separate terms with ; and negate one with !. Names may be left out.

    \b
    Examples:
      perron find '(a)-[]->(b)-[]->(c)-[]->(a)' links.csv --where 'a.id < b.id AND a.id < c.id'
      perron find '(a)-[e]->(b); !(b)-[]->(a)' follows.csv --vertices users.csv -o one_way.csv
    """
    from perron.cli.flow import run_query
    from perron.model.record import TOP_ROWS
    from perron.query import motifs
    from perron.query.motifs.pattern import Edge, parse

    names_an_edge = any(isinstance(part, Edge) for part in parse(pattern).named.values())
    top = None if command.output.top is None else max(command.output.top, TOP_ROWS)
    run_query(
        command, lambda graph: motifs.find(graph, pattern, where=where, top=top), names_an_edge
    )
