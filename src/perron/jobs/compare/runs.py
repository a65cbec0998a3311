"""What two run records add to a comparison: how the runs differ, and what their bounds explain."""

import math
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.jobs.compare.pairs import Paired
from perron.jobs.compare.sides import Side
from perron.model.arrays import to_numpy
from perron.model.errors import InputError
from perron.model.record import RunRecord
from perron.model.text import cell, counted, quoted
from perron.run.proof import rounded_up


def explained(sides: list[Side], scores: Paired | None) -> tuple[dict[str, Any], list[str]]:
    first, second = (side.record for side in sides)
    if first is None or second is None:
        return {}, []
    a, b = _settings(first), _settings(second)
    if a.get("weight") != b.get("weight"):  # which says more
        del a["weighted"], b["weighted"]
    differences = [
        {"setting": name, "a": a.get(name), "b": b.get(name)}
        for name in a | b
        if a.get(name) != b.get(name)
    ]
    facts: dict[str, Any] = {"differences": differences}
    told = [f"{d['setting']} ({_shown(d['a'])} against {_shown(d['b'])})" for d in differences]
    sentences = [
        f"The runs differ in {', '.join(told)}."
        if told
        else "The runs have the same parameters, and graphs of the same size."
    ]
    if scores is None:
        return facts, sentences
    errors = [_largest_error(side) for side in sides]
    if errors[0] is None or errors[1] is None:
        return facts, sentences
    margin = errors[0] + errors[1]
    x, y = (to_numpy(values.filter(scores.shared)) * 1.0 for values in scores.values)
    beyond, inside = int(np.count_nonzero(abs(y - x) > margin)), int((abs(y - x) <= margin).sum())
    facts |= {"error_margin": margin, "beyond_margin": beyond, "inside_margin": inside}
    allowed = f"The runs' error bounds allow a score to differ by {rounded_up(margin)}"
    if not beyond:
        sentences.append(f"{allowed}, and every difference lies inside that.")
    elif not inside:
        sentences.append(f"{allowed}, and every difference is larger.")
    else:
        sentences.append(
            f"{allowed}. The change is larger in the first {counted(beyond, 'row')}, and inside "
            f"that in the other {inside:,}."
        )
    return facts, sentences


def _settings(run: RunRecord) -> dict[str, Any]:
    graph = run["graph"]
    taken = graph.get("taken")
    return {
        "algorithm": run["algorithm"],
        **run["parameters"],
        **({} if taken is None else taken["options"]),
        **{name: dict(graph)[name] for name in ("directed", "weighted", "vertices", "edges")},
        "engine": run["engine"],
        "release": run["perron"],
    }


def _shown(value: Any) -> str:
    return "unset" if value is None else f"{value:,}" if type(value) is int else cell(value)[:40]


def _largest_error(side: Side) -> float | None:
    """That any one score may have. A bound is that of the algorithm's first column."""
    run = side.record
    assert run is not None
    best = run["top"][0] if run["top"] else {}
    if run["error_bound"] is None or list(best)[:2] != ["id", _own_name(side, best)]:
        return None
    score = best[list(best)[1]]
    _check_belongs(side, best["id"], score)
    if run["algorithm"] == "pagerank":  # a share of the total rank
        given = run["parameters"]
        is_one = given.get("convention") == "standard" or given.get("personalize")
        return run["error_bound"] * (1 if is_one else run["graph"]["vertices"] or 0)
    return float(run["error_bound"] * (score if run["algorithm"] == "katz" else 1))


def _own_name(side: Side, row: dict[str, Any]) -> str | None:
    return next((name for name in row if name.casefold() == side.column.casefold()), None)


def _check_belongs(side: Side, id: Any, score: float) -> None:
    """Swapped or stale records would lend their bounds to other numbers."""
    found = side.values.filter(pc.equal(side.ids.cast(pa.string()), str(id))).to_pylist()
    if found and not math.isclose(float(found[0]), score, rel_tol=1e-9):
        raise InputError(
            f"The record of {side.letter} gives {quoted(id)} the score {score!r}, and {side.name} "
            f"has {found[0]!r}. Give the record of the run that wrote it."
        )
