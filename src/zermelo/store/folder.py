"""A store: a folder with a manifest, which says what is solved there, and named entries.

There are no locks. A file is written under another name and then moved into place, so it is whole or absent, and the
manifest is never replaced. An entry's checksum covers its name and the manifest's, so no other file can pass for it.
"""

import hashlib
import json
import os
import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from zermelo.errors import SettingError, ZermeloError
from zermelo.store.entries import Entry, read_entry, write_entry
from zermelo.support.files import PathLike, replacing
from zermelo.support.kernel import Array

VERSION = 1
MANIFEST = "zermelo.json"
SCHEME = {"scheme": "2"}  # of an identity's hashes; the identities of Zermelo 0.1.0 lack this part
WORK = "work."  # begins the names of entries that are of use only while a solve goes on

_SUFFIX = ".entry"
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,199}")  # some disks take capitals for small letters
_DRAFT = re.compile(r"\.zermelo-[0-9a-f]{16}")
_ROW = re.compile(r"[a-z0-9=_]*-[0-9a-f]{16}")
_ROWS_LOOKED_AT = 100  # for each row of a study; looking at them all would take quadratic time
_LEFT_BY_DESKTOPS = {".DS_Store", "Thumbs.db", "desktop.ini"}
_WORTH_REMEMBERING = 1 << 20  # bytes; many tasks read one entry, and checking it is most of that
_DRAFT_SECONDS = 3_600  # a draft that has not grown for so long has no writer


class WrongFolder(SettingError):
    """The folder cannot be this game's store. A sweep stops at this error, since no one row is at fault."""


class Store:
    """Made by `open`. It holds only its path and some hashes, so it can be sent to workers."""

    def __init__(self, path: Path, identity: Mapping[str, str], variant: str = "") -> None:
        self.path, self.identity, self._variant = path, dict(identity), variant
        self._checksum = _checksum_of(self.identity)
        self.before_writing: Callable[[], None] = lambda: None  # may refuse, by raising an error
        self._checked: set[tuple[Any, ...]] = set()  # the files that were whole, as they were then

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.path, self.identity, self._variant)

    @classmethod
    def open(cls, path: PathLike, identity: Mapping[str, str], variant: str = "", *, create: bool = True) -> "Store":
        """The store of this identity in a folder. Without `create`, a new one is made with its first entry.

        `variant` is a hash of all else that entries depend on. An entry's checksum covers it, so an entry that was
        written under another variant counts as missing.
        """
        store = cls(_folder_at(path), identity, variant)
        with store._refusing("open"):
            if store._exists():
                store._clear_drafts()
            elif create:
                store.create()
            elif not os.access(next(filter(Path.exists, (store.path, *store.path.parents))), os.W_OK):
                raise WrongFolder(f"Cannot write {store.path}: permission denied.")
        return store

    @classmethod
    def identity_at(cls, path: PathLike) -> dict[str, str] | None:
        """The identity in a folder's manifest, if the folder has one."""
        store = cls(_folder_at(path), {})
        with store._refusing("open"), suppress(FileNotFoundError):
            return store._identity_in((store.path / MANIFEST).read_bytes())
        return None

    @classmethod
    def path_for_row(cls, path: PathLike, settings: str) -> Path:
        """The store for one row of a study, inside the study's folder. `settings` is a text that names the row."""
        study = cls(_folder_at(path), {})
        with study._refusing("open"), suppress(FileNotFoundError), os.scandir(study.path) as listing:
            names = (each.name for each in islice(listing, _ROWS_LOOKED_AT) if each.name not in _LEFT_BY_DESKTOPS)
            if others := sorted(name for name in names if not _ROW.fullmatch(name)):
                raise WrongFolder(
                    f"{study.path} is not a folder with a store for each row: it holds {others[0]}. "
                    "Name a new or empty folder."
                )
        readable = re.sub(r"[^a-z0-9=]+", "_", settings.lower())[:60]
        return study.path / f"{readable}-{hashlib.sha256(settings.encode()).hexdigest()[:16]}"

    def create(self) -> None:
        """Write the manifest, unless it is there."""
        self.before_writing()
        with self._refusing("write"):
            if self._exists():
                return
            self.path.mkdir(parents=True, exist_ok=True)
            manifest = {"version": VERSION, "identity": self.identity, "checksum": self._checksum}
            draft = self.path / f".zermelo-{secrets.token_hex(8)}"
            try:
                with draft.open("xb") as file:
                    file.write(json.dumps(manifest, indent=1).encode() + b"\n")
                    file.flush()
                    os.fsync(file.fileno())
                try:
                    os.link(draft, self.path / MANIFEST)  # which, unlike a move, fails if another came first
                except OSError:
                    if not self._exists():  # the disk has no links
                        draft.rename(self.path / MANIFEST)
            finally:
                draft.unlink(missing_ok=True)

    def write(self, name: str, facts: Any, arrays: Mapping[str, Array]) -> str:
        """Add or replace an entry, and return its checksum."""
        path = self._file(name)
        self.create()
        with replacing(path, binary=True, lasting=not name.startswith(WORK)) as file:
            checksum = write_entry(file, self._salt(name), facts, arrays)
            file.flush()
            written = os.fstat(file.fileno())
        with suppress(OSError):  # another process may have removed it already
            if _state(name, status := path.stat())[:-1] == _state(name, written)[:-1]:  # the move changed the last
                self._note_whole(name, status)
        return checksum

    def read(self, name: str, *, writable: bool = False) -> Entry | None:
        """An entry, or None if it is missing or damaged. Changes to `writable` arrays never reach the file."""
        with self._refusing("read"), suppress(FileNotFoundError), self._file(name).open("rb") as file:
            status = os.fstat(file.fileno())
            if entry := read_entry(file, None if _state(name, status) in self._checked else self._salt(name), writable):
                self._note_whole(name, status)
            return entry
        return None

    def names(self, prefix: str = "") -> list[str]:
        """Those of the entries that begin so, in order, whether or not they are damaged."""
        with self._refusing("read"):
            names = [each.removesuffix(_SUFFIX) for each in self._listing() if each.endswith(_SUFFIX)]
        return sorted(name for name in names if name.startswith(prefix) and _NAME.fullmatch(name))

    def remove(self, name: str) -> None:
        """Delete an entry, if it is there."""
        with self._refusing("write"):
            self._file(name).unlink(missing_ok=True)

    def _note_whole(self, name: str, status: os.stat_result) -> None:
        if status.st_size > _WORTH_REMEMBERING:
            self._checked.add(_state(name, status))

    def _file(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise ValueError(f"An entry's name has small letters, digits, '.', '_' and '-', unlike {name!r}.")
        return self.path / (name + _SUFFIX)

    def _salt(self, name: str) -> bytes:
        return f"{self._checksum}{self._variant}\n{name}\n".encode()

    def _listing(self) -> list[str]:
        try:
            return os.listdir(self.path)
        except FileNotFoundError:
            return []

    def _exists(self) -> bool:
        """Whether the store has been made. Refuses a folder that holds anything else."""
        manifest = self.path / MANIFEST
        if not manifest.exists():
            others = sorted(each for each in set(self._listing()) - _LEFT_BY_DESKTOPS if not _DRAFT.fullmatch(each))
            if not others:
                return False
            if not manifest.exists():  # another process may just have made it
                raise WrongFolder(
                    f"{self.path} is not a store: it holds {others[0]}, and no {MANIFEST}. Name a new or empty folder."
                )
        if (theirs := self._identity_in(manifest.read_bytes())) != self.identity:
            raise WrongFolder(
                f"{self.path} holds the solution of another game. What differs: {_differences(theirs, self.identity)}. "
                "Name another folder, or delete this one."
            )
        return True

    def _identity_in(self, text: bytes) -> dict[str, str]:
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            manifest = json.loads(text)
            if manifest["version"] > VERSION:
                raise WrongFolder(
                    f"{self.path} is a store of version {manifest['version']}, and this Zermelo reads up to version "
                    f"{VERSION}. Install a newer one, or name another folder."
                )
            if manifest["version"] == VERSION and manifest["checksum"] == _checksum_of(manifest["identity"]):
                return dict(manifest["identity"])
        raise WrongFolder(
            f"{self.path / MANIFEST} is damaged, so there is no telling what the folder holds. "
            "Name another folder, or delete this one."
        )

    def _clear_drafts(self) -> None:
        for name in filter(_DRAFT.fullmatch, self._listing()):
            with suppress(OSError):  # the folder may be read-only
                if (self.path / name).stat().st_mtime < time.time() - _DRAFT_SECONDS:
                    (self.path / name).unlink()

    @contextmanager
    def _refusing(self, verb: str) -> Iterator[None]:
        try:
            yield
        except NotADirectoryError:
            raise WrongFolder(f"A store is a folder, but {self.path} is a file or lies in one.") from None
        except OSError as error:
            raise ZermeloError(f"Cannot {verb} the store {self.path}: {error.strerror or error}.") from error


def is_released(identity: Mapping[str, str]) -> bool:
    """Whether an identity is that of a store which Zermelo 0.1.0 began."""
    return not SCHEME.keys() <= identity.keys()


def _folder_at(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise WrongFolder(f'A store is named by the path of a folder, such as "pig.store", not {path!r}.')
    return Path(os.path.abspath(os.path.expanduser(path)))


def _state(name: str, status: os.stat_result) -> tuple[Any, ...]:
    """Something that differs once an entry's file has been changed or replaced."""
    return name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _checksum_of(identity: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(identity, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _differences(there: dict[str, str], here: dict[str, str]) -> str:
    """A part is a short text, or else a hash, which begins with #."""
    found = []
    for name in here | there:
        old, new = there.get(name, "#"), here.get(name, "#")
        if old != new:
            found.append(name if "#" in (old[:1], new[:1]) else f"{name} ({old} there, {new} here)")
    return ", ".join(found[:8]) + (", ..." if len(found) > 8 else "")
