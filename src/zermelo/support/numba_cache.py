"""Compile with Numba once, and load from its cache quickly ever after."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """Numba's cache, keyed also by the files of whatever the function calls.

    Numba's own first loads all that it would need to compile, SciPy included, which takes longer than many solves.
    """

    def __init__(self, function: Callable[..., Any], depends_on: tuple[Path, ...] = ()) -> None:
        super().__init__(function)
        self._sources = hashlib.sha256(b"".join(path.read_bytes() for path in depends_on)).hexdigest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        loaded = self._load_overload(signature, context)
        if loaded is None:
            _explain_the_wait()
        return loaded

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return *super()._index_key(signature, codegen), self._sources


@cache
def _explain_the_wait() -> None:
    if sys.stderr.isatty():
        print("zermelo: compiling its own kernels, which happens once after installing", file=sys.stderr)


def jitted(function: Callable[..., Any], helpers: tuple[Callable[..., Any], ...]) -> Callable[..., Any]:
    """A function as one that Python calls, which lets other threads run meanwhile."""
    for helper in helpers:
        from numba.extending import register_jitable

        register_jitable(_nrt=False, error_model="numpy", forceinline=True)(helper)
    dispatcher: Any = njit(nogil=True, error_model="numpy")(function)
    dispatcher._cache = _QuickCache(function)
    return dispatcher
