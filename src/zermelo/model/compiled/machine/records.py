"""Find records: named tuples and frozen dataclasses that are only their fields, so that the machine can hold them."""

import dataclasses
import inspect
from collections import namedtuple
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from zermelo.graph.keys import is_generated
from zermelo.rules.frozen import parts_in

_AS_TUPLE = ("eq", "ne", "lt", "le", "gt", "ge", "hash", "len", "iter", "getitem", "contains", "getattribute", "init")
_FIELD = type(namedtuple("Sample", "field").field)  # type: ignore[attr-defined]


def fields_of(kind: Any) -> tuple[str, ...] | None:
    """The names of the fields of a class of record, or None for any other class."""
    return _fields_of(kind) if type(kind) is type else None


@lru_cache(maxsize=256)
def _fields_of(kind: Any) -> tuple[str, ...] | None:
    if issubclass(kind, tuple):
        is_plain = (
            str(getattr(kind.__new__, "__module__", "")).startswith("namedtuple_")
            and all(getattr(kind, f"__{name}__") is getattr(tuple, f"__{name}__") for name in _AS_TUPLE)
            and not hasattr(kind, "__bool__")
            and all(type(getattr(kind, name)) is _FIELD for name in kind._fields)
        )
        return kind._fields if is_plain else None
    if not dataclasses.is_dataclass(kind) or kind.__new__ is not object.__new__:
        return None
    fields = dataclasses.fields(kind)
    names = tuple(field.name for field in fields)
    is_plain = (
        all(is_generated(getattr(kind, name)) for name in ("__init__", "__eq__", "__hash__", "__setattr__"))
        and kind.__ne__ is object.__ne__
        and kind.__getattribute__ is object.__getattribute__
        and all(field.compare and field.hash is None for field in fields)
        and not any(isinstance(getattr(kind, name, None), property) for name in names)
        and set(inspect.signature(kind).parameters) == set(names)
        and getattr(kind, "__dataclass_params__").eq  # noqa: B009
    )
    return names if is_plain else None


def parts_of(value: Any) -> list[Any] | None:
    """The values of a record's fields, or None if it holds more or is no record."""
    names = fields_of(type(value))
    if names is None or getattr(value, "__dict__", {}).keys() - names:
        return None
    return [getattr(value, name) for name in names]


def held_in(value: Any) -> Sequence[Any]:
    """What a tuple, a record, or the list, set or dict in a field holds."""
    return value if isinstance(value, tuple) else parts_in(value) or parts_of(value) or ()


def types_in(value: Any) -> set[type]:
    """The type of a value, and of all that is `held_in` it at any depth."""
    return {type(value)}.union(*map(types_in, held_in(value)))


def record(kind: Any, parts: list[Any]) -> Any:
    """The record with these fields, made without running any of its class's code."""
    if issubclass(kind, tuple):
        return tuple.__new__(kind, parts)
    made = object.__new__(kind)
    for name, part in zip(fields_of(kind) or (), parts, strict=True):
        object.__setattr__(made, name, part)
    return made
