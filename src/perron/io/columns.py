"""Which column is which."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Literal

from perron.io import ends
from perron.io.options import Role, Wanted
from perron.model.errors import InputError
from perron.model.text import counted, listed, quoted

HEAD_ROWS = 200
Peek = Callable[[], Iterable[Sequence[object]]]  # a table's first rows, which may cost a job
DIRECTIONS = ("directed", "undirected")  # the values of Gephi's Type column
_OPERATOR = re.compile(r"[-+*/%(<>=.]|(?i:^case )")


@dataclass(frozen=True)
class Picks:
    """Output column names, each with its position in the input."""

    ids: dict[str, int]
    weight: dict[str, int]  # one entry, or none
    attributes: dict[str, int]
    unused_weight: str | None = None
    id_names: tuple[str, ...] = ()  # as the input calls them
    names: tuple[str, ...] = ()  # of all its columns
    basis: Literal["option", "name", "position"] = "position"  # of the choice of ids
    rival: tuple[int, int] | None = None  # columns named like ends, and yet not taken
    direction: str | None = None  # the attribute that says which edges are directed
    head: ends.Head = field(default=(), compare=False)  # the first rows, if they were looked at
    first_line: int = 1  # of the first of those, in text
    is_header_doubted: bool = False  # its names could also be ids

    @property
    def weight_name(self) -> str | None:
        return next(iter(self.weight), None)

    @property
    def required(self) -> dict[str, int]:
        return self.ids | self.weight

    @property
    def all(self) -> dict[str, int]:
        return self.required | self.attributes

    def had_choice(self, wanted: Wanted) -> bool:
        """Whether other ends could have been taken: they were not given, or named as usual."""
        named = zip(wanted.ids, self.id_names, strict=True)
        is_clear = all(role.given is not None or fold(name) in role.known for role, name in named)
        return not is_clear and (len(self.names) > 2 or any(self.names))


def fold(name: str) -> str:
    return name.strip().casefold()


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, numbered if need be. SQL ignores letter case, so this does too."""
    used = {fold(other) for other in taken}
    candidates = (name if number == 1 else f"{name}_{number}" for number in range(1, len(used) + 2))
    return next(candidate for candidate in candidates if fold(candidate) not in used)


def pick_columns(
    names: Sequence[str],
    wanted: Wanted,
    place: str,
    start: int = 0,
    first: Picks | None = None,
    spellings: Iterable[str] = (),
    peek: Peek = tuple,
) -> Picks:
    """Find the wanted columns. An unnamed one is ''; by default the ids begin at `start`.

    A later file of an input follows the `first` file's picks, and the `spellings` so far.
    """
    _refuse_partitions(names, wanted, place)
    if len(names) < len(wanted.ids):
        raise InputError(
            f"{place} has {counted(len(names), 'column')}, and an edge needs two. "
            "If its cells are separated in an unusual way, give --delimiter."
        )
    head = cache(lambda: _as_text(peek()))
    roles = [role for role in wanted.roles if role is not wanted.weight or _is_read(wanted, names)]
    found = {role.name: _find(role, names, place) for role in roles}
    basis, rival = _basis(wanted, found), None
    if wanted.is_edges:
        start = _after_index(names, start, found, head)
    if first and (alike := _ids_named_alike(names, wanted, first)):
        found, basis = found | alike, first.basis
    elif wanted.is_edges and None in (found["src"], found["dst"]):
        pair, rival = _named_pair(names, start, found, head)
        if pair:
            found, basis = found | {"src": pair.src, "dst": pair.dst}, "name"
    ids = _with_defaults(wanted, found, names, place, start)
    weight = {}
    if (index := found.get("weight")) is not None:
        weight[(first and first.weight_name) or free_name(names[index] or "weight", ids)] = index
    required = ids | weight
    if len(set(required.values())) < len(required):
        raise InputError(f"--src, --dst and --weight must be different columns of {place}.")
    others = _attributes(names, required, spellings)
    unused = next((name for name in others if ends.plain(name) == "weight"), None)
    direction = first.direction if first else _direction(others, head) if wanted.direction else None
    if not wanted.attributes:
        others = {n: at for n, at in others.items() if n == direction or wanted.mentions(n)}
    is_open = wanted.is_edges and basis == "position" and len(names) > len(required)
    return Picks(
        ids,
        weight,
        others,
        None if wanted.weight else unused,
        tuple(names[index] for index in ids.values()),
        tuple(names),
        basis,
        rival[:2] if rival else None,
        direction,
        head() if is_open else (),
    )


def is_column(weight: Role, names: Iterable[str]) -> bool:
    """What is no column's name, and has an operator in it, is an expression."""
    given = weight.given_name
    return not given or fold(given) in map(fold, names) or not _OPERATOR.search(given)


def _is_read(wanted: Wanted, names: Iterable[str]) -> bool:
    """A weight that the condition mentions is checked after it, so that `w > 0` can help."""
    assert wanted.weight
    is_tested = wanted.mentions(wanted.weight.given_name or "", in_weight=False)
    return is_column(wanted.weight, names) and not is_tested


def _as_text(rows: Iterable[Sequence[object]]) -> ends.Head:
    return [["" if cell is None else str(cell) for cell in row] for row in islice(rows, HEAD_ROWS)]


def _basis(wanted: Wanted, found: dict[str, int | None]) -> Literal["option", "name", "position"]:
    if any(role.given is not None for role in wanted.ids):
        return "option"
    return "position" if all(found[role.name] is None for role in wanted.ids) else "name"


def _after_index(
    names: Sequence[str], start: int, found: dict[str, int | None], head: Callable[[], ends.Head]
) -> int:
    """A row index is not an end."""
    taken = {index for role, index in found.items() if role in ("src", "dst")}
    least = 2 + ("weight" in found)
    while None in taken and start not in taken and len(names) - start > least and any(names):
        if not ends.may_be_row_index(names[start]):
            break
        if not (ends.is_row_index(names[start]) or ends.indexes_rows(names, start, head())):
            break
        start += 1
    return start


def _named_pair(
    names: Sequence[str], start: int, found: dict[str, int | None], head: Callable[[], ends.Head]
) -> tuple[ends.Pair | None, ends.Pair | None]:
    """Ends that are known by a less usual name than source and target; see `choose_pair`."""
    pairs = [pair for pair in ends.pairs_in(names) if found.get("weight") not in pair[:2]]
    if found["src"] is not None or found["dst"] is not None:
        partners = (pair for pair in pairs if pair.src == found["src"] or pair.dst == found["dst"])
        return next(partners, None), None
    is_plain = not pairs or len(names) == 2 or pairs[0] == (start, start + 1, "way")
    return ends.choose_pair(pairs, names, start, () if is_plain else head())


def _attributes(
    names: Sequence[str], required: dict[str, int], spellings: Iterable[str]
) -> dict[str, int]:
    others: dict[str, int] = {}
    spelt, used = {fold(name): name for name in spellings}, set(map(fold, required))
    for index, name in enumerate(names):
        if index not in required.values():
            free = name or f"column{index + 1}"
            free = free_name(free, used) if fold(free) in used else free
            others[spelt.get(fold(free), free)] = index
            used.add(fold(free))
    return others


def _direction(attributes: dict[str, int], head: Callable[[], ends.Head]) -> str | None:
    for name, at in attributes.items():
        if fold(name) == "type" and (values := set(map(fold, ends.cells_in(head(), at)))):
            return name if values <= set(DIRECTIONS) else None
    return None


def _ids_named_alike(names: Sequence[str], wanted: Wanted, first: Picks) -> dict[str, int]:
    """Below a file of fan,star, one of star,fan has its ends the other way round."""
    folded, sought = list(map(fold, names)), list(map(fold, first.id_names))
    is_clear = len(set(sought)) == len(sought) and all(n and folded.count(n) == 1 for n in sought)
    if not is_clear or any(role.position is not None for role in wanted.ids):
        return {}
    return dict(zip(first.ids, map(folded.index, sought), strict=True))


def _refuse_partitions(names: Sequence[str], wanted: Wanted, place: str) -> None:
    """Spark's partitionBy moves a column out of the files, into folders such as src=7."""
    keys = set(map(fold, re.findall(r"(?:^|[/\\])([^/\\=]+)=[^/\\]*(?=[/\\])", place)))
    for role in wanted.roles:
        accepted = _accepted_names(role)
        if (moved := keys & accepted) and accepted.isdisjoint(map(fold, names)):
            raise InputError(
                f"{place} has {quoted(min(moved))} only in a folder's name. Give the folder above "
                "that one; and if it is an id, save the table as Parquet."
            )


def _option(role: Role) -> str:
    return "--vertex-id" if role.name == "id" else f"--{role.name}"


def _accepted_names(role: Role) -> set[str]:
    if role.given is None:
        return set(role.known)
    return set() if role.given_name is None else {fold(role.given_name)}


def _find(role: Role, names: Sequence[str], place: str) -> int | None:
    given, accepted = role.given_name, _accepted_names(role)
    matches = [i for i, name in enumerate(names) if fold(name) in accepted]
    if not matches and given and (sought := ends.plain(given)) and not _OPERATOR.search(given):
        matches = [i for i, name in enumerate(names) if ends.plain(name) == sought]
    elif not matches and not given and role.name == "id":
        matches = [i for i, name in enumerate(names) if ends.marks_id(name)][:1]
    return one_column(role, _option(role), matches, names, place)


def one_column(
    role: Role, option: str | None, matches: list[int], names: Sequence[str], place: str
) -> int | None:
    """The column at the role's position, or with just its name, or else the one that matches."""
    if role.position is not None:
        if not 1 <= role.position <= len(names):
            raise InputError(
                f"{option or role.name} {role.position} is not a column of {place}, which has "
                f"{counted(len(names), 'column')}. Positions start at 1."
            )
        return role.position - 1
    given = role.given_name
    matches = [at for at, name in enumerate(names) if given and name == given] or matches
    if len(matches) > 1:
        remedy = f"Give its position with {option}" if option else "Rename one"
        raise InputError(
            f"{place} has several columns that could be {role.name}: "
            f"{listed(names[at] for at in matches)}. {remedy}."
        )
    if given is not None and not matches:
        real = f"Its columns are {listed(names)}."
        if not any(names):
            real = f"It has no header: give a position from 1 to {len(names)}."
        raise InputError(f"{place} has no column {quoted(given)} for {option or role.name}. {real}")
    return matches[0] if matches else None


def _with_defaults(
    wanted: Wanted, found: dict[str, int | None], names: Sequence[str], place: str, start: int
) -> dict[str, int]:
    """An id column that is not named is in its usual place, unless that would be a guess."""
    start = min(start, len(names) - len(wanted.ids))
    usual = {role.name: start + offset for offset, role in enumerate(wanted.ids)}
    known = {name: index for name in usual if (index := found[name]) is not None}
    missing = [name for name in usual if name not in known]
    in_place = all(index == usual[name] for name, index in known.items())
    if in_place and wanted.is_edges:
        in_place = all(fold(names[usual[name]]) != "weight" for name in missing)
    if not missing or in_place or not wanted.is_edges:
        return usual | known
    left = [index for index in range(start, len(names)) if index not in known.values()]
    if len(left) != 1 or len(missing) > 1 or fold(names[left[0]]) == "weight":
        columns = f" Its columns are {listed(names)}." if any(names) else ""
        options = " and ".join(f"--{name}" for name in missing)
        raise InputError(
            f"Cannot tell which columns of {place} hold the ids: give {options}.{columns}"
        )
    return usual | known | {missing[0]: left[0]}
