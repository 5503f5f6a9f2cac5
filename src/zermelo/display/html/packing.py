"""Pack a great many records that are much alike into little text. `page/book.js` unpacks them.

A record is a list of whole numbers. A piece of it is a JSON value, written as the number of its template followed by
the numbers that were cut out of its text. In a block, records of one length are turned into columns, and a column into
the runs of its differences. So a score that counts up, or a chance that drifts, costs next to nothing.
"""

import base64
import json
import re
import zlib
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

BLOCK = 2_048  # records, which a page unpacks together when it first needs one

_NUMBER = re.compile(r"(?<![0-9.])(0|[1-9][0-9]{0,8})(?:\.([0-9]{1,6}))?(?![0-9])")
_REMEMBERED = 200_000

_json = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, allow_nan=False, check_circular=False).encode


class Packer:
    """Takes records in order, a block at a time."""

    def __init__(self) -> None:
        self._templates: dict[str, int] = {}
        self._written = 0  # how many of them
        self._pieces: dict[Any, tuple[int, ...]] = {}
        self._zip, self._parts = zlib.compressobj(6), list[bytes]()

    def piece(self, value: tuple[Any, ...]) -> tuple[int, ...]:
        """The numbers that stand for a value, which is made of tuples, text and numbers."""
        if (known := self._pieces.get(value)) is None:
            if len(self._pieces) > _REMEMBERED:
                self._pieces.clear()
            # In a template, a control character and a digit stand for a number with so many decimals.
            parts, numbers = _NUMBER.split(_json(value)), []
            for at in range(1, len(parts), 3):
                decimals = parts[at + 1] or ""
                numbers.append(int(parts[at] + decimals))
                parts[at], parts[at + 1] = "\x01", str(len(decimals))
            template = self._templates.setdefault("".join(parts), len(self._templates))
            known = self._pieces[value] = (template, *numbers)
        return known

    def add(self, numbers: np.ndarray, lengths: np.ndarray) -> None:
        """Write a block of `flattened` records: a line of its new templates, and a line of its records."""
        starts = np.cumsum(lengths) - lengths
        columns = {
            length: _runs(numbers[np.arange(length)[:, None] + starts[lengths == length]])
            for length in np.unique(lengths).tolist()
        }
        block = [_runs(lengths[None, :]), columns]
        new, self._written = list(islice(self._templates, self._written, None)), len(self._templates)
        lines = f"{_json(new)}\n{_json(block)}\n".encode(errors="replace")
        self._parts.append(self._zip.compress(lines) + self._zip.flush(zlib.Z_SYNC_FLUSH))

    @property
    def size(self) -> int:
        """The length of the text so far."""
        return sum(map(len, self._parts)) * 4 // 3

    def text(self) -> str:
        """All the blocks, deflated, in base 64."""
        return base64.b64encode(b"".join([*self._parts, self._zip.flush()])).decode()


def flattened(lists: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of some lists one after another, and the length of each list."""
    return np.fromiter(chain.from_iterable(lists), np.int64), np.fromiter(map(len, lists), np.int64, len(lists))


def _runs(columns: np.ndarray) -> list[list[int]]:
    """The differences down each column, one column after another, as values and how often each is repeated."""
    changes = np.diff(columns, axis=1, prepend=0).ravel()
    starts = np.flatnonzero(np.diff(changes, prepend=changes[0] + 1))
    return [changes[starts].tolist(), np.diff(starts, append=len(changes)).tolist()]
