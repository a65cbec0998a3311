"""Users' conditions on vertices and on edges, as queries over a graph's tables."""

import pyarrow as pa

from perron.engines.sql import Table
from perron.expressions import Compiled, Expression, Name, Names, cells_of, compile_expression
from perron.graph.tables.graph import NUMBER, TableGraph


def vertices_where(graph: TableGraph, condition: Expression, what: str) -> str:
    """The rows of `vertex_table` that meet a condition on `id` and the attributes."""
    sql = _compiled(graph, condition, _vertex_names(graph, "__v"), what).sql
    return f"SELECT * FROM {graph.vertex_table} __v WHERE {sql}"


def edges_where(graph: TableGraph, condition: Expression, what: str, hidden: str = "") -> str:
    """The rows of `edge_table` that meet a condition on its columns, `src.` and `dst.`."""
    engine, vertices = graph.db.engine, graph.vertex_table
    ends = {end: _vertex_names(graph, f"__{end}") for end in ("src", "dst")}
    attributes = _names(graph, graph.edge_table, "__e", hidden=("src", "dst", hidden))
    edge = {end: ends[end]["id"] for end in ends} | attributes
    test = _compiled(graph, condition, {"edge": edge, **attributes, **ends}, what)
    used = [end for end in ends if any(name.sql in test.reads for name in ends[end].values())]
    joins = "".join(f" JOIN {vertices} __{end} ON __e.{end} = __{end}.{NUMBER}" for end in used)
    hint = engine.small(**{f"__{end}": vertices for end in used}) if used else ""
    return f"SELECT {hint} __e.* FROM {graph.edge_table} __e{joins} WHERE {test.sql}"


def _vertex_names(graph: TableGraph, alias: str) -> dict[str, Name]:
    return _names(graph, graph.vertex_table, alias, hidden=(NUMBER,))


def _names(graph: TableGraph, table: Table, alias: str, hidden: tuple[str, ...]) -> dict[str, Name]:
    quote, cells = graph.db.dialect.quote, cells_of(graph.db.engine, table)
    return {
        field.name: Name(f"{alias}.{quote(field.name)}", field.type, cells=cells.get(field.name))
        for field in graph.db.engine.schema(table)
        if field.name not in hidden
    }


def _compiled(graph: TableGraph, condition: Expression, names: Names, what: str) -> Compiled:
    return compile_expression(graph.db.engine, condition, names, what=what, expect=pa.bool_())
