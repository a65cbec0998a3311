"""A graph's largest component, as a graph. Of equal ones, that with the smallest id."""

from contextlib import ExitStack
from typing import Any

import numpy as np

from perron.algorithms.components import plan_of
from perron.engines.meter import Meter
from perron.graph import forms
from perron.graph.base import GraphData
from perron.graph.tables.derive import among
from perron.io.backend import Backend
from perron.run import bodies
from perron.run.loop import iterate
from perron.run.records import job_record


def largest(graph: Any, strong: bool, backend: Backend) -> GraphData:
    """This is no run of its own: the checkpoint folder belongs to the run that follows."""
    plan, record = plan_of(graph.directed, strong), job_record(backend, "components", {}, ())
    with ExitStack() as running:
        db = running.enter_context(graph.scope())
        body = bodies.on_tables(plan, graph, db, running) if db else bodies.on_arrays(plan, graph)
        rounds = body.start(None)
        answer = iterate(plan, rounds, next(rounds), record, Meter(), db).answer()
        if not isinstance(answer, str):
            labels = np.asarray(answer["component"])
            members = np.flatnonzero(labels == np.bincount(labels).argmax())
            return forms.derivations(graph).among(graph, members)
        assert db is not None
        table = db.store(answer)
        label = db.value(f"""
            SELECT component, COUNT(*) AS n FROM {table} GROUP BY 1 ORDER BY n DESC, 1 LIMIT 1
        """)
        vertex = db.engine.schema(table).names[0]
        return among(graph, f"SELECT {vertex} FROM {table} WHERE component = {label}")
