"""Motifs and shortest paths by trying everything, on plain lists."""

import itertools
import json
import random
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

import perron


@dataclass
class Small:
    vertices: list  # of dicts
    edges: list
    directed: bool

    def graph(self, **options):
        tables = map(pa.Table.from_pylist, (self.edges, self.vertices))
        return perron.Graph(*tables, directed=self.directed, **options)

    def steps(self, start, arrow):
        """Each edge that leads on from a vertex, and where to."""
        for edge in self.edges:
            ends = set()
            if edge["src"] == start and (arrow != "<" or not self.directed):
                ends.add(edge["dst"])
            if edge["dst"] == start and (arrow != ">" or not self.directed):
                ends.add(edge["src"])
            yield from ((edge, end) for end in ends)

    def walks(self, start, arrow, length):
        if length == 0:
            yield [], start
            return
        for edge, middle in self.steps(start, arrow):
            for rest, end in self.walks(middle, arrow, length - 1):
                yield [edge, *rest], end


def small_graph(seed, vertices=5, edges=8, directed=None):
    """With a loop, a repeat, a null attribute and an isolated vertex."""
    rng = random.Random(seed)
    ids = ["a", "B", "007", "é", "o'k", *map(str, range(vertices))][:vertices]
    if seed % 2:
        ids = [10 * n - 20 for n in range(vertices)]
    pairs = [(rng.choice(ids[1:]), rng.choice(ids[1:])) for _ in range(edges - 2)]
    pairs += [pairs[0], (ids[1], ids[1])]
    return Small(
        [{"id": v, "age": None if at == 2 else rng.randrange(4)} for at, v in enumerate(ids)],
        [{"src": u, "dst": v, "km": at} for at, (u, v) in enumerate(pairs)],
        seed % 4 != 3 if directed is None else directed,
    )


@dataclass
class Link:
    name: str
    arrow: str  # >, < or nothing
    lengths: tuple | None
    to: str

    def __str__(self):
        lengths = "*" + "..".join(map(str, dict.fromkeys(self.lengths))) if self.lengths else ""
        left, right = "<" * (self.arrow == "<"), ">" * (self.arrow == ">")
        return f"{left}-[{self.name}{lengths}]-{right}({self.to})"


@dataclass
class Chain:
    start: str
    links: list
    negated: bool

    def __str__(self):
        return f"{'!' * self.negated}({self.start}){''.join(map(str, self.links))}"

    def matches(self, small, ids):
        """The named edges of each way to lay the chain, once the named vertices are chosen."""

        def onward(here, links):
            if not links:
                yield {}
                return
            link, (low, high) = links[0], links[0].lengths or (1, 1)
            for length in range(low, high + 1):
                for walk, end in small.walks(here, link.arrow, length):
                    if ids.get(link.to, end) == end:
                        mine = {link.name: walk if link.lengths else walk[0]} if link.name else {}
                        yield from (mine | rest for rest in onward(end, links[1:]))

        starts = [ids[self.start]] if self.start else [v["id"] for v in small.vertices]
        return [found for start in starts for found in onward(start, self.links)]


def random_pattern(rng):
    edge_names, chains, room = iter("efghijkl"), [], 4
    while room > 0 and (not chains or rng.random() < 0.6):
        negated, links = rng.random() < 0.3, []
        for _ in range(rng.choice([1, 1, 2] if negated else [0, 1, 1, 1, 2, 2])):
            lengths = rng.choice([None, None, None, None, (2, 2), (1, 2)])
            name = next(edge_names) if not negated and rng.random() < 0.5 else ""
            links.append(
                Link(name, rng.choice([">", ">", "<", ""]), lengths, rng.choice([*"abc", ""]))
            )
            room -= 2 if lengths else 1
        is_named = any(link.name or link.to for link in links)
        chains.append(Chain(rng.choice([*"abc", *[""] * is_named]), links, negated))
        room -= not links
    return chains


def motif_rows(small, chains):
    names = {name for c in chains for name in [c.start, *(link.to for link in c.links)] if name}
    for chosen in itertools.product(small.vertices, repeat=len(names)):
        row = dict(zip(names, chosen, strict=True))
        ids = {name: vertex["id"] for name, vertex in row.items()}
        if not any(chain.matches(small, ids) for chain in chains if chain.negated):
            found = (chain.matches(small, ids) for chain in chains if not chain.negated)
            for parts in itertools.product(*found):
                yield row | {name: edge for part in parts for name, edge in part.items()}


def path_rows(small, is_first, is_last, may_follow):
    by_id = {vertex["id"]: vertex for vertex in small.vertices}
    walks = [[vertex] for vertex in small.vertices if is_first(vertex)]
    for length in range(len(by_id)):
        if arrived := [walk for walk in walks if is_last(walk[-1])]:
            inner = [name for at in range(length) for name in (f"v{at}", f"e{at}")][1:]
            return [
                {"from": walk[0], **dict(zip(inner, walk[1:], strict=False)), "to": walk[-1]}
                for walk in arrived
            ]
        walks = [
            [*walk, edge, by_id[end]]
            for walk in walks
            for edge, end in small.steps(walk[-1]["id"], ">")
            if may_follow(edge) and by_id[end] not in walk
        ]
    return []


def bag(rows):
    return Counter(json.dumps(row, sort_keys=True) for row in rows)
