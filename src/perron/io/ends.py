"""The names that people and their tools give to an edge's ends, and what tells ids from values."""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

Head = Sequence[Sequence[str]]  # a table's first rows, as text

TOTALS = ("Total", "Totals", "TOTAL", "Total:", "total", "Grand Total", "Grand total", "Sum")
TOTAL_ROW = "total row"  # the trait of a row that has one of those and no target

_PEOPLE = "user|person|author|actor|character|player|member|account"
_VERTEX = f"node|vertex|id|entity|protein|gene|word|team|page|{_PEOPLE}"
_THING = f"{_VERTEX}|name|label|key|code|station|stop|airport|city|country|address|addr|ip|host|url"
_STEM = f"(?P<before>(?:{_THING})*)(?:{{}})(?P<after>(?:{_THING})*)"
# Of each kind of pair: how its source is spelt, and its target. The groups must be the same.
_PAIRS = {
    "way": (
        _STEM.format("source|src|from|origin|orig|start|sender"),
        _STEM.format("target|tgt|dst|destination|dest|to|end|receiver|recipient"),
    ),
    "twins": (f"(v|n|(?:{_VERTEX})+)[1a]", f"(v|n|(?:{_VERTEX})+)[2b]"),
    "letters": ("u", "v"),
    "head": ("head(node|entity|)", "tail(node|entity|)"),
    "triple": ("subject", "object"),
    "cell": ("row", "col(?:umn)?"),
    "roles": ("(.{3,})(?:er|or)", "(.{3,})ee"),
    "verbs": ("(follow|cit|link)(?:er|ing)", "(follow|cit|link)ed"),
}
_EITHER_WAY = ("head", "triple", "cell", "roles", "verbs")  # usage differs on which is the source
_ROW_INDEX = re.compile(r"|unnamed: 0(\.\d+)?|__index_level_0__|\.\.\.1|edge.?id|row.?(names|num)")
_NO_END = re.compile(r"(?:.*(?:time|timestamp|date)|weight|year|month|day|type|id|)")
_VALUE = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*|\d+[-/.]\d+[-/.]\d+(?:[ T].*)?|\d+:\d\d(?::\d\d)?")


class Pair(NamedTuple):
    src: int
    dst: int
    kind: str  # of `_PAIRS`; or "span" for a bare start and end, which may be times


def plain(name: str) -> str:
    """'~from', ':START_ID(User)' and 'Source Id:long' as 'from', 'startid' and 'sourceid'."""
    name = re.sub(r"\(.*\)$", "", name.strip().casefold())
    marker = re.search(r":(start_id|end_id|id)$", name)
    return re.sub(r"[\W_]", "", marker[1] if marker else re.sub(r"(?<=\w):\w+$", "", name))


def marks_id(name: str) -> bool:
    """Gremlin's '~id', and Neo4j's 'personId:ID(Person)'."""
    return bool(re.fullmatch(r"~id|\w*:ID(?:\(.*\))?", name))


def pairs_in(names: Sequence[str]) -> list[Pair]:
    """The columns that are named as two ends, the likeliest first."""
    words = [re.sub(r"(?<=.)id$", "", plain(name)) if len(name) < 60 else "" for name in names]
    found = []
    for kind, patterns in _PAIRS.items():
        sources, targets = (
            {at: match.groups() for at, word in enumerate(words) if (match := spelt(word))}
            for spelt in (re.compile(pattern).fullmatch for pattern in patterns)
        )
        for src, stem in sources.items():
            dst = next((at for at in targets if targets[at] == stem), None)
            if dst is None or (kind == "twins" and f"{stem[0]}3" in words):
                continue
            is_span = (plain(names[src]), plain(names[dst])) == ("start", "end")
            found.append(Pair(src, dst, "span" if is_span else kind))
    return sorted(found, key=lambda pair: (pair.kind != "way", min(pair[:2])))


def are_alike(one: str, other: str) -> bool:
    """Whether two names may well stand for one kind of thing, as 'caller' and 'callee' do."""
    words = sorted(re.sub(r"id$|\d", "", plain(name)) for name in (one, other))
    return (
        max(map(len, words)) < 2
        or words[0] in words[1]
        or words[1] in words[0]
        or words[0][:3] == words[1][:3]
        or words[0][-4:] == words[1][-4:]
        or bool({"parent", "child", "left", "first", "friend", "neighbor", "manager"} & set(words))
        or bool(pairs_in([one, other]))
    )


def is_row_index(name: str) -> bool:
    """By a name that only a tool would give it."""
    return bool(_ROW_INDEX.fullmatch(name.strip().casefold()))


def cells_in(head: Head, at: int) -> list[str]:
    return [row[at] for row in head if at < len(row) and row[at]]


def counts_rows(head: Head, at: int) -> bool:
    cells = cells_in(head, at)
    return any(cells == [str(n) for n in range(first, len(head) + first)] for first in (0, 1))


def holds_ids(head: Head, at: int) -> bool:
    """Not fractions, dates or times."""
    return not any(map(_VALUE.fullmatch, cells_in(head, at)))


def shared_ids(head: Head, one: int, other: int) -> set[str]:
    """The two ends of a graph share ids: some source is also a target."""
    if not (holds_ids(head, one) and holds_ids(head, other)):
        return set()
    return set(cells_in(head, one)) & set(cells_in(head, other))


def shared_words(head: Head, one: int, other: int) -> set[str]:
    """Unlike small numbers, words are seldom shared by chance."""
    return {cell for cell in shared_ids(head, one, other) if not re.fullmatch(r"[-+\d.]+", cell)}


def choose_pair(
    pairs: list[Pair], names: Sequence[str], start: int, head: Head
) -> tuple[Pair | None, Pair | None]:
    """The pair to take in place of the two columns at `start`; and one that was passed over.

    A pair further right may be attributes, as in 'caller,callee,start,end'. So it is taken only
    if those two columns are unlikely ends.
    """
    usual = (start, start + 1)
    pairs = [
        pair
        for pair in pairs
        if pair.kind == "way" or len(names) == 2 or all(holds_ids(head, at) for at in pair[:2])
    ]
    for pair in pairs:
        if pair[:2] in permutations(usual) and (pair.kind != "span" or pair is pairs[0]):
            return (Pair(*usual, pair.kind) if pair.kind in _EITHER_WAY else pair), None
    if not pairs:
        return None, None
    pair = pairs[0]
    if min(pair[:2]) in usual:
        return pair, None
    if shared_words(head, *usual):
        return None, pair
    unlikely = any(_NO_END.fullmatch(plain(names[at])) or not holds_ids(head, at) for at in usual)
    linked = pair.kind != "span" and shared_ids(head, *pair[:2]) and not shared_ids(head, *usual)
    return (pair, None) if pair.kind == "way" or unlikely or linked else (None, pair)
