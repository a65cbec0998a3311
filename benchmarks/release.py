"""PageRank beside the last release: it may be at most 5% slower or larger."""

import compileall
import io
import subprocess
import sys
import tarfile
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.harness import DATA, PERRON, ROOT, Figure, Program, UnavailableError, speed_up
from benchmarks.inputs import RMAT_69M, Rmat
from benchmarks.pagerank import ours, shuffled, wiki_vote

_FROM_FOLDER = "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); runpy.run_module('perron')"


@dataclass(frozen=True)
class Source:
    commit: str

    def provide(self, small: bool) -> Path:
        if not (folder := DATA / f"perron-{self.commit}").exists():
            done = subprocess.run(
                ["git", "archive", self.commit, "src"], cwd=ROOT, capture_output=True
            )
            if done.returncode:
                raise UnavailableError(f"This checkout lacks the commit {self.commit}.")
            with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
                archive.extractall(folder, filter="data")
            compileall.compile_dir(folder, quiet=1)
        return folder / "src"


def beside_release(today: Program) -> list[Figure]:
    start = (sys.executable, "-c", _FROM_FOLDER, Source("116d8a4"))
    command = (*start, *today.command[len(PERRON) :])
    release = replace(today, name=f"Released {today.name}", command=command, peer="release")
    return [
        speed_up("Speed against the release", today, release, 1 / 1.05),
        Figure(
            "Edges in the same memory, against the release",
            (today, release),
            lambda new, old: old.peak_bytes / new.peak_bytes,
            at_least=1 / 1.05,
        ),
    ]


ROWS = {
    "sorted": beside_release(ours(RMAT_69M)),
    "shuffled": beside_release(ours(shuffled)),
    **{
        f"{ids}-ids": beside_release(ours(Rmat(20, 10_000_000, ids=ids)))
        for ids in ("text", "sparse")
    },
    "wiki-vote": beside_release(wiki_vote.perron()),
}
