"""Similar vertices, projections and embeddings, from the file; and finding hidden edges."""

import json
import sys
from math import isclose

from benchmarks.harness import PERRON, RECORD, Answer, Figure, Input, Program, Run, speed_up
from benchmarks.inputs import RMAT_5M, Existing
from benchmarks.peers import TOP


def job(module: str, file: Input, *extras: str) -> tuple[str | Input, ...]:
    return sys.executable, "-m", f"benchmarks.peers.{module}", file, "0", RECORD, *extras


def totals_differ(first: Run, second: Run) -> str | None:
    """The count and the sum of the similarities, which do not depend on how ties fall."""
    one, other = first.record["answer"], second.record["answer"]
    is_same = one[0] == other[0] and isclose(one[1], other[1], rel_tol=1e-5)
    return None if is_same else f"{one} against {other}"


def vectors_differ(first: Run, second: Run) -> str | None:
    rows = zip(json.loads(first.output), json.loads(second.output), strict=True)
    gap = max(abs(one[name] - other[name]) for one, other in rows for name in ("e1", "e128"))
    return None if gap < 1e-9 else f"a coordinate differs by {gap:.2g}"


def similar() -> list[Figure]:
    def program(name: str, answer: Answer | None) -> Program:
        command, peer = (
            job("similar_job", RMAT_5M, RMAT_5M.ids, name.lower()),
            None if name == "Perron" else name,
        )
        return Program(f"{name}, Jaccard", command, peer, answer, most_rounds=peer and 1)

    def bytes_each(run: Run) -> float:
        return run.peak_bytes / (RMAT_5M.edges + run.record["answer"][0])

    totals = Answer("similar", totals_differ)
    ours = program("Perron", totals)
    return [
        speed_up("Speed against similaripy", ours, program("similaripy", totals), 2),
        speed_up("Speed against sparse-dot-topn", ours, program("sparse-dot-topn", None), 2),
        Figure("Peak memory for each edge and row", (ours,), bytes_each, unit="B"),
    ]


def projection() -> list[Figure]:
    totals = Answer("projection", totals_differ)
    ours, peer = (
        Program(
            f"{name}, projection",
            job("projection_scipy", RMAT_5M, RMAT_5M.ids, name.lower()),
            peer,
            totals,
        )
        for name, peer in (("Perron", None), ("SciPy", "scipy"))
    )

    def memory(ours: Run, peer: Run) -> float:
        return peer.peak_bytes / ours.peak_bytes

    return [
        speed_up("Speed against SciPy", ours, peer),
        Figure("SciPy's peak memory against Perron's", (ours, peer), memory),
    ]


def embed() -> list[Figure]:
    answer = Answer("embed", vectors_differ)
    command = (*PERRON, "embed", RMAT_5M, "--top", str(TOP), "--format", "json")
    ours = Program("Perron, FastRP", command, None, answer)
    peer = Program("SciPy, FastRP", job("embed_scipy", RMAT_5M, RMAT_5M.ids), "scipy", answer)
    return [speed_up("Speed against SciPy", ours, peer, 3)]


def hidden_edges(name: str) -> Figure:
    file = Existing(f"../shared/data/snap/{name}")
    programs = (
        Program(f"{tool}, {file}", job("hidden_edges", file, tool.lower()), peer, None, 1, False)
        for tool, peer in (("Perron", None), ("node2vec", "node2vec"))
    )

    def ratio(ours: Run, peer: Run) -> float:
        return ours.record["auc"] / peer.record["auc"]

    return Figure(f"AUC against node2vec, {file}", tuple(programs), ratio, at_least=1)


ROWS = {
    "similar": similar(),
    "projection": projection(),
    "embed": embed(),
    "hidden": [*map(hidden_edges, ("email-Eu-core.txt.gz", "ca-GrQc.txt", "wiki-Vote.txt"))],
}
