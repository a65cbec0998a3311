"""Which column is which."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from perron.io.options import Role, Wanted
from perron.model.errors import InputError, warn
from perron.model.text import counted, listed, quoted

HEAD_ROWS = 200
Peek = Callable[[], Iterable[Sequence[object]]]  # a table's first rows, which may cost a job


@dataclass(frozen=True)
class Picks:
    """Output column names, each with its position in the input."""

    ids: dict[str, int]
    weight: dict[str, int]  # one entry, or none
    attributes: dict[str, int]
    unused_weight: str | None = None
    id_names: tuple[str, ...] = ()  # as the input calls them

    @property
    def weight_name(self) -> str | None:
        return next(iter(self.weight), None)

    @property
    def required(self) -> dict[str, int]:
        return self.ids | self.weight

    @property
    def all(self) -> dict[str, int]:
        return self.required | self.attributes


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
    found = {role.name: _find(role, names, place) for role in wanted.roles}
    if first:
        found |= _ids_named_alike(names, wanted, first)
    ids = _with_defaults(wanted, found, names, place, start)
    if wanted.is_edges and found["src"] is None and len(names) > ids["dst"] + 1:
        _warn_of_row_numbers(names[ids["src"]], place)
    weight = {}
    if (index := found.get("weight")) is not None:
        weight[(first and first.weight_name) or free_name(names[index] or "weight", ids)] = index
    required = ids | weight
    if len(set(required.values())) < len(required):
        raise InputError(f"--src, --dst and --weight must be different columns of {place}.")
    others: dict[str, int] = {}
    spelt = {fold(name): name for name in spellings}
    for index, name in enumerate(names):
        if index not in required.values():
            free = free_name(name or f"column{index + 1}", required | others)
            others[spelt.get(fold(free), free)] = index
    unused = next((name for name in others if fold(name) == "weight" and not weight), None)
    id_names = tuple(names[index] for index in ids.values())
    return Picks(ids, weight, others if wanted.attributes else {}, unused, id_names)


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
                f"{place} is partitioned by {quoted(min(moved))}, and columns in folder names are "
                "not read. Save the table without partitioning it by that column."
            )


def _warn_of_row_numbers(name: str, place: str) -> None:
    if fold(name) in ("id", "index", "row", "unnamed: 0"):
        warn(
            f"The column {quoted(name)} of {place} was read as the source. "
            "If it only numbers the rows, give --src and --dst."
        )


def _accepted_names(role: Role) -> set[str]:
    if role.given is None:
        return set(role.known)
    return set() if role.given_name is None else {fold(role.given_name)}


def _find(role: Role, names: Sequence[str], place: str) -> int | None:
    if role.position is not None:
        if not 1 <= role.position <= len(names):
            raise InputError(
                f"--{role.name} {role.position} is not a column of {place}, which has "
                f"{counted(len(names), 'column')}. Positions start at 1."
            )
        return role.position - 1
    given, accepted = role.given_name, _accepted_names(role)
    matches = [i for i, name in enumerate(names) if given and name == given] or [
        i for i, name in enumerate(names) if fold(name) in accepted
    ]
    if len(matches) > 1:
        remedy = "Rename one" if role.name == "id" else f"Give its position with --{role.name}"
        raise InputError(
            f"{place} has several columns that could be {role.name}: "
            f"{listed(names[i] for i in matches)}. {remedy}."
        )
    if given is not None and not matches:
        real = f"Its columns are {listed(names)}."
        if not any(names):
            real = f"It has no header: give a position from 1 to {len(names)}."
        raise InputError(f"{place} has no column {quoted(given)} for --{role.name}. {real}")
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
