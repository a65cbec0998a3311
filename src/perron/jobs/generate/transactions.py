"""Seeded purchases, for the transactions example of `perron sql`."""

import numpy as np
import pyarrow as pa

from perron.jobs.generate.output import check_output, write_chunks
from perron.model.checks import check_whole
from perron.model.files import StrPath

_CHUNK_ROWS = 1 << 16  # part of what a seed means


def generate_transactions(
    path: StrPath, *, rows: int = 1_000_000, customers: int = 50_000, seed: int = 0
) -> int:
    """Write rows of id, customer, total, items and description. A seed always gives the same file.

    Ids count from 1. The rest is uniform: totals from 10 to 1,000 in cents, 1 to 10 items, and
    descriptions of 20 to 50 letters.

    Args:
        path: `.txt` has commas and no header; `.csv`, `.tsv`, `.psv` and `.parquet` name the
            columns. Text may end in `.gz`, `.zst` or `.bz2` as well.
        rows: How many transactions. As text, each takes about 60 bytes.
        customers: Customers are numbered from 1 to this.
        seed: Any whole number from 0 up.

    Returns:
        The number of transactions written.

    Raises:
        InputError: An argument is out of range.
    """
    check_whole("--rows", rows, 1, 10**12)
    check_whole("--customers", customers, 1, 10**12)
    check_whole("--seed", seed, 0)
    check_output(path)

    def transactions(start: int) -> pa.Table:
        random, count = np.random.default_rng([seed, start]), min(_CHUNK_ROWS, rows - start)
        ends = np.cumsum(np.append(0, random.integers(20, 51, count)), dtype=np.int32)
        letters = random.integers(ord("a"), ord("z") + 1, ends[-1], dtype=np.uint8)
        return pa.table(
            {
                "id": np.arange(start + 1, start + count + 1),
                "customer": random.integers(1, customers + 1, count),
                "total": random.integers(1_000, 100_001, count) / 100,
                "items": random.integers(1, 11, count),
                "description": pa.StringArray.from_buffers(
                    count, *map(pa.py_buffer, (ends, letters))
                ),
            }
        )

    write_chunks(path, range(0, rows, _CHUNK_ROWS), transactions, bare_delimiter=",")
    return int(rows)
