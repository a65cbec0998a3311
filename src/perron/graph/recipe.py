"""Everything that decides what a graph is, and the faults that both loaders report."""

from dataclasses import dataclass
from typing import Any

from perron.graph.base import GraphData
from perron.io.inputs import Input
from perron.model.errors import InputError, warn
from perron.model.text import quoted


@dataclass(frozen=True)
class Recipe:
    edges: Input
    vertices: Input | None
    directed: bool
    dedupe: bool

    @property
    def merges_mirrors(self) -> bool:
        return self.edges.lists_both_ways and not self.directed

    @property
    def merges(self) -> bool:
        return self.dedupe or self.merges_mirrors

    def repeated_vertex(self, vertex: Any) -> InputError:
        assert self.vertices is not None
        return InputError(
            f"{self.vertices.names[0]} lists the vertex {quoted(vertex)} more than once. "
            "Keep one row for each id."
        )

    def weights_overflow(self, src: Any, dst: Any) -> InputError:
        return InputError(
            f"The weights of the repeated edge from {quoted(src)} to {quoted(dst)} add up to more "
            "than a float holds. Scale them down, or leave out --dedupe."
        )

    def check_first_rows(self, graph: GraphData) -> None:
        """A first row whose ids occur nowhere else may have been a header."""
        for source, own_degree in ((self.edges, 1), (self.vertices, 0)):
            if source and source.doubted_row:
                found = [number for number in graph.find(source.doubted_row) if number is not None]
                if found and graph.largest_degree(found) == own_degree:
                    self._warn_of_header(source)

    def _warn_of_header(self, source: Input) -> None:
        row = " and ".join(map(quoted, source.doubted_row))
        found = (
            f"an edge between {row}, which occur"
            if source is self.edges
            else f"the vertex {row}, which occurs"
        )
        remedy = "give --header"
        if source is not self.edges:
            remedy = "name its id column 'id'" + ", or give --header" * bool(source.attributes)
        warn(
            f"The first row of {source.names[0]} was read as {found} nowhere else. "
            f"If that row is a header, {remedy}."
        )
