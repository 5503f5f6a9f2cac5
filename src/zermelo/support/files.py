"""Where files lie, which ones may be replaced, and how to write one so that a failure leaves the old one whole."""

import hashlib
import os
import shutil
import site
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from zermelo.errors import SettingError, ZermeloError

PICTURES = (".png", ".svg")
TABLES = (".csv", ".json")

PathLike = str | os.PathLike[str]

_PYTHON = (".py", ".pyw", ".ipynb")
_SEAL = "\n\n# Written by Zermelo, which replaces this file only while it is unchanged: "

_inputs: set[str] = set()  # the real paths of the files that were read for a game
_outputs: dict[str, tuple[int, ...]] = {}  # by real path, the state in which this process left each file that it wrote


def note_input(path: PathLike) -> None:
    """Record that a file was read for a game, so that no output replaces it."""
    _inputs.add(os.path.realpath(path))


def forget_files() -> None:
    """Begin a command, to which the files of an earlier command in this process are nothing special."""
    _inputs.clear()
    _outputs.clear()


def output_path(name: PathLike, suffixes: Sequence[str], *, made_from: PathLike | None = None) -> Path:
    """A path that may be written, with one of these extensions. Ask before the work that fills it.

    made_from: a file that holds the game, and is kept even if this process wrote it.
    """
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
    _check_may_replace(path, made_from)
    return path


@contextmanager
def writing(path: PathLike, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Like `replacing`, for a file that a user named. Inputs are checked again, as the work may have read more."""
    with replacing(path, binary=binary) as file:
        yield file
        _check_may_replace(path)
    _outputs[os.path.realpath(path)] = _state(path)


def sealed(python: str) -> str:
    """Python with a last line that holds its checksum, which shows later that nobody has edited it."""
    return f"{python}{_SEAL}{hashlib.sha256(python.encode(errors='replace')).hexdigest()[:16]}\n"


def _check_may_replace(path: PathLike, made_from: PathLike | None = None) -> None:
    """Refuse to replace an input, by whatever name or link, or Python that Zermelo did not write."""
    target = os.path.realpath(path)
    if not os.path.exists(target):
        return
    if made_from is not None and _is_same_file(made_from, target):
        raise SettingError(f"{path} is the game itself, and would be lost. Write to another name.")
    is_python = target.lower().endswith(_PYTHON)
    loaded = list(sys.modules.values()) if is_python else []  # a module that came from cached bytecode was never opened
    modules = [getattr(each, "__dict__", {}).get("__file__") for each in loaded]
    is_own_output = _outputs.get(target) == _state(target)
    if not is_own_output and any(_is_same_file(each, target) for each in (*_inputs, *filter(None, modules))):
        raise SettingError(f"{path} was read as an input, and would be lost. Write to another name.")
    if is_python and not _is_sealed(target):
        raise SettingError(
            f"{path} holds Python that Zermelo did not write, or that was edited since. Write to another name, or "
            "delete the file first."
        )


def _is_sealed(path: str) -> bool:
    with suppress(OSError, UnicodeError):
        text = Path(path).read_text(encoding="utf-8")
        return text == sealed(text.rpartition(_SEAL)[0])
    return False


def _is_same_file(one: PathLike, other: PathLike) -> bool:
    with suppress(OSError, TypeError, ValueError):
        return os.path.samefile(one, other)
    return False


def _state(path: PathLike) -> tuple[int, ...]:
    found = os.stat(path)
    return found.st_ino, found.st_size, found.st_mtime_ns


@contextmanager
def replacing(path: PathLike, *, binary: bool = False, lasting: bool = True) -> Iterator[IO[Any]]:
    """A new file, which takes the place of `path` only once the block has ended without an error.

    With `lasting`, the file is on the disk by then, and so outlives a cut in the power.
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
