"""The entry points of the machine, as machine code."""

import ctypes
from functools import cache
from typing import Any, NamedTuple

from zermelo.model.compiled.machine import runtime, search
from zermelo.support.native.loading import loaded


class Kernels(NamedTuple):
    """The machine's entry points."""

    command: Any  # `search.command`, for Python to call
    service: int  # the address of `runtime.service`


@cache
def kernels() -> Kernels:
    """The machine's kernels."""
    command, service = loaded(search.command, runtime.service).values()
    return Kernels(command, ctypes.cast(service, ctypes.c_void_p).value or 0)
