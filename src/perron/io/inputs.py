"""An input whose layout is settled, ready to be read."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from perron.engines.native.threads import Threads
from perron.io.batch import Batch, Tally
from perron.io.columns import Picks
from perron.io.options import ReadOptions, Wanted
from perron.io.text.values import attribute_type, unclear_separator
from perron.model.arrays import is_number
from perron.model.errors import InputError, warn
from perron.model.text import counted, quoted

UNLISTED_KEY = "unlisted key"  # a trait of JSON Lines
Traits = dict[str, dict[str, tuple[str, str]]]  # by column, each with its first place and value


class ReadAgain(Exception):  # noqa: N818
    """Rows far down overturned what the sample had settled. `rewind` every input, and load anew."""


@dataclass
class Account:
    """What reading met, over all of an input's files."""

    skip_bad_rows: bool
    total: Tally = field(default_factory=Tally)
    traits: Traits = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)  # a skipped row of each kind
    has_warned: bool = False  # of skipped rows

    def check(self, name: str, tally: Tally, unit: str = "line") -> None:
        """Stop at the first fault in a file's tally so far."""
        bad_row = None if self.skip_bad_rows else tally.bad_row
        if faults := [fault for fault in (tally.fatal, bad_row) if fault]:
            line, cause = min(faults)
            skip = "" if min(faults) == tally.fatal else "; --skip-bad-rows skips such rows"
            raise InputError(f"{name}, {unit} {line}: {cause}{skip}.")

    def add(self, name: str, tally: Tally, unit: str = "line") -> None:
        """Take in the tally of a whole file."""
        self.check(name, tally, unit)
        if tally.bad_row and not self.has_warned:
            self.has_warned = True
            line, cause = tally.bad_row
            skipped = counted(tally.counts["skipped"], "bad row")
            warn(
                f"Skipped {skipped} of {name}. The first is {unit} {line}: {cause.split('. ')[0]}."
            )
        for column, traits in tally.traits.items():
            for trait, (line, value) in traits.items():
                seen = self.traits.setdefault(column, {})
                seen.setdefault(trait, (f"{name}, {unit} {line}", value))
        for kind, (line, cause) in tally.examples.items():
            self.examples.setdefault(kind, f"{name}, {unit} {line}: {cause.split('. ')[0]}")
        self.total.extend(tally)


class Input(ABC):
    def __init__(self, names: list[str], wanted: Wanted, options: ReadOptions) -> None:
        self.names, self.wanted, self.options = names, wanted, options
        self.account = Account(options.skip_bad_rows)
        self.columns: dict[str, pa.DataType | None] = {}  # None: text whose type is still open
        self.format: str | None = None  # of files
        self.picks: dict[str, Picks] = {}  # by file, where the columns were a matter of choice
        self.weight: str | None = None
        self.unused_weight: str | None = None
        self.directed: bool | None = None
        self.labels: list[str] = []  # vertex attributes that a table for people shows unasked
        self.numbered_vertices: int | None = None
        self.doubted_row: tuple[str, ...] = ()
        self.lists_both_ways = False  # an undirected edge may be listed at each of its ends

    @property
    def ids(self) -> list[str]:
        return [role.name for role in self.wanted.ids]

    @property
    def attributes(self) -> list[str]:
        """Every column but the ids; the weight is one."""
        return [name for name in self.columns if name not in self.ids]

    @abstractmethod
    def expected_rows(self) -> int:
        """An estimate that costs next to nothing."""

    @abstractmethod
    def batches(self, threads: Threads) -> Iterator[Batch]:
        """Read everything in this process, in order, and fill in the account."""

    def rewind(self) -> None:
        """Forget the rows that were read."""
        self.account = Account(self.options.skip_bad_rows, has_warned=self.account.has_warned)

    def final_types(self) -> dict[str, pa.DataType]:
        """The attributes' types. Call it once, when everything has been read."""
        traits = self.account.traits
        for column, seen in traits.items():
            if UNLISTED_KEY in seen:
                place, key = seen[UNLISTED_KEY]
                warn(f"{place}: left out the key {quoted(key)}, which the first rows do not have.")
            elif "text" not in seen and (trait := unclear_separator(seen)):
                place, value = seen[trait]
                doubt = f"{place}: {quoted(value)} could be a decimal or a number of thousands."
                if column == self.weight:
                    raise InputError(
                        f"{doubt} Write weights with a decimal point and no thousands separator."
                    )
                warn(f"{doubt} The column {quoted(column)} is kept as text.")
        return {
            name: self.columns[name] or attribute_type(traits.get(name, ()))
            for name in self.attributes
        }


def common_id_type(kinds: Iterable[pa.DataType]) -> pa.DataType:
    """Ids keep their type. Integers of several widths are int64, and other mixtures are text."""
    distinct = set(kinds)
    if len(distinct) == 1:
        return distinct.pop()
    if all(map(pa.types.is_integer, distinct)):
        return pa.uint64() if pa.uint64() in distinct else pa.int64()
    if all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in distinct):
        return pa.float64()
    times = {kind for kind in distinct if pa.types.is_temporal(kind)}
    scales = {getattr(kind, "scale", 0) for kind in distinct if is_number(kind)}
    if len(times) > 1 or len(scales) > 1:
        names = " and ".join(sorted(map(str, distinct)))
        warn(
            f"The ids are of the types {names}, so they become text, in which equal values may "
            "differ. Give every id column one type."
        )
    return pa.string()


def check_integers_fit(kind: pa.DataType, low: float, high: float) -> None:
    """Refuse integer ids from `low` to `high` that the ids' common type would change."""
    if kind == pa.uint64() and low < 0:
        raise InputError("Some ids are unsigned and others negative. Give them all as text.")
    if kind == pa.float64() and max(-low, high) >= 2**53:
        raise InputError(
            "Some ids are floats, and others integers too long for a float. "
            "Give every id column one type."
        )
