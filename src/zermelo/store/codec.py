"""The values of positions and labels as JSON, and back. Reading imports nothing, and calls no code of a class."""

import dataclasses
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Mapping
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.model.marks import Missing
from zermelo.rules.frozen import FrozenDict, FrozenList, FrozenSet
from zermelo.rules.game import brief
from zermelo.rules.pieces import Sum

_SAFE = 2**53  # every reader of JSON keeps smaller whole numbers exact
_BUILT_IN = {each.__name__: each for each in (dict, Counter, defaultdict, OrderedDict, Missing)}
_FACTORIES = {each.__name__: each for each in (int, float, bool, str, tuple, list, set, dict, Counter, Fraction)}
_PLAIN: dict[str, Callable[..., Any]] = {
    "int": lambda digits: int(digits, 16),
    "float": float.fromhex,
    "fraction": Fraction,
    "decimal": Decimal,
    "bytes": bytes.fromhex,
    "range": range,
    "numpy": lambda kind, value: np.dtype(kind).type(value),
    "tuple": lambda *items: items,
    "frozenset": lambda *items: frozenset(items),
    "list": lambda *items: FrozenList(items),
    "set": lambda *items: FrozenSet(items),
    "dict": lambda kind, factory, *pairs: FrozenDict(pairs, kind, _FACTORIES.get(factory, factory)),
    "sum": Sum,
    "member": lambda kind, name: kind[name],
    "flags": lambda kind, value: kind(value),
    "named": lambda kind, *items: tuple.__new__(kind, items),
}


class NotData(Exception):
    """A value cannot be written, or a name in a file is none of the rules'."""


class Codec:
    """`objects` are the classes, functions and other objects that the rules refer to, by names that last."""

    def __init__(self, objects: Mapping[str, Any]) -> None:
        self.objects = _BUILT_IN | dict(objects)
        self._names = {id(value): name for name, value in self.objects.items()}

    def encode(self, value: Any) -> Any:
        """None, a boolean, a text or a small whole number as itself, and else a list of a kind and its parts."""
        kind = type(value)
        if value is None or kind is bool or kind is str:
            return value
        if kind is int:
            return value if -_SAFE < value < _SAFE else ["int", hex(value)]
        if kind is tuple or kind is frozenset:
            return [kind.__name__, *map(self.encode, value)]
        if kind is float or kind is bytes:
            return [kind.__name__, value.hex()]
        if id(value) in self._names and not _is_frozen(kind):
            return ["object", self._names[id(value)]]
        form, *parts = self._parts(value)
        return [form, *map(self.encode, parts)]

    def decode(self, data: Any) -> Any:
        """The value that `encode` was given."""
        if type(data) is not list:
            return data
        form, parts = data[0], [self.decode(each) if type(each) is list else each for each in data[1:]]
        if form in _PLAIN:
            return _PLAIN[form](*parts)
        if form == "object" and parts[0] in self.objects:
            return self.objects[parts[0]]
        if form != "instance":
            raise NotData(f"{brief(data)} is unknown")
        value = object.__new__(parts[0])
        for name, each in parts[1:]:
            object.__setattr__(value, name, each)
        return value

    def _parts(self, value: Any) -> tuple[Any, ...]:
        kind = type(value)
        if isinstance(value, Fraction):
            return "fraction", value.numerator, value.denominator
        if kind is FrozenList or kind is FrozenSet:
            return "list" if kind is FrozenList else "set", *value
        if kind is FrozenDict:
            factory = value.factory.__name__ if value.factory in _FACTORIES.values() else value.factory
            return "dict", value.kind, factory, *value.items()
        if kind is Sum:
            return "sum", *value.parts
        if kind is Decimal:
            return "decimal", str(value)
        if kind is range:
            return "range", value.start, value.stop, value.step
        if isinstance(value, np.integer | np.floating | np.bool_ | np.str_):
            return "numpy", value.dtype.str, value.item()
        if id(kind) in self._names:
            if isinstance(value, Enum):
                return ("member", kind, value.name) if value.name in kind.__members__ else ("flags", kind, value.value)
            if isinstance(value, tuple) and not getattr(value, "__dict__", None):
                return "named", kind, *value
            if _is_frozen(kind):
                return (
                    "instance",
                    kind,
                    *((each.name, getattr(value, each.name)) for each in dataclasses.fields(kind)),
                    *_extras(value),
                )
        raise NotData(f"{brief(value)} cannot be written as data")


def _is_frozen(kind: type) -> bool:
    options = getattr(kind, "__dataclass_params__", None)
    return options is not None and options.frozen and options.eq


def _extras(value: Any) -> list[tuple[str, Any]]:
    """What `__post_init__` has set besides the fields."""
    return [
        pair
        for pair in getattr(value, "__dict__", {}).items()
        if pair[0] not in value.__dataclass_fields__ and not hasattr(type(value), pair[0])
    ]
