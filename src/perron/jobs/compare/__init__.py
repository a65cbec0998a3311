"""Two results, held against each other: who moved, who came and went, and what may explain it."""

from collections.abc import Iterator, Sequence
from typing import Any, Unpack

import pyarrow as pa
import pyarrow.compute as pc

from perron.io.keywords import check_keywords, layout_of, paths_of, settings_of
from perron.io.start import start_backend
from perron.io.writers import EXACT_IN_JSON
from perron.jobs.compare import labels as of_labels
from perron.jobs.compare import runs
from perron.jobs.compare import scores as of_scores
from perron.jobs.compare.pairs import HIDDEN, ORDER, Paired, first_rows, pair
from perron.jobs.compare.sides import LABEL_NAMES, CompareOptions, Side, read_side, take_columns
from perron.model.arrays import is_number
from perron.model.errors import InputError
from perron.model.record import as_data
from perron.model.text import counted, listed, quoted
from perron.run.job import Job
from perron.run.result import Result

_IDS_RECORDED, _IDS_TOLD = 30, 3


def compare(
    a: Any,
    b: Any,
    *,
    column: str | Sequence[str] | None = None,
    id: str | Sequence[str] | None = None,
    labels: bool | None = None,
    record_a: Any = None,
    record_b: Any = None,
    **options: Unpack[CompareOptions],
) -> Result:
    """Compare two runs, two dates or two tools' answers; see docs/compare.md.

    Args:
        a, b: Each a Result, a table, a file with a row for each id, or a run record.
        column: What to compare: one name, or one for each side. By default, the first column
            after the id.
        id: The column of ids, likewise. By default the one called id, node or vertex, else the
            first.
        labels: Whether the values name groups, as `community` does, or are scores. By default,
            their type and the column's name decide.
        record_a, record_b: The run records of two files, or their paths. Results have their own.
        **options: How the files are laid out, as for `read`.

    Returns:
        `id`, `a`, `b`, `change`, `place_a` and `place_b`, with the biggest mover first, and the
        ids of only one side last. For scores, `change` is b - a, and the record's `findings` hold
        `kendall_tau`. For labels it is how far the id's fellows changed, from 0 to 1, the places
        are those of its groups by size, and `findings` hold `nmi`.

    Raises:
        InputError: The column is unclear, an id repeats, or a record is of another run.

    >>> before, after = {"id": ["x", "y"], "rank": [5, 3]}, {"id": ["x", "y"], "rank": [4, 9]}
    >>> compare(before, after).top(1).to_pylist()
    [{'id': 'y', 'a': 3, 'b': 9, 'change': 6, 'place_a': 2, 'place_b': 1}]
    """
    check_keywords(options, CompareOptions)
    backend, layout = start_backend(settings_of(options)), layout_of(options)
    backend.holds_graph = True  # the rows are in memory anyway, so DuckDB needs no file
    with Job(backend, "compare", {}, [*paths_of(a), *paths_of(b)]) as job:
        with job.phase("load"):
            sides = [
                read_side(letter, source, record, named, labels, job, layout)
                for letter, source, record, named in zip(
                    "AB", (a, b), (record_a, record_b), _for_each(id, "--id"), strict=True
                )
            ]
            take_columns(sides, _for_each(column, "--column"))
        job.inputs = [file for side in sides for file in side.files]
        is_labels = _are_labels(sides) if labels is None else bool(labels)
        with job.phase("compare"):
            paired = pair(sides, is_labels)
            found = (of_labels if is_labels else of_scores).compared(paired)
            facts, sentences = _membership(paired, sides, is_labels)
            more, causes = runs.explained(sides, None if is_labels else paired)
            rows = paired.table(found)
        job.record["parameters"] = {
            "column_a": sides[0].column,
            "column_b": sides[1].column,
            "labels": is_labels,
        }
        job.record["findings"] = as_data(found.facts | facts | more)
        job.record["summary"] = [*sentences, *found.sentences, *causes]
        long_ids = ["id", *["a", "b"] * is_labels]
        long_ids = [name for name in long_ids if _has_long_integers(rows[name])]
        return job.result(job.db.load(rows), ORDER, hidden=HIDDEN, long_ids=long_ids)


def _for_each(given: str | Sequence[str] | None, option: str) -> list[str | None]:
    names: list[Any] = [given] if isinstance(given, str | int) or not given else list(given)
    if len(names) > 2:
        raise InputError(f"{option} names one column for both sides, or one for each.")
    return [str(name) if name else None for name in (names[0], names[-1])]


def _are_labels(sides: list[Side]) -> bool:
    if any(side.column.casefold() in LABEL_NAMES for side in sides):
        return True
    filled = [side for side in sides if side.values.null_count < len(side.values)]
    return bool(filled) and not any(is_number(side.values.type) for side in filled)


def _membership(
    paired: Paired, sides: list[Side], is_labels: bool
) -> tuple[dict[str, Any], list[str]]:
    shared, (in_a, in_b) = int(paired.shared.sum()), paired.present
    only = [in_a & ~in_b, in_b & ~in_a]
    counts = [int(rows.sum()) for rows in only]
    best = [
        paired.ids.take(first_rows(places, rows, _IDS_RECORDED)).to_pylist()
        for rows, places in zip(only, paired.places, strict=True)
    ]
    facts = {"shared": shared, "only_in_a": counts[0], "only_in_b": counts[1]}
    facts_of_ids = {"went": best[0] or None, "came": best[1] or None}
    what = " and ".join(f"{s.letter} is {quoted(s.column)} of {s.name}" for s in sides)
    kind = "labels" if is_labels else "scores"
    sentences = [f"{what}, taken as {kind}. They share {counted(shared, 'id')}."]
    if not shared and counts[0] and counts[1]:
        sentences[0] += f" The ids were taken from {listed(side.id for side in sides)}; see --id."
    moves = [
        f"{count:,} {verb} (only in {letter}: {listed(ids, _IDS_TOLD)})"
        for count, ids, verb, letter in zip(counts, best, ("went", "came"), "AB", strict=True)
        if count
    ]
    sentences += [f"{' and '.join(moves)}."] * bool(moves)
    return facts | facts_of_ids, [*sentences, *_caveats(sides)]


def _caveats(sides: list[Side]) -> Iterator[str]:
    for side in sides:
        if side.is_cut:
            yield (
                f"{side.letter} is a run record, which keeps only the first "
                f"{counted(len(side.ids), 'row')}. To compare every id, give the result's file."
            )
        if side.blanks:
            yield f"{side.letter} has {counted(side.blanks, 'id')} with no value, taken as absent."


def _has_long_integers(values: pa.ChunkedArray) -> bool:
    ends = pc.min_max(values).as_py().values() if pa.types.is_integer(values.type) else ()
    return any(abs(end or 0) > EXACT_IN_JSON for end in ends)
