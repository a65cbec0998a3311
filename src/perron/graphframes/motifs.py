"""`GraphFrame.find`: Perron's joins, on the caller's DataFrames and with GraphFrames' columns.

The DataFrame is lazy, so a later `filter` reaches the joins. GraphFrames names the inner parts of
a walk, and follows an undirected one wholly forwards or wholly backwards. So each direction and
length is spelt out as a plain pattern, and the results are stacked.
"""

import itertools
import math
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from perron.engines.dialect import SPARK
from perron.model.errors import InputError
from perron.query.motifs.chain import Tables
from perron.query.motifs.joins import Joins
from perron.query.motifs.pattern import MAX_EDGES, MAX_SHAPES, Edge, Pattern, Term, Vertex, parse


@dataclass(frozen=True)
class _Reading:
    """One direction and length of an edge of the pattern."""

    edge: Edge
    is_backward: bool
    length: int

    def terms(self) -> list[Term]:
        edge = self.edge
        first, last = (edge.right, edge.left) if self.is_backward else (edge.left, edge.right)
        stem = f"{first.name or ''}{last.name or ''}"
        # An anonymous vertex is known by its place, so these take places that no text has.
        beyond = -(2 * edge.at + self.is_backward) * MAX_EDGES
        inner = [
            Vertex(f"_{stem}{at}" if stem else None, beyond - at) for at in range(1, self.length)
        ]
        terms = []
        for at, (src, dst) in enumerate(itertools.pairwise([first, *inner, last]), 1):
            name = f"_{edge.name}{at}" if edge.name and edge.lengths else edge.name
            terms.append(Term(src, (Edge(name, src, dst, "forward", None, edge.at),), False))
        return terms

    def labels(self, has_range: bool) -> dict[str, int | str]:
        edge = self.edge
        if edge.direction != "either" and not (has_range and edge.lengths):
            return {}
        body = (edge.name or "") + f"*{self.length}" * bool(edge.lengths)
        arrow = f"<-[{body}]-" if self.is_backward else f"-[{body}]->"
        hop: dict[str, int | str] = {"_hop": self.length} if edge.lengths else {}
        return hop | {
            "_pattern": f"({edge.left.name or ''}){arrow}({edge.right.name or ''})",
            "_direction": "in" if self.is_backward else "out",
        }


def find(vertices: DataFrame, edges: DataFrame, text: str) -> DataFrame:
    terms = parse(text).terms
    choices = [choice for term in terms for choice in _choices(term)]
    if math.prod(map(len, choices)) > MAX_SHAPES:
        raise InputError(
            f"The pattern's directions and lengths combine in more than {MAX_SHAPES} ways. "
            "Give more of its edges an arrow, or use perron.find."
        )
    frames = []
    for chosen in itertools.product(*choices):
        plain: list[Term] = []
        labels: dict[str, int | str] = {}
        for part in chosen:
            plain += part.terms() if isinstance(part, _Reading) else [part]
            labels |= part.labels(".." in text) if isinstance(part, _Reading) else {}
        frame = _matches(vertices, edges, Pattern(tuple(plain)))
        for name, value in labels.items():
            frame = frame.withColumn(name, sql.lit(value))
        frames.append(frame)
    found = reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), frames)
    if terms[-1].negated:  # GraphFrames negates with EXCEPT, which also drops repeats
        found = found.distinct()
    return found.orderBy("_hop", "_direction") if "_hop" in found.columns else found


def _choices(term: Term) -> list[list[Term | _Reading]]:
    if term.negated or not term.edges:
        return [[term]]
    ways = {"forward": [False], "backward": [True], "either": [False, True]}
    return [
        [
            _Reading(edge, way, n)
            for way in ways[edge.direction]
            for n in (edge.lengths or [1])[::-1]
        ]
        for edge in term.edges
    ]


def _matches(vertices: DataFrame, edges: DataFrame, pattern: Pattern) -> DataFrame:
    tables = Tables(SPARK, "\0v", "id", vertices.columns, "\0e", edges.columns)
    query = Joins(pattern, tables).sql().replace("{", "{{").replace("}", "}}")
    # Spark makes and drops a view of each. Dropping one of the caller's own plan would uncache it.
    own = {
        name: frame.withColumn("__perron", sql.lit(0))
        for name, frame in (("v", vertices), ("e", edges))
    }
    return vertices.sparkSession.sql(query.replace("\0v", "{v}").replace("\0e", "{e}"), **own)  # type: ignore[arg-type]
