"""Arguments as they come out of a notebook's tables and arrays."""

import datetime
import json

import numpy as np
import pyarrow as pa
import pytest

import perron
from tests.graphs import column

EDGES = {"src": [1, 2, 3], "dst": [2, 3, 1]}


@pytest.mark.parametrize("two", [2, "2", np.int64(2), pa.scalar(2), np.array([2]), pa.array([2])])
def test_one_id_in_any_form(two):
    graph = perron.Graph(EDGES)
    assert column(perron.distances(graph, sources=two), "distance") == {2: 0, 3: 1, 1: 2}
    assert perron.personalized_pagerank(graph, two).record["parameters"]["sources"] == [2]


def test_one_id_that_is_a_date():
    first, second = datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)
    found = perron.distances(perron.Graph({"src": [first], "dst": [second]}), targets=second)
    assert column(found, "distance") == {second: 0, first: 1}


def test_numpy_parameters_are_recorded_as_json_values():
    graph = perron.Graph(EDGES)
    results = (
        perron.communities(graph, iterations=np.int64(2)),
        perron.triangles(graph, directed_clustering=np.True_),
    )
    recorded = [json.dumps(result.record["parameters"]) for result in results]
    assert recorded == ['{"iterations": 2}', '{"directed_clustering": true}']


def test_a_narrow_damping_does_not_narrow_the_sums():
    graph, damping = perron.Graph({"src": [1, 1, 2], "dst": [2, 3, 3]}), np.float32(0.85)
    narrow, wide = (
        column(perron.personalized_pagerank(graph, [1], damping=d, iterations=9), "pagerank")
        for d in (damping, float(damping))
    )
    assert narrow == wide
