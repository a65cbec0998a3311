"""An edge list to dense vertex numbers with Polars, for every peer that works in memory.

NetworKit's and igraph's own readers are slower than this, and give another graph: NetworKit's drops
repeated edges, and igraph's makes a vertex of every gap between integer ids.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from benchmarks.peers import TOP, Job

# A user knows what the file holds, and tells Polars.
_TYPES = {"plain": pl.Int32, "sparse": pl.Int64, "text": pl.Categorical}


def numbered_edges(job: Job) -> tuple[NDArray[Any], NDArray[Any], pl.Series]:
    """Sources, destinations, and the id of each number."""
    (kind,) = job.extras
    schema = dict.fromkeys(["src", "dst"], _TYPES[kind])
    edges = pl.read_csv(job.path, separator="\t", has_header=False, schema=schema, quote_char=None)
    if kind == "plain":
        sources, destinations = (column.to_numpy() for column in edges)
        is_used = np.zeros(max(sources.max(), destinations.max()) + 1, bool)
        is_used[sources] = is_used[destinations] = True
        number = np.cumsum(is_used, dtype=np.int32) - 1
        return number[sources], number[destinations], pl.Series(np.flatnonzero(is_used))
    if kind == "sparse":  # Arrow's encoder is several times faster than Polars' replace_strict
        encoded = pl.concat(edges.get_columns()).to_arrow().dictionary_encode()
        sources, destinations = np.split(encoded.indices.to_numpy(), 2)
        return sources, destinations, pl.Series(encoded.dictionary)
    numbered = edges.select(pl.all().to_physical().cast(pl.Int32))
    count = numbered.max().max_horizontal().item() + 1
    ids = pl.int_range(count, dtype=pl.UInt32, eager=True).cat.to(pl.Categorical())
    return numbered["src"].to_numpy(), numbered["dst"].to_numpy(), ids


def top(ids: pl.Series, ranks: Any) -> Iterable[tuple[Any, ...]]:
    ranked = pl.DataFrame({"id": ids, "rank": ranks})
    return ranked.top_k(TOP, by="rank").sort("rank", descending=True).rows()
