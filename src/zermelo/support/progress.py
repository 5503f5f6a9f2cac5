"""One line on standard error that says how long work is going."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[str], None]

_QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.1


def silent(_: str) -> None:
    """Report nothing."""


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
