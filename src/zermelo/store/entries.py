"""The bytes of one entry: a mark, a checksum, a JSON header and aligned arrays. See docs/reference/store.md."""

import hashlib
import json
import math
import mmap
import os
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, NamedTuple

import numpy as np

from zermelo.support.kernel import Array

_MARK = b"ZERMELO1"
_CHECKED_FROM, _HEADER_AT = 40, 48
_ALIGNMENT = 64
_CHUNK = 1 << 20
_LEAST_MAPPED = 1 << 16  # a mapping keeps a file open, and a process may have few of those


class Entry(NamedTuple):
    """Facts that JSON can hold, and arrays of numbers."""

    facts: Any
    arrays: dict[str, Array]
    checksum: str = ""


Read = Callable[[str], Entry | None]  # by name
Write = Callable[[str, Entry], str]  # gives the entry's checksum


def write_entry(file: IO[bytes], salt: bytes, facts: Any, arrays: Mapping[str, Array]) -> str:
    """Fill a new file, and return its checksum, which starts from `salt`."""
    checksum = hashlib.sha256(salt)
    file.write(_MARK.ljust(_CHECKED_FROM))
    for piece in _pieces(facts, arrays):
        checksum.update(piece)
        file.write(piece)
    file.seek(len(_MARK))
    file.write(checksum.digest())
    return checksum.hexdigest()


def read_entry(file: IO[bytes], salt: bytes | None, writable: bool) -> Entry | None:
    """What a file holds, unless it is damaged. Given the salt, it is checked, a chunk at a time."""
    head = file.read(_CHECKED_FROM)
    if salt is not None:
        checksum = hashlib.sha256(salt)
        while chunk := file.read(_CHUNK):
            checksum.update(chunk)
        if head != _MARK + checksum.digest():
            return None
    content = _content(file, writable)
    end = _HEADER_AT + int.from_bytes(content[_CHECKED_FROM:_HEADER_AT].tobytes(), "little")
    header, arrays = json.loads(content[_HEADER_AT:end].tobytes()), {}
    for name, form in header["arrays"].items():
        kind, start = np.dtype(form["type"]), end + form["offset"]
        own = content[start : start + kind.itemsize * math.prod(form["shape"])]
        arrays[name] = own.view(kind.newbyteorder("=") if kind.isnative else kind).reshape(form["shape"])
    return Entry(header["facts"], arrays, head[len(_MARK) :].hex())


def _pieces(facts: Any, arrays: Mapping[str, Array]) -> Iterator[Any]:
    forms, offset = {}, 0
    for name, array in arrays.items():
        if array.dtype.kind not in "biuf":
            raise TypeError(f"The array {name!r} holds {array.dtype}, not numbers.")
        forms[name] = {"type": array.dtype.newbyteorder("<").str, "shape": array.shape, "offset": offset}
        offset += array.nbytes + -array.nbytes % _ALIGNMENT
    header = json.dumps({"facts": facts, "arrays": forms}, separators=(",", ":"), allow_nan=False).encode()
    header += b" " * (-(_HEADER_AT + len(header)) % _ALIGNMENT)
    yield len(header).to_bytes(8, "little")
    yield header
    for array in arrays.values():
        yield np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).view(np.uint8).data
        yield bytes(-array.nbytes % _ALIGNMENT)


def _content(file: IO[bytes], writable: bool) -> Array:
    size = os.fstat(file.fileno()).st_size
    if size >= _LEAST_MAPPED:
        access = mmap.ACCESS_COPY if writable else mmap.ACCESS_READ
        return np.frombuffer(mmap.mmap(file.fileno(), 0, access=access), np.uint8)
    room = np.empty(size + _ALIGNMENT, np.uint8)
    content = room[-room.ctypes.data % _ALIGNMENT :][:size]
    file.seek(0)
    content[:] = np.frombuffer(file.read(), np.uint8)
    content.flags.writeable = writable
    return content
