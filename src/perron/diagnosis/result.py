"""The public function, and its result."""

import os
import re
from dataclasses import dataclass, fields
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from perron.diagnosis.application import Json
from perron.diagnosis.describe import describe
from perron.diagnosis.replay import read_log
from perron.diagnosis.server import read_server
from perron.diagnosis.summary import summary_text
from perron.model.errors import InputError
from perron.model.files import StrPath, check_target, is_url

DIAGNOSIS_VERSION = 1
_HOST_AND_PORT = re.compile(r"[\w.-]+:\d+(/|$)")


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """Totals, loops and findings, as the plain data that `--format json` prints."""

    application: Json
    incomplete: bool
    notes: list[str]
    findings: list[Json]
    loops: list[Json]
    jobs: list[Json]
    stages: list[Json]
    executors: list[Json]
    _log: Path | None

    def to_dict(self) -> Json:
        names = [field.name for field in fields(self) if not field.name.startswith("_")]
        return {"version": DIAGNOSIS_VERSION} | {name: getattr(self, name) for name in names}

    def report(self, path: StrPath) -> None:
        """Write one HTML page that works offline."""
        from perron.reports.diagnosis import write_diagnosis

        if self._log is not None:
            check_target(path, [self._log, *self._log.rglob("*")])
        write_diagnosis(self.to_dict(), path)

    def __repr__(self) -> str:
        return summary_text(self.to_dict())


def diagnose(source: StrPath, *, timeout: float = 30.0) -> Diagnosis:
    """Say why a Spark application was slow or failed. Needs neither Java nor PySpark.

    `source` is an event log (a file, a rolling folder or a History Server's zip), or the URL of
    an application in a live UI or a History Server, which has `timeout` seconds for each answer.

    Raises InputError if it is neither, and PerronError if the server cannot be reached.

    >>> diagnosis = perron.diagnose(spark.sparkContext.uiWebUrl)  # doctest: +SKIP
    >>> [finding["kind"] for finding in diagnosis.findings]  # doctest: +SKIP
    ['skew', 'spill']
    """
    if not 0 < timeout <= 86_400:
        raise InputError(f"The timeout must be above 0 and at most 86400 seconds, not {timeout}.")
    location = os.fspath(source)
    if location.lower().startswith(("http://", "https://")):
        return Diagnosis(**describe(read_server(location, timeout)), _log=None)
    if location.startswith("file:/"):  # as spark.eventLog.dir spells it
        location = url2pathname(urlsplit(location).path)
    elif is_url(location):
        raise InputError(
            f"Cannot read a log from {location.partition('://')[0]}://. Copy it to this machine, "
            "or give the address of a History Server."
        )
    elif _HOST_AND_PORT.match(location) and not Path(location).exists():
        raise InputError("There is no such file. For a Spark UI, start the address with http://.")
    return Diagnosis(**describe(read_log(Path(location))), _log=Path(location).resolve())
