"""Call the staged solver's kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np

from zermelo.stages.native import backups, blocks, cycles, hashing, lanes, steps
from zermelo.support.kernel import Array
from zermelo.support.native.loading import loaded

_ENTRIES = (
    *(hashing.number, hashing.hash_all, hashing.reindex, hashing.gather, steps.lay_out, lanes.back_up),
    *(backups.back_up, backups.score, blocks.components, blocks.arrange, blocks.scatter, cycles.solve_runs),
)


def run(kernel: Callable[..., Any], *arguments: Array | int) -> int:
    """Call a kernel, passing each array as its address, and give its result."""
    return loaded(*_ENTRIES)[kernel](*map(_word, arguments))


def record(*items: Array | int) -> Array:
    """Integers and the addresses of arrays, as words for a kernel. The caller must hold on to the arrays."""
    return np.array([*map(_word, items)], np.int64)


def _word(item: Array | int) -> int:
    return item.ctypes.data if isinstance(item, np.ndarray) else int(item)
