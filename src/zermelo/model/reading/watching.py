"""See what the user's code does outside Python while it runs, through an audit hook: each file opened, and the like."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import Any, NamedTuple

from zermelo.model.reading.links import Place, is_own_file
from zermelo.support.files import installed_folders, note_input
from zermelo.support.notes import is_users

_PATH_EVENTS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}
_OTHER_EVENTS = {"subprocess.Popen", "os.system", "os.posix_spawn", "socket.connect", "builtins.input"}
_EVENTS = _PATH_EVENTS | _OTHER_EVENTS


class Access(NamedTuple):
    """One use of the world outside by the user's code, or by a library that this code called."""

    event: str  # Python's name for the audit event, such as "open" or "subprocess.Popen"
    path: str | None  # absolute, if the event is about a file or a folder
    reads: bool  # False if a file was opened only to be written
    writes: bool
    place: Place


# For each watch under way: what it has seen, with the frames that were running when the watch began.
_watches: list[tuple[dict[Access, Any], set[FrameType]]] = []


@contextmanager
def watching() -> Iterator[dict[Access, Any]]:
    """Gather the accesses made meanwhile, on any thread, each with the `stamp` that its path had at the first.

    What Zermelo opens for itself and what an import opens are left out.
    """
    _install()
    watch: tuple[dict[Access, Any], set[FrameType]] = {}, set(_frames(sys._getframe()))
    _watches.append(watch)
    try:
        yield watch[0]
    finally:
        _watches[:] = [each for each in _watches if each is not watch]


def stamp(path: str | None) -> Any:
    """Something that differs once a file or a folder has been written, replaced, made or removed."""
    try:
        status = os.stat(path or "")
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@cache
def _install() -> None:
    installed_folders()  # which imports a module, and so must not first run inside the hook
    sys.addaudithook(_hear)  # Python cannot remove a hook


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not _watches or (caller := _users_frame(sys._getframe(1))) is None:
        return
    path, reads, writes = None, True, False
    if event in _PATH_EVENTS:
        if not isinstance(arguments[0], str | bytes | os.PathLike | None):
            return  # a file that is open already
        path = os.path.abspath(os.fsdecode(arguments[0] or "."))
        reads = event != "open" or not arguments[2] & os.O_WRONLY
        writes = event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
    access = Access(event, path, reads, writes, Place(caller.f_code.co_filename, caller.f_lineno))
    for seen, earlier in list(_watches):
        if caller not in earlier and access not in seen:
            seen[access] = stamp(path)
            if reads and path is not None:
                note_input(path)


def _users_frame(innermost: FrameType) -> FrameType | None:
    """The frame of the user's that led to an event, unless Zermelo, an import, a log or a traceback lies between."""
    for frame in _frames(innermost):
        file, module = frame.f_code.co_filename, frame.f_globals.get("__name__") or ""
        if frame.f_back is None and frame.f_code.co_name == "<module>":
            break  # the program's top level, which no rules have called, as on the main thread of a worker
        if is_own_file(file):
            return frame
        if not is_users(file) or file.startswith("<frozen importlib") or module in ("linecache", "logging"):
            break
    return None


def _frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back
