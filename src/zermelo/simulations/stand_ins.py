"""What translated code holds in place of a real generator, of its methods, and of what cannot be modelled.

Most draws are found in the syntax, and are handed the turn. A draw that is reached in any other way, as through
`functools.partial` or a property, comes to a stand-in, which finds the turn on the stack. So none is missed.
"""

import io
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial
from types import FrameType, ModuleType
from typing import Any, NoReturn

from zermelo.errors import Unsupported, ZermeloError
from zermelo.model.marks import leave_to_python
from zermelo.model.reading import known
from zermelo.rules.following import LeaveRules
from zermelo.simulations import draws, numpy_draws
from zermelo.support.notes import is_users

Forms = tuple[Callable[..., Any], ...]  # of one draw; the last takes all that the others do
_SEEDING = ("seed", "SeedSequence", "PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")


class Generator(Enum):
    """A stand-in for any generator of one family. It has no state, so it takes no room at a point."""

    PYTHON = "random"
    NUMPY_MODULE = "numpy.random"
    NUMPY = "numpy.random.Generator"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self.real(), name):
            raise AttributeError(f"{name!r} is no draw of this generator")
        if name in MAKERS or name in _SEEDING:
            return partial(made, MAKERS.get(name))
        forms = self.forms(name)
        return partial(unseen_draw, self, forms[-1]) if forms else partial(refuse_draw, f"{self.value}.{name}")

    def __repr__(self) -> str:
        return str(self.value)

    __str__ = __repr__

    def __copy__(self, memo: Any = None) -> "Generator":
        frame = sys._getframe(1)
        while frame.f_globals.get("__name__") in ("copy", "dataclasses") and frame.f_back:
            frame = frame.f_back
        if is_users(frame.f_code.co_filename):
            raise Unsupported(
                "A copy of a generator repeats the draws of the original, which is not modelled. Keep the generator "
                "out of what is copied."
            )
        return self

    __deepcopy__ = __copy__

    def forms(self, name: str) -> Forms:
        """The functions that model the draw of this name, if any do."""
        tables: Any = draws.DRAWS, numpy_draws.MODULE_DRAWS, numpy_draws.GENERATOR_DRAWS
        return tables[list(Generator).index(self)].get(name, ())

    def real(self) -> Any:
        """The module or class that has all the members of the family."""
        import numpy.random

        return (random, numpy.random, numpy.random.Generator)[list(Generator).index(self)]


MAKERS = {
    "Random": Generator.PYTHON,
    "RandomState": Generator.NUMPY_MODULE,
    "Generator": Generator.NUMPY,
    "default_rng": Generator.NUMPY,
}


def member_of(thing: Any) -> tuple[Generator, str] | None:
    """The family and name of a part of `random` or `numpy.random`. A generator or a module has an empty name."""
    if known.is_atom(thing) or not known.is_random(thing):
        return None
    name = known.library_name(thing)
    if "SystemRandom" in name or (isinstance(thing, ModuleType) and name not in ("random.", "numpy.random.")):
        return None
    member = "" if isinstance(thing, ModuleType) or not callable(thing) else getattr(thing, "__name__", "")
    if not member and not isinstance(thing, ModuleType) and type(thing).__name__ not in MAKERS:
        return None
    if name.startswith("random."):
        return Generator.PYTHON, member
    return Generator.NUMPY if ".Generator" in name and member != "Generator" else Generator.NUMPY_MODULE, member


def stand_in(family: Generator, name: str) -> Any:
    """What takes the place of the member that `member_of` describes."""
    return getattr(family, name) if name else family


def is_seeding(name: str) -> bool:
    """Whether the member of this name only sets or makes a seed."""
    return name in _SEEDING


def made(generator: Generator | None, *_: Any, **__: Any) -> Generator | None:
    """Stands for a call that makes or seeds a generator. Seeds are ignored."""
    return generator


def unseen_draw(_: Generator, draw: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Make a draw that was not handed the turn. As a bound method does, the stand-in holds its generator."""
    return draw(current_turn(), *arguments, **keywords)


def current_turn() -> Any:
    """The turn of the run of the rules that this thread is in."""
    leave_to_python()
    return _turn_above(sys._getframe(1))


def _turn_above(frame: FrameType | None) -> Any:
    while frame is not None:
        module = frame.f_globals.get("__name__")
        if frame.f_code is without_turn.__code__:
            return _NoTurn("in a function under functools.cache would be made once for all games. Take the cache off")
        if module == "zermelo.rules.running":
            return frame.f_locals["turn"]
        if module in ("zermelo.rules.strategies", "zermelo.rules.secrets"):
            return _NoTurn("by a strategy is not modelled. Return a dict from option to weight")
        frame = frame.f_back
    return _NoTurn("outside the rules, as on a thread of their own, is not modelled. Draw in the rules themselves")


class _NoTurn:
    def __init__(self, why: str) -> None:
        self.why = why

    def __getattr__(self, verb: str) -> NoReturn:
        raise Unsupported(f"A draw {self.why}.")


def without_turn(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Call a function whose results are remembered, so that any draw in it is refused."""
    return function(*arguments, **keywords)


def refuse_draw(name: str, /, *_: Any, **__: Any) -> NoReturn:
    """Stands for a draw that is not modelled."""
    leave_to_python()
    raise Unsupported(
        f"{name} is not among the draws that Zermelo can follow exactly, which are those of evenly likely whole "
        "numbers, of items, of binomial counts and of uniform numbers."
    )


def refuse_unknown(name: str) -> NoReturn:
    """Stands for a part of a library that may draw, or may not give the same each time."""
    leave_to_python()
    raise Unsupported(unknown_text(name))


def unknown_text(name: str) -> str:
    """Why a simulation cannot use the part of a library with this name."""
    return (
        f"{name} may draw, or read the world outside, in a way that Zermelo cannot follow. Draw from random or "
        "numpy.random, and work out anything else before the game, into a number, a list or a dict."
    )


def pass_on_refusal() -> None:
    """Opens each `except` block of translated code, so that the code cannot hide one of Zermelo's own errors."""
    if isinstance(error := sys.exception(), ZermeloError | LeaveRules):
        raise error


class Suppress(suppress):
    """Stands for `contextlib.suppress`, and lets Zermelo's own errors through."""

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        return not isinstance(error, ZermeloError | LeaveRules) and super().__exit__(kind, error, traceback)


def silent_print(*values: Any, file: Any = None, **options: Any) -> None:
    """Stands for `print`. The values are still formatted, as that may run the user's code."""
    print(*values, file=io.StringIO() if file in (None, sys.stdout, sys.stderr) else file, **options)


def is_method(picked: Any, function: Any) -> bool:
    """Whether `picked` is `function`, bound to an object."""
    leave_to_python()
    return getattr(picked, "__func__", None) is function


def blank(kind: type) -> Any:
    """An object of a plain class, whose `__init__` has yet to run."""
    leave_to_python()
    return object.__new__(kind)
