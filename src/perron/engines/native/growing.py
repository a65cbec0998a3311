"""An array that is filled batch by batch, without holding the batches and their copy at once."""

from numpy.typing import DTypeLike

from perron.engines.native.memory import allocate
from perron.model.arrays import Array


class Growing:
    """Unwritten room is free, so it starts with more than is expected."""

    def __init__(self, expected: int, kind: DTypeLike) -> None:
        self._array, self._length = allocate(expected * 5 // 4, kind), 0

    def extend(self, values: Array) -> None:
        end = self._length + len(values)
        if end > len(self._array):
            old, self._array = self.values, allocate(2 * end, self._array.dtype)
            self._array[: len(old)] = old
        self._array[self._length : end] = values
        self._length = end

    @property
    def values(self) -> Array:
        return self._array[: self._length]
