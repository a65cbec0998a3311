from collections import Counter
from functools import partial
from itertools import pairwise

import pytest
from hypothesis import given, settings

import perron
from perron.algorithms.communities import communities
from tests.algorithms.structure import ldbc_case, of_pairs, path, skewed, star, weights_unused
from tests.graphs import column, untidy_graph, untidy_graphs
from tests.run.interruptions import resumed

pytestmark = weights_unused


def history(sample, iterations=None):
    """The labels after each round, by LDBC's rule; by default until a state comes back."""
    arcs = [(u, v) for u, v, _ in sample.arcs()]
    arcs += [(v, u) for u, v in arcs] * sample.directed
    states = [{v: v for v in sample.vertices}]
    while states[-1] not in states[:-1] if iterations is None else len(states) <= iterations:
        votes = {v: Counter() for v in sample.vertices}
        for u, v in arcs:
            votes[v][states[-1][u]] += 1
        states.append(
            {v: max(sorted(tally), key=tally.get, default=v) for v, tally in votes.items()}
        )
    return states


def check(sample, result, iterations=None):
    states, record = history(sample, iterations), result.record
    assert column(result, "label") == states[-1]
    changes = [sum(a[v] != b[v] for v in a) for a, b in pairwise(states)]
    assert [step["change"] for step in record["iterations"]] == changes
    if iterations is None:
        assert record["stop"] == ("oscillating" if changes[-1] else "converged")
    assert record["findings"]["communities"] == len(set(states[-1].values()))


@settings(max_examples=30)
@given(sample=untidy_graphs())
def test_untidy_graphs(embedded, sample):
    check(sample, communities(sample.graph(engine=embedded)))


def test_one_untidy_graph_on_every_engine(engine):
    sample = untidy_graph(text=True)
    check(sample, communities(sample.graph(engine=engine), iterations=3), 3)


@pytest.mark.parametrize("iterations", [0, 1, 25])
def test_exactly_so_many_iterations(embedded, iterations):
    sample = untidy_graph(directed=False)
    check(sample, communities(sample.graph(engine=embedded), iterations=iterations), iterations)


def test_skipping_settled_vertices_changes_nothing():
    sample = skewed(6000, 6000)
    result = communities(sample.graph())
    assert 0 < result.record["iterations"][-3]["details"]["unlike_two_ago"] < 50
    check(sample, result)


def test_threads_agree_with_sql_round_by_round():
    sample = skewed(150_000, 200_000)
    native, sql = (
        communities(sample.graph(**options), iterations=8)
        for options in ({"threads": 3}, {"engine": "duckdb"})
    )
    assert native.to_arrow().equals(sql.to_arrow())
    details = [[step["details"] for step in run.record["iterations"]] for run in (native, sql)]
    assert details[0] == details[1]


def test_the_ends_of_a_single_edge_swap_for_ever(cli, write, engine):
    outcome = cli("communities", write("e.txt", "1 2\n"), "--engine", engine)
    assert "The labels oscillate after 2 iterations: 2 vertices" in outcome.out


@pytest.mark.parametrize("after", [1, 4])
def test_resuming(embedded, after, tmp_path):
    sample = untidy_graph()
    check(sample, resumed(communities, partial(sample.graph, engine=embedded), tmp_path, after))


def test_a_long_path_gives_up_and_says_so():
    with pytest.warns(perron.PerronWarning, match="not settled after 100 .* give iterations="):
        result = communities(path(10**6))
    assert result.record["stop"] == "max_iterations"
    assert result.record["findings"]["communities"] == 10**6 - 100


def test_a_million_leaves_swap_with_their_hub():
    record = communities(star(10**6)).record
    assert record["stop"] == "oscillating"
    assert [group["size"] for group in record["findings"]["largest"]] == [10**6, 1]


def test_a_graph_without_vertices(embedded):
    result = communities(of_pairs([]).graph(engine=embedded))
    assert (len(result), result.record["summary"]) == (0, ["The graph has no vertices."])


def test_the_command_opens_with_the_sizes_and_lists_the_largest_first(cli, write):
    edges = write("e.csv", "src,dst\na,b\nb,c\nc,a\nw,x\nw,y\nw,z\nx,y\nx,z\ny,z\n")
    lines = cli("communities", edges).out.splitlines()
    assert lines[:3] == [
        "Found 2 communities, of size 4, 3.",
        "The labels are stable after 3 iterations.",
        "Their modularity is 0.444; leiden looks for the highest.",
    ]
    assert ["".join(line.split()) for line in lines[6:]] == "ww xw yw zw aa ba ca".split()  # noqa: SIM905


def test_bad_iterations_are_refused_before_reading(cli):
    cli("communities", "missing.csv", "--iterations", -1).assert_refused("--iterations", "-1")


@pytest.mark.reference
@pytest.mark.parametrize(("name", "iterations"), [("dir", 5), ("directed", 2), ("undirected", 2)])
def test_ldbc_validation(engine, name, iterations):
    graph, answers = ldbc_case(name, "cdlp", engine)
    labels = column(communities(graph, iterations=iterations), "label")
    assert labels == answers
