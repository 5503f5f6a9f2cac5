"""Machine code kept on disk. A cache that is missing, read-only or damaged only costs the time to compile again."""

import hashlib
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np


class CachedCode:
    """The file for some kernels. Its name is a hash of their sources, their constants and `setting`."""

    def __init__(self, functions: Iterable[Any], setting: object) -> None:
        functions = list(functions)
        digest, source = hashlib.sha256(repr((sys.version, setting)).encode()), Path(functions[0].__code__.co_filename)
        for function in functions:
            for name, value in _used_by(function):
                if isinstance(value, FunctionType):
                    functions += [value] * (value not in functions)
                elif isinstance(value, int | float | str | tuple | np.generic):
                    digest.update(repr((name, value)).encode())
        for filename in sorted({function.__code__.co_filename for function in functions}):
            digest.update(Path(filename).read_bytes())
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        chosen = os.environ.get("NUMBA_CACHE_DIR")
        folders = [Path(chosen, "zermelo")] if chosen else [source.parent / "__pycache__", Path(home, "zermelo")]
        self.paths = [each / f"{source.stem}.{functions[0].__name__}-{digest.hexdigest()[:24]}.nbc" for each in folders]

    def read(self) -> bytes | None:
        """The code, if a file has it whole."""
        for path in self.paths:
            with suppress(OSError):
                kept = path.read_bytes()
                if hashlib.sha256(kept[32:]).digest() == kept[:32]:
                    return kept[32:]
        _explain_the_wait()
        return None

    def write(self, code: bytes) -> None:
        """Keep the code in the first folder that takes it, if any does."""
        for path in self.paths:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = path.with_suffix(f".{os.urandom(8).hex()}")
                try:
                    draft.write_bytes(hashlib.sha256(code).digest() + code)
                    draft.replace(path)
                finally:
                    draft.unlink(missing_ok=True)
                return


def _used_by(function: Any) -> list[tuple[str, Any]]:
    """The globals that a function names, and the members that it names of our own modules."""
    names, spaces = function.__code__.co_names, [function.__globals__]
    for name in names:
        if isinstance(module := function.__globals__.get(name), ModuleType) and module.__name__.startswith("zermelo"):
            spaces.append(vars(module))
    return [(name, space[name]) for space in spaces for name in names if name in space]


@cache
def _explain_the_wait() -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        print("zermelo: compiling its own kernels, which happens once after installing", file=sys.stderr)
