"""Users' conditions on vertices and on edges, as queries over a graph's tables."""

from collections.abc import Sequence

import pyarrow as pa

from perron.engines.sql import Table
from perron.expressions import Compiled, Expression, Name, Names, compile_expression
from perron.graph.spelling import cells_in
from perron.graph.tables.graph import NUMBER, TableGraph


def vertices_where(graph: TableGraph, condition: Expression, what: str) -> str:
    """The rows of `vertex_table` that meet a condition on `id` and the attributes."""
    sql = _compiled(graph, condition, _vertex_names(graph, "__v"), what).sql
    return f"SELECT * FROM {graph.vertex_table} __v WHERE {sql}"


def edges_where(graph: TableGraph, condition: Expression, what: str, hidden: str = "") -> str:
    """The rows of `edge_table` that meet a condition on its columns, `src.` and `dst.`."""
    test, hint, rows = _over_edges(graph, condition, what, hidden, pa.bool_())
    return f"SELECT {hint} __e.* FROM {rows} WHERE {test}"


def edges_with(
    graph: TableGraph,
    number: Expression,
    what: str,
    kept: Sequence[str],
    name: str,
    hidden: str = "",
) -> str:
    """Columns of `edge_table`, and a number of each edge in the column `name`."""
    value, hint, rows = _over_edges(graph, number, what, hidden, pa.float64())
    quote = graph.db.dialect.quote
    columns = {column: f"__e.{quote(column)}" for column in kept} | {name: value}
    return (
        f"SELECT {hint} {', '.join(f'{v} AS {quote(n)}' for n, v in columns.items())} FROM {rows}"
    )


def _over_edges(
    graph: TableGraph, expression: Expression, what: str, hidden: str, kind: pa.DataType
) -> tuple[str, str, str]:
    """The expression's SQL, a hint for its joins, and what it is selected from."""
    engine, vertices = graph.db.engine, graph.vertex_table
    ends = {end: _vertex_names(graph, f"__{end}") for end in ("src", "dst")}
    attributes = _names(graph, graph.edge_table, "__e", hidden=("src", "dst", hidden))
    edge = {end: ends[end]["id"] for end in ends} | attributes
    names: Names = {"edge": edge, **attributes, **ends}
    test = compile_expression(engine, expression, names, what=what, expect=kind)
    used = [end for end in ends if any(name.sql in test.reads for name in ends[end].values())]
    joins = "".join(f" JOIN {vertices} __{end} ON __e.{end} = __{end}.{NUMBER}" for end in used)
    hint = engine.small(**{f"__{end}": vertices for end in used}) if used else ""
    return test.sql, hint, f"{graph.edge_table} __e{joins}"


def _vertex_names(graph: TableGraph, alias: str) -> dict[str, Name]:
    return _names(graph, graph.vertex_table, alias, hidden=(NUMBER,))


def _names(graph: TableGraph, table: Table, alias: str, hidden: tuple[str, ...]) -> dict[str, Name]:
    quote, cells = graph.db.dialect.quote, cells_in(graph, table)
    return {
        field.name: Name(f"{alias}.{quote(field.name)}", field.type, cells=cells.get(field.name))
        for field in graph.db.engine.schema(table)
        if field.name not in hidden
    }


def _compiled(graph: TableGraph, condition: Expression, names: Names, what: str) -> Compiled:
    return compile_expression(graph.db.engine, condition, names, what=what, expect=pa.bool_())
