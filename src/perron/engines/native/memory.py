"""The one allocator of arrays that have a cell for each edge."""

import tempfile

import numpy as np
from numpy.typing import DTypeLike

from perron.model.arrays import Array
from perron.model.files import StrPath
from perron.model.scratch import check_room


def allocate(length: int, kind: DTypeLike = np.float64) -> Array:
    """Its content is undefined, and room that is never written costs no memory."""
    return np.empty(int(length), kind)


def mapped(length: int, kind: DTypeLike, temp_dir: StrPath | None) -> Array:
    """Zeros in a nameless file, whose pages the system takes back when memory is short."""
    size, zeros = max(length, 1) * np.dtype(kind).itemsize, bytes(1 << 20)
    try:
        with tempfile.TemporaryFile(dir=temp_dir) as file:
            for at in range(0, size, len(zeros)):  # with holes, a full disk would end in SIGBUS
                file.write(zeros[: size - at])
            file.flush()
            return np.asarray(np.memmap(file, kind, "r+"))[:length]
    except OSError as error:
        check_room(error, temp_dir)
        raise


def filled(length: int, value: float, kind: DTypeLike = np.float64) -> Array:
    (cells := allocate(length, kind)).fill(value)
    return cells


def kept(values: Array, kind: DTypeLike | None = None) -> Array:
    """A copy, for what NumPy has worked out and a graph or a run holds on to."""
    (cells := allocate(len(values), values.dtype if kind is None else kind))[:] = values
    return cells


def joined(*parts: Array) -> Array:
    return np.concatenate(parts, out=allocate(sum(map(len, parts)), parts[0].dtype))


def taken(values: Array, places: Array) -> Array:
    """values[places], a part at a time: NumPy would widen all of `places` first."""
    chosen, step = allocate(len(places), values.dtype), 1 << 20
    for at in range(0, len(places), step):
        chosen[at : at + step] = values[places[at : at + step]]
    return chosen
