"""Reading and writing GraphML, beside NetworkX."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import DATA, PERRON, RECORD, Answer, Figure, Program, Run, speed_up
from benchmarks.inputs import RMAT_1M, Rmat, read_through

_PEER = (sys.executable, "-m", "benchmarks.peers.graphml_networkx")


@dataclass(frozen=True)
class Graphml:
    """As NetworkX writes it, with a weight on every edge."""

    graph: Rmat

    def __str__(self) -> str:
        return f"{self.graph}.graphml"

    def provide(self, small: bool) -> Path:
        edges = self.graph.provide(small)
        if not (path := DATA / f"{edges.stem}.graphml").exists():
            draft = path.with_suffix(".part")
            subprocess.run([*_PEER, "weigh", edges, draft], check=True)
            draft.rename(path)
        return read_through(path)


def _difference(first: Run, second: Run) -> str | None:
    one, other = (
        [run.record["graph"][n] for n in ("vertices", "edges")] for run in (first, second)
    )
    return None if one == other else f"{one} vertices and edges against {other}"


def _memory(ours: Program, peer: Program) -> Figure:
    return Figure(
        "NetworkX's peak memory over Perron's",
        (ours, peer),
        lambda a, b: b.peak_bytes / a.peak_bytes,
    )


def reading(file: Graphml) -> list[Figure]:
    """Perron also counts the degrees. NetworkX only reads."""
    answer = Answer(f"the size of {file}", _difference)
    command = (*PERRON, "info", file, "--weight=weight", f"--record={RECORD}")
    ours = Program(f"Perron, info, {file}", command, answer=answer)
    peer = Program(f"NetworkX, read, {file}", (*_PEER, "read", file, RECORD), "networkx", answer)
    return [speed_up("Whole time, NetworkX's over Perron's", ours, peer, 5), _memory(ours, peer)]


def exporting(graph: Rmat) -> list[Figure]:
    answer = Answer(f"the size of {graph}, exported", _difference)
    command = (*PERRON, "export", graph, f"--output={RECORD}.graphml", f"--record={RECORD}")
    ours = Program(f"Perron, export, {graph}", command, answer=answer)
    theirs = (*_PEER, "export", graph, RECORD)
    peer = Program(f"NetworkX, export, {graph}", theirs, "networkx", answer)
    return [speed_up("Whole time, NetworkX's over Perron's", ours, peer), _memory(ours, peer)]


ROWS = {"read": reading(Graphml(RMAT_1M)), "export": exporting(RMAT_1M)}
