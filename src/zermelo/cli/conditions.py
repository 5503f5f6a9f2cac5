"""Read a test of a solution, such as `win>=75% and steps<20`."""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from zermelo.cli.numbers import parse_number
from zermelo.errors import SettingError

_SIGNS = {
    **{">=": operator.ge, "≥": operator.ge, "<=": operator.le, "≤": operator.le, "==": operator.eq},
    **{"!=": operator.ne, "≠": operator.ne, ">": operator.gt, "<": operator.lt, "=": operator.eq},
}
_SIGN = re.compile(f"({'|'.join(_SIGNS)})")
_NAME = re.compile(r"(?<![\w.])[^\W\d]")


class Comparison(NamedTuple):
    """Two sides, each a number or the name of an answer, or arithmetic on names."""

    left: Any
    holds: Callable[[Any, Any], bool]
    right: Any


class Condition(NamedTuple):
    """Alternatives, each of which is some comparisons that must all hold."""

    alternatives: list[list[Comparison]]

    @property
    def names(self) -> list[str]:
        """The names of the answers that the test compares."""
        sides = (side for part in self.alternatives for each in part for side in (each.left, each.right))
        return list(dict.fromkeys(side for side in sides if isinstance(side, str)))

    def holds(self, answer: Callable[[str], Any]) -> bool:
        """Whether the test is true of the answers that a function gives by name."""
        answers = {name: answer(name) for name in self.names}
        return any(
            all(holds(answers.get(left, left), answers.get(right, right)) for left, holds, right in part)
            for part in self.alternatives
        )


def parse_condition(text: str) -> Condition:
    """Comparisons joined by `and` and `or`; `and` binds tighter."""
    alternatives = [re.split(r"\s+and\s+", part, flags=re.I) for part in re.split(r"\s+or\s+", text, flags=re.I)]
    return Condition([[_comparison(each) for each in part] for part in alternatives])


def _comparison(text: str) -> Comparison:
    parts = [part.strip() for part in _SIGN.split(text)]
    if len(parts) != 3 or not all(parts):
        raise SettingError(
            f'--until takes a comparison, such as "win>=75%", not {text!r}. Put it in quotes, or the shell takes the >.'
        )
    left, right = (side if _NAME.search(side) else parse_number(side, "--until") for side in parts[::2])
    if not isinstance(left, str) and not isinstance(right, str):
        raise SettingError(f'--until must name an answer, as "win>=75%" does, but {text!r} names none.')
    for name, number in ((left, right), (right, left)):
        if name in ("win", "draw", "lose", "endless") and not isinstance(number, str) and not 0 <= number <= 1:
            raise SettingError(f"{name} is a chance, so it lies between 0 and 1. For a percentage write {number}%.")
    return Comparison(left, _SIGNS[parts[1]], right)
