"""Print a table whole if it is soon finished, and otherwise each row as it is found."""

import shutil
import sys
from contextlib import suppress
from contextvars import copy_context
from itertools import zip_longest
from threading import Lock, Timer
from typing import Self

from zermelo.cli.output import say

WAIT_SECONDS = 2.0  # for which rows are held back, in the hope of aligning them all

Row = list[str]


class GrowingTable:
    """A context for work that finds rows. A column widens for a cell that is longer than all those printed before."""

    def __init__(self) -> None:
        self._lock, self._is_due = Lock(), not WAIT_SECONDS
        self._header: Row = []
        self._rows: list[Row] = []
        self._widths: list[int] = []
        self._printed = 0  # how many of the rows are out
        self._has_printed = False  # whether any table has been begun
        # The rows so far must come out on time even while the work is busy with the next.
        self._timer = Timer(WAIT_SECONDS, copy_context().run, [self._fall_due])

    def __enter__(self) -> Self:
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()

    def restart(self, widths: list[int]) -> None:
        """Begin a new table, whose first columns will come to these widths."""
        with self._lock:
            self._rows, self._widths, self._printed = [], widths, 0

    def add(self, header: Row, rows: list[Row]) -> None:
        """Take the next rows."""
        with self._lock:
            self._header = header
            self._rows += rows
            if self._is_due:
                self._print()

    def finish(self, header: Row, rows: list[Row]) -> None:
        """Print what is not out yet of the whole table. That is all of it, if the rows so far were of another table."""
        if header != self._header:
            self.restart([])
        with self._lock:
            self._header, self._rows = header, rows
            self._print()

    def _fall_due(self) -> None:
        with self._lock, suppress(OSError):  # such as a closed pipe, which the main thread will meet and report
            self._is_due = True
            self._print()

    def _print(self) -> None:
        if not (rows := self._rows[self._printed :]):
            return
        lines = rows if self._printed else [*[[]] * self._has_printed, self._header, *rows]
        needed = [max(map(len, column)) for column in zip_longest(*lines, fillvalue="")]
        self._widths = [max(pair) for pair in zip_longest(self._widths, needed, fillvalue=0)]
        if self._is_due and sys.stderr.isatty():  # rub out the line of progress
            print(f"\r{'':<{shutil.get_terminal_size().columns - 1}}\r", end="", file=sys.stderr, flush=True)
        say(*("  ".join(map(str.ljust, line, self._widths)).rstrip() for line in lines))
        self._printed, self._has_printed = len(self._rows), True
