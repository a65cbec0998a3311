import json
import random
import sys
from decimal import Decimal
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest

import perron
from perron.jobs import drawing
from perron.jobs.drawing import kernel, selection
from tests.support import DATA, ROOT

pytestmark = pytest.mark.filterwarnings("error::perron.PerronWarning")

CHATS, STAFF = (ROOT / "examples" / "data" / name for name in ("chats.csv", "staff.csv"))
SVG = {"": "http://www.w3.org/2000/svg"}


def chats(**options):
    return perron.read(CHATS, vertices=STAFF, directed=False, **options)


def graph_of(pairs, vertices=None, **options):
    edges = {"src": [a for a, _ in pairs], "dst": [b for _, b in pairs]}
    return perron.Graph(edges, vertices, **options)


@pytest.fixture
def figure(tmp_path):
    """Draws, and reads the file back."""

    def draw(graph, **options):
        perron.draw(graph, tmp_path / "figure.svg", **options)
        return ElementTree.parse(tmp_path / "figure.svg").getroot()

    return draw


def circles(svg):
    return {c.find("title", SVG).text: c.attrib for c in svg.iterfind("g[@id='circles']/*", SVG)}


def texts(svg, group):
    return ["".join(text.itertext()) for text in svg.iterfind(f"g[@id='{group}']/text", SVG)]


def gaps(picture):
    """Between the rims of each two circles."""
    x, y, radius = (picture.positions()[name].to_numpy() for name in ("x", "y", "radius"))
    return np.hypot(x - x[:, None], y - y[:, None]) - radius - radius[:, None]


@pytest.mark.parametrize("count", [1, 9, 700])
def test_repulsion_is_near_the_sum_over_all_pairs(count):
    chance = np.random.default_rng(count)
    places, masses = chance.normal(size=(2, count)) ** 3, chance.integers(1, 30, count) * 1.0
    places[:, -12:] = places[:, -1:]  # more in one spot than a leaf holds
    apart = places[:, :, None] - places[:, None, :]
    exact = masses * (apart * masses / ((apart**2).sum(axis=0) + 1e-9)).sum(axis=2)
    assert np.linalg.norm(kernel.repulsion(places, masses) - exact) <= 0.02 * np.linalg.norm(exact)


def test_a_grid_is_unfolded():
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12))
    picture = perron.draw(graph_of(grid.edges, directed=False))
    ids = picture.positions()["id"].to_pylist()
    hops = nx.floyd_warshall_numpy(grid, ids)
    assert np.corrcoef(hops.ravel(), gaps(picture).ravel())[0, 1] > 0.85


@pytest.mark.parametrize(
    "shape",
    [
        nx.star_graph(300),
        nx.complete_graph(40),
        nx.path_graph(2),
        nx.gnm_random_graph(400, 250, seed=1),
        nx.barabasi_albert_graph(500, 3, seed=1),
    ],
    ids=["star", "clique", "pair", "pieces", "hubs"],
)
def test_no_circle_lies_on_another(shape):
    between = gaps(perron.draw(graph_of(shape.edges, {"id": list(shape)}, directed=False)))
    assert len(between) == len(shape)
    assert between[np.triu_indices(len(shape), 1)].min() > 0


def test_area_is_pagerank_and_colour_is_community(figure):
    graph, peer = chats(), nx.Graph()
    peer.add_edges_from((row["src"], row["dst"]) for row in graph.edges().to_pylist())
    svg, ranks = figure(graph), nx.pagerank(peer, tol=1e-10)
    drawn, top = circles(svg), max(ranks, key=ranks.get)
    for id, rank in ranks.items():
        expected = float(drawn[top]["r"]) * (rank / ranks[top]) ** 0.5
        assert float(drawn[id]["r"]) == pytest.approx(expected, abs=0.11)
    communities = perron.leiden(graph).to_dict()
    pairs = {(communities[id], circle["fill"]) for id, circle in drawn.items()}
    assert len(pairs) == len(dict(pairs)) == len({fill for _, fill in pairs}) == 6
    assert len(svg.findall("g[@id='lines']/path", SVG)) == peer.number_of_edges()
    assert top in texts(svg, "labels")


def test_the_order_of_the_rows_changes_nothing(figure):
    pairs = list(nx.les_miserables_graph().edges)
    first = ElementTree.tostring(figure(graph_of(pairs)))
    random.Random(0).shuffle(pairs)
    assert ElementTree.tostring(figure(graph_of(pairs, threads=1))) == first


@pytest.mark.parametrize(
    "engine", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)], indirect=True
)
def test_every_engine_draws_the_same(engine, figure, monkeypatch):
    monkeypatch.setattr(selection, "MOST_LINES", 12)
    pairs = [*nx.ring_of_cliques(3, 4).edges, (0, 0), (1, 2), (11, 12)]
    vertices = {"id": list(range(14)), "mass": [3.5, None, *range(12)], "name": ["one", None] * 7}
    graphs = [graph_of(pairs, vertices, engine=each) for each in ("native", engine)]
    for options in ({"around": 1, "hops": 2, "top": 8}, {"communities": True, "top": 2}):
        ours, theirs = (figure(graph, size="mass", **options) for graph in graphs)
        assert "Left out" in " ".join(texts(ours, "notes"))
        assert ElementTree.tostring(ours) == ElementTree.tostring(theirs)


def test_around_keeps_its_centre_and_the_whole_graphs_scores():
    peer = nx.gnm_random_graph(60, 110, seed=3, directed=True)
    graph, ranks = graph_of(peer.edges, {"id": list(peer)}), nx.pagerank(peer, tol=1e-10)
    near = nx.ego_graph(peer, 7, 2, undirected=True)
    picture = perron.draw(graph, around="7", hops=2)
    assert set(picture.positions()["id"].to_pylist()) == set(near)
    assert picture.record["findings"]["edges"] == near.number_of_edges()
    best = sorted(set(near) - {7}, key=ranks.get, reverse=True)[:3]
    assert perron.draw(graph, around=7, hops=2, top=4).positions()["id"].to_pylist() == [7, *best]


def test_a_large_graph_becomes_a_map_or_its_top(figure, monkeypatch):
    monkeypatch.setattr(drawing, "MOST_VERTICES", 20)
    monkeypatch.setattr(drawing, "MAP_COMMUNITIES", 2)
    cliques = nx.disjoint_union_all(map(nx.complete_graph, (12, 9, 4, 3)))
    graph = graph_of([*cliques.edges, (5, 15), (5, 16)], directed=False)
    svg = figure(graph)
    assert texts(svg, "legend")[1:] == ["5 (12)", "15 (9)"]
    assert " ".join(texts(svg, "notes")) == (
        "A map of 2 communities, with 21 vertices. Area: vertices. "
        "Left out: 2 smaller communities, with 7 vertices."
    )
    assert perron.draw(graph).record["findings"]["edges"] == 2
    svg = figure(graph, size="degree")
    assert set(circles(svg)) == set(map(str, range(20)))
    assert "Left out: 8 vertices of lower degree" in " ".join(texts(svg, "notes"))


def test_too_many_lines_leave_each_circle_its_strongest(monkeypatch):
    monkeypatch.setattr(selection, "MOST_LINES", 12)
    rows = [(a, b, 50 + a + b) for a, b in nx.complete_graph(8).edges] + [(0, 8, 1), (8, 8, 1)]
    edges = dict(zip(("src", "dst", "w"), zip(*rows, strict=True), strict=True))
    picture = perron.draw(perron.Graph(edges, weight="w", directed=False))
    lines = picture._scene["lines"]
    assert set(lines["src"] + lines["dst"]) == set(range(9))
    assert picture.record["summary"] == [
        "Drew 9 vertices and 12 edges.",
        "Not drawn: 1 loop.",
        "Left out: 17 lines, the weakest of the busiest circles.",
    ]


@pytest.mark.parametrize(
    ("values", "legend"),
    [
        (["x", "y", "y", None], ["y (2)", "x (1)", "no value (1)"]),
        ([True, True, True, False], ["True (3)", "False (1)"]),
        ([0.5, 0.5, float("nan"), -2.0], ["0.5 (2)", "-2 (1)", "no value (1)"]),
        ([1000.25, 1000.5, 1000.5, 1000.5], ["1000.5 (3)", "1000.25 (1)"]),
        ([Decimal("1.50")] * 4, ["1.50 (4)"]),
        ([[1], [1], [1], [2]], ["[1] (3)", "[2] (1)"]),
    ],
)
def test_an_attribute_of_any_type_colours_and_outranks_a_score(values, legend, figure):
    graph = graph_of([(0, 1), (2, 3)], {"id": [0, 1, 2, 3], "Community": values})
    assert texts(figure(graph, color="community"), "legend") == ["Community", *legend]


def test_sizes_that_are_negative_or_missing(figure):
    mass = [-5.0, 5.0, 15.0, None, float("inf"), float("nan")]
    graph = graph_of([(0, 1)], {"id": list(range(6)), "mass": mass})
    radius = {id: float(c["r"]) for id, c in circles(figure(graph, size="mass")).items()}
    assert radius["1"] == pytest.approx(radius["2"] / 2**0.5, abs=0.1)
    assert radius["0"] == radius["3"] == radius["4"] == radius["5"] < radius["1"]


def test_no_vertex_one_vertex_and_no_weight(figure):
    loop = graph_of([(1, 1)])
    assert list(circles(figure(loop))) == ["1"]
    assert not circles(figure(loop.subgraph(vertices="id > 1")))
    assert not circles(figure(loop.subgraph(vertices="id > 1"), communities=True))
    assert len(circles(figure(graph_of([(1, 2), (2, 3)]).with_weight("0")))) == 3


def test_markup_stays_text_in_a_figure(figure):
    svg = figure(graph_of([("</text><script>", "a\x00&b"), ("a\x00&b", "\ufffe]]>")]))
    assert set(circles(svg)) == {"</text><script>", "a\\x00&b", "\\ufffe]]>"}
    assert not svg.findall(".//script", SVG)


def test_the_command_writes_the_page_and_its_record(cli, tmp_path):
    options = ["--vertices", STAFF, "--color", "department", "--size", "cores"]
    outcome = cli(
        "draw", CHATS, *options, "-o", "a.html", "--record", "a.json", "--report", "r.html"
    )
    assert (outcome.status, outcome.out) == (0, ""), outcome.err
    record = json.loads((tmp_path / "a.json").read_text())
    assert record["parameters"]["size"] == "core"
    assert record["findings"]["circles"] == record["graph"]["vertices"]
    assert record["summary"][0] in (tmp_path / "r.html").read_text()
    perron.draw(perron.read(CHATS, vertices=STAFF), "b.html", color="department", size="core")
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-o a.png", ".html or .svg"),
        ("--size fame", "'betweenness'"),
        ("--size leiden", "needs numbers"),
        ("--size department", "needs numbers"),
        ("--label nick", "'department'"),
        ("--around nobody", "--around 'nobody' is not a vertex"),
        ("--hops 2", "Give --around"),
        ("--top 5001", "to 5,000"),
        ("--communities --color core", "Leave out"),
    ],
)
def test_refusals(cli, options, words, tmp_path):
    cli("draw", CHATS, "--vertices", STAFF, "-o", "a.svg", *options.split()).assert_refused(words)
    assert not list(tmp_path.iterdir())


def test_without_bokeh_a_notebook_gets_the_figure(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "bokeh", None)
    picture = perron.draw(graph_of([(1, 2)]))
    assert picture._repr_html_() is None
    assert len(circles(ElementTree.fromstring(picture._repr_svg_()))) == 2
    with pytest.raises(perron.PerronError, match="'draw' extra"):
        picture.write(tmp_path / "a.html")


@pytest.mark.reference
def test_the_leading_quakers_are_named(figure):
    labels = texts(figure(perron.read(DATA / "formats" / "quakers-network.graphml")), "labels")
    assert {"George Fox", "William Penn", "James Nayler", "Margaret Fell"} <= set(labels)


def test_names_keep_their_spaces_and_joiners_but_no_control_code(figure):
    names = ["a\u3000b", "c\u200cd", "e\xa0f"]
    root = figure(graph_of([names[:2], (names[2], "g\x01\u202e")]))
    shown = {title.text for title in root.findall(".//circle/title", SVG)}
    assert shown == {*names, "g\\x01\\u202e"}


def test_large_close_values_get_colours_of_their_own_and_scores_their_own_names():
    vertices = {"id": [1, 2, 3], "at": [1.7e9, 1.7e9 + 60, 1.7e9 + 120], "community": [0, 0, 1]}
    scene = perron.draw(graph_of([(1, 2), (2, 3)], vertices), color="at")._scene
    assert [float(key["text"]) for key in scene["legend"]] == vertices["at"][::-1]
    assert [name for name, _ in scene["details"]][1:] == ["community (computed)", "at", "community"]
