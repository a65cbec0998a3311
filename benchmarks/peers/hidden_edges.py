"""Hide a tenth of a graph's edges, embed the rest, and tell them from unlinked pairs by cosine.

Arguments: FILE 0 RECORD TOOL. Both tools get the same edges, and a vertex that is left with none
has a cosine of 0 with every other. node2vec has its paper's settings, with p = q = 1.

Skip-gram's vectors share an offset, which makes any two rare vertices look alike: on wiki-Vote,
where most unlinked pairs have one, that is worse than chance. So node2vec gets the better of its
scores with and without the offset.
"""

import numpy as np

from benchmarks.peers import Job

DIMENSIONS, WALKS, LENGTH, WINDOW = 128, 10, 80, 10


def split(path: str) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    """The count of vertices, the edges shown, those hidden, and as many unlinked pairs."""
    ids, ends = np.unique(np.loadtxt(path, np.int64), return_inverse=True)
    edges, rng = np.unique(np.sort(ends.reshape(-1, 2)), axis=0), np.random.default_rng(0)
    edges = rng.permutation(edges[edges[:, 0] != edges[:, 1]])
    tenth, key = len(edges) // 10, [len(ids), 1]
    pairs = np.sort(rng.integers(0, len(ids), (3 * tenth, 2)))
    pairs = pairs[(pairs[:, 0] != pairs[:, 1]) & ~np.isin(pairs @ key, edges @ key)]
    return len(ids), edges[tenth:], edges[:tenth], pairs[:tenth]


def with_perron(count: int, edges: np.ndarray) -> np.ndarray:
    import perron

    ends = {"src": edges[:, 0], "dst": edges[:, 1]}
    graph = perron.Graph(ends, {"id": np.arange(count)}, directed=False)
    return np.column_stack(perron.embed(graph, dimensions=DIMENSIONS).to_arrow().columns[1:])


def with_node2vec(count: int, edges: np.ndarray) -> np.ndarray:
    from gensim.models import Word2Vec

    arcs, rng = np.unique(np.vstack([edges, edges[:, ::-1]]), axis=0), np.random.default_rng(0)
    degrees = np.bincount(arcs[:, 0], minlength=count)
    firsts, linked = np.cumsum(degrees) - degrees, np.flatnonzero(degrees)
    steps = [np.concatenate([rng.permutation(linked) for _ in range(WALKS)])]
    while len(steps) < LENGTH:
        steps.append(arcs[firsts[steps[-1]] + rng.integers(degrees[steps[-1]]), 1])
    walks = np.column_stack(steps).tolist()
    model = Word2Vec(
        walks, vector_size=DIMENSIONS, window=WINDOW, min_count=0, sg=1, epochs=1, workers=2
    )
    vectors = np.zeros((count, DIMENSIONS))
    vectors[model.wv.index_to_key] = model.wv.vectors
    return vectors


def centred(vectors: np.ndarray) -> np.ndarray:
    is_known = vectors.any(axis=1, keepdims=True)
    return (vectors - vectors.mean(axis=0, where=is_known)) * is_known


def auc(vectors: np.ndarray, hidden: np.ndarray, unlinked: np.ndarray) -> float:
    """The chance that a hidden edge has the higher cosine. A tie counts half."""
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
    true, false = (np.sort((unit[p[:, 0]] * unit[p[:, 1]]).sum(1)) for p in (hidden, unlinked))
    below = np.searchsorted(false, true, "left") + np.searchsorted(false, true, "right")
    return float(below.mean() / 2 / len(false))


if __name__ == "__main__":
    job = Job()
    count, shown, hidden, unlinked = split(job.path)
    if job.extras == ["perron"]:
        forms = [with_perron(count, shown)]
    else:
        forms = [vectors := with_node2vec(count, shown), centred(vectors)]
    job.save_with(auc=max(auc(form, hidden, unlinked) for form in forms))
