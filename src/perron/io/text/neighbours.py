"""Lines that each hold a vertex and its neighbours, as adjacency lists and SIF do."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.batch import Batch, Tally
from perron.io.text.cells import Cells
from perron.io.text.delimited import HIDDEN_ROW
from perron.io.text.values import as_integers
from perron.model.arrays import Array, to_numpy

LIKE_AN_ID = r"^ *.[\pL\pN]"  # after a comment mark


def neighbours(
    cells: Cells,
    comment: Array,
    hidden: Array,
    tally: Tally,
    first: int = 1,
    faults: Sequence[tuple[Array, str]] = (),
) -> tuple[Batch, Array]:
    """The edges, and the place of each one's source among the cells' values.

    The neighbours begin at the cell `first`. A `hidden` comment looks like a row.
    """
    used, filled = cells.used(), to_numpy(pc.binary_length(cells.values)) > 0
    done = (comment & ~hidden) | (used == 0)
    tally.counts["comments"] = int((comment & ~hidden).sum())
    tally.counts["blanks"] = int(done.sum()) - tally.counts["comments"]
    for faulty, cause in (
        (hidden, HIDDEN_ROW),
        (cells.unclosed | cells.misquoted, "its quotes do not pair up. Correct them"),
        (~filled[cells.starts], "the first id is blank. Fill it in"),
        *faults,
    ):
        if (bad := faulty & ~done).any():
            tally.reject(np.flatnonzero(bad) + 1, cause)
            done |= bad
    tally.counts["rows"] = int((~done).sum())

    is_neighbour = filled & np.repeat(~done, cells.counts)
    for before in range(first):
        is_neighbour[cells.starts[cells.counts > before] + before] = False
    owners = np.repeat(cells.starts, cells.counts)[is_neighbour]
    src, dst, lone = (
        text if (numbers := as_integers(text)) is None else numbers
        for text in (
            cells.values.take(owners),
            cells.values.filter(pa.array(is_neighbour)),
            cells.values.take(cells.starts[~done & (used == 1)]),
        )
    )
    return Batch({"src": src, "dst": dst}, tally, lone=lone), owners
