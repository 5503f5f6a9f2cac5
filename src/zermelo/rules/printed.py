"""Tell options apart by all that they hold, where they cannot be hashed, or where `==` leaves some of it out."""

import dataclasses
import marshal
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from itertools import islice
from numbers import Number
from types import FunctionType
from typing import Any, Self

from zermelo.support.notes import is_users

_GENERATED = "<string>"  # the file of the methods that `dataclass` writes
_MOST_PARTS = 10_000  # that are read of one option, nearest first, since it may hold itself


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


def index_printed(options: Sequence[Any], wanted: Any) -> int | None:
    """The index of an option that prints as one from another run does; of several, the first that holds the same."""
    text = repr(wanted)
    alike = [at for at, each in enumerate(options) if repr(each) == text]
    form = len(alike) > 1 and Printed.of(wanted)
    return next((at for at in alike if form and Printed.of(options[at]) == form), alike[0] if alike else None)


def may_hide_parts(value: Any) -> bool:
    """Whether a value holds an object whose `==` may leave something out, as that of a card may its suit."""
    if (kind := type(value)) in (int, str, bool):
        return False
    if dataclasses.is_dataclass(kind):
        fields = dataclasses.fields(kind)
        if not all(each.compare and not may_hide_parts(getattr(value, each.name, None)) for each in fields):
            return True
    elif isinstance(value, tuple | frozenset) and any(map(may_hide_parts, value)):
        return True
    file = kind.__eq__.__code__.co_filename if isinstance(kind.__eq__, FunctionType) else _GENERATED
    return file != _GENERATED and is_users(file) and not isinstance(value, Number)


def _held_by(option: Any) -> list[Any]:
    """All that an option holds, as texts. Zermelo's own objects, such as `t`, are not looked into."""
    with suppress(ValueError):
        marshal.dumps(option)
        return []  # it is built in throughout, so its repr leaves nothing out
    found, seen, pending = list[Any](), set[int](), [option]
    for value in islice(pending, _MOST_PARTS):  # grows as it goes
        if callable(value) or id(value) in seen or type(value).__module__.startswith("zermelo."):
            found.append(getattr(value, "__qualname__", "") if callable(value) else "")
        elif isinstance(value, dict | list | tuple):
            found.append(len(value))
            pending += [*value, *value.values()] if isinstance(value, dict) else value
        elif not isinstance(value, Enum) and (state := object.__getstate__(value)):
            found.append(type(value).__name__)
            seen.update([id(value)] * (type(value).__eq__ is object.__eq__))
            pending.append(state)
        else:
            found.append(repr(value))
    return found
