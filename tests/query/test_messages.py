from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings

import perron
from perron.query.messages import Message, aggregate_messages
from tests.graphs import column, untidy_graph, untidy_graphs

SEVERAL = {
    "weight": Message(to_dst="edge.w * param.k", aggregate="sum"),
    "neighbours": Message(to_dst="src.id", to_src="dst.id", aggregate="collect_set"),
    "heavy": Message(to_src="if(edge.w > 0.9, edge.dst, NULL)", aggregate="count(*)"),
    "v": Message(to_dst=["src.out_degree", "0.5"], aggregate="max(msg.v) + min(v)"),
}


def by_loops(sample):
    got, out_degree = defaultdict(lambda: defaultdict(list)), defaultdict(int)
    for src, _, _ in sample.arcs():
        out_degree[src] += 1
    for src, dst, w in sample.arcs():
        got[dst]["weight"].append(w * 2)
        got[dst]["neighbours"].append(src)
        got[src]["neighbours"].append(dst)
        got[src]["heavy"] += [dst] * (w > 0.9)
        got[dst]["v"] += [out_degree[src], 0.5]
    combine = [sum, lambda ids: sorted(set(ids)), len, lambda values: max(values) + min(values)]
    rows = [
        {"id": vertex}
        | {k: f(inbox[k]) if inbox[k] else None for k, f in zip(SEVERAL, combine, strict=True)}
        for vertex, inbox in sorted(got.items())
    ]
    return rows, sum(len(values) for inbox in got.values() for values in inbox.values())


def assert_as_by_loops(sample, engine):
    sample.weighted = True
    result = aggregate_messages(sample.graph(engine=engine), SEVERAL, parameters={"k": 2})
    rows, sent = by_loops(sample)
    assert result.to_arrow().to_pylist() == rows
    assert (result.record["stop"], result.record["findings"]) == ("done", {"messages": sent})


def test_several_messages_to_either_end(engine):
    assert_as_by_loops(untidy_graph(text=True), engine)


@settings(max_examples=12)
@given(untidy_graphs())
def test_untidy_graphs(sample):
    assert_as_by_loops(sample, "duckdb")


def test_a_dense_graph_is_grouped_in_arrays_with_the_same_answer():
    src, dst = np.random.default_rng(1).integers(0, 5_000, (2, 20_000))
    graph = perron.Graph({"src": src, "dst": dst}, threads=2)
    senders = Message(to_dst="struct(src.id, src.out_degree)", aggregate="collect_list")
    out_degree, expected = np.bincount(src), defaultdict(list)
    for u, v in sorted(zip(src.tolist(), dst.tolist(), strict=True)):
        expected[v].append({"id": u, "out_degree": out_degree[u]})
    assert column(aggregate_messages(graph, {"m": senders}), "m") == expected
    assert graph._as_tables().db.value("SELECT CURRENT_SETTING('perfect_ht_threshold')") == 13


def test_an_attribute_hides_a_degree_of_its_name():
    graph = perron.Graph({"src": [1], "dst": [2]}, {"id": [1, 2], "Degree": ["PhD", "BSc"]})
    result = aggregate_messages(graph, {"m": Message(to_dst="src.degree", aggregate="min")})
    assert result.top(show=["degree"]).to_pylist() == [{"id": 2, "m": "PhD", "Degree": "BSc"}]


@pytest.mark.parametrize(
    ("messages", "words"),
    [
        ({}, "empty"),
        ({"m": "src.id"}, "perron.Message"),
        ({"m": Message(aggregate="sum")}, "to_dst or to_src"),
        ({"id": Message(to_dst="1", aggregate="sum")}, "'id' is taken"),
        ({"m": Message(to_dst="src.agee", aggregate="sum")}, r"\['m'\].to_dst.*'src.age'"),
        ({"m": Message(to_dst="age", aggregate="sum")}, "Choose from 'src.age', 'dst.age'"),
        ({"m": Message(to_dst="1", to_src="'a'", aggregate="min")}, "BIGINT and STRING"),
        ({"m": Message(to_dst="'a'", aggregate="sum")}, "aggregate.*STRING"),
        ({"m": Message(to_dst="1", aggregate="total")}, "'total' is not known.*'sum'"),
        ({"m": Message(to_dst="1", aggregate="abs(m)")}, "inside an aggregate"),
        ({"m": Message(to_dst="1", aggregate="abs(1)")}, "must aggregate"),
    ],
)
def test_refusals(messages, words):
    graph = perron.Graph({"src": [1], "dst": [2]}, {"id": [1, 2], "age": [30, 40]})
    with pytest.raises(perron.InputError, match=words):
        aggregate_messages(graph, messages)
