"""Cache the moves that the first pass finds, so that the second need not run the rules again for them."""

import shutil
import tempfile
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from threading import Lock
from typing import IO, Any

import numpy as np

from zermelo.model.compiled.chunks import ChunkMoves
from zermelo.support.kernel import Array
from zermelo.support.tuning import Tuning

_SHARE_OF_FREE_SPACE = 0.25
_SHORT = np.iinfo(np.int16).max


class MoveCache:
    """Holds the first chunks in memory, and later ones in a temporary file that is deleted when the process ends."""

    def __init__(self, tuning: Tuning) -> None:
        self.tuning, self._memory, self.spilled = tuning, tuning.held_bytes, 0
        self._lock = Lock()

    def put(self, moves: ChunkMoves) -> Callable[[], ChunkMoves] | None:
        """Cache a chunk's moves, and give the function that reads them back; or None, if there is no room."""
        read = self.put_arrays(_narrowed(moves))
        return read and (lambda: _widened(read()))

    def put_arrays(self, arrays: list[Array]) -> Callable[[], list[Array]] | None:
        """The same for any contiguous arrays."""
        size = sum(each.nbytes for each in arrays)
        with self._lock, suppress(OSError):  # there is no folder for it, or the disk is full
            if size <= self._memory:
                self._memory -= size
                return [each if each.flags.owndata else each.copy() for each in arrays].copy
            if self.spilled + size <= self.tuning.spilled_bytes and self.spilled + size <= self._file_and_room[1]:
                file = self._file_and_room[0]
                file.seek(self.spilled)
                if sum(file.write(each.data) for each in arrays) == size:
                    self.spilled += size
                    return partial(self._read, self.spilled - size, [(each.shape, each.dtype) for each in arrays])
        return None

    @cached_property
    def _file_and_room(self) -> tuple[IO[bytes], float]:
        file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file, _SHARE_OF_FREE_SPACE * shutil.disk_usage(tempfile.gettempdir()).free

    def _read(self, start: int, shapes: list[tuple[tuple[int, ...], np.dtype[Any]]]) -> list[Array]:
        file: Any = self._file_and_room[0]
        arrays = [np.empty(*shape) for shape in shapes]
        with self._lock:
            file.seek(start)
            if any(file.readinto(each) != each.nbytes for each in arrays):
                raise OSError("Zermelo's temporary file was cut short.")
        return arrays


def _narrowed(moves: ChunkMoves) -> list[Array]:
    """The moves in few bytes. Rising numbers become differences, and `onward` drops its copy of the roots."""
    rises = moves.root - np.append(np.int32(0), moves.root[:-1]), moves.first[1:] - moves.first[:-1]
    return [*map(_in_few_bytes, (*rises, moves.chooser, moves.target, moves.label, moves.onward[len(moves.root) :]))]


def _in_few_bytes(array: Array) -> Array:
    size = max(array.max(initial=0), -array.min(initial=0))
    return array if size > _SHORT else array.astype(np.int8 if size < 128 else np.int16)


def _widened(arrays: list[Array]) -> ChunkMoves:
    rises, degree, chooser, target, label, onward = arrays
    root, first = np.cumsum(rises, dtype=np.int32), np.zeros(len(degree) + 1, np.int32)
    np.cumsum(degree, dtype=np.int32, out=first[1:])
    target, label = target.astype(np.int32, copy=False), label.astype(np.int32, copy=False)
    return ChunkMoves(root, first, chooser.astype(np.int16), target, label, np.concatenate([root, onward]))
