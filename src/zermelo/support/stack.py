"""Keep the speed of Python code from depending on how deep its caller happens to be.

CPython keeps frames in chunks of 16 kB, and frees a chunk as soon as its first frame returns. A busy loop that ends up
at the end of a chunk pays the system for a new one at every call, and runs several times slower.

The cure is one large frame, which lasts for one call in one thread. It changes no setting of the process, and it
cannot be left to the command, since any caller of the library may be at the end of a chunk.
"""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_WORDS = 1 << 13  # a frame just past a power of two gets a chunk of twice that, and leaves half to those that it calls


def with_stack_room(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a function so that its frames, and those of its callees, start in a large chunk of their own."""

    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        return function(*arguments, **keywords)

    call.__code__ = call.__code__.replace(co_stacksize=_WORDS)
    return wraps(function)(call)
