"""What SQL plans say of their size, their file scans and their broadcasts.

A plan is searched, never parsed: that of a loop without checkpoints nests deeper than any JSON
parser allows, and such loops are what the diagnosis is for. A quote inside a JSON string is
escaped, so these patterns cannot match within one.
"""

import re
from collections.abc import Mapping

import msgspec

from perron.diagnosis.application import Query
from perron.diagnosis.events import PlanMetric

_ID = re.compile(rb'"executionId":\s*(\d+)')
_DESCRIPTION = re.compile(rb'"description":\s*("(?:[^"\\]|\\.)*+")')
_MARK = re.compile(rb'"(?:number of files read|time to broadcast(?: \(ms\))?)"')
_METRICS = msgspec.json.Decoder(list[PlanMetric])


def add_operator(query: Query, metrics: Mapping[str, int]) -> None:
    """Note a scan or a broadcast, given its metrics by name; pass over any other operator."""
    if metrics.get("number of files read") and "size of files read" in metrics:
        query.scans.append((metrics["number of files read"], metrics["size of files read"]))
    elif "time to broadcast" in metrics and "data size" in metrics:
        time = sum(metrics.get(f"time to {step}", 0) for step in ("collect", "build", "broadcast"))
        query.broadcasts.append((metrics["data size"], time))


class Plans:
    """Plans name their metrics, and other events, earlier or later, give the values."""

    def __init__(self, queries: dict[int, Query]) -> None:
        self.values: dict[int, int] = {}
        self._queries = queries
        self._operators: dict[int, tuple[Query, list[PlanMetric]]] = {}

    def read(self, line: bytes) -> None:
        number = _ID.search(line)
        if number is None or not line[-8:].rstrip().endswith(b"}"):
            raise msgspec.DecodeError("The plan is cut off.")
        query = self._queries.setdefault(int(number[1]), Query())
        if not query.plan_nodes:
            query.plan_nodes = line.count(b'"nodeName"')
            if description := _DESCRIPTION.search(line):
                query.description = msgspec.json.decode(description[1])
        for mark in _MARK.finditer(line):
            start = line.index(b"[", line.rindex(b'"metrics"', 0, mark.start()))
            metrics = _METRICS.decode(line[start : line.index(b"]", mark.end()) + 1])
            # A cached table's plan recurs in later queries; its work belongs to the first.
            self._operators.setdefault(metrics[0].accumulator_id, (query, metrics))

    def finish(self) -> None:
        for query, metrics in self._operators.values():
            # Spark 2 puts the unit in the name: "data size (bytes)".
            known = {
                metric.name.partition(" (")[0]: self.values[metric.accumulator_id]
                for metric in metrics
                if metric.accumulator_id in self.values
            }
            add_operator(query, known)
