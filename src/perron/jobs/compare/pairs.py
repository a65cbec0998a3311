"""The two sides of a comparison, lined up by id."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.jobs.compare.sides import Side
from perron.model.arrays import Array, is_number, is_text, to_numpy
from perron.model.errors import InputError
from perron.model.text import quoted

ORDER, HIDDEN = '"size" DESC, "number"', ("size", "number")


class Compared(NamedTuple):
    change: pa.Array  # for each of the paired ids
    facts: dict[str, Any]
    sentences: list[str]


@dataclass
class Paired:
    """Every id of either side, in order. Each list has an item for A and one for B."""

    ids: pa.Array
    values: list[pa.Array]  # null where a side lacks the id
    present: list[Array]
    is_ascending: bool  # the lowest score takes the first place
    places: list[Array] = field(default_factory=list)  # for the comparison to fill in

    @property
    def shared(self) -> Array:
        both: Array = self.present[0] & self.present[1]
        return both

    def table(self, found: Compared) -> pa.Table:
        """In ORDER, the biggest mover is first; those who came, and who went, follow by place."""
        (in_a, in_b), (place_a, place_b) = self.present, self.places
        columns = {"id": self.ids, "a": self.values[0], "b": self.values[1], "change": found.change}
        columns["place_a"] = pa.array(place_a, pa.int64(), mask=~in_a)
        columns["place_b"] = pa.array(place_b, pa.int64(), mask=~in_b)
        size = np.abs(to_numpy(pc.fill_null(found.change, 0)).astype(float))
        last = -1 - np.where(in_b, place_b, place_a + len(self.ids))
        columns |= {"size": np.where(self.shared, size, last), "number": np.arange(len(size))}
        return pa.table(columns)


def first_rows(places: Array, among: Array, count: int) -> Array:
    """The best placed of some rows, ties by id."""
    rows = np.flatnonzero(among)
    if len(rows) > count:
        rows = rows[places[rows] <= np.partition(places[rows], count)[count]]
    return rows[np.argsort(places[rows], kind="stable")[:count]]


def pair(sides: list[Side], is_labels: bool) -> Paired:
    own = _alike([side.ids for side in sides])
    ids, numbers = _numbered(pa.concat_arrays(own))
    parts, values, present = np.split(numbers, [len(own[0])]), [], []
    for side, places in zip(sides, parts, strict=True):
        rows = np.full(len(ids), -1)
        rows[places] = np.arange(len(places))
        if np.count_nonzero(rows >= 0) < len(places):
            raise InputError(
                f"{side.name} has the {quoted(side.id)} "
                f"{quoted(ids[np.bincount(places).argmax()].as_py())} more than once. "
                "Keep one row for each id, or name another column with --id."
            )
        column = side.values if is_labels else _numbers(side)
        values.append(column.take(pa.array(rows, mask=rows < 0)))
        present.append(rows >= 0)
    is_ascending = all(side.column.casefold() == "distance" for side in sides)
    return Paired(ids, values, present, is_ascending)


def _numbered(ids: pa.Array) -> tuple[pa.Array, Array]:
    """The distinct ids in order, and the place of each given one among them."""
    if ids.type == pa.int64():
        distinct, places = np.unique(to_numpy(ids), return_inverse=True)
        return pa.array(distinct), places
    encoded = ids.dictionary_encode()
    order = to_numpy(pc.sort_indices(encoded.dictionary))
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.arange(len(order))
    return encoded.dictionary.take(order), numbers[to_numpy(encoded.indices)]


def _numbers(side: Side) -> pa.Array:
    values = side.values
    if pa.types.is_integer(values.type) and np.abs(to_numpy(values) * 1.0).max(initial=0) < 2**62:
        return values.cast(pa.int64())
    try:
        if is_number(values.type) or is_text(values.type) or not len(values):
            return values.cast(pa.float64(), safe=False)  # text may spell Infinity
        cause = f"it holds {values.type}"
    except pa.ArrowException as error:
        cause = str(error)
    raise InputError(
        f"{quoted(side.column)} of {side.name} is not all numbers ({cause}). "
        "Correct it, or if the values name groups, give --labels."
    )


def _alike(ids: list[pa.Array]) -> list[pa.Array]:
    """One file's 7 is the other's '7' or 7.0, but not its '007'."""
    for at, part in enumerate(ids):
        if is_number(part.type) or not len(part):
            with suppress(pa.ArrowException):
                ids[at] = part.cast(pa.int64())
    if ids[0].type == ids[1].type != pa.string_view():
        return ids
    return [part.cast(pa.large_string()) for part in ids]
