import json
import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

import perron
from tests.graphs import untidy_graph

values = st.dictionaries(st.integers(0, 24), st.integers(-2, 5), min_size=1)


def table(by_id, name="score"):
    return {"id": list(by_id), name: list(by_id.values())}


def findings(a, b, **options):
    return perron.compare(a, b, **options).record["findings"]


@pytest.mark.filterwarnings("ignore")  # SciPy's, of constant input
@settings(max_examples=25)
@given(values, values)
def test_scores_against_scipy(a, b):
    result, shared = perron.compare(table(a), table(b)), sorted(a.keys() & b.keys())
    found, pairs = result.record["findings"], [[side[id] for id in shared] for side in (a, b)]
    for name, measure in (("kendall_tau", stats.kendalltau), ("spearman", stats.spearmanr)):
        expected = measure(*pairs).statistic if len(shared) > 1 else math.nan
        assert found[name] == (None if math.isnan(expected) else pytest.approx(expected))

    def place(side, id):
        return 1 + sum(other > side[id] for other in side.values()) if id in side else None

    order = sorted(shared, key=lambda id: -abs(b[id] - a[id]))
    for side in (b, a):
        order += sorted(side.keys() - shared, key=lambda id, side=side: (-side[id], id))
    assert [tuple(row.values()) for row in result.to_arrow().to_pylist()] == [
        (
            id,
            a.get(id),
            b.get(id),
            b[id] - a[id] if id in shared else None,
            place(a, id),
            place(b, id),
        )
        for id in order
    ]
    tops = [set(sorted(side, key=lambda id, side=side: (-side[id], id))[:10]) for side in (a, b)]
    overlap = [{"top": 10, "shared": len(tops[0] & tops[1])}] * (min(len(a), len(b)) > 10)
    assert found["top_overlap"] == overlap


@settings(max_examples=25)
@given(values, values)
def test_labels_against_scikit_learn(a, b):
    result, shared = perron.compare(table(a, "label"), table(b, "label")), a.keys() & b.keys()
    found, pairs = result.record["findings"], [[side[id] for id in shared] for side in (a, b)]
    if not shared:
        assert found["nmi"] is None
        return
    assert found["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(*pairs), abs=1e-9)
    assert found["adjusted_rand"] == pytest.approx(metrics.adjusted_rand_score(*pairs))
    for row in result.to_arrow().to_pylist()[: len(shared)]:
        old, new = ({id for id in shared if side[id] == side[row["id"]]} for side in (a, b))
        assert row["change"] == pytest.approx(1 - len(old & new) / len(old | new))


def test_splits_and_merges_but_not_strays():
    a, b = (
        {"id": range(17), "team": list(text)}
        for text in ("aaaaabbbccddddeee", "pppqqrrrrrsssttt" + "t")
    )
    result = perron.compare(a, b)
    found = result.record["findings"]
    assert found["splits"] == [
        {"group": "a", "ids": 5, "parts": 2, "into": [*"pq"], "sizes": [3, 2]}
    ]
    assert found["merges"] == [
        {"group": "r", "ids": 5, "parts": 2, "from": [*"bc"], "sizes": [3, 2]}
    ]
    assert result.top(1)["id"].to_pylist() == [13]
    assert "1 group of A split: 'a' (5 ids), into 'p', 'q'." in result.record["summary"]


def test_another_convention_is_named():
    graph = untidy_graph().graph()
    ranks, scaled = (perron.pagerank(graph, convention=name) for name in ("standard", "graphx"))
    record = perron.compare(ranks, scaled).record
    assert record["findings"]["factor"] == pytest.approx(60)
    assert record["findings"]["differences"] == [
        {"setting": "convention", "a": "standard", "b": "graphx"}
    ]
    assert "B is A times 60, the number of ids" in (said := " ".join(record["summary"]))
    assert "--convention" in said
    assert findings(ranks, perron.pagerank(graph, damping=0.5))["factor"] is None


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [("pagerank", {}), ("pagerank", {"convention": "graphx"}), ("katz", {"alpha": 0.05})],
)
def test_two_tolerances_differ_inside_their_bounds(algorithm, options):
    graph, run = untidy_graph().graph(), getattr(perron, algorithm)
    rough, fine = (run(graph, tolerance=tolerance, **options) for tolerance in (1e-3, 1e-10))
    found = findings(rough, fine)
    assert found["changed"]
    assert (found["beyond_margin"], found["inside_margin"]) == (0, 60)
    assert findings(fine, run(graph.reverse(), **options))["beyond_margin"] > 30


def test_files_with_their_records_and_the_page(cli, write, tmp_path):
    write("e.csv", "src,dst\na,b\nb,c\nc,a\nc,<b>\n")
    cli("pagerank", "e.csv", "-o", "a.csv", "--record", "a.json")
    cli("pagerank", "e.csv", "--damping", 0.5, "-o", "b.parquet", "--record", "b.json")
    files = ["compare", "a.csv", "b.parquet", "--record", "c.json", "--report", "c.html"]
    rows = cli(*files, "--record-a", "a.json", "--record-b", "b.json", "--format", "csv").csv()
    assert list(rows[0]) == ["id", "a", "b", "change", "place_a", "place_b"]
    assert json.loads((tmp_path / "c.json").read_text())["findings"]["beyond_margin"] == 4
    page = (tmp_path / "c.html").read_text()
    assert "damping (0.85 against 0.5)" in page
    assert "The biggest changes" in page
    assert "<b>" not in page
    assert cli("compare", "a.json", "b.json", "--format", "csv").csv() == rows
    cli(*files, "--record-a", "b.json", "--record-b", "a.json").assert_refused("run that wrote")
    cli("compare", "a.csv", "b.parquet", "-o", "a.csv").assert_refused("overwrite")


def test_other_tools_files(cli, write):
    write("ours.csv", "id,pagerank\n007,0.5\n7,0.3\n1.10,0.2\n")
    write("gephi.csv", "Id;Label;pageranks\n7;Bo;0,25\n007;Al;0,75\n1.1;Cy;0,1\n8;Di;\n")
    cli("compare", "ours.csv", "gephi.csv").assert_refused("--column", "'pageranks'")
    names = ["--column", "pagerank", "--column", "pageranks", "--format", "json"]
    outcome = cli("compare", "ours.csv", "gephi.csv", *names)
    assert [(row["id"], row["a"], row["b"]) for row in outcome.json()] == [
        ("007", 0.5, 0.75),
        ("7", 0.3, 0.25),
        ("1.1", None, 0.1),
        ("1.10", 0.2, None),
    ]
    assert "B has 1 id with no value" in outcome.err


@pytest.mark.parametrize(
    "text",
    [
        "1 0.5\n2 0.25\n",
        "(1,0.5)\n(2,0.25)\n",
        ",node,score\n0,1,0.5\n1,2,0.25\n",
        ",score\n1,0.5\n2,0.25\n",
    ],
)
def test_layouts_without_our_names(write, text):
    result = perron.compare(write("theirs.txt", text), {"id": [2.0, 1.0], "score": [0.25, 0.5]})
    assert result.to_arrow().select(["id", "change"]).to_pydict() == {
        "id": [1, 2],
        "change": [0, 0],
    }


def test_ids_that_look_like_decimals_stay_apart(write):
    path = write("a.csv", "id,score\n1.1,1\n1.10,2\n")
    assert perron.compare(path, path).to_arrow()["id"].to_pylist() == ["1.1", "1.10"]


def test_distances_long_ids_and_no_rows(cli, write):
    write("a.csv", f"id,distance\n1,Infinity\n{2**53 + 1},2\n")
    write("none.csv", "id,distance\n")
    rows = cli("compare", "a.csv", "a.csv", "--format", "json").json()
    assert [(r["id"], r["change"], r["place_a"]) for r in rows] == [
        ("1", 0, 2),
        (str(2**53 + 1), 0, 1),
    ]
    assert findings("none.csv", "a.csv")["only_in_b"] == 2
    assert findings("a.csv", "none.csv", labels=True)["only_in_a"] == 2


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("id,score\nx,1\nx,2\n", [], ["'x' more than once", "--id"]),
        ("id,score\nx,1\ny,high\n", [], ["not all numbers", "--labels"]),
        ("id,score\nx,1\n,2\n", [], ["no id"]),
        ("id\nx\n", [], ["ids and values"]),
        ("id,score\nx,1\n", ["--column", "rank"], ["--column 'rank'", "'score'"]),
    ],
)
def test_refusals(cli, write, text, options, words):
    cli(
        "compare", write("a.csv", "id,score\nx,1\n"), write("b.csv", text), *options
    ).assert_refused(*words)


def test_a_dict_by_id_and_a_series_are_sides():
    series = pd.Series({"x": 4, "y": 9, "z": 1}, name="rank")
    rows = perron.compare({"x": 5.5, "y": 3.0, "z": None}, series).to_dict()
    assert {id: row["change"] for id, row in rows.items()} == {"y": 6, "x": -1.5, "z": None}


@pytest.mark.parametrize(("name", "labels"), [("cluster", None), ("path", True)])
def test_labels_that_look_like_decimals_stay_apart(write, name, labels):
    path = write("a.csv", f"id,{name}\n1,1.1\n2,1.10\n3,1.1\n4,NA\n")
    found = findings(path, path, labels=labels)
    assert (found["groups_in_a"], found["shared"]) == (2, 3)
