"""Notes on likely slips. They are gathered while rules run, and reach the user as warnings."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any

from zermelo.errors import ZermeloWarning

_MOST_NOTES = 5
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_CATALOGUE = _PACKAGE + "games" + os.sep
_RUNNERS = (_PACKAGE + "rules", _PACKAGE + "model")

_gathered: ContextVar[tuple[dict[Any, str], str] | None] = ContextVar("notes", default=None)


def is_users(filename: str) -> bool:
    """Whether a file holds rules or what they call, and not the engine."""
    return not filename.startswith(_PACKAGE) or filename.startswith(_CATALOGUE)


def is_catalogue(filename: str) -> bool:
    """Whether a file holds ready games, which their user cannot mend."""
    return filename.startswith(_CATALOGUE)


@contextmanager
def gathering(notes: list[str], source: str) -> Iterator[None]:
    """Add to `notes` what is remarked on meanwhile. A remark whose line is unknown is placed at `source`."""
    found: dict[Any, str] = {}
    token = _gathered.set((found, source))
    try:
        yield
    finally:
        _gathered.reset(token)
        notes += [note for note in dict.fromkeys(found.values()) if note and note not in notes]


def remark(about: Any, text: Callable[[], str]) -> None:
    """Note something, once, at the line of the rules that is being run."""
    if (gathered := _gathered.get()) is not None and about not in gathered[0] and len(gathered[0]) < _MOST_NOTES:
        gathered[0][about] = f"{_line_of_rules() or gathered[1]}: {text()}"


def rule_out(about: Any) -> None:
    """Drop any note about something, and take no later one."""
    if (gathered := _gathered.get()) is not None:
        gathered[0][about] = ""


def warn_of(notes: Iterable[str]) -> None:
    """Issue notes as warnings, against the line that called Zermelo."""
    for note in notes:
        depth = next((depth for depth, frame in enumerate(_frames()) if is_users(frame.f_code.co_filename)), 0)
        warnings.warn(note, ZermeloWarning, stacklevel=depth)


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def _line_of_rules() -> str | None:
    """Compiled rules have no frames, so the nearest frame of the user's is then the one that called Zermelo."""
    line = None
    for frame in _frames():
        name = frame.f_code.co_filename
        if line is None and is_users(name):
            line = f"{name}, line {frame.f_lineno}"
        elif line is not None and not is_users(name):
            return line if name.startswith(_RUNNERS) else None
    return None
