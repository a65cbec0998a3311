"""Inputs that other graph tools get wrong, and clean ones that must pass without a warning."""

import json
import warnings

import pytest

import perron
from tests.support import DATA, ROOT, SHARED

INPUTS = SHARED / "cases" / "inputs.json"
CASES = json.loads(INPUTS.read_text(encoding="utf-8")) if INPUTS.exists() else []
ROUTES = "--src 3 --dst 5"
EXAMPLES = {
    "links.csv": "",
    **{f"data/{name}.csv": "" for name in ("edges", "friends", "routes")},
    "data/follows.csv": "--vertices data/users.csv",
    "data/likes.csv": "--src fan --dst star",
    "data/ratings.txt": "",
    "data/roads.csv": "--undirected --weight km",
    "data/routes.dat": f"{ROUTES} --vertices data/airports.csv",
}
PUBLIC = {
    "snap/*": "",
    "formats/*.[gmc]*": "",
    "formats/marvel*": "--undirected",
    "formats/routes.dat": ROUTES,
    "graphx/followers.txt": "--vertices graphx/users.txt",
    "graphalytics/*/*-input": "--input-format adjacency",
    "graphalytics/*/*undirected-input": "--input-format adjacency --undirected",
    "graphalytics/*/*.e": "",
    "graphalytics/*/example-undirected.e": "--undirected --weight 3 --vertices {stem}.v",
    "tables/sample_movielens_ratings.txt": "",
}


def holds(case, outcome):
    """Whether the run gave any of the outcomes that the case allows."""
    said = "\n".join(complaints(outcome))
    for name in case["files"]:  # a file's own name does not count as naming its format
        said = said if name in case.get("says", ()) else said.replace(name, "")

    def mentions(key):
        return key in case and all(word.lower() in said.lower() for word in case[key])

    if "pagerank" in case and outcome.status == 0:
        ranks = {row["id"]: float(row["pagerank"]) for row in outcome.csv()}
        if ranks == pytest.approx(case["pagerank"], abs=2e-6):
            return True
    return mentions("says") or (outcome.status == 2 and mentions("error_mentions"))


@pytest.mark.reference
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, embedded, cli, write):
    for name, text in case["files"].items():
        write(name, text)
    outcome = cli("pagerank", *case["args"], "--format", "csv", "--engine", embedded)
    assert holds(case, outcome), outcome.err + outcome.out


@pytest.mark.reference
@pytest.mark.spark
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_spark_loads_the_same_graph(case, spark, write, tmp_path, monkeypatch):
    """A ranking would take Spark many more jobs, and show no more of the reading."""
    monkeypatch.chdir(tmp_path)
    for name, text in case["files"].items():
        write(name, text)
    assert loaded(case["args"], "spark") == loaded(case["args"], "native")


def loaded(arguments, engine):
    """The graph and its warnings, or the refusal."""
    path, *words = arguments
    options = {}
    while words:
        name = words.pop(0).removeprefix("--")
        is_flag = name.endswith("directed")
        options |= {"directed": name == "directed"} if is_flag else {name: words.pop(0)}
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            graph = perron.read(path, engine=engine, **options)
        except perron.InputError as refusal:
            return str(refusal)
    said = [str(each.message) for each in caught if each.category is perron.PerronWarning]
    vertices, edges = graph._data.numbered_rows()
    return vertices.to_pylist(), sorted(map(repr, edges.to_pylist())), graph.directed, said


def complaints(outcome):
    return [line for line in outcome.err.splitlines() if line.startswith(("warning:", "error:"))]


def assert_clean(folder, pattern, options, cli, monkeypatch):
    monkeypatch.chdir(folder)
    files = sorted(folder.glob(pattern))
    assert files
    for file in files:
        outcome = cli("info", file, *options.format(stem=file.with_suffix("")).split())
        assert (outcome.status, complaints(outcome)) == (0, []), file


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_gets_no_warning(name, cli, monkeypatch):
    assert_clean(ROOT / "examples", name, EXAMPLES[name], cli, monkeypatch)


@pytest.mark.reference
@pytest.mark.parametrize("pattern", PUBLIC)
def test_a_public_graph_gets_no_warning(pattern, cli, monkeypatch):
    assert_clean(DATA, pattern, PUBLIC[pattern], cli, monkeypatch)
