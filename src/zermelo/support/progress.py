"""One line on standard error that says how long work is going."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from textwrap import fill
from typing import Self

Report = Callable[[str], None]

_QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.1
_BAR_WIDTH = 30
LONG_WAIT_SECONDS = 10.0  # after which a whole line is written, and again whenever the wait is six times as long

_is_announcing: ContextVar[bool] = ContextVar("is_announcing", default=False)


class Doing(str):
    """A report of progress that comes with an `outlook`: how large the work looks, and what would help."""

    outlook: Callable[[], str]

    def __new__(cls, text: str, outlook: Callable[[], str]) -> Self:
        doing = super().__new__(cls, text)
        doing.outlook = outlook
        return doing


@contextmanager
def announcing() -> Iterator[None]:
    """A context in which a long wait is explained even where standard error is no terminal, as the command does."""
    token = _is_announcing.set(True)
    try:
        yield
    finally:
        _is_announcing.reset(token)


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
        yield lambda text: progress(str(text))
        return
    has_line = sys.stderr is not None and (sys.stderr.isatty() if progress is None else progress)
    if not (has_line or (sys.stderr is not None and progress is None and _is_announcing.get())):
        yield silent
        return
    began = time.monotonic()
    due, long_wait, width = began + _QUIET_SECONDS, LONG_WAIT_SECONDS, 0
    doing: Doing | None = None

    def show(text: str) -> None:
        nonlocal due, long_wait, width, doing
        doing = text if isinstance(text, Doing) else doing
        if (waited := time.monotonic() - began) >= long_wait:
            long_wait = 6 * waited
            is_same_work = doing is not None and doing.partition(":")[0] == text.partition(":")[0]
            news = f"zermelo: {text}, after {waited:.0f} s. {doing.outlook() if doing and is_same_work else ''}"
            print(
                f"\r{'':<{width}}\r" * bool(width) + fill(news, 100, subsequent_indent="  "),
                file=sys.stderr,
                flush=True,
            )
        if has_line and time.monotonic() >= due:
            due = time.monotonic() + _REFRESH_SECONDS
            print(f"\r{text:<{width}}\r", end="", file=sys.stderr, flush=True)
            width = len(text)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':<{width}}\r", end="", file=sys.stderr, flush=True)
