"""What the degrees tell of a pattern before it is matched: whether hubs matter, and its size.

A tree of k edges has at most sum(degree^k) matches (A. Sidorenko, 1994), and that bound usually
ends the matter. Otherwise matches are counted without being listed, by passing sums inwards along
the pattern, to one of its edges or to a cycle.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from perron.engines.dialect import double
from perron.engines.sql import Scope
from perron.graph.tables.graph import TableGraph
from perron.query.motifs.chain import Chain, Hop, Tables
from perron.query.motifs.joins import Hubs, Joins
from perron.query.motifs.pattern import MAX_EDGES
from perron.query.motifs.rings import Ring, cases, rings

if TYPE_CHECKING:
    from perron.expressions import Compiled

MANY_MATCHES = 100_000_000  # some gigabytes
MANY_PAIRS = 50_000_000  # of edges that meet; plain joins list them in under a second
SKEW = 4  # the mean degree at an edge's end, over that of a vertex


def _moments(graph: TableGraph) -> list[float]:
    """For each k, the sum of degree^k over the vertices with an edge; and the largest degree."""
    sums = ", ".join(f"SUM(n * POWER(degree, {k})) AS m{k}" for k in range(MAX_EDGES + 1))
    row = graph.db.row(f"""
        SELECT {sums}, MAX(degree) AS largest
        FROM (SELECT degree, COUNT(*) AS n FROM {graph.degrees} WHERE degree > 0 GROUP BY degree)
    """)
    return [float(value or 0) for value in row.values()]


class Survey:
    def __init__(
        self, graph: TableGraph, db: Scope, joins: Joins, conjuncts: Sequence["Compiled"]
    ) -> None:
        self._graph, self._db, self._joins = graph, db, joins
        self._tests = [(set(joins.owners(part.reads)), part.sql) for part in conjuncts]

    def hubs(self) -> Hubs | None:
        """None if plain joins will do."""
        graph, joins = self._graph, self._joins
        if (2 * graph.edge_count) ** 2 <= MANY_PAIRS or not self._may_close_a_cycle():
            return None
        vertices, ends, pairs, *_, largest = graph.view(_moments)
        if pairs <= MANY_PAIRS or pairs / ends < SKEW * ends / vertices:
            return None
        starts = {
            hop
            for hops in joins.shapes
            for hop in hops
            if any(names <= self._names([hop]) for names, _ in self._tests)
        }
        is_narrow = any(self._count([hop], None) * largest <= MANY_PAIRS for hop in starts)
        return Hubs(self._with_degrees, is_narrow)

    def _may_close_a_cycle(self) -> bool:
        negated = [term.edges for term in self._joins.pattern.terms if term.negated]
        return any(len(edges) > 1 or edges[0].lengths for edges in negated) or any(
            rings(hops, range(len(hops))) for hops in self._joins.shapes
        )

    @cached_property
    def _with_degrees(self) -> Tables:
        graph = self._graph
        edges = self._db.store(f"""
            SELECT {self._db.engine.small(s=graph.degrees, d=graph.degrees)}
                   e.*, s.degree AS __src_degree, d.degree AS __dst_degree
            FROM {graph.edge_table} e
            JOIN {graph.degrees} s ON e.src = s.v JOIN {graph.degrees} d ON e.dst = d.v
        """)
        return replace(self._joins.tables, edges=str(edges), has_degrees=True)

    def warning(self, is_cut: bool) -> str | None:
        """If there may be very many matches."""
        many = max(MANY_MATCHES, 2 * self._graph.edge_count, self._graph.vertex_count)
        size = 0.0
        for hops in self._joins.shapes:
            parts, lone = _connected(hops), self._lone(hops)
            ceiling = float(self._graph.vertex_count) ** len(lone)
            if ceiling * (2.0 * self._graph.edge_count) ** len(hops) <= many:
                continue
            if ceiling * math.prod(map(self._bound, parts)) <= many:
                continue
            if len(hops) == 3 and not lone and rings(hops, range(3)):
                continue  # to count triangles is to list them
            trees = [self._count(part, None) for part in parts]
            whole = math.prod([*trees, *map(self._count_lone, lone)])
            for part, count in zip(parts, trees, strict=True):
                if whole > many and (found := rings(part, range(len(part)))):
                    whole *= self._count(part, found[0]) / count
            size += whole
        if size <= many:
            return None
        remedy = "" if is_cut else ", or give --top to keep only the first"
        return (
            f"The pattern has up to {size:,.0f} matches, and going through them may take long. "
            f"Narrow it with --where{remedy}."
        )

    def _lone(self, hops: Sequence[Hop]) -> list[str]:
        return [name for name in self._joins.vertices if all(name not in hop[:2] for hop in hops)]

    def _bound(self, hops: Sequence[Hop]) -> float:
        """Of a connected part. Repeated edges can take one with cycles past this."""
        variables = {variable for hop in hops for variable in hop[:2]}
        return self._graph.view(_moments)[max(1, len(variables) - 1)]

    def _names(self, hops: Sequence[Hop]) -> set[str]:
        """Those whose fields these hops settle. A walk's are not settled by one of its edges."""
        names = {name for hop in hops for name in (hop.left, hop.right, hop.name)}
        return {
            n for n, held in self._joins.columns.items() if n in names and isinstance(held, dict)
        }

    def _count_lone(self, name: str) -> float:
        chain = Chain(self._joins.tables)
        chain.vertex(name)
        return self._total(self._summed(chain, [], {name}, {}, []))

    def _count(self, hops: Sequence[Hop], ring: Ring | None) -> float:
        """The matches of a connected part, but for the hops that close any other cycle."""
        if ring is None:
            hanging = self._hanging(hops[0][:2], hops[1:])
            return self._total(self._along(hops[0], hanging, []))
        rest = [hop for at, hop in enumerate(hops) if at not in ring.places]
        hanging, filtered = self._hanging(ring.variables, rest), self._names(hops) & self._filtered
        total = 0.0
        for halves in cases(self._with_degrees, hops, ring, filtered):
            sums = []
            for half, owns_ends in zip(halves, (True, False), strict=True):
                own = half.variables if owns_ends else half.variables[1:-1]
                ends, trees = [half.variables[0], half.variables[-1]], {v: hanging[v] for v in own}
                sums.append(
                    self._summed(half.chain, half.hops, self._names(half.hops), trees, ends)
                )
            total += self._total(
                f"SELECT x.n * y.n AS n FROM ({sums[0]}) x JOIN ({sums[1]}) y USING (v0, v1)"
            )
        return total

    @property
    def _filtered(self) -> set[str]:
        return {name for names, _ in self._tests for name in names}

    def _hanging(self, roots: Sequence[str], hops: Sequence[Hop]) -> dict[str, list[str]]:
        """For each root, a query of (v0, n) for each tree that hangs from it."""
        reached = set(roots)

        def below(variable: str) -> Iterator[str]:
            for hop in hops:
                if variable in hop[:2] and (ends := set(hop[:2]) - reached):
                    reached.add(far := ends.pop())
                    yield self._along(hop, {far: list(below(far))}, [variable])

        return {root: list(below(root)) for root in dict.fromkeys(roots)}

    def _along(self, hop: Hop, hanging: dict[str, list[str]], by: list[str]) -> str:
        chain = Chain(self._joins.tables)
        chain.follow(hop)
        return self._summed(chain, [hop], self._names([hop]), hanging, by)

    def _summed(
        self,
        chain: Chain,
        hops: Sequence[Hop],
        names: set[str],
        hanging: dict[str, list[str]],
        by: list[str],
    ) -> str:
        """(v0, v1..., n): the ways to lay a chain and its trees, by the variables `by`."""
        factors = [
            f"{chain.join(f'({tree})', [(variable, 'v0')])}.n"
            for variable, trees in hanging.items()
            for tree in trees
        ]
        tests = " AND ".join(sql for needs, sql in self._tests if needs <= names) or "TRUE"
        groups = [f"v{at}" for at in range(len(by))]
        values = [
            f"{' * '.join(factors) or double(1)} AS n",
            *(f"{chain.keys[variable]} AS v{at}" for at, variable in enumerate(by)),
            *self._joins.values(chain, hops, sorted(names & self._filtered)),
        ]
        sql = f"SELECT {', '.join([*groups, 'SUM(n) AS n'])} FROM ({chain.select(values)})"
        return f"{sql} WHERE {tests}" + f" GROUP BY {', '.join(groups)}" * bool(groups)

    def _total(self, rows: str) -> float:
        return float(self._db.value(f"SELECT SUM(n) FROM ({rows})") or 0)


def _connected(hops: Sequence[Hop]) -> list[list[Hop]]:
    parts: list[list[Hop]] = []
    for hop in hops:
        met = [part for part in parts if any({*hop[:2]} & {*other[:2]} for other in part)]
        parts = [part for part in parts if part not in met]
        parts.append([*(other for part in met for other in part), hop])
    return parts
