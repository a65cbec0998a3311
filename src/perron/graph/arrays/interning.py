"""Number distinct ids in the order that they are first seen.

For text, an open-addressed table points into a heap of entries, each a header word (length, number)
and then the id in whole words. A lookup costs two cache misses, so both are prefetched a few ids
ahead. Integers need no heap: a slot holds the id and its number.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from perron.engines.native.compiler import helper, kernel
from perron.engines.native.intrinsics import load_word, prefetch
from perron.model.arrays import Array, text_buffers, to_numpy

U = np.uint64
_PLACE_BITS = 40  # a slot holds an entry's place in the heap, under the low bits of its hash
_AHEAD = 12


class IntegerInterner:
    def __init__(self) -> None:
        self.count = 0
        self._slots = np.zeros(2 << 10, np.int64)  # pairs of an id and its number + 1; 0 is empty

    def add(self, ids: pa.Array) -> Array:
        if 3 * (self.count + len(ids)) > len(self._slots):
            known, self.count = self.ids(), 0
            self._slots = np.zeros(2 << (3 * (len(known) + len(ids))).bit_length(), np.int64)
            self.add(known)
        numbers = np.empty(len(ids), np.int32)
        self.count = _look_up_integers(
            to_numpy(ids.cast(pa.int64())), self._slots, self.count, numbers
        )
        return numbers

    def ids(self) -> pa.Array:
        filled = self._slots[1::2] > 0
        ids = np.empty(self.count, np.int64)
        ids[self._slots[1::2][filled] - 1] = self._slots[::2][filled]
        return pa.array(ids)


class TextInterner:
    def __init__(self) -> None:
        self.count = 0
        self._slots = np.zeros(1 << 10, U)
        self._heap, self._used = np.zeros(1 << 10, U), 1  # place 0 means an empty slot

    def add(self, ids: pa.Array) -> Array:
        offsets, data = text_buffers(ids)
        count = len(ids)
        start, end = int(offsets[0]), int(offsets[-1])
        padded = np.concatenate([data[start:end], np.zeros(8, np.uint8)])
        if (words := self._used + 2 * count + len(padded) // 8) > len(self._heap):
            heap, self._heap = self._heap, np.empty(2 * words, U)
            self._heap[: self._used] = heap[: self._used]
        if 3 * (self.count + count) > 2 * len(self._slots):
            self._slots = np.zeros(1 << (3 * (self.count + count)).bit_length(), U)
            _refill(self._slots, self._heap, self._heap.view(np.uint8), self._used)
        numbers = np.empty(count, np.int32)
        self.count, self._used = _look_up(
            offsets - np.int64(start),
            padded,
            np.zeros(count + 2 * _AHEAD, U),
            self._slots,
            self._heap,
            self.count,
            self._used,
            numbers,
        )
        return numbers

    @property
    def byte_count(self) -> int:
        return 8 * self._used

    def ids(self) -> pa.Array:
        offsets, data = np.zeros(self.count + 1, np.int64), np.empty(8 * self._used, np.uint8)
        _unpack(self._heap, self._heap.view(np.uint8), offsets, data)
        return pa.LargeStringArray.from_buffers(self.count, *map(pa.py_buffer, (offsets, data)))


@helper
def _pair_of(key: int, slots: Array) -> Any:
    mixed = (U(key) ^ U(key) >> U(32)) * U(0x9E3779B97F4A7C15)
    return (mixed >> U(28)) & U(len(slots) - 2)


@kernel
def _look_up_integers(ids: Array, slots: Array, count: int, numbers: Array) -> int:
    for i in range(len(ids)):
        prefetch(slots, _pair_of(ids[U(min(i + 3 * _AHEAD, len(ids) - 1))], slots))
        at = _pair_of(ids[i], slots)
        while slots[at] != ids[i] and slots[at + U(1)] != 0:
            at = (at + U(2)) & U(len(slots) - 2)
        if slots[at + U(1)] == 0:
            count += 1
            slots[at], slots[at + U(1)] = ids[i], count
        numbers[i] = slots[at + U(1)] - 1
    return count


@helper
def _word(data: Array, at: int, end: int) -> Any:
    word = load_word(data, at)
    return word if end - at >= 8 else word & ((U(1) << U(8 * (end - at))) - U(1))


@helper
def _hash(data: Array, start: int, end: int) -> Any:
    mixed = U(end - start)
    for at in range(start, end, 8):
        mixed = (mixed ^ _word(data, at, end)) * U(0x9E3779B97F4A7C15)
        mixed ^= mixed >> U(32)
    return mixed * U(0xD6E8FEB86659FD93)


@helper
def _home(hashed: Any, slots: Array) -> Any:
    return (hashed >> U(64 - _PLACE_BITS)) & U(len(slots) - 1)


@helper
def _place(slot: Any) -> int:
    return np.int64(slot & U((1 << _PLACE_BITS) - 1))  # type: ignore[return-value]


@kernel
def _look_up(
    offsets: Array,
    data: Array,
    hashes: Array,
    slots: Array,
    heap: Array,
    count: int,
    used: int,
    numbers: Array,
) -> tuple[int, int]:
    for i in range(len(numbers)):
        hashes[i] = _hash(data, offsets[i], offsets[i + 1])
    for i in range(len(numbers)):
        prefetch(slots, _home(hashes[i + 2 * _AHEAD], slots))
        prefetch(heap, _place(slots[_home(hashes[i + _AHEAD], slots)]))
        start, end = offsets[i], offsets[i + 1]
        at, tag = _home(hashes[i], slots), hashes[i] << U(_PLACE_BITS)
        while True:
            place = _place(slots[at])
            if place == 0:
                slots[at], heap[used] = tag | U(used), U((end - start) << 32 | count)
                for byte in range(start, end, 8):
                    used += 1
                    heap[used] = _word(data, byte, end)
                numbers[i], count, used = count, count + 1, used + 1
                break
            if slots[at] == tag | U(place) and heap[U(place)] >> U(32) == U(end - start):
                different = U(0)
                for byte in range(start, end, 8):
                    different |= heap[U(place + 1 + (byte - start) // 8)] ^ _word(data, byte, end)
                if different == 0:
                    numbers[i] = heap[U(place)] & U(0xFFFFFFFF)
                    break
            at = (at + U(1)) & U(len(slots) - 1)
    return count, used


@kernel
def _refill(slots: Array, heap: Array, heap_bytes: Array, used: int) -> None:
    place = 1
    while place < used:
        length = int(np.int64(heap[place] >> U(32)))
        hashed = _hash(heap_bytes, 8 * place + 8, 8 * place + 8 + length)
        at = _home(hashed, slots)
        while slots[at] != 0:
            at = (at + U(1)) & U(len(slots) - 1)
        slots[at] = hashed << U(_PLACE_BITS) | U(place)
        place += 1 + (length + 7) // 8


@kernel
def _unpack(heap: Array, heap_bytes: Array, offsets: Array, data: Array) -> None:
    place = 1
    for number in range(len(offsets) - 1):
        length = int(np.int64(heap[place] >> U(32)))
        for byte in range(length):
            data[offsets[number] + byte] = heap_bytes[8 * place + 8 + byte]
        offsets[number + 1] = offsets[number] + length
        place += 1 + (length + 7) // 8
