"""The columns that a caller asks of a table, and where they are in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from perron.io.columns import fold, free_name, one_column
from perron.io.options import Role
from perron.model.errors import InputError, warn
from perron.model.text import counted, listed, quoted


@dataclass(frozen=True)
class Column:
    """A column to read. Its empty cells are null, and so is all of it if it is absent."""

    name: str
    known_names: Sequence[str] = ()  # besides `name`, in any case; the earliest that occurs wins
    given: str | int | None = None  # the user's choice: a name, or a position from 1
    option: str | None = None  # what gives that choice, such as '--lat'
    kind: Literal["text", "number", "boolean", "time"] = "text"
    required: bool = True  # the column must exist
    default_position: int | None = None  # from 1, where the header does not name it
    low: float | None = None
    high: float | None = None

    @property
    def role(self) -> Role:
        names = (self.name, *self.known_names)
        known = self.known_names if self.name in self.known_names else names
        return Role(self.name, tuple(map(fold, known)), self.given)

    def places_in(self, names: Sequence[str]) -> list[int]:
        """Where a header names this column."""
        role = self.role
        if role.given_name in names:
            return [at for at, name in enumerate(names) if name == role.given_name]
        accepted = (fold(role.given_name),) if role.given_name else role.known
        for spelling in (fold, _bare):
            for known in accepted:
                if found := [at for at, name in enumerate(names) if spelling(name) == known]:
                    return found
        return []


def _bare(name: str) -> str:
    """'On Ground' and 'x (m)' as 'onground' and 'x'."""
    return re.sub(r"\(.*\)|\[.*\]|[\s_*:-]", "", fold(name))


@dataclass(frozen=True)
class Request:
    columns: Sequence[Column] | None = None  # None: all of them
    names: Sequence[str] | None = None  # in place of a header

    def is_header(self, row: Sequence[str]) -> bool:
        """Whether a row has the names that were asked for, or at least two of them."""
        if self.names and [fold(cell) for cell in row if cell] == list(map(fold, self.names)):
            return True
        columns = self.columns or ()
        named = [column for column in columns if column.places_in(row)]
        return bool(named) and len(named) >= min(2, len(columns))

    def pick(self, names: Sequence[str], place: str, margin: int = 0) -> dict[str, int]:
        """Each output column's position. An unnamed column is ''; `margin` columns are empty."""
        if self.columns is None:
            picks: dict[str, int] = {}
            for at, name in enumerate(names):
                taken = [*picks] if name else [*picks, *names]
                picks[free_name(" ".join(name.splitlines()) or f"c{at + 1}", taken)] = at
            return picks
        found = {
            column.name: one_column(
                column.role, column.option, column.places_in(names), names, place
            )
            for column in self.columns
        }
        picks = {name: at for name, at in found.items() if at is not None}
        guessed = []
        for column in self.columns:
            if column.name in picks:
                continue
            at = margin + (column.default_position or 0) - 1
            fits = column.default_position and at < len(names) and at not in picks.values()
            if fits and (not any(names) or self._header_is_plain(names, found, margin)):
                picks[column.name] = at
                guessed.append(column)
            elif column.required:
                remedy = f"Give {column.option}" if column.option else "Name it in a header"
                raise InputError(
                    f"{place} has no column {quoted(column.name)}. {_describe(names)} {remedy}."
                )
        if len(set(picks.values())) < len(picks):
            twins = [name for name, at in picks.items() if [*picks.values()].count(at) > 1]
            raise InputError(f"{listed(twins)} must be different columns of {place}.")
        if guessed and len(names) - margin > len(picks):
            guess = " and ".join(f"column {picks[c.name] + 1} as {c.name}" for c in guessed)
            options = " and ".join(column.option or column.name for column in guessed)
            warn(f"In {place}, took {guess}. {_describe(names)} To choose, give {options}.")
        return {column.name: picks[column.name] for column in self.columns if column.name in picks}

    def _header_is_plain(
        self, names: Sequence[str], found: dict[str, int | None], margin: int
    ) -> bool:
        """Under unknown names, positions are trusted only if no other column could be meant."""
        placed = {c.name: c.default_position for c in self.columns or () if c.default_position}
        in_place = all(found[name] in (None, margin + at - 1) for name, at in placed.items())
        return in_place and len(names) - margin == len(placed)


def _describe(names: Sequence[str]) -> str:
    if any(names):
        return f"Its columns are {listed(names)}."
    return f"It has {counted(len(names), 'column')} and no header."
