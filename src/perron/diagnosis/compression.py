"""The codecs of event logs, known by their first bytes.

Each reader yields all that can be decoded, then raises EOFError if the stream was cut off.
"""

import gzip
import struct
import zlib
from collections.abc import Iterator
from io import BufferedReader
from typing import IO

import zstandard

from perron.model.errors import InputError

_CHUNK = 1 << 20
_LARGEST_BLOCK = 1 << 26
_LZ4_MAGIC = b"LZ4Block"
_LZ4_HEADER = struct.Struct("<8sBIII")  # magic, method, stored size, size, checksum
_LZ4_UNCOMPRESSED = 0x10
_SNAPPY_MAGIC = b"\x82SNAPPY\x00"


class DamagedError(Exception):
    """The bytes are not what the codec wrote."""


def decompress(file: BufferedReader, name: str) -> Iterator[bytes]:
    magic = file.peek(8)[:8]  # a pipe cannot seek back
    try:
        if magic.startswith(b"\x28\xb5\x2f\xfd"):
            yield from _zstd(file)
        elif magic.startswith(b"\x1f\x8b"):
            with gzip.GzipFile(fileobj=file) as stream:
                yield from iter(lambda: stream.read1(_CHUNK), b"")
        elif magic == _LZ4_MAGIC:
            yield from _lz4(file)
        elif magic == _SNAPPY_MAGIC:
            yield from _snappy(file)
        elif magic.startswith((b"ZV\x00", b"ZV\x01")):
            raise InputError(
                f"{name} is compressed with lzf, which Perron does not read. Set "
                "spark.eventLog.compression.codec=zstd, or give the address of a History Server."
            )
        else:
            yield from iter(lambda: file.read(_CHUNK), b"")
    except (zstandard.ZstdError, zlib.error, gzip.BadGzipFile) as error:
        raise DamagedError from error


def _zstd(file: IO[bytes]) -> Iterator[bytes]:
    codec = zstandard.ZstdDecompressor()
    frame = None
    # Small reads bound the memory, since each is expanded whole.
    while data := file.read(4096):
        while data:
            frame = frame or codec.decompressobj()
            yield frame.decompress(data)
            data = frame.unused_data
            if frame.eof:
                frame = None
    if frame is not None:
        raise EOFError


def _lz4(file: IO[bytes]) -> Iterator[bytes]:
    """The framing of lz4-java's LZ4BlockOutputStream, which is not the standard LZ4 frame."""
    while first := file.read(1):
        header = first + _exactly(file, _LZ4_HEADER.size - 1)
        magic, method, stored_size, size, _ = _LZ4_HEADER.unpack(header)
        if magic != _LZ4_MAGIC:
            raise DamagedError
        block = _exactly(file, stored_size)
        yield block if method & 0xF0 == _LZ4_UNCOMPRESSED else _expand(block, size, "lz4_raw")


def _snappy(file: IO[bytes]) -> Iterator[bytes]:
    """The framing of snappy-java's SnappyOutputStream: a header, then blocks with lengths."""
    while first := file.read(1):
        length = first + _exactly(file, 3)
        if length == _SNAPPY_MAGIC[:4]:
            _exactly(file, 12)
            continue
        block = _exactly(file, int.from_bytes(length))
        size = 0
        for place, byte in enumerate(block[:5]):  # a block opens with its size, as a varint
            size |= (byte & 0x7F) << 7 * place
            if byte < 0x80:
                break
        yield _expand(block, size, "snappy")


def _exactly(file: IO[bytes], count: int) -> bytes:
    if count > _LARGEST_BLOCK:
        raise DamagedError
    data = file.read(count)
    if len(data) < count:
        raise EOFError
    return data


def _expand(block: bytes, size: int, codec: str) -> bytes:
    import pyarrow

    if size > _LARGEST_BLOCK:
        raise DamagedError
    try:
        return bytes(pyarrow.decompress(block, size, codec, asbytes=True))
    except (OSError, ValueError) as error:
        raise DamagedError from error
