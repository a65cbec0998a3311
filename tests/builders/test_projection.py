import json
import random

import networkx as nx
import pyarrow.parquet as pq
import pytest

import perron

RNG = random.Random(4)
VIEWS = [(RNG.randrange(25), RNG.choice([0, RNG.randrange(-3, 30)])) for _ in range(150)]


def edges(folder):
    return sorted(
        tuple(row.values()) for row in pq.read_table(folder / "edges.parquet").to_pylist()
    )


def by_networkx(views, min_shared=1, max_degree=99):
    graph = nx.Graph((("viewer", viewer), film) for viewer, film in views)
    films = {film for _, film in views}
    graph.remove_nodes_from([v for v, n in graph.degree if v not in films and n > max_degree])
    found = nx.bipartite.weighted_projected_graph(graph, films).edges(data="weight")
    return sorted((min(u, v), max(u, v), n) for u, v, n in found if n >= min_shared)


def test_the_command_matches_networkx_on_the_columns_own_ids(engine, cli, write, tmp_path):
    write("views.csv", "viewer,film\nann,99\n" + "".join(f"{v},{f}\n" for v, f in VIEWS))
    write("films.csv", "film,title\n0,Up\n100,Unseen\n")
    options = "--onto Film --vertices films.csv --min-shared 2 --max-degree 5 --report run.html"
    outcome = cli(
        "build", "projection", "views.csv", *options.split(), "-o", "f", "--engine", engine
    )
    assert outcome.status == 0, outcome.err
    assert edges(tmp_path / "f") == by_networkx(VIEWS, 2, 5) != by_networkx(VIEWS, 2)
    graph = perron.read(tmp_path / "f", weight="weight")
    assert graph.vertices().to_pylist()[-2:] == [
        {"id": 99, "title": None},
        {"id": 100, "title": "Unseen"},
    ]
    assert not graph.directed and graph.vertex_count == len({film for _, film in VIEWS}) + 2
    build = json.loads((tmp_path / "f" / "graph.json").read_text())["build"]
    assert build["parameters"] == {"onto": "film", "min_shared": 2, "max_degree": 5}
    assert build["findings"]["hubs_left_out"] > 0


@pytest.mark.parametrize(("viewer", "film"), [(int, int), (str, int), (int, str), (str, str)])
def test_typed_ids_keep_their_type_and_order(embedded, tmp_path, viewer, film):
    views = [(viewer(v), film(f)) for v, f in VIEWS]
    table = dict(zip(("viewer", "film"), map(list, zip(*views, strict=True)), strict=True))
    graph = perron.Graph(table, bipartite=True, engine=embedded)
    perron.build_projection(graph, tmp_path / "f", onto="film")
    assert edges(tmp_path / "f") == by_networkx(views)


def test_a_stored_bipartite_graph_keeps_ids_that_only_look_like_numbers(embedded, cli, write):
    folder = write("views.csv", "viewer,film\n1,007\n1,7\n2,7\n").parent
    assert cli("build", "edges", "views.csv", "--bipartite", "-o", "both").status == 0
    for source in "views.csv", "both":
        cli("build", "projection", source, "--onto", "film", "-o", "f", "--engine", embedded)
        assert edges(folder / "f") == [("007", "7", 1)]


def test_a_hub_whose_pairs_cannot_fit_is_named_and_nothing_is_written(cli, write, tmp_path):
    write("views.csv", "viewer,film\n" + "".join(f"v{n},Up\n" for n in range(3000)))
    given = [
        "build",
        "projection",
        "views.csv",
        "--onto",
        "viewer",
        "-o",
        "v",
        "--memory-limit",
        "100MB",
    ]
    cli(*given).assert_refused("'film:Up'", "4,498,500 pairs", "--max-degree")
    assert not (tmp_path / "v").exists()
    assert "3,000 vertices, and 0 pairs" in cli(*given, "--max-degree", 100).err


def test_bad_arguments_are_refused(cli, write, tmp_path):
    given = "build", "projection", write("views.csv", "viewer,film\na,b\n"), "-o", "f"
    cli(*given, "--onto", "actor").assert_refused("'film', 'viewer'", "--src")
    cli(*given, "--onto", "film", "--min-shared", 0).assert_refused("--min-shared")
    with pytest.raises(perron.InputError, match="bipartite"):
        perron.build_projection(perron.Graph({"a": [1], "b": [2]}), tmp_path / "f", onto="a")
