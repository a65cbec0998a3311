"""An application's settings: the few that are shown, and the values that remedies suggest."""

import math
import re
from collections.abc import Iterable

from perron.diagnosis.redaction import Secrets

_RESULT_SIZE = "spark.driver.maxResultSize"  # unlike the others, in bytes unless a unit is given
_OLD_OVERHEAD = "spark.yarn.executor.memoryOverhead"  # before Spark 2.3
_OVERHEAD_FACTORS = ("spark.executor.memoryOverheadFactor", "spark.kubernetes.memoryOverheadFactor")
SHOWN = frozenset(
    {
        _RESULT_SIZE,
        _OLD_OVERHEAD,
        *_OVERHEAD_FACTORS,
        "spark.default.parallelism",
        "spark.driver.memory",
        "spark.dynamicAllocation.enabled",
        "spark.executor.cores",
        "spark.executor.memory",
        "spark.executor.memoryOverhead",
        "spark.master",
        "spark.serializer",
        "spark.speculation",
        "spark.sql.adaptive.enabled",
        "spark.sql.autoBroadcastJoinThreshold",
        "spark.sql.shuffle.partitions",
        "spark.task.cpus",
    }
)
_MEBIBYTES: dict[str, float] = {"b": 2**-20, "k": 2**-10, "m": 1, "g": 2**10, "t": 2**20}


class Settings:
    def __init__(self) -> None:
        self.shown: dict[str, str] = {}
        self.secrets = Secrets()

    def update(self, pairs: Iterable[tuple[str, object]]) -> None:
        for name, value in pairs:
            if name in SHOWN:
                self.shown[name] = str(value)
            else:
                self.secrets.learn(name, value)

    def number(self, name: str, default: int) -> int:
        value = self.shown.get(name, "")
        return int(value) if value.isdecimal() and int(value) else default

    def _mebibytes(self, name: str, default: float = 1024) -> float:
        amount = re.fullmatch(r"(\d+)([kmgt]b?|b|)", self.shown.get(name, "").strip().lower())
        if amount is None:
            return default
        bare = "b" if name == _RESULT_SIZE else "m"
        return int(amount[1]) * _MEBIBYTES[(amount[2] or bare)[0]]

    def doubled(self, name: str, default: float = 1024) -> str:
        """A memory setting at twice its value, as `name=value`. The `default` is in MiB."""
        twice = math.ceil(2 * (self._mebibytes(name, default) or default))
        return f"{name}={twice}m" if twice % 1024 else f"{name}={twice // 1024}g"

    def more_heap(self) -> str:
        """In local mode, tasks run in the driver's memory."""
        local = re.fullmatch(r"local(\[.*\])?", self.shown.get("spark.master", ""))
        return self.doubled("spark.driver.memory" if local else "spark.executor.memory")

    def more_overhead(self) -> str:
        """Unless it is set, the overhead is a share of the heap, and so may already be large."""
        factors = (self.shown.get(name, "") for name in _OVERHEAD_FACTORS)
        share = next((float(text) for text in factors if re.fullmatch(r"\d*\.?\d+", text)), 0.1)
        gibibytes = math.ceil(share * self._mebibytes("spark.executor.memory") / 1024)
        default = self._mebibytes(_OLD_OVERHEAD, 1024 * max(1, gibibytes))
        return self.doubled("spark.executor.memoryOverhead", default)

    def more_result_size(self) -> str | None:
        """None if there is no limit to raise."""
        return self.doubled(_RESULT_SIZE) if self._mebibytes(_RESULT_SIZE) else None
