"""Compile with Numba once, and load from the cache quickly ever after."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from zermelo.support.kernel_cache import CachedCode


class _QuickCache:
    """Stands in for Numba's cache, which trusts its files and first loads all that it would need to compile.

    It uses private parts of Numba. Should those change, nothing is loaded or saved, and Numba just compiles.
    """

    cache_path = None

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments, **keywords: None

    def _file(self, signature: Any, codegen: Any) -> CachedCode:
        kinds = [(str(each), getattr(each, "fields", None)) for each in signature]
        return CachedCode([self._function], (numba.__version__, codegen.magic_tuple(), kinds))

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(Exception):
            from numba.core.compiler import CompileResult
            from numba.core.runtime import rtsys

            signature, context = arguments
            if code := self._file(signature, context.codegen()).read():
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            from numba.core.serialize import dumps

            signature, compiled = arguments
            if not compiled.library.has_dynamic_globals:
                self._file(signature, compiled.codegen).write(dumps(compiled._reduce()))


def jitted(function: Callable[..., Any], helpers: tuple[Callable[..., Any], ...]) -> Callable[..., Any]:
    """A function as one that Python calls, which lets other threads run meanwhile."""
    for helper in helpers:
        from numba.extending import register_jitable

        register_jitable(_nrt=False, error_model="numpy", forceinline=True)(helper)
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
    dispatcher._cache = _QuickCache(function)
    return dispatcher
