"""A model's findings as tables for a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

from perron.io.columns import free_name
from perron.model.record import RunRecord
from perron.model.text import cell, printable, table_lines

_MOST_CLASSES = 30
_HEADINGS = {"rmse": "RMSE", "mse": "MSE", "r2": "R²"}


def report_lines(record: RunRecord) -> list[str]:
    lines = list(map(printable, record["summary"]))
    for title, body in _sections(record["findings"]):
        lines += ["", title, *body]
    return lines


def _sections(findings: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    if "tuning" in findings:
        yield "Cross-validation", _records(findings["tuning"])
    if "train" in findings:
        sides = {"train": "training", "test": "held out", "baseline": "held out, naive baseline"}
        measures = list(findings["train"])
        rows = [
            [words, *(findings[side][name] for name in measures)]
            for side, words in sides.items()
            if findings[side]
        ]
        yield "Fit", _table(["rows", *(_HEADINGS.get(name, name) for name in measures)], rows)
    if "coefficients" in findings:
        intercept = {"feature": "(intercept)", "coefficient": findings["intercept"]}
        yield "Coefficients", _records([intercept, *findings["coefficients"]])
    if "confusion" in findings:
        classes = findings["classes"]
        rows = [[name, *row] for name, row in zip(classes, findings["confusion"], strict=True)]
        matrix = [f"{len(classes):,} classes are too many to show. --record FILE.json has them."]
        if len(classes) <= _MOST_CLASSES:
            matrix = _table(["actual \\ predicted", *classes], rows)
        yield (
            f"Confusion matrix of the {'held-out' if findings['test'] else 'training'} rows",
            matrix,
        )
        yield "Importances", _records(findings["importances"])
        yield "Tree", list(map(printable, findings["tree"]))
    for each in findings.get("clusterings", ()):
        groups = enumerate(zip(each["sizes"], each["centres"], strict=True))
        rows = [[number, size, *centre] for number, (size, centre) in groups]
        yield (
            f"Centres for K = {each['k']}",
            _table(["cluster", "size", *findings["features"]], rows),
        )
    if top := findings.get("top_items"):
        title = "Top items not yet rated"
        if len(top) < findings["users"]:
            title += f", for {len(top):,} of {findings['users']:,} users (see --recommendations)"
        rows = [[each["user"], ", ".join(map(cell, each["items"]))] for each in top]
        yield title, _table(["user", "items"], rows)


def _records(records: Sequence[dict[str, Any]]) -> list[str]:
    return table_lines(list(records[0]), records)


def _table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[str]:
    names: list[str] = []
    for heading in headings:
        names.append(free_name(heading, names) if heading in names else heading)
    return table_lines(names, [dict(zip(names, row, strict=True)) for row in rows])
