"""Clean and number a graph inside a SQL engine."""

import math
from collections.abc import Callable
from typing import NamedTuple

import pyarrow as pa

from perron.engines.dialect import double
from perron.engines.sql import Scope, SqlEngine, Table
from perron.graph.recipe import Recipe
from perron.graph.tables.graph import NUMBER, TableGraph, graph_scope
from perron.io.inputs import Input, check_integers_fit, common_id_type

REACHING, LEAVING = "__reaching", "__leaving"


class Numbered(NamedTuple):
    vertices: Table  # NUMBER, id, REACHING, LEAVING and attributes
    edges: Table


def number_inputs(recipe: Recipe, stage: Callable[[Input, Scope], Table], db: Scope) -> Numbered:
    edges = stage(recipe.edges, db)
    return number_rows(recipe, db, edges, stage(recipe.vertices, db) if recipe.vertices else None)


def number_rows(recipe: Recipe, db: Scope, edges: Table, listed: Table | None) -> Numbered:
    edges, listed = _with_one_id_type(db, edges, listed)
    counted = _number_vertices(recipe, db, edges, listed)
    return Numbered(counted, _number_edges(recipe, db, edges, counted))


def load_tables(
    recipe: Recipe, engine: SqlEngine, number: Callable[[Scope], Numbered]
) -> tuple[TableGraph, int]:
    """The graph, and its number of edges before any were merged."""
    with graph_scope(engine) as db:
        counted, edge_table = number(db)
        vertex_table = _without_counts(db, counted)
        given = edge_table.rows
        if recipe.merges:
            edge_table = _merge(recipe, db, edge_table)
        db.keep_only([vertex_table, edge_table])
        graph = TableGraph(db, vertex_table, edge_table, recipe.directed, recipe.edges.weight)
        if not recipe.merges:
            graph.degrees = _degrees(db, counted, recipe.directed)
        elif graph.weight:
            _check_sums(recipe, graph, db.dialect.quote(graph.weight))
    return graph, given


def _with_one_id_type(db: Scope, edges: Table, listed: Table | None) -> tuple[Table, Table | None]:
    schemas = {table: db.engine.schema(table) for table in (edges, listed) if table}
    ids = {table: ("src", "dst") if table is edges else ("id",) for table in schemas}
    kinds = {schemas[table].field(name).type for table in schemas for name in ids[table]}
    if len(kinds) == 1:
        return edges, listed
    common = common_id_type(kinds)
    for table, name in [(each, name) for each in ids for name in ids[each]]:
        if pa.types.is_integer(schemas[table].field(name).type) and common != pa.string():
            ends = db.row(f"SELECT MIN({name}) AS low, MAX({name}) AS high FROM {table}")
            check_integers_fit(common, ends["low"] or 0, ends["high"] or 0)

    def converted(field: pa.Field) -> str:
        value = f"CAST({field.name} AS {db.dialect.type_name(common)})"
        if pa.types.is_floating(field.type) and common == pa.string():  # 7.0 is the id 7
            is_whole = f"{field.name} % 1 = 0 AND ABS({field.name}) < {2**53}"
            integer = f"CAST(CAST({field.name} AS BIGINT) AS STRING)"
            value = f"CASE WHEN {is_whole} THEN {integer} ELSE {value} END"
        return f"{value} AS {field.name}"

    def cast(table: Table) -> Table:
        columns = (
            converted(field) if field.name in ids[table] else db.dialect.quote(field.name)
            for field in schemas[table]
        )
        return db.view(f"SELECT {', '.join(columns)} FROM {table}")

    return cast(edges), listed and cast(listed)


def _number_vertices(recipe: Recipe, db: Scope, edges: Table, listed: Table | None) -> Table:
    """Find and number the vertices. The same pass counts the edges that leave and reach each."""
    # One aggregate over both columns at once runs out of memory where these two do not.
    leaving = db.store(f"SELECT src AS id, COUNT(dst) AS n FROM {edges} GROUP BY src")
    reaching = db.store(f"""
        SELECT dst AS id, COUNT(*) AS n FROM {edges}
        WHERE {"dst IS NOT NULL" if recipe.directed else "dst <> src"} GROUP BY dst
    """)
    parts = [f"SELECT id, n AS o, 0 AS i FROM {leaving}", f"SELECT id, 0, n FROM {reaching}"]
    if count := recipe.edges.numbered_vertices:
        kind = db.dialect.type_name(db.engine.schema(edges).field("src").type)
        parts.append(f"SELECT CAST(n AS {kind}), 0, 0 FROM RANGE(1, {count + 1}) AS numbers(n)")
    if listed:
        repeats = f"SELECT MIN(id) FROM (SELECT id FROM {listed} GROUP BY id HAVING COUNT(*) > 1)"
        if (repeated := db.value(repeats)) is not None:
            raise recipe.repeated_vertex(repeated)
        parts.append(f"SELECT id, 0, 0 FROM {listed}")
    ids = f"""
        SELECT id, MAX(i) AS {REACHING}, MAX(o) AS {LEAVING}
        FROM ({" UNION ALL ".join(parts)}) GROUP BY id
    """
    if listed:
        ids = f"SELECT * FROM ({ids}) LEFT JOIN {listed} USING (id)"
    return db.own(db.engine.number(ids, "id", NUMBER))


def _without_counts(db: Scope, counted: Table) -> Table:
    names = [name for name in db.engine.schema(counted).names if name not in (REACHING, LEAVING)]
    table = db.view(f"SELECT {', '.join(map(db.dialect.quote, names))} FROM {counted}")
    table.rows = counted.rows
    return table


def _degrees(db: Scope, counted: Table, directed: bool) -> Table:
    both = f"{REACHING} + {LEAVING}"
    incoming, outgoing = (REACHING, LEAVING) if directed else (both, both)
    table = db.view(f"""
        SELECT {NUMBER} AS v, {incoming} AS in_degree, {outgoing} AS out_degree, {both} AS degree
        FROM {counted}
    """)
    table.rows = counted.rows
    return table


def _number_edges(recipe: Recipe, db: Scope, edges: Table, vertices: Table) -> Table:
    attributes = "".join(f", e.{db.dialect.quote(name)}" for name in recipe.edges.attributes)
    ids = f"(SELECT id, {NUMBER} FROM {vertices})"
    sql = f"""
        SELECT {db.engine.small(s=vertices, d=vertices)}
               s.{NUMBER} AS src, d.{NUMBER} AS dst{attributes}
        FROM {edges} e JOIN {ids} s ON e.src = s.id JOIN {ids} d ON e.dst = d.id
    """
    return db.place(sql, by=())


def _merge(recipe: Recipe, db: Scope, edges: Table) -> Table:
    """Make repeated edges one; or, for an adjacency list, only an entry and its mirror."""
    low, high = ("src", "dst") if recipe.directed else ("LEAST(src, dst)", "GREATEST(src, dst)")
    if not recipe.dedupe:
        return db.store(f"""
            SELECT src, dst FROM (
                SELECT DISTINCT {low} AS src, {high} AS dst,
                       ROW_NUMBER() OVER (PARTITION BY src, dst ORDER BY src) AS nth
                FROM (SELECT src, dst FROM {edges}))
        """)
    attributes = "".join(
        f", {_merged(db.dialect.quote(field.name), field, recipe)}"
        for field in list(db.engine.schema(edges))[2:]
    )
    sql = f"SELECT {low} AS src, {high} AS dst{attributes} FROM {edges} GROUP BY 1, 2"
    return db.place(sql, by=())


def _check_sums(recipe: Recipe, graph: TableGraph, weight: str) -> None:
    overflown = graph.db.rows(f"""
        SELECT src, dst FROM {graph.edge_table} WHERE {weight} = {double(math.inf)}
        ORDER BY src, dst LIMIT 1
    """)
    if overflown:
        raise recipe.weights_overflow(*graph.ids_of(list(overflown[0].values())))


def _merged(column: str, field: pa.Field, recipe: Recipe) -> str:
    """Weights add up. Any other attribute is kept where all of the merged rows agree on it."""
    if field.name == recipe.edges.weight:
        return f"SUM({column}) AS {column}"
    agreed = f"COUNT({column}) = COUNT(*) AND MIN({column}) = MAX({column})"
    kept = "COUNT(*) = 1" if field.type.num_fields else agreed
    return f"CASE WHEN {kept} THEN ANY_VALUE({column}) END AS {column}"
