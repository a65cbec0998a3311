"""A record's findings, whatever the job, as tables: its totals, its lists and its data problems."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypedDict

from perron.model.heat_map import HeatMap
from perron.model.record import RunRecord
from perron.model.text import cell, duration, size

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


def proven_places(run: RunRecord) -> int | None:
    proven = run["findings"].get("proven_places")
    return proven if isinstance(proven, int) else None


def largest_groups(run: RunRecord) -> Rows:
    """Components or communities, each with its label first."""
    found: Any = run["findings"].get("largest")
    rows, total = [], run["graph"]["vertices"]
    for group in found if _is_table(found) and total else []:
        count = group.get("size", group.get("vertices"))
        others = [(_words(k), v) for k, v in group.items() if k not in ("size", "vertices")]
        if not isinstance(count, int) or not others or not total:
            return []
        # Rounded down, so that 100% means all.
        sizes = {"vertices": count, "% of all": 1000 * count // total / 10}
        rows.append(dict(others[:1]) | sizes | dict(others[1:]))
    return _flat(rows)


def iterations(run: RunRecord) -> Rows:
    """On Spark, what each one cost. What was never measured has no column."""
    columns: dict[str, tuple[str, Callable[[Any], str]]] = {
        "iteration": ("index", str),
        "time": ("seconds", duration),
        "change": ("change", lambda value: f"{value:,.0f}" if value >= 100 else f"{value:.3g}"),
        "shuffle read": ("shuffle_read_bytes", size),
        "shuffle write": ("shuffle_write_bytes", size),
        "broadcast": ("broadcast_bytes", size),
        "collected": ("collected_bytes", size),
        "stored": ("stored_bytes", size),
        "spill": ("spill_bytes", size),
        "task skew": ("task_skew", "{:.2f}".format),
    }
    rounds: list[Any] = run["iterations"] if run["cluster"] else []
    kept = {n: c for n, c in columns.items() if any(each[c[0]] is not None for each in rounds)}
    return [
        {name: "" if each[key] is None else show(each[key]) for name, (key, show) in kept.items()}
        for each in rounds
    ]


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
            _flat(rows[:_MOST_ROWS]),
        )
        for name, rows in _leaves(_others(run))
        if _is_table(rows) and rows
    ]


def _flat(rows: Rows) -> Rows:
    return [{k: _total(v) if isinstance(v, list) else v for k, v in row.items()} for row in rows]


def _total(value: Any) -> str:
    if isinstance(value, list):  # the rows of a matrix are set apart by semicolons
        return ("; " if value and isinstance(value[0], list) else ", ").join(map(_item, value))
    return f"{value:,}" if type(value) is int else cell(value)


def _item(value: Any) -> str:
    return " ".join(map(cell, value)) if isinstance(value, list) else cell(value)


def _others(run: RunRecord) -> dict[str, Any]:
    shown = [*Drawn.__annotations__, *["largest"] * bool(largest_groups(run))]
    return {k: v for k, v in run["findings"].items() if k not in shown}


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
