"""Signs that an input was misread, checked once it is loaded.

Whatever shows one could still have been meant, so each is a warning that names the option which
settles it. A rule first looks at the names and the first rows, which are at hand, and asks the
survey only to confirm a doubt.
"""

import shlex
from collections.abc import Iterator
from functools import cache

import pyarrow as pa

from perron.graph.base import GraphData
from perron.graph.odd_ids import odd_ids
from perron.graph.recipe import Recipe
from perron.graph.survey import Survey
from perron.io import ends, shapes
from perron.io.columns import Picks, fold
from perron.io.inputs import Input
from perron.io.text.header import USUAL_ID_NAME
from perron.model.text import counted, listed, quoted

_FEW = 5


class Signs:
    def __init__(self, recipe: Recipe, graph: GraphData, survey: Survey) -> None:
        self._recipe, self._graph, self._survey = recipe, graph, survey
        self._edges, self._name = recipe.edges, recipe.edges.names[0]
        self._picks = next(iter(recipe.edges.picks.values()), Picks({}, {}, {}))
        self._counts = cache(survey.end_counts)
        self.ids_in_both: int | None = None  # where the ends may be two kinds of thing

    def of_layout(self) -> Iterator[str]:
        """The wrong columns explain every other oddity of the edges, so those are not told."""
        picks, doubt = self._picks, None
        if picks.basis == "position" and picks.head:
            doubt = self._matrix() or self._other_ends()
        yield from filter(None, [doubt or self._size_line() or self._two_kinds()])
        yield from self._first_rows()
        yield from self._other_parts()
        yield from self._totals()

    def _matrix(self) -> str | None:
        # Opening a square frame without labels has warned already.
        is_told = not self._edges.format and all(map(str.isdecimal, self._picks.names))
        if is_told or not shapes.is_square(self._picks, self._graph.edge_count):
            return None
        remedy = "give a row for each cell that is not 0"
        remedy = "give --input-format matrix" if self._edges.format == "delimited" else remedy
        return (
            f"{self._name} is a square table of numbers, and was read as one edge a row. "
            f"If it is an adjacency matrix, {remedy}."
        )

    def _other_ends(self) -> str | None:
        """Columns that were taken for their position, beside two that look more like ends."""
        picks = self._picks
        src, dst = map(self._shown, picks.ids.values())
        taken = f"The columns {src} and {dst} of {self._name} were read as the ends"
        if pair := picks.rival or shapes.beside_values(picks):
            return f"{taken}. {self._instead(*pair)}"
        pair = shapes.beside_row_numbers(picks)
        if pair and self._counts().sources == self._graph.edge_count:
            return f"{taken}, but the first may only number the rows. {self._instead(*pair)}"
        if (pair := shapes.better_linked(picks)) and not self._counts().both:
            return f"{taken}, but no id is in both. {self._instead(*pair)}"
        return None

    def _shown(self, at: int) -> str:
        return quoted(name) if (name := self._picks.names[at]) else str(at + 1)

    def _instead(self, src: int, dst: int) -> str:
        names = self._picks.names
        one, other = (
            name if names.count(name := names[at]) == 1 and name.isidentifier() else at + 1
            for at in (src, dst)
        )
        return (
            f"If the ends are {self._shown(src)} and {self._shown(dst)}, "
            f"give --src {one} --dst {other}; else name the right ones."
        )

    def _size_line(self) -> str | None:
        """'n m' or 'n n m', above m edges among n vertices."""
        head, rows = self._picks.head, self._graph.edge_count - 1
        if any(self._picks.names) or rows < 3 or self._edges.options.header is False or not head:
            return None
        cells = [cell for row in head for cell in row[:2]]
        if len(head[0]) < 2 or not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
            return None
        size, is_square = int(head[0][0]), head[0][0] == head[0][1]
        fits = str(rows) in head[0][1 : 2 + is_square] or head[0][1] == str(rows / 2)[:-2]
        if not fits or self._graph.vertex_count > size + 2:
            return None
        if any(int(cell) > size for row in head[1:] for cell in row[:2]):
            return None
        metis = "; but if line i lists the neighbours of vertex i, give --input-format metis"
        return (
            f"The first row of {self._name}, {quoted(' '.join(head[0]))}, was read as an edge, "
            "but equals the counts of vertices and edges. If the edges follow it, give "
            f"--skip-rows {self._picks.first_line}{metis * (size == rows)}."
        )

    def _two_kinds(self) -> str | None:
        """Customer 1 and device 1 are one vertex. Naming both columns says that this is meant."""
        names = self._picks.id_names
        if not (names and all(names)) or self._recipe.sides or ends.are_alike(*names):
            return None
        is_numeric = pa.types.is_integer(self._graph.id_type)
        if not is_numeric or self._picks.basis == "name" or not self._counts().both:
            return None
        self.ids_in_both = self._counts().both
        if self._picks.basis == "option":
            return None
        return (
            f"{in_both(self.ids_in_both, *names)} If they are two kinds of thing, give "
            "--bipartite; if one, name them with --src and --dst."
        )

    def _first_rows(self) -> Iterator[str]:
        """A first row whose ids occur nowhere else may have been a header."""
        graph, sides = self._graph, [f"{side}:" for side in self._recipe.sides] or ["", ""]
        for source, own_degree in ((self._edges, 1), (self._recipe.vertices, 0)):
            if source and (row := source.doubted_row):
                ids = list(map(str.__add__, sides, row)) if source is self._edges else row
                found = [number for number in graph.find(ids) if number is not None]
                if found and graph.largest_degree(found) == own_degree:
                    yield self._header_doubt(source)

    def _header_doubt(self, source: Input) -> str:
        row = " and ".join(map(quoted, source.doubted_row))
        found, remedy = f"an edge between {row}, which occur", "give --header"
        if source is not self._edges:
            found = f"the vertex {row}, which occurs"
            remedy = f"give --vertex-id {shlex.quote(source.doubted_row[0])}"
            if source.attributes and self._edges.account.total.counts["headers"]:
                remedy += " or --header"  # which would else take away the first edge
        return (
            f"The first row of {source.names[0]} was read as {found} nowhere else. "
            f"If that row is a header, {remedy}."
        )

    def _other_parts(self) -> Iterator[str]:
        """A file among the parts that names neither end as the first does, such as nodes.csv."""
        first, odd = self._picks, {}
        for name, picks in list(self._edges.picks.items())[1:]:
            row = picks.head[0] if picks.head else [""]
            if picks.names == first.names:
                if picks.first_line == 1 and USUAL_ID_NAME.fullmatch(row[0]):  # no header
                    odd[name] = row
            elif all(picks.id_names) and "position" in (picks.basis, first.basis):
                is_alike = set(map(fold, picks.id_names)) == set(map(fold, first.id_names))
                odd |= {} if is_alike else {name: picks.names}
        for name, columns in list(odd.items())[:_FEW]:
            yield (
                f"{name} was read as edges, but its columns ({listed(columns, _FEW)}) are not "
                f"those of {self._name}. If one of the two lists vertices, give it as --vertices "
                "and not as an INPUT."
            )

    def _totals(self) -> Iterator[str]:
        """A spreadsheet's last row, unless its word is an id: `odd_ids` finds that."""
        if total := self._edges.account.traits.get("src", {}).get(ends.TOTAL_ROW):
            yield f"{total[0]}: {quoted(total[1])} has no target, and was skipped as a total."
        head, is_id = self._picks.head, 0 in self._picks.ids.values()
        if 1 < len(head) == self._graph.edge_count and head[-1][0] in ends.TOTALS and not is_id:
            yield (
                f"The last row of {self._name}, {quoted(head[-1][0])}, was read as an edge. "
                "If it adds up the others, remove it."
            )

    def of_vertex_table(self) -> Iterator[str]:
        """One that matches almost no end of an edge."""
        table, graph = self._recipe.vertices, self._graph
        rows = table.account.total.counts["rows"] if table else 0
        if not table or rows < (2 if table.attributes else 2 * _FEW) or not graph.edge_count:
            return
        linked = graph.vertex_count - graph.degree_counts().get(0, 0)
        if 10 * (matched := linked + rows - graph.vertex_count) >= min(linked, rows):
            return
        remedy = "If the ids are in another column, give --vertex-id; else spell them alike"
        if sides := self._recipe.sides:
            remedy = f"Write them as {sides[0]}:ID, or name the id column like one of the ends"
        yield (
            f"Only {matched:,} of the {rows:,} ids in {table.names[0]} "
            f"{'is an end' if matched == 1 else 'are ends'} of an edge. {remedy}."
        ).replace("Only 0 of", "None of", 1)

    def of_mirrors(self) -> Iterator[str]:
        """In an undirected graph, an edge that is listed both ways counts twice."""
        if not (self._edges.lists_both_ways or self._recipe.dedupe) and self._survey.is_mirrored():
            merge = "--merge max" if self._edges.wanted.weight else "--dedupe"
            yield (
                f"{self._name} lists every edge both ways, so in an undirected graph each counts "
                f"twice. To count it once, give {merge}."
            )

    def of_ids(self) -> Iterator[tuple[str, str]]:
        """Ids that are hardly vertices, each with its warning."""
        if not self._recipe.sides:
            yield from odd_ids(self._name, self._picks, self._graph, self._survey)


def in_both(count: int, src: str, dst: str) -> str:
    each = "is in both {} and {}, and is" if count == 1 else "are in both {} and {}, and each is"
    return f"{counted(count, 'id')} {each.format(quoted(src), quoted(dst))} one vertex."
