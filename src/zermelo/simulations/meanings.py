"""What the outcomes of a draw stand for in the user's code.

A draw's event is whatever is cheapest to explore: an item's index, or the lowest of some numbers that compare alike.
A person is told the item, or the range. Those are read from the frames of the draw while it waits for its outcome.
"""

from collections.abc import Mapping, Sequence
from types import FrameType
from typing import Any, NamedTuple

from zermelo.simulations import draws, numpy_draws

Outcomes = Sequence[Any] | Mapping[Any, Any]  # what each option stands for; empty if each stands for itself

_PLAIN, _NUMPY = draws.__file__, numpy_draws.__file__
_NUMBERS = ("randint", "randrange", "integers", "getrandbits", "binomial", "binomialvariate", "below")


class Meaning(NamedTuple):
    """A draw as the code that called it sees it."""

    caller: FrameType
    is_whole: bool  # whether the call returns this one outcome, and not several
    outcomes: Outcomes = ()


def outside_draws(frame: FrameType) -> FrameType:
    """The frame that called for a draw, given a frame within the draw. Any other frame is returned as it is."""
    while frame.f_code.co_filename in (_PLAIN, _NUMPY) and frame.f_back:
        frame = frame.f_back
    return frame


def meaning_at(frame: FrameType) -> Meaning | None:
    """The meaning of the event that a frame is waiting for; None if the frame is in no draw whose meaning is known."""
    caller, name, is_numpy = outside_draws(frame), "", False
    variables: dict[str, Any] = {}
    while frame is not caller and frame.f_back:
        name, is_numpy = frame.f_code.co_name, frame.f_code.co_filename == _NUMPY
        variables, frame = frame.f_locals | variables, frame.f_back
    if name.removesuffix("_compared").removesuffix("_sized") in _NUMBERS:
        return Meaning(caller, variables.get("size") is None, _ranges(variables))
    if name == "above":  # which flips for the opposite
        return Meaning(caller, True, {True: False, False: True})
    if is_numpy:
        is_picked = name == "choice" and variables["replace"] and hasattr(variables["a"], "__len__")
        return Meaning(caller, variables["size"] is None, list(variables["a"])) if is_picked else None
    if name in ("choice", "choice_shown", "choices"):
        return Meaning(caller, name != "choices", [] if variables.get("options") else variables["seq"])
    if name in ("choices_weighted", "sample", "shuffle"):
        return Meaning(caller, False, list(variables["population" if name == "choices_weighted" else "pool"]))
    return None


def _ranges(variables: dict[str, Any]) -> Outcomes:
    """For a whole number that is only compared, the numbers for which each outcome stands."""
    stretches = zip(variables["firsts"], variables["sizes"], strict=True) if variables.get("sizes") else ()
    return {first: first if size == 1 else f"{first} to {first + size - 1}" for first, size in stretches}
