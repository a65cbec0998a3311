"""Questions about a graph as it was loaded, for `signs`. Each costs nothing until it is asked."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.model.arrays import Array

IDS_FETCHED = 2000


class EndCounts(NamedTuple):
    """How many vertices occur in each column of the edges."""

    sources: int
    targets: int
    both: int


class Survey(ABC):
    @abstractmethod
    def end_counts(self) -> EndCounts: ...

    @abstractmethod
    def ids_like(self, pattern: str) -> dict[str, int]:
        """The first text ids in which a pattern is found, each with its number of edges."""

    @abstractmethod
    def is_mirrored(self) -> bool:
        """Whether the edges are the same with their ends swapped, and not all of them loops."""


def count_ends(leaving: Array, reaching: Array) -> EndCounts:
    sources, targets = leaving > 0, reaching > 0
    return EndCounts(*(int(np.count_nonzero(n)) for n in (sources, targets, sources & targets)))


def places_like(ids: pa.Array, pattern: str) -> Array:
    found = pc.indices_nonzero(pc.match_substring_regex(ids, pattern))
    return np.asarray(found[:IDS_FETCHED], np.int64)
