"""Seeded points on a square: towns of many sizes over an even scatter."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.engines.settings import check_choice
from perron.io.sources import plain_suffix
from perron.jobs.generate.output import check_output, write_chunks
from perron.model.checks import check_whole
from perron.model.errors import InputError
from perron.model.files import StrPath

Style = Literal["plain", "pairs"]

_CHUNK_POINTS = 1 << 18  # part of what a seed means
_TOWNS = 60
_SHARE_IN_TOWNS = 0.4


def generate_points(
    path: StrPath,
    *,
    rows: int = 1_000_000,
    extent: int = 10_000,
    seed: int = 0,
    style: Style = "plain",
) -> int:
    """Write points with whole coordinates, for `density`. The same seed gives the same file.

    Args:
        path: `.txt` holds `x,y` lines with no header; `.csv`, `.tsv`, `.psv` and `.parquet` name
            the columns `x` and `y`. Text may end in `.gz`, `.zst` or `.bz2` as well.
        rows: How many points. As text, each takes about 10 bytes.
        extent: Both coordinates run from 1 to this.
        seed: Any whole number from 0 up.
        style: "pairs" writes a `.txt` file's lines as `(x, y)`.

    Returns:
        The number of points written.

    Raises:
        InputError: An argument is out of range.
    """
    check_choice("--style", style, Style)
    check_whole("--rows", rows, 1, 10**12)
    check_whole("--extent", extent, 1, 10**9)
    check_whole("--seed", seed, 0)
    check_output(path)
    if style == "pairs" and plain_suffix(str(path)) != ".txt":
        raise InputError(f"--style pairs has no header, so it cannot go in {path}. Write .txt.")

    random = np.random.default_rng([seed, 0])
    centres = random.random((_TOWNS, 2))
    radii = 0.001 * 50 ** random.random(_TOWNS)
    sizes = radii * random.lognormal(0, 0.7, _TOWNS)

    def points(start: int) -> pa.Table:
        random, count = np.random.default_rng([seed, 1, start]), min(_CHUNK_POINTS, rows - start)
        places = random.random((count, 2))
        settled = np.flatnonzero(random.random(count) < _SHARE_IN_TOWNS)
        towns = random.choice(_TOWNS, len(settled), p=sizes / sizes.sum())
        near = centres[towns] + radii[towns, None] * random.standard_normal((len(settled), 2))
        inside = ((near >= 0) & (near < 1)).all(axis=1)
        places[settled[inside]] = near[inside]
        x, y = (places.T * extent).astype(np.int64, order="C") + 1
        if style == "pairs":  # the delimiter supplies the comma
            join = pc.binary_join_element_wise
            x = join("(", pc.cast(x, pa.string()), "")
            y = join(" ", pc.cast(y, pa.string()), ")", "")
        return pa.table({"x": x, "y": y})

    write_chunks(path, range(0, rows, _CHUNK_POINTS), points, bare_delimiter=",")
    return int(rows)
