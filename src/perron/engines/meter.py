"""Time a stretch of work. The Spark engine's meter adds Spark's own metrics."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from perron.model.record import Metrics, Phase, unmeasured


@dataclass
class Reading:
    """Filled in when the measured block ends."""

    seconds: float = 0.0
    metrics: Metrics = field(default_factory=unmeasured)
    plan: str | None = None

    def phase(self, name: str) -> Phase:
        return {"name": name, "seconds": self.seconds, **self.metrics}


class Meter:
    @contextmanager
    def measure(self, label: str, with_plan: bool = False) -> Iterator[Reading]:
        reading, start = Reading(), time.perf_counter()
        yield reading
        reading.seconds = time.perf_counter() - start
