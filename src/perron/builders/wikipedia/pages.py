"""From a dump's records to rows, in the same way on a thread and on a Spark executor."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Protocol

import pyarrow as pa

from perron.builders.wikipedia.problems import EXAMPLES, Problem
from perron.io.sources import MAX_LINE_BYTES
from perron.model.errors import InputError

# kind      name        targets                 count
# ARTICLE   its name    the links kept          1
# REDIRECT  its name    its target, if any      1
# END       the file's  (none)                  1
# a problem (none)      examples                how often a run of records had it
ARTICLE, REDIRECT, END = "article", "redirect", "end"
ROWS = pa.schema(
    {"kind": pa.string(), "name": pa.string(), "targets": pa.list_(pa.string()), "n": pa.int64()}
)
_EXAMPLE_LENGTH = 160
_KNOWN_LINKS = 1 << 17


@dataclass
class Page:
    name: str
    kind: str | None = ARTICLE  # None: it is skipped
    links: list[str] = field(default_factory=list)  # as they are written
    problem: Problem | None = None


class Layout(Protocol):
    """One of the two kinds of dump."""

    @property
    def name(self) -> str: ...

    @property
    def separator(self) -> bytes:
        """What ends a record."""

    def split(self, record: bytes) -> list[bytes]:
        """A record for each page in it."""

    def page(self, record: bytes, file: str) -> Page | None:
        """None for a blank record."""

    def target(self, link: str) -> str | Problem:
        """The name of the page that a link means, or why the link is dropped."""

    def unseen_links(self, record: bytes) -> list[tuple[str, str]]:
        """For a preview: the links that `page` passes over, and where each stands."""


class PageReader:
    """Reads one file's records, from any number of threads."""

    def __init__(self, layout: Layout, file: str) -> None:
        self._layout, self._file = layout, file
        self._target = lru_cache(_KNOWN_LINKS)(layout.target)  # most links go to a few pages

    def rows(self, records: Iterable[bytes]) -> pa.RecordBatch:
        rows: list[tuple[str, str | None, list[str], int]] = []
        problems: dict[Problem, list[str]] = defaultdict(list)
        for record in chain.from_iterable(map(self._layout.split, records)):
            check_length(record, self._file)
            if (page := self._layout.page(record, self._file)) is None:
                continue
            if page.problem:
                problems[page.problem].append(page.name)
            targets = []
            for link, target in zip(page.links, map(self._target, page.links), strict=True):
                if isinstance(target, str):
                    targets.append(target)
                elif page.kind == ARTICLE:
                    problems[target].append(f"{page.name} -> {link}")
            if page.kind:
                rows.append((page.kind, page.name, targets, 1))
        for problem, cases in problems.items():
            examples = [case[:_EXAMPLE_LENGTH] for case in heapq.nsmallest(EXAMPLES, set(cases))]
            rows.append((problem.key, None, examples, len(cases)))
        return pa.record_batch([[row[at] for row in rows] for at in range(len(ROWS))], schema=ROWS)


def check_length(record: bytes, file: str) -> None:
    if len(record) > MAX_LINE_BYTES:
        raise InputError(
            f"{file} has a page longer than the limit of {MAX_LINE_BYTES >> 20} MiB. "
            "Give a dump of current pages, not of their history."
        )


def cut_off(file: str) -> InputError:
    return InputError(f"{file} is cut off or damaged. Copy or download it again.")
