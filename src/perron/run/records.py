"""Begin a run's record."""

from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

from perron.graph.graph import Graph
from perron.model.record import RECORD_VERSION, RunRecord
from perron.model.version import __version__


def new_record(graph: Graph, algorithm: str, parameters: dict[str, Any]) -> RunRecord:
    return RunRecord(
        version=RECORD_VERSION,
        perron=__version__,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        algorithm=algorithm,
        engine=graph._backend.settings.engine,
        parameters=parameters,
        graph=deepcopy(graph._facts),
        phases=deepcopy(graph._phases),
        stop="done",
        error_bound=None,
        findings={},
        summary=[],
        top=[],
        iterations=[],
        resumed_after=None,
        cluster=graph._backend.cluster(),
        partitioning=None,
        plan=None,
    )
