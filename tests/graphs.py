"""Test graphs, untidy on purpose: sinks, loops, repeats, isolated vertices, ties, odd ids."""

import csv
import itertools
import random
from dataclasses import dataclass

import pyarrow as pa
from hypothesis import strategies as st

import perron

NAMES = ["a", "B", "007", "7", "é", "日本", "NA", "x y", "o'k", "Z", "😀", "～"]  # noqa: RUF001
NUMBERS = [0, 1, 2, 10, -3, 77, 2**31, 2**53 + 1, -(2**63), 2**63 - 1, 5, 6]


@dataclass
class Sample:
    vertices: list
    edges: list  # (src, dst, weight)
    directed: bool = True
    weighted: bool = False

    def graph(self, **options):
        kind = pa.string() if any(isinstance(v, str) for v in self.vertices) else pa.int64()
        schema = pa.schema({"src": kind, "dst": kind, "w": pa.float64()})
        rows = [dict(zip(schema.names, edge, strict=True)) for edge in self.edges]
        return perron.Graph(
            pa.Table.from_pylist(rows, schema),
            pa.table({"id": pa.array(self.vertices, kind)}),
            directed=self.directed,
            weight="w" if self.weighted else None,
            **options,
        )

    def saved(self, folder):
        """As CSV files. Returns the arguments with which a command reads them."""
        edges, vertices = folder / "edges.csv", folder / "vertices.csv"
        for path, rows in (
            (edges, [("src", "dst", "w"), *self.edges]),
            (vertices, zip(["id", *self.vertices])),
        ):
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)
        direction = "--directed" if self.directed else "--undirected"
        return [edges, "--vertices", vertices, direction, *["--weight", "w"] * self.weighted]

    def arcs(self):
        back = [] if self.directed else [(v, u, w) for u, v, w in self.edges if u != v]
        return [(u, v, w if self.weighted else 1.0) for u, v, w in self.edges + back]


@st.composite
def untidy_graphs(draw):
    pool = draw(st.sampled_from([NAMES, NUMBERS, list(range(12))]))
    vertices = draw(st.lists(st.sampled_from(pool), min_size=1, unique=True))
    end, weight = st.sampled_from(vertices), st.sampled_from([0.0, 0.25, 1.0, 3.0, 1000.0])
    edges = draw(st.lists(st.tuples(end, end, weight), max_size=40))
    return Sample(vertices, edges, draw(st.booleans()), draw(st.booleans()))


def untidy_graph(seed=1, size=60, text=False, **kind):
    """One fixed graph with a hub, a path, sinks, loops, repeats and isolated vertices."""
    rng = random.Random(seed)
    ids = [f"{rng.choice(NAMES)}{n}" if text else 3 * n - 20 for n in range(size)]
    core, path = ids[: size * 2 // 3], ids[size * 2 // 3 : -3]
    pairs = [(rng.choice(core[5:]), rng.choice(core)) for _ in range(2 * size)]
    pairs += [(v, core[7]) for v in core[5::2]] + [(v, v) for v in core[8:10]] + pairs[:6]
    pairs += itertools.pairwise(path)
    return Sample(ids, [(u, v, rng.choice([0.0, 0.5, 1.0, 4.0])) for u, v in pairs], **kind)


def linking(pairs, lone=(), **kind):
    """The graph of these pairs, with weights of 1, 2 and 3 in turn."""
    edges = [(u, v, 1.0 + at % 3) for at, (u, v) in enumerate(pairs)]
    return Sample(sorted({*lone, *(end for edge in edges for end in edge[:2])}), edges, **kind)


def column(result, name):
    """A result's column, by id."""
    table = result.to_arrow()
    return dict(zip(table["id"].to_pylist(), table[name].to_pylist(), strict=True))
