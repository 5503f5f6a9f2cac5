"""One line on standard error that says how long work is going."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[str], None]

_QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.1
_BAR_WIDTH = 30


def silent(_: str) -> None:
    """Report nothing."""


class Bar:
    """Reports work of a known size as a bar, with the time left."""

    def __init__(self, report: Report, title: str, size: float) -> None:
        self._report, self._title, self._size = report, title, size
        self._began, self._behind = time.monotonic(), 0.0

    def part(self, size: float) -> Callable[[float], None]:
        """What to tell the share that is done of the next part of the work."""
        start, self._behind = self._behind, self._behind + size
        return lambda done: self._show((start + done * size) / self._size)

    def _show(self, done: float) -> None:
        spent, filled, left = time.monotonic() - self._began, int(done * _BAR_WIDTH), ""
        if spent > _QUIET_SECONDS and done > 0:
            seconds = spent * (1 - done) / done
            left = f", about {seconds:.0f} s left" if seconds < 100 else f", about {seconds / 60:.0f} min left"
        self._report(f"{self._title}: [{'#' * filled:-<{_BAR_WIDTH}}] {done:.0%}{left}")


@contextmanager
def reporting(progress: bool | Report | None) -> Iterator[Report]:
    """The function to tell of progress: the user's own, or a line that is shown by default only on a terminal."""
    if callable(progress):
        yield progress
        return
    if sys.stderr is None or not (sys.stderr.isatty() if progress is None else progress):
        yield silent
        return
    due = time.monotonic() + _QUIET_SECONDS
    width = 0

    def show(text: str) -> None:
        nonlocal due, width
        if time.monotonic() >= due:
            due = time.monotonic() + _REFRESH_SECONDS
            print(f"\r{text:<{width}}\r", end="", file=sys.stderr, flush=True)
            width = len(text)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':<{width}}\r", end="", file=sys.stderr, flush=True)
