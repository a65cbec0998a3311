"""`--by` gives one order on every engine."""

import pyarrow as pa
import pytest

import perron
from perron.run.job import Job

NAN, INF = float("nan"), float("inf")
SCORES = [None, NAN, 1.0, -INF, NAN, None, INF]
HIGHEST_FIRST = [6, 2, 3, 1, 4, 0, 5]
ROWS = pa.table(
    {
        "id": range(7),
        "score": SCORES,
        "leg": [None, *({"km": km, "to": {"n": n}} for n, km in enumerate(SCORES[1:]))],
        "tags": [[1], None, [None], [], [1, None], [1, 0], [2]],
    }
)
ORDERS = {
    "score": HIGHEST_FIRST,
    "LEG.km": HIGHEST_FIRST,
    "leg.to.n": [6, 5, 4, 3, 2, 1, 0],
    "leg": [6, 2, 3, 4, 1, 5, 0],
    "tags": [6, 5, 4, 0, 2, 3, 1],
}


def graph_of(vertices, **options):
    return perron.Graph({"src": [0], "dst": [1]}, vertices, **options)


def test_nan_and_then_null_go_last_inside_structs_and_arrays_too(engine):
    graph = graph_of(ROWS, engine=engine)
    degrees, job = perron.degrees(graph), Job.on(graph, "scores", {})
    rows = job.result(job.db.load(ROWS), order_by="id")
    for by, ids in ORDERS.items():
        assert rows.top(6, by=by)["id"].to_pylist() == ids[:6], by
        if (engine, by) != ("native", "tags"):
            found = degrees.top(6, by=by, show=["score", "leg", "tags"])
            assert found["id"].to_pylist() == ids[:6], by


def test_the_native_engine_names_a_column_that_it_cannot_order():
    with pytest.raises(perron.InputError, match="cannot order by 'tags', which holds list"):
        perron.degrees(graph_of(ROWS)).top(by="tags", show=["tags"])


def test_a_motif_is_ordered_by_an_edges_attribute():
    graph = perron.Graph({"src": [1, 2, 3], "dst": [2, 3, 1], "km": [5, 9, 7]})
    found = perron.find(graph, "(a)-[e]->(b)")
    assert [edge["km"] for edge in found.top(by="e.km")["e"].to_pylist()] == [9, 7, 5]
    with pytest.raises(perron.InputError, match=r"'e\.miles' is not a column.*'e\.km'"):
        found.top(by="e.miles")


def test_a_column_with_a_dot_in_its_name_goes_before_a_field(embedded):
    vertices = {"id": [0, 1], "a": [{"b": 2}, {"b": 1}], "a.b": [1, 2]}
    degrees = perron.degrees(graph_of(vertices, engine=embedded))
    assert degrees.top(by="a.b", show=["a", "a.b"])["id"].to_pylist() == [1, 0]


def test_the_count_is_a_whole_number(embedded):
    degrees = perron.degrees(graph_of(ROWS, engine=embedded))
    assert len(degrees.top(2.0)) == 2
    for count in (-1, 2.5, "2"):
        with pytest.raises(perron.InputError, match=r"^top must be a whole number"):
            degrees.top(count)
