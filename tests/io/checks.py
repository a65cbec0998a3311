"""See a loaded graph as plain rows on any engine, and hold it against a case."""

import warnings

import pytest

import perron
from perron.graph.tables.graph import NUMBER, TableGraph
from perron.io.batch import LINE_KINDS
from perron.model.errors import naming_flags


def rows_of(graph):
    """The vertices in their order, and the edges with their real ids, as tuples."""
    data = graph._data
    if not isinstance(data, TableGraph):
        return _tuples(graph.vertices()), _tuples(graph.edges())
    fetch = data.db.engine.fetch  # Spark 3.5's DataFrames do not convert to Arrow
    vertices = fetch(f"{data.vertices_sql()} ORDER BY {NUMBER}")
    return _tuples(vertices), _tuples(fetch(data.edges_sql()))


def _tuples(table):
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def exactly(rows):
    """Comparable in any order, and with 1 unlike 1.0 and True."""
    return sorted(map(repr, rows))


@naming_flags()  # the cases spell options as flags
def check_case(case, engine, write):
    """`write` puts a file in the test's folder."""
    root = write("unused/.keep", "").parent.parent
    for name, content in case.files.items():
        write(name, content)
    options = dict(case.options, engine=engine)
    listed = options.pop("vertices", None)
    inputs = [root / name for name in case.inputs or case.files if name != listed]
    options["vertices"] = listed and root / listed
    if case.refusal:
        with pytest.raises(perron.InputError) as refusal:
            perron.read(inputs, **options)
        message = str(refusal.value).replace(str(root), "")
        assert all(word in message for word in case.refusal), message
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        graph = perron.read(inputs, **options)
    vertices, edges = rows_of(graph)
    if case.edges is not None:
        assert exactly(edges) == exactly(case.edges)
    expected = case.vertices or sorted({end for edge in case.edges for end in edge[:2]})
    assert repr([row if len(row) > 1 else row[0] for row in vertices]) == repr(expected)
    assert graph.directed == case.directed

    said = [str(one.message) for one in caught if one.category is perron.PerronWarning]
    assert len(said) == bool(case.warning), said
    assert all(word in said[0] for word in case.warning), said
    loading = graph._facts["loading"]
    assert {kind: loading[kind] for kind in case.loading} == case.loading
    assert sum(loading[kind] for kind in LINE_KINDS) == loading["lines"]
