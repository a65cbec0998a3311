"""A record's findings, whatever the job, as tables: its totals, its lists and its data problems."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

from perron.model.heat_map import HeatMap
from perron.model.record import RunRecord
from perron.model.text import cell

Rows = list[dict[str, Any]]
_MOST_ROWS, _MOST_EXAMPLES = 30, 5


class Problem(TypedDict):
    count: int
    examples: list[Any]


class Drawn(TypedDict, total=False):
    """The findings whose shape a page relies on."""

    heat_map: HeatMap | None
    problems: dict[str, Problem]
    tree: list[str]


def problems(run: RunRecord) -> Rows | None:
    """A row for each kind that was met; None if the job looks for none."""
    if (found := run["findings"].get("problems")) is None:
        return None
    return [
        {
            "problem": _words(kind),
            "count": problem["count"],
            "examples": list(map(_example, problem["examples"][:_MOST_EXAMPLES])),
        }
        for kind, problem in found.items()
        if problem["count"]
    ]


def modularity_by_level(run: RunRecord) -> dict[str, float]:
    levels: Any = run["findings"].get("levels")
    rows = levels if _is_table(levels) else []
    return {
        _words(row.get("level")): row["modularity"]
        for row in rows
        if isinstance(row.get("modularity"), float)
    }


def totals(run: RunRecord) -> list[tuple[str, str]]:
    """What was read, and each finding that is one value."""
    loading = {f"input {kind}": count for kind, count in run["graph"]["loading"].items() if count}
    return [
        (name, _total(value))
        for name, value in _leaves(loading | _others(run))
        if value is not None and not _is_table(value)
    ]


def tables(run: RunRecord) -> list[tuple[str, Rows]]:
    """Each finding that is a list of rows, such as a model's coefficients."""
    return [
        (
            name.capitalize()
            + f" (first {_MOST_ROWS} of {len(rows):,})" * (len(rows) > _MOST_ROWS),
            rows[:_MOST_ROWS],
        )
        for name, rows in _leaves(_others(run))
        if _is_table(rows) and rows
    ]


def _total(value: Any) -> str:
    if isinstance(value, list):  # the rows of a matrix are set apart by semicolons
        return ("; " if value and isinstance(value[0], list) else ", ").join(map(_item, value))
    return f"{value:,}" if type(value) is int else cell(value)


def _item(value: Any) -> str:
    return " ".join(map(cell, value)) if isinstance(value, list) else cell(value)


def _others(run: RunRecord) -> dict[str, Any]:
    return {k: v for k, v in run["findings"].items() if k not in Drawn.__annotations__}


def _leaves(facts: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in facts.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{_words(name)}: ")
        else:
            # Only the first level of names is Perron's; below it they may be the user's.
            yield f"{prefix}{name}" if prefix else _words(name), value


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)


def _words(name: str) -> str:
    return str(name).replace("_", " ")


def _example(example: Any) -> str:
    if isinstance(example, dict):
        return ", ".join(f"{k} = {_exact(v)}" for k, v in example.items() if v is not None)
    return _exact(example)


def _exact(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else cell(value)
