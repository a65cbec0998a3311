"""NetworkX's own tests, with every call that Perron implements sent to it.

They fall back to NetworkX for the rest, so a backend that did nothing would pass them all. Hence
the counts: each is somewhat under what NetworkX 3.6 makes.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx

from perron.compat import backend
from tests.support import ROOT

MODULES = [
    "link_analysis/tests/test_pagerank.py",
    "link_analysis/tests/test_hits.py",
    "centrality/tests/test_betweenness_centrality.py",
    "centrality/tests/test_closeness_centrality.py",
    "centrality/tests/test_harmonic_centrality.py",
    "centrality/tests/test_eigenvector_centrality.py",
    "centrality/tests/test_katz_centrality.py",
    "components/tests/test_connected.py",
    "components/tests/test_weakly_connected.py",
    "components/tests/test_strongly_connected.py",
    "tests/test_cluster.py",
    "tests/test_core.py",
    "community/tests/test_leiden.py",
    "community/tests/test_quality.py",
    "shortest_paths/tests/test_unweighted.py",
    "shortest_paths/tests/test_weighted.py",
    "shortest_paths/tests/test_generic.py",
]
FEWEST_CALLS = {
    "pagerank": 12,
    "betweenness_centrality": 30,
    "edge_betweenness_centrality": 10,
    "closeness_centrality": 15,
    "harmonic_centrality": 10,
    "eigenvector_centrality": 4,
    "katz_centrality": 12,
    "hits": 2,
    "connected_components": 6,
    "number_connected_components": 5,
    "node_connected_component": 1,
    "is_connected": 15,
    "weakly_connected_components": 5,
    "number_weakly_connected_components": 4,
    "is_weakly_connected": 3,
    "strongly_connected_components": 9,
    "number_strongly_connected_components": 3,
    "is_strongly_connected": 4,
    "triangles": 11,
    "clustering": 23,
    "average_clustering": 11,
    "core_number": 18,
    "leiden_communities": 10,
    "leiden_partitions": 2,
    "modularity": 15,
    "single_source_shortest_path_length": 50,
    "single_source_dijkstra_path_length": 65,
}


def test_networkx_passes_its_own_tests_on_perron(tmp_path):
    package = Path(nx.__file__).parent
    (tmp_path / "pytest.ini").touch()  # in place of this project's settings
    options = ["-q", "-c", "pytest.ini", f"--confcutdir={package}", "-p", "no:cacheprovider"]
    options += ["-p", "tests.compat.networkx_calls"]
    tests = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *(package / "algorithms" / m for m in MODULES)],
        cwd=tmp_path,
        env=os.environ
        | {"NETWORKX_TEST_BACKEND": "perron", "NETWORKX_FALLBACK_TO_NX": "1"}
        | {"PYTHONPATH": os.pathsep.join(map(str, [ROOT / "src", ROOT]))},
        capture_output=True,
        text=True,
    )
    assert tests.returncode == 0, tests.stdout + tests.stderr
    calls = json.loads((tmp_path / "calls.json").read_text())
    assert not [name for name in backend.__all__ if calls.get(name, 0) < FEWEST_CALLS[name]], calls
