"""Where files lie, and how to write one so that a failure or an interruption leaves the old one whole."""

import os
import shutil
import site
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

from zermelo.errors import SettingError, ZermeloError

PICTURES = (".png", ".svg")
TABLES = (".csv", ".json")

PathLike = str | os.PathLike[str]


def output_path(name: PathLike, suffixes: Sequence[str]) -> Path:
    """A path that can be written, with one of these extensions. Ask before the work that fills it."""
    path = Path(os.path.expanduser(name))
    if path.suffix.lower() not in suffixes:
        endings = " or ".join(filter(None, (", ".join(suffixes[:-1]), suffixes[-1])))
        raise SettingError(f"Cannot tell what to write to {str(name)!r}: the name must end in {endings}.")
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if not os.path.isdir(folder):
        raise SettingError(f"Cannot write {path}: there is no folder {folder}.")
    if os.path.exists(target) and not os.path.isfile(target):
        raise SettingError(f"Cannot write {path}: it is a folder or a device, not a file.")
    if not all(os.access(each, os.W_OK) for each in (folder, target) if os.path.exists(each)):
        raise SettingError(f"Cannot write {path}: permission denied.")
    return path


@contextmanager
def replacing(path: PathLike, *, binary: bool = False, lasting: bool = True) -> Iterator[IO[Any]]:
    """A new file, which takes the place of `path` only once the block has ended without an error.

    Unless it need not be `lasting`, it is on the disk by then, and so outlives a cut in the power.
    """
    target = Path(os.path.realpath(path))
    # A draft beside the target is on the same disk, and gets the folder's usual permissions, on Windows too.
    draft = target.with_name(f".zermelo-{os.urandom(8).hex()}")
    text: dict[str, Any] = {} if binary else {"encoding": "utf-8", "errors": "replace", "newline": ""}
    try:
        try:
            with open(draft, "xb" if binary else "x", **text) as file:
                yield file
                file.flush()
                if lasting:
                    os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ZermeloError(f"Cannot write {path}: {error.strerror or error}.") from error


@cache
def installed_folders() -> tuple[str, ...]:
    """Where Python's own modules and installed packages lie."""
    import sysconfig

    return sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()
