"""What repeated runs prove about partitionings and masters."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from perron.model.record import RunRecord, working_seconds
from perron.model.text import counted, duration, size

LEAST_RUNS = 4  # two equal setups separate by chance 2 times in C(8, 4) = 70
LEAST_RATIO = 1.05
RULE = (
    f"A setup counts as faster only if both have at least {LEAST_RUNS} runs, its slowest run beats "
    f"the other's fastest, and the medians differ by {LEAST_RATIO - 1:.0%} or more. "
    "Times cover every phase but starting Spark."
)
TRAFFIC = {
    "shuffle_write_bytes": "shuffled",
    "broadcast_bytes": "broadcast",
    "collected_bytes": "collected",
}
_STRATEGIES = {
    "auto": "automatic partitioning",
    "none": "no partitioning",
    "source": "partitioning by source",
    "destination": "partitioning by destination",
    "blocks": "partitioning in blocks",
}


@dataclass(frozen=True)
class Setup:
    """The repeats of one partitioning on one master (or embedded engine)."""

    master: str
    partitioning: str
    runs: list[RunRecord]

    @property
    def name(self) -> str:
        return f"{self.partitioning} on {self.master}" if self.partitioning else self.master

    @property
    def partitions(self) -> int | None:
        layout = self.runs[0]["partitioning"]
        return layout["partitions"] if layout else None

    @property
    def seconds(self) -> list[float]:
        return list(map(working_seconds, self.runs))

    def phase_seconds(self, name: str) -> float | None:
        times = [p["seconds"] for run in self.runs for p in run["phases"] if p["name"] == name]
        return median(times) if times else None

    def per_iteration(self, field: str) -> float | None:
        rounds: list[Any] = [each for run in self.runs for each in run["iterations"]]
        values = [each[field] for each in rounds if each[field] is not None]
        return median(values) if values else None

    def beats(self, other: "Setup") -> bool:
        return (
            min(len(self.runs), len(other.runs)) >= LEAST_RUNS
            and max(self.seconds) < min(other.seconds)
            and median(other.seconds) >= LEAST_RATIO * median(self.seconds) > 0
        )


def setups(records: Sequence[RunRecord]) -> list[Setup]:
    """Group the runs, in order of first appearance. Sizes are named where they tell two apart."""
    groups: dict[tuple[str, int | None, str, int | None], list[RunRecord]] = {}
    for run in records:
        cluster, layout = run["cluster"], run["partitioning"]
        master, cores = (cluster["master"], cluster["cores"]) if cluster else (run["engine"], None)
        strategy, partitions = (layout["requested"], layout["partitions"]) if layout else ("", None)
        groups.setdefault((master, cores, strategy, partitions), []).append(run)
    found = []
    for key, runs in groups.items():
        master, cores, partitioning, partitions = key
        # One master, such as yarn, stands for clusters of every size.
        if cores and any(other[0] == master and other[1] != cores for other in groups):
            master += f" with {counted(cores, 'core')}"
        if partitions and sum(other[:3] == key[:3] for other in groups) > 1:
            partitioning += f" in {counted(partitions, 'partition')}"
        found.append(Setup(master, partitioning, runs))
    return found


def same_work(records: Sequence[RunRecord]) -> bool:
    def work(run: RunRecord) -> tuple[object, ...]:
        facts = run["graph"]
        graph = facts["vertices"], facts["edges"], facts["directed"], facts["weighted"]
        read = (facts["inputs"], facts["loading"]) if facts["vertices"] is None else None
        rounds = len(run["iterations"]), run["resumed_after"]
        return run["algorithm"], run["parameters"], graph, read, rounds

    return all(work(run) == work(records[0]) for run in records)


def verdict(records: Sequence[RunRecord]) -> list[str]:
    """Sentences that hold each setup against the first, by RULE."""
    before, *others = setups(records)
    if not same_work(records):
        return ["No verdict: these runs differ in algorithm, parameters, input or iterations run."]
    if not others:
        took = duration(median(before.seconds))
        return [f"There is nothing to compare: every run is of one setup, and takes about {took}."]
    return [_compared(before, after) for after in others]


def rows(records: Sequence[RunRecord]) -> list[dict[str, object]]:
    """A row for each setup, ready to print. Figures are medians; bytes are per iteration."""
    return [
        {
            "master": setup.master,
            "partitioning": setup.partitioning,
            "partitions": setup.partitions,
            "runs": len(setup.runs),
            "median": duration(median(setup.seconds)),
            "fastest": duration(min(setup.seconds)),
            "slowest": duration(max(setup.seconds)),
            **{
                name: "not measured"
                if (value := setup.per_iteration(field)) is None
                else size(value)
                for field, name in TRAFFIC.items()
            },
        }
        for setup in setups(records)
    ]


def _described(setup: Setup, other: Setup) -> str:
    """As a sentence's subject or object, with what tells it from the other."""
    layout = setup.runs[0]["partitioning"]
    if not layout:
        return f"running on {setup.master}"
    name = _STRATEGIES.get(layout["requested"], f"{layout['requested']} partitioning")
    place = f" on {setup.master}" * (setup.master != other.master)
    return f"{name} ({counted(layout['partitions'], 'partition')}){place}"


def _compared(before: Setup, after: Setup) -> str:
    fast, slow = (before, after) if before.beats(after) else (after, before)
    one, other = _described(fast, slow), _described(slow, fast)
    times = [median(setup.seconds) for setup in (fast, slow)]
    took = f"A run takes {duration(times[0])} against {duration(times[1])}{_traffic(fast, slow)}."
    if fast.beats(slow):
        ratio = times[1] / times[0]
        return f"{one[0].upper()}{one[1:]} is {ratio:.2f} times as fast as {other}. {took}"
    if min(len(before.runs), len(after.runs)) < LEAST_RUNS:
        return f"Too few runs to tell {one} from {other}: each needs {LEAST_RUNS}. {took}"
    return f"There is no measurable difference between {one} and {other}. {took}"


def _traffic(*pair: Setup) -> str:
    totals = []
    for setup in pair:
        parts = [part for field in TRAFFIC if (part := setup.per_iteration(field)) is not None]
        if len(parts) < len(TRAFFIC):
            return ""
        totals.append(size(sum(parts)))
    return f", and an iteration moves {' against '.join(totals)}"
