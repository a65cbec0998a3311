"""A generated static HTML dump to a graph folder, beside decompression alone and a plain script."""

import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import PERRON, RECORD, Answer, Figure, Program, Run, speed_up
from benchmarks.inputs import generated


@dataclass(frozen=True)
class Dump:
    size: str  # before compression

    def __str__(self) -> str:
        return f"wikipedia-{self.size}"

    def provide(self, small: bool) -> Path:
        dump = Dump("5MB") if small else self
        return generated(f"{dump}.html.bz2", "wikipedia", size=dump.size)


def difference(first: Run, second: Run) -> str | None:
    one, other = (
        [run.record["graph"][k] for k in ("vertices", "edges")] for run in (first, second)
    )
    return None if one == other else f"vertices and edges: {one} against {other}"


def ours(dump: Dump) -> Program:
    command = (*PERRON, "build", "wikipedia", dump, "-o", f"{RECORD}.graph", f"--record={RECORD}")
    return Program(f"Perron, {dump}", command, answer=Answer(str(dump), difference))


def figures(dump: Dump, has_bars: bool) -> list[Figure]:
    perron, module = ours(dump), (sys.executable, "-m")
    alone = Program(
        f"indexed_bzip2 alone, {dump}",
        (*module, "benchmarks.peers.wikipedia_decompress", dump),
        "bzip2",
    )
    script = Program(
        f"bz2 + lxml, {dump}",
        (*module, "benchmarks.peers.wikipedia_lxml", dump, RECORD, f"{RECORD}.txt"),
        "lxml",
        perron.answer,
    )
    return [
        Figure(
            "Speed against decompressing alone",
            (perron, alone),
            lambda build, bzip2: bzip2.seconds / build.seconds,
            at_least=1 / 2.5 if has_bars else None,
        ),
        speed_up("Speed against bz2 + lxml, whole", perron, script, 2 if has_bars else None),
        Figure("Peak memory", (perron,), lambda run: run.peak_bytes / 1e6, " MB"),
    ]


ROWS = {"100MB": figures(Dump("100MB"), False), "1GB": figures(Dump("1GB"), True)}
