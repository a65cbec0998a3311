from functools import partial
from itertools import combinations, pairwise

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perron
from perron.algorithms.cores import cores, sql
from tests.algorithms.structure import of_pairs, path, simple_graph, skewed, star, weights_unused
from tests.graphs import column, untidy_graph, untidy_graphs
from tests.run.interruptions import resumed
from tests.support import DATA

pytestmark = weights_unused


def check(sample, **options):
    result, expected = cores(sample.graph(**options)), nx.core_number(simple_graph(sample))
    assert column(result, "core") == expected
    depth = max(expected.values(), default=0)
    members = list(expected.values()).count(depth)
    assert result.record["findings"] == {"deepest_core": depth, "deepest_core_vertices": members}
    return [step["details"].get("kernel_arcs") for step in result.record["iterations"]]


def lollipop(tail):
    return of_pairs([*combinations(range(5), 2), *pairwise(range(4, 4 + tail))])


@given(untidy_graphs())
def test_untidy_graphs_by_peeling(sample):
    check(sample)


@settings(max_examples=40)
@given(untidy_graphs(), st.sampled_from([0, 1, 100]))
def test_untidy_graphs_in_sql_wherever_the_kernel_takes_over(sample, rounds):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sql, "ROUNDS_BEFORE_KERNEL", rounds)
        check(sample, engine="duckdb")


def test_one_untidy_graph_on_every_engine(engine, monkeypatch):
    monkeypatch.setattr(sql, "ROUNDS_BEFORE_KERNEL", 2)
    peeled = check(untidy_graph(text=True), engine=engine)
    assert engine == "native" or peeled[2] > 0


def test_a_skewed_graph(embedded):
    check(skewed(5000, 70_000), engine=embedded, threads=3)


def test_a_long_chain_does_not_cost_a_round_a_link():
    peeled = check(lollipop(5000), engine="duckdb")
    assert peeled[:-1] == [0] * sql.ROUNDS_BEFORE_KERNEL
    assert 9900 < peeled[-1] < 10_000  # the chain, but not the clique


def test_a_remainder_past_the_limit_stays_in_sql(monkeypatch):
    monkeypatch.setattr(sql, "KERNEL_ARCS", 1)
    peeled = check(lollipop(15), engine="duckdb")
    assert len(peeled) > sql.ROUNDS_BEFORE_KERNEL + 1
    assert not any(peeled)


def test_resuming(tmp_path):
    sample = lollipop(30)
    result = resumed(cores, partial(sample.graph, engine="duckdb"), tmp_path, after=3)
    assert column(result, "core") == nx.core_number(simple_graph(sample))
    assert len(result.record["iterations"]) == sql.ROUNDS_BEFORE_KERNEL + 1


@pytest.mark.parametrize(("shape", "vertices"), [(path, 10**6), (star, 10**6 + 1)])
def test_a_million_vertices_in_a_line_or_around_one(shape, vertices):
    found = cores(shape(10**6)).record["findings"]
    assert found == {"deepest_core": 1, "deepest_core_vertices": vertices}


def test_a_graph_without_vertices(embedded):
    result = cores(of_pairs([]).graph(engine=embedded))
    assert (len(result), result.record["summary"]) == (0, ["The graph has no vertices."])


def test_the_command_opens_with_the_deepest_core(cli, write):
    lines = cli("cores", write("e.txt", "1 2\n2 3\n3 1\n3 4\n4 3\n5 5\n")).out.splitlines()
    assert lines[0] == "The deepest core is the 2-core, of 3 vertices."
    assert [line.split()[1] for line in lines[4:]] == ["2", "2", "2", "1", "0"]


@pytest.mark.reference
def test_a_real_graph(embedded):
    source = DATA / "snap" / "ca-GrQc.txt"
    expected = nx.read_edgelist(source, nodetype=int)
    expected.remove_edges_from(list(nx.selfloop_edges(expected)))
    assert column(cores(perron.read(source, engine=embedded)), "core") == nx.core_number(expected)
