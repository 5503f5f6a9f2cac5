"""Keep the speed of Python code from depending on how deep its caller happens to be.

CPython keeps frames in chunks of 16 kB, and frees a chunk as soon as its first frame returns. A busy loop that ends up
at the end of a chunk pays the system for a new one at every call, and runs several times slower.
"""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_WORDS = 1 << 13  # a frame just past a power of two gets a chunk of twice that, and leaves half to those that it calls


def with_stack_room(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Have a function begin a large chunk of its own."""

    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        return function(*arguments, **keywords)

    call.__code__ = call.__code__.replace(co_stacksize=_WORDS)
    return wraps(function)(call)
