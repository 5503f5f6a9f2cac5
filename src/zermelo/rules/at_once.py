"""Moves made at once: what each chooser is shown, and the positions that lie inside a step of such moves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class AllBefore:
    """In place of `seeing`: all of the step but its last `unseen` events, which are the earlier seats' moves."""

    unseen: int


class Midway(tuple[Any, ...]):
    """A point, where ways inside a step merge, as a position's last field. Going on to it does not end the step."""

    describe: Callable[[Any], str]

    def __repr__(self) -> str:
        return self.describe(tuple(self))


def is_midway(position: tuple[Any, ...] | None) -> bool:
    """Whether a position lies inside a step."""
    return bool(position) and type(position[-1]) is Midway  # type: ignore[index]
