"""Close a pattern's cycles without listing a hub's pairs of neighbours.

Every match of a cycle has a first place whose vertex has the highest degree. So there is a case for
each place: go both ways round from it, to no vertex of a higher degree, and meet at the far side.
A step from u to v then goes on to v's neighbours only if v is the smaller of the two. For three and
four edges, the work is the sum over the edges of that smaller degree, at most m^1.5.

N. Chiba and T. Nishizeki, Arboricity and Subgraph Listing Algorithms, 1985.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from perron.query.motifs.chain import Chain, Hop, Tables

_LONGEST = 6  # the query grows with the square of this


class Ring(NamedTuple):
    variables: list[str]
    places: list[int]  # of the hops that lead from each variable to the next


class Half(NamedTuple):
    chain: Chain
    variables: list[str]  # from the highest to the far side
    hops: list[Hop]


def rings(hops: Sequence[Hop], among: Collection[int]) -> list[Ring]:
    """The cycles that the hops at these places make, whatever their arrows, shortest first."""

    def onward(variables: list[str], places: list[int]) -> Iterator[Ring]:
        for at in among:
            ends = set(hops[at][:2])
            if at > places[0] and variables[-1] in ends and len(ends) == 2:
                (far,) = ends - {variables[-1]}
                if far == variables[0] and len(places) > 1:
                    yield Ring(variables, [*places, at])
                elif far not in variables and len(variables) < _LONGEST:
                    yield from onward([*variables, far], [*places, at])

    starts = [at for at in among if hops[at].left != hops[at].right]
    found = (ring for at in starts for ring in onward(list(hops[at][:2]), [at]))
    return sorted(found, key=lambda ring: len(ring.places))


def cases(
    tables: Tables, hops: Sequence[Hop], ring: Ring, filtered: Collection[str]
) -> Iterator[tuple[Half, Half]]:
    """For each place, the two ways round. The `filtered` vertices get their fields early."""
    size = len(ring.variables)

    def half(top: int, step: int, length: int) -> Half:
        stops = [(top + step * n) % size for n in range(length + 1)]
        chain, variables = Chain(tables), [ring.variables[stop] for stop in stops]
        followed = [hops[ring.places[at]] for at in (stops[:-1] if step > 0 else stops[1:])]
        for hop, stop in zip(followed, stops[1:], strict=True):
            chain.follow(hop)
            lower, highest = chain.degree(ring.variables[stop]), chain.degree(variables[0])
            chain.conditions.append(f"{lower} {'<' if stop < top else '<='} {highest}")
            for variable in hop[:2]:
                if variable in filtered:
                    chain.vertex(variable)
            chain = chain.sealed()
        return Half(chain, variables, followed)

    for top in range(size):
        yield half(top, 1, size - size // 2), half(top, -1, size // 2)


def closed(
    tables: Tables, hops: Sequence[Hop], ring: Ring, filtered: Collection[str]
) -> Iterator[Chain]:
    """Chains that between them hold each match of the ring once."""
    for one, other in cases(tables, hops, ring, filtered):
        yield Chain(tables).include(one.chain).include(other.chain)
