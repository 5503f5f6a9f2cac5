"""Tell options apart by all that they hold, where they cannot be hashed, or where `==` leaves some of it out."""

from collections.abc import Sequence
from typing import Any, Self


class Printed(str):
    """An option's repr. Two options that print alike, as two orcs with other hit points may, are still two keys."""

    _held: list[Any]

    @classmethod
    def of(cls, option: Any) -> Self:
        printed = cls(repr(option))
        printed._held = _held_by(option)
        return printed

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) is True and self._held == getattr(other, "_held", self._held)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def index_among(options: Sequence[Any], wanted: Any) -> int:
    """The index of an option. Among equal ones, such as 0 and False, it is that of the first which looks the same."""
    if options[first := options.index(wanted)] is wanted or options.count(wanted) == 1:
        return first
    form = Printed.of(wanted)
    return next((at for at, each in enumerate(options) if each == wanted and Printed.of(each) == form), first)


def _held_by(option: Any) -> list[Any]:
    """All that an option holds, at any depth, as texts. Zermelo's own objects, such as `t`, are not looked into."""
    found, places, pending = list[Any](), dict[int, int](), [option]
    for value in pending:  # grows as it goes
        if callable(value) or type(value).__module__.startswith("zermelo."):
            found.append(getattr(value, "__qualname__", ""))
        elif not (is_container := isinstance(value, dict | list | tuple)) and not object.__getstate__(value):
            found.append(repr(value))
        elif id(value) in places:
            found.append(places[id(value)])
        else:
            places[id(value)] = len(found)
            parts = [*value] if is_container else [object.__getstate__(value)]
            found.append((type(value).__name__, len(parts)))
            pending += [*parts, *value.values()] if isinstance(value, dict) else parts
    return found
