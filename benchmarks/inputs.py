"""The files that benchmarks read. Generated ones are made once, in benchmarks/data/."""

import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.harness import DATA, PERRON, ROOT, UnavailableError


@dataclass(frozen=True)
class Rmat:
    scale: int
    edges: int
    order: str = "sorted"
    ids: str = "plain"

    def __str__(self) -> str:
        return f"rmat{self.scale}-{self.edges / 1e6:g}M-{self.order}-{self.ids}"

    def provide(self, small: bool) -> Path:
        graph = replace(self, scale=19, edges=200_000) if small else self
        return generated(f"{graph}.txt", "graph", **vars(graph))


@dataclass(frozen=True)
class Generated:
    """What `perron generate KIND --rows N` writes."""

    kind: str
    rows: int
    suffix: str

    def __str__(self) -> str:
        return f"{self.kind}-{self.rows / 1e6:g}M"

    def provide(self, small: bool) -> Path:
        file = replace(self, rows=100_000) if small else self
        return generated(f"{file}{self.suffix}", self.kind, rows=file.rows)


@dataclass(frozen=True)
class Existing:
    """A file that is not generated: public data, or another environment's Python."""

    path: str  # from the project's folder
    remedy: str = ""

    def __str__(self) -> str:
        return Path(self.path).stem

    def provide(self, small: bool) -> Path:
        if not (ROOT / self.path).exists():
            raise UnavailableError(f"{self.path} is missing. {self.remedy}".strip())
        return ROOT / self.path


@dataclass(frozen=True)
class Jar:
    coordinates: str  # group:artifact:version on Maven Central

    def provide(self, small: bool) -> Path:
        _, artifact, version = self.coordinates.split(":")
        path = DATA / f"{artifact}-{version}.jar"
        if not path.exists():
            DATA.mkdir(exist_ok=True)
            fetch = ["dependency:copy", f"-Dartifact={self.coordinates}", "-DoutputDirectory=."]
            try:
                subprocess.run(["mvn", "-q", *fetch], cwd=DATA, check=True, capture_output=True)
            except (OSError, subprocess.CalledProcessError) as error:
                raise UnavailableError(f"mvn could not fetch {self.coordinates}.") from error
        return path


def generated(name: str, kind: str, **options: object) -> Path:
    if not (path := DATA / name).exists():
        DATA.mkdir(exist_ok=True)
        flags = [f"--{option}={value}" for option, value in options.items()]
        subprocess.run([*PERRON, "generate", kind, *flags, "-o", path], check=True)
    return read_through(path)


def read_through(path: Path) -> Path:
    """Read the file through, so that no program pays for the disk on behalf of the others."""
    with path.open("rb") as file:
        while file.read(1 << 20):
            pass
    return path


# About 18 edges a vertex, as in LiveJournal, whose size the largest has.
RMAT_1M = Rmat(17, 1_000_000)
RMAT_5M = Rmat(19, 5_000_000)
RMAT_7M = Rmat(20, 7_000_000)
RMAT_20M = Rmat(21, 20_000_000)
RMAT_69M = Rmat(23, 69_000_000)
