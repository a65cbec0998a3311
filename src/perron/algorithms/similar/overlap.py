"""The measures of shared neighbours, on arrays. Each source's work is known before any is done."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from perron.algorithms.similar import kernel
from perron.algorithms.similar.question import UNIT, Question, Work
from perron.algorithms.similar.sets import Found, Part, check_scratch, sets_of, sources_of
from perron.algorithms.similar.sides import mask_of
from perron.graph.arrays.csr import Csr
from perron.graph.arrays.graph import ArrayGraph
from perron.graph.base import GraphData
from perron.model.arrays import Array
from perron.primitives.workers import Workers
from perron.run.steps import Round, Rounds, State

STEPS_A_TASK = 20_000_000
_STEPS_A_ROW = 40  # so a task's rows take a few megabytes
_STEPS_A_SECOND = 3e8  # on one thread, roughly
_MOST_ROUNDS = 200
_BYTES_PER_VERTEX, _BYTES_PER_WORKER = 56, 12
_FORMULAS = {"jaccard": kernel.JACCARD, "cosine": kernel.COSINE}


class _Network(NamedTuple):
    question: Question
    sets: Csr
    holders: Csr
    terms: Array  # what each vertex adds as a shared neighbour; 0 if it is left out
    sizes: Array
    allowed: Array


def steps(
    question: Question, data: GraphData, graph: ArrayGraph, workers: Workers, state: State | None
) -> Rounds:
    count, per_vertex = graph.vertex_count, question.per_vertex
    check_scratch(question, graph, _BYTES_PER_VERTEX + _BYTES_PER_WORKER * workers.count)
    sets, holders = (sets_of(graph, question.direction, turned) for turned in (False, True))
    degrees, sources = np.diff(holders.offsets), sources_of(question, data, sets)
    is_kept = degrees <= min(question.max_degree or count, count)
    is_shared = is_kept & (degrees > 1)
    costs = _summed(sets, degrees * is_shared)[sources]
    work = _survey(question, data, holders, degrees * is_shared, sources, int((~is_kept).sum()))
    work.warn_if_long(data, _STEPS_A_SECOND * workers.count)

    sizes = np.diff(sets.offsets) if is_kept.all() else _summed(sets, is_kept.astype(np.int64))
    terms: Array = is_shared.astype(np.int32)
    if question.measure == "adamic-adar":
        terms = (
            np.floor(1 / UNIT / np.log(np.maximum(degrees, 2)) + 0.5).astype(np.int64) * is_shared
        )
    allowed = mask_of(data, question.side)
    network = _Network(question, sets, holders, terms, sizes.astype(np.int32), allowed)
    most = np.minimum(costs, min(per_vertex or count, count))  # rows of each source
    found, done = Found(question, int(most.sum()), state), state["done"] if state else 0
    spent = np.concatenate([[0], np.cumsum(costs + _STEPS_A_ROW * most)])
    cuts = list(_cuts(spent, done))
    tasks = ((sources[a:b], costs[a:b], int(most[a:b].sum())) for a, b in pairwise([done, *cuts]))

    def so_far(done: int) -> Round:
        return Round(
            found.columns,
            {"done": done} | found.columns(),
            details=work.details(),
            stop="done" if done == len(sources) else None,
            progress=(int(spent[done]), int(spent[-1])),
        )

    yield so_far(done)
    stride = len(cuts) // _MOST_ROUNDS + 1
    for at, part in enumerate(workers.send(network)(_best, tasks), 1):
        found.add(part)
        if at % stride == 0 or at == len(cuts):
            yield so_far(cuts[at - 1])


def _summed(rows: Csr, values: Array) -> Array:
    sums = np.zeros(len(values), np.int64)
    kernel.sum_rows(rows.offsets, rows.neighbours, values, sums)
    return sums


def _survey(
    question: Question, data: GraphData, holders: Csr, degrees: Array, sources: Array, left_out: int
) -> Work:
    """Refuses all pairs if those of one hub alone are too many."""
    through = _summed(holders, np.bincount(sources, minlength=len(degrees))) * degrees
    hub = int(through.argmax()) if len(through) else 0
    work = Work(int(through.sum()), hub, int(degrees[hub : hub + 1].sum()), left_out)
    pairs = work.hub_degree * (work.hub_degree - 1) // 2
    if question.per_vertex is None and question.min_shared == 1 and pairs > question.room:
        raise question.too_many_rows(f" {work.hub_sentence(data)} It makes {pairs:,} pairs.")
    return work


def _cuts(spent: Array, done: int) -> Iterator[int]:
    """Where each task's sources end."""
    while done < len(spent) - 1:
        done = min(int(np.searchsorted(spent, spent[done] + STEPS_A_TASK)), len(spent) - 1)
        yield done


def _best(network: _Network, task: tuple[Array, Array, int]) -> Part:
    (question, sets, holders, terms, sizes, allowed), (sources, costs, most) = network, task
    ends, others, values = (
        np.empty(len(sources), np.int64),
        np.empty(most, np.int32),
        np.empty(most),
    )
    kernel.best_overlaps(
        sources,
        costs,
        sets.offsets,
        sets.neighbours,
        holders.offsets,
        holders.neighbours,
        terms,
        sizes,
        allowed,
        _FORMULAS.get(question.measure, kernel.SUM),
        min(question.per_vertex or 0, len(terms)),
        question.unlinked,
        min(question.min_shared, len(terms)),
        np.zeros_like(terms),
        np.empty(len(terms) + 1, np.int32),
        ends,
        others,
        values,
    )
    scale, rows = UNIT if question.measure == "adamic-adar" else 1, slice(ends[-1])
    owners = np.repeat(sources.astype(np.int32), np.diff(ends, prepend=0))
    return Part(owners, others[rows], values[rows] * scale)
