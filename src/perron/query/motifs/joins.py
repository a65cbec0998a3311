"""A pattern as one query: a join for each edge, and a branch of a union for each set of lengths.

The query's columns are plain, one for each field of each name. Both engines push a filter on plain
columns through the union and into the joins, and leave out the columns that nothing reads.
"""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from perron.query.motifs.chain import Chain, Hop, Tables
from perron.query.motifs.pattern import Edge, Pattern, Term, Vertex
from perron.query.motifs.rings import closed, rings


class Hubs(NamedTuple):
    """How to close cycles in a graph that has hubs."""

    tables: Tables  # with degrees
    has_narrow_start: bool  # a condition leaves so few edges that plain joins from there are best


class Joins:
    def __init__(self, pattern: Pattern, tables: Tables) -> None:
        self.pattern, self.tables = pattern, tables
        self.vertices = [name for name, part in pattern.named.items() if isinstance(part, Vertex)]
        edges = [edge for term in pattern.terms if not term.negated for edge in term.edges]
        self.shapes = list(_shapes(edges))
        self.columns: dict[str, str | dict[str, str]] = {}  # a walk is one column: its edges
        for at, (name, part) in enumerate(pattern.named.items()):
            fields = tables.vertex_fields if isinstance(part, Vertex) else tables.edge_fields
            is_walk = isinstance(part, Edge) and part.lengths
            self.columns[name] = (
                f"m{at}" if is_walk else {f: f"m{at}_{n}" for n, f in enumerate(fields)}
            )

    def sql(
        self, condition: str = "TRUE", reads: Set[str] = frozenset(), hubs: Hubs | None = None
    ) -> str:
        """A struct for each name. `condition` is SQL that `reads` some of `columns`."""
        dialect, filtered = self.tables.dialect, self.owners(reads)
        branches = " UNION ALL ".join(self._branch(hops, filtered, hubs) for hops in self.shapes)
        values = (
            f"{held if isinstance(held, str) else dialect.struct(held)} AS {dialect.quote(name)}"
            for name, held in self.columns.items()
        )
        return f"SELECT {', '.join(values)} FROM ({branches}) WHERE {condition}"

    def owners(self, reads: Set[str]) -> list[str]:
        """The names that have any of these columns."""
        return [
            name
            for name, held in self.columns.items()
            if not reads.isdisjoint([held] if isinstance(held, str) else held.values())
        ]

    def values(self, chain: Chain, hops: Sequence[Hop], names: Iterable[str]) -> list[str]:
        """These names' columns, from a chain that has followed the hops."""
        dialect, values = self.tables.dialect, []
        for name in names:
            if name in self.vertices:
                rows = [chain.vertex(name)]
            else:
                rows = [chain.edge(hop) for hop in hops if hop.name == name]
            if isinstance(held := self.columns[name], str):
                values.append(f"{dialect.array(map(dialect.struct, rows))} AS {held}")
            else:
                values += [f"{value} AS {held[field]}" for field, value in rows[0].items()]
        return values

    def _branch(self, hops: list[Hop], filtered: Collection[str], hubs: Hubs | None) -> str:
        """Filtered vertices are joined as early as can be, and the others last of all."""
        chain, waiting = Chain(self.tables), list(range(len(hops)))
        if hubs and not hubs.has_narrow_start:
            for ring in rings(hops, waiting):
                if set(ring.places) <= set(waiting):
                    chain.include(*closed(hubs.tables, hops, ring, filtered))
                    waiting = [at for at in waiting if at not in ring.places]
        keeps_order = len(waiting) < len(hops)
        for hop in _joining_order([hops[at] for at in waiting], filtered, chain.keys):
            chain = chain.sealed() if keeps_order else chain
            chain.follow(hop)
            for variable in hop[:2]:
                if variable in filtered:
                    chain.vertex(variable)
        values = self.values(chain, hops, self.columns)
        for term in self.pattern.terms:
            if term.negated:
                chain.conditions += self._absent(term, chain.keys, hops, hubs)
        return chain.select(values)

    def _absent(
        self, term: Term, keys: dict[str, str], present: list[Hop], hubs: Hubs | None
    ) -> Iterator[str]:
        for absent in _shapes(term.edges):
            chain, waiting = Chain(self.tables, "n"), set(range(len(absent)))
            # The hops that a match has anyway change no answer here, but may make a cycle.
            hops = [*absent, *present]
            for ring in rings(hops, range(len(hops))) if hubs else ():
                if hubs and len(waiting.intersection(ring.places)) > 1:
                    chain.include(*closed(hubs.tables, hops, ring, ()))
                    waiting.difference_update(ring.places)
            for at in sorted(waiting):
                chain.follow(absent[at])
            shared = [name for name in self.vertices if any(name in hop[:2] for hop in absent)]
            chain.conditions += [f"{chain.keys[name]} = {keys[name]}" for name in shared]
            yield f"NOT EXISTS ({chain.select(['1'])})"


def _shapes(edges: Sequence[Edge]) -> Iterator[list[Hop]]:
    """The hops for each way to choose the walks' lengths."""
    for lengths in itertools.product(*(edge.lengths or [1] for edge in edges)):
        hops = []
        for at, (edge, length) in enumerate(zip(edges, lengths, strict=True)):
            left, right = (end.name or f"#{end.at}" for end in (edge.left, edge.right))
            stops = [left, *(f"#{edge.at}.{at}.{step}" for step in range(1, length)), right]
            hops += [Hop(*ends, edge.direction, edge.name) for ends in itertools.pairwise(stops)]
        yield hops


def _joining_order(
    hops: Sequence[Hop], filtered: Collection[str], joined: Iterable[str]
) -> Iterator[Hop]:
    """Spark joins in the order written: start at a filter, and close each cycle at once."""
    bound, waiting = set(joined), list(hops)

    def promise(hop: Hop) -> tuple[int, int]:
        left, right, _, name = hop
        return (left in bound) + (right in bound), sum(n in filtered for n in (left, right, name))

    while waiting:
        waiting.remove(best := max(waiting, key=promise))
        bound.update(best[:2])
        yield best
