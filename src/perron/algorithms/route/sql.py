"""A route through edges that fit no process: the tree of `distances`, climbed from the target."""

from dataclasses import replace
from functools import partial

import numpy as np

from perron.algorithms.distances import sql as distances
from perron.algorithms.distances.question import Question
from perron.engines.sql import Scope
from perron.graph.tables.graph import TableGraph
from perron.run.steps import Answer, Round, Rounds, State


def steps(source: int, target: int, graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    question = Question([source], with_previous=True, no_farther_than=target)
    for done in distances.steps(question, graph, db, state):
        yield replace(done, answer=partial(_climb, target, bool(graph.weight), db, done))


def _climb(vertex: int | None, is_weighted: bool, db: Scope, last: Round) -> Answer:
    tree, way = db.store(str(last.answer())), []
    while vertex is not None and (rows := db.rows(f"SELECT * FROM {tree} WHERE v = {vertex}")):
        way += rows
        vertex = rows[0]["previous"]
    way.reverse()
    return {
        "v": np.array([row["v"] for row in way], np.int64),
        "step": np.arange(len(way)),
        "distance": np.array([row["distance"] for row in way], float if is_weighted else np.int64),
    }
