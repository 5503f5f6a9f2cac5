"""Loops over flat arrays that run as Python while they are small and under Numba once they are large."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Helpers = tuple[Callable[..., Any], ...]

_SMALL_ONCE_LOADED = 5_000


class Kernel:
    """A function that reads its arrays, which may come in named tuples, only by index and `len`.

    Loading Numba takes longer than solving a small game, so it waits for an array longer than `small`.
    """

    _numba_is_loaded = False  # after which one more kernel costs little

    def __init__(self, function: Callable[..., Any], small: int, helpers: Helpers = ()) -> None:
        self.function = function
        self.small, self.helpers = small, helpers
        self.compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self.compiled is None:
            small = min(self.small, _SMALL_ONCE_LOADED) if Kernel._numba_is_loaded else self.small
            if all(_longest(each) <= small for each in arguments):
                return self.function(*map(_quick_to_index, arguments))
            from zermelo.support.numba_cache import jitted

            self.compiled, Kernel._numba_is_loaded = jitted(self.function, self.helpers), True
        return self.compiled(*arguments)


def kernel(small: int = 50_000, helpers: Helpers = ()) -> Callable[[Callable[..., Any]], Kernel]:
    """Declare a kernel. It may call only its `helpers`, which lie in its own file and make no arrays."""
    return lambda function: Kernel(function, small, helpers)


def _longest(argument: Any) -> int:
    if isinstance(argument, tuple):
        return max(map(_longest, argument))
    return len(argument) if isinstance(argument, np.ndarray) else 0


def _quick_to_index(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return type(argument)(*map(_quick_to_index, argument))
    return argument.data if isinstance(argument, np.ndarray) else argument
