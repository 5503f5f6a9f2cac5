"""One line on standard error that says how long work is going."""

import math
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


class _Wait:
    """How long someone has waited. Pieces of work that overlap, or follow each other closely, make one wait."""

    def __init__(self) -> None:
        self._began = self._ended = -math.inf
        self._pieces, self._next_news = 0, LONG_WAIT_SECONDS

    def __enter__(self) -> Self:
        if not self._pieces and time.monotonic() - self._ended > _QUIET_SECONDS:
            self._began, self._next_news = time.monotonic(), LONG_WAIT_SECONDS
        self._pieces += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._pieces, self._ended = self._pieces - 1, time.monotonic()

    def due_for_news(self) -> float | None:
        """The seconds so far, if it is time to explain the wait again."""
        if (waited := time.monotonic() - self._began) < self._next_news:
            return None
        self._next_news = 6 * waited
        return waited


_announced_wait: ContextVar[_Wait | None] = ContextVar("announced_wait", default=None)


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
    token = _announced_wait.set(_Wait())
    try:
        yield
    finally:
        _announced_wait.reset(token)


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
    if not (has_line or (sys.stderr is not None and progress is None and _announced_wait.get())):
        yield silent
        return
    wait, due, width = _announced_wait.get() or _Wait(), time.monotonic() + _QUIET_SECONDS, 0
    doing: Doing | None = None

    def show(text: str) -> None:
        nonlocal due, width, doing
        doing = text if isinstance(text, Doing) else doing
        if (waited := wait.due_for_news()) is not None:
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
        with wait:
            yield show
    finally:
        if width:
            print(f"\r{'':<{width}}\r", end="", file=sys.stderr, flush=True)
