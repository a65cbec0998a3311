"""Begin a run's record."""

from collections.abc import Sequence
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

import numpy as np

from perron.graph.graph import Graph
from perron.io.backend import Backend
from perron.model.record import RECORD_VERSION, GraphFacts, RunRecord
from perron.model.version import __version__


def new_record(graph: Graph, algorithm: str, parameters: dict[str, Any]) -> RunRecord:
    record = job_record(graph._backend, algorithm, parameters, ())
    record["graph"], record["phases"] = deepcopy(graph._facts), deepcopy(graph._phases)
    return record


def job_record(
    backend: Backend, algorithm: str, parameters: dict[str, Any], inputs: Sequence[str]
) -> RunRecord:
    """For work with no graph, or none yet."""
    facts = GraphFacts(
        inputs=list(inputs),
        vertices=None,
        edges=None,
        directed=None,
        weighted=None,
        loading={},
        degree_distribution=None,
    )
    return RunRecord(
        version=RECORD_VERSION,
        perron=__version__,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        algorithm=algorithm,
        engine=backend.settings.engine,
        parameters={
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in parameters.items()
        },
        graph=facts,
        phases=deepcopy(backend.start),
        stop="done",
        error_bound=None,
        findings={},
        summary=[],
        top=[],
        iterations=[],
        resumed_after=None,
        cluster=backend.cluster(),
        partitioning=None,
        plan=None,
        written_bytes=None,
    )
