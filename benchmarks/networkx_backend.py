"""nx.pagerank with backend="perron", beside NetworkX's own on the same graph of a million edges."""

import sys
from functools import partial

from benchmarks.harness import RECORD, Answer, Figure, Program, speed_up
from benchmarks.inputs import Rmat
from benchmarks.ranking import difference
from benchmarks.reach import seconds

GRAPH = Rmat(17, 1_100_000)  # a DiGraph drops its repeats
_SAME_STEPS = partial(difference, tolerance=1e-9)


def figures(kind: str) -> list[Figure]:
    command = (sys.executable, "-m", "benchmarks.peers.networkx_call", GRAPH, "0", RECORD)
    answer = Answer(f"nx.pagerank, {kind}", _SAME_STEPS)
    ours, theirs = (
        Program(f"nx.pagerank on {backend}, {kind}", (*command, backend, kind), peer, answer)
        for backend, peer in (("perron", None), ("networkx", "networkx"))
    )
    return [
        speed_up(
            f"Speed against NetworkX, {label}", ours, theirs, bar, lambda r, p=p: seconds(r, p)
        )
        for p, label, bar in (
            ("converting", "conversion included", 3),
            ("converted", "once converted", 20),
            ("first", "a process's first call, imports included", None),
        )
    ]


ROWS = {kind: figures(kind) for kind in ("unweighted", "weighted")}
