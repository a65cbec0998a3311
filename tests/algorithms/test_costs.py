"""Dijkstra's search in bands, against SciPy's."""

import numpy as np
import pytest
from scipy.sparse import csgraph, csr_array

from perron.graph.arrays.csr import Csr
from perron.primitives import dijkstra

WEIGHTS = {
    "spread": lambda rng, count: rng.random(count) ** 4,
    "ties and zeros": lambda rng, count: rng.integers(0, 4, count).astype(float),
    "all equal": lambda rng, count: np.ones(count),
}


@pytest.mark.parametrize("bands", [32, 5000])
@pytest.mark.parametrize("kind", WEIGHTS)
def test_many_bands_and_overflows_give_the_same_bits(monkeypatch, kind, bands):
    monkeypatch.setattr(dijkstra, "_SMALLEST_BAND", 1)
    monkeypatch.setattr(dijkstra, "_BANDS", bands)
    rng, size = np.random.default_rng(2), 10_000
    src, dst = (rng.random((2, 40_000)) ** 3 * size).astype(np.int32)
    offsets = np.append(0, np.bincount(src, minlength=size).cumsum())
    weights = WEIGHTS[kind](rng, len(dst))
    search = dijkstra.Dijkstra(Csr(offsets, dst, weights))
    search(7)  # leaves nothing behind in the buffers
    reached, found = search(0)
    matrix = csr_array((weights, dst, offsets.astype(np.int32)), (size, size))
    expected = csgraph.dijkstra(matrix, indices=0)
    assert size / 2 < len(reached) < size
    assert reached.tolist() == np.flatnonzero(np.isfinite(expected)).tolist()
    assert found.tolist() == expected[reached].tolist()
