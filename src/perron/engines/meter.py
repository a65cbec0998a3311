"""Time a stretch of work. The Spark engine's meter adds Spark's own metrics."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, cast

from perron.model.record import Metrics, Phase, unmeasured


@dataclass
class Reading:
    """Filled in when the measured block ends."""

    seconds: float = 0.0
    metrics: Metrics = field(default_factory=unmeasured)
    plan: str | None = None
    started: str | None = None

    def phase(self, name: str) -> Phase:
        return {"name": name, "started": self.started, "seconds": self.seconds, **self.metrics}


def combined(readings: Sequence[Reading]) -> Reading:
    """Traffic adds up; what is stored, and the skew, are at their worst."""
    metrics: dict[str, Any] = dict(unmeasured())
    for name in metrics:
        values = [cast(Mapping[str, Any], reading.metrics)[name] for reading in readings]
        if known := [value for value in values if value is not None]:
            metrics[name] = max(known) if name in ("stored_bytes", "task_skew") else sum(known)
    seconds = sum(reading.seconds for reading in readings)
    return Reading(seconds, cast(Metrics, metrics), None, readings[0].started if readings else None)


class Meter:
    @contextmanager
    def measure(self, label: str, with_plan: bool = False) -> Iterator[Reading]:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        reading, start = Reading(started=now), time.perf_counter()
        yield reading
        reading.seconds = time.perf_counter() - start
