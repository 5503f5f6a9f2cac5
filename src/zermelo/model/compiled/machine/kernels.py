"""The entry points of the machine, as machine code."""

import ctypes
from functools import cache
from typing import Any, NamedTuple

from zermelo.model.compiled.machine import runtime, search
from zermelo.support.native.loading import loaded


class Kernels(NamedTuple):
    """The two entry points: one for Python, and one for the compiled rules."""

    command: Any  # `search.command`, for Python to call
    service: int  # the address of `runtime.service`


@cache
def kernels() -> Kernels:
    """Load the entry points, compiling them if they are not cached."""
    command, service = loaded(search.command, runtime.service).values()
    return Kernels(command, ctypes.cast(service, ctypes.c_void_p).value or 0)
