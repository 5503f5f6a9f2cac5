"""Refuse a variable that multiplies in length from one event of a step to the next, as `x = x ** 3` in a loop does.

Such a loop stalls within twenty rounds, before the step has enough events or ways to pass any other limit.
"""

import math
import sys
from fractions import Fraction
from types import CodeType, FrameType

from zermelo.errors import TooLarge
from zermelo.rules.running import run_step
from zermelo.support.notes import is_users

_LONGEST = 500_000  # items or digits
_FACTOR, _TIMES = 1.5, 3  # a variable must have grown by this factor so many times, since a large table is harmless


class Swelling:
    """The lengths of the rules' variables at each `look`."""

    def __init__(self) -> None:
        self._known: dict[tuple[CodeType, str], tuple[float, int]] = {}  # the last length, and how often it has jumped

    def look(self) -> None:
        """Measure the variables of the rules that have called the current verb."""
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame.f_code is not run_step.__code__:
            for name, value in frame.f_locals.items() if is_users(frame.f_code.co_filename) else ():
                now = _length(value)
                before, jumps = self._known.get((frame.f_code, name), (now, 0))
                jumps = 0 if now < before else jumps + (now > _FACTOR * before)
                self._known[frame.f_code, name] = now, jumps
                if now > _LONGEST and jumps >= _TIMES:
                    raise TooLarge(
                        f"A variable has passed {_LONGEST:,} items or digits within one step. Still growing: {name}. "
                        "If that has no end, bound it: cap it, or move it to a tally with t.count."
                    )
            frame = frame.f_back


def _length(value: object) -> float:
    if type(value) is int or type(value) is Fraction:
        return math.log10(max(abs(value.numerator), value.denominator))
    return len(value) if type(value) in (str, bytes, tuple, list) else 0  # type: ignore[arg-type]
