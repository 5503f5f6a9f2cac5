"""The functions and methods that change nothing, so that Python's results for them can be remembered."""

import functools
import itertools
import math
import operator
from collections import Counter
from collections.abc import Callable, MappingView
from decimal import Decimal
from enum import EnumType
from fractions import Fraction
from types import MappingProxyType
from typing import Any

from zermelo.model.obstacles import OnlyInPython

# Pure functions that read the whole of any iterable argument at once.
_FUNCTIONS = (
    *(abs, bin, chr, dict, divmod, float, format, frozenset, hex, int, isinstance, len, max, min, ord, pow, range),
    *(repr, round, set, str, sorted, sum, tuple, Counter, Decimal, Fraction, dict.fromkeys, str.maketrans),
    *(function for name, function in vars(math).items() if callable(function) and not name.startswith("_")),
    *(getattr(operator, name) for name in ("add", "sub", "mul", "neg", "xor", "and_", "or_")),
)
# Pure functions that return iterators. Eager ones read their arguments at once, and lazy ones as they go.
_EAGER_ITERATORS = (itertools.combinations, itertools.combinations_with_replacement, itertools.permutations)
_EAGER_ITERATORS += (itertools.product,)  # type: ignore[assignment]
_LAZY_ITERATORS = (zip, itertools.accumulate, itertools.chain, itertools.pairwise)

_IMMUTABLE = (str, int, bool, float, tuple, frozenset, range, Fraction, Decimal)
_CONTAINERS = (list, dict, set, Counter, MappingProxyType)
_READING = {
    *("get", "items", "keys", "values", "most_common", "total", "copy", "count", "index"),
    *("union", "intersection", "difference", "symmetric_difference", "issubset", "issuperset", "isdisjoint"),
}
METHOD_NAMES = _READING | {name for kind in _IMMUTABLE for name in dir(kind) if not name.startswith("_")}
_CACHED = type(functools.cache(len))
_CHANGING = list | set | dict | MappingView
_MAX_ITEMS = 1 << 20


def is_pure(function: Any) -> bool:
    """Whether a function only computes its result. Users declare that of their own functions with `functools.cache`."""
    return isinstance(function, _CACHED | EnumType) or _among(function, _FUNCTIONS)


def is_built_in_value(value: Any) -> bool:
    """Whether a value has a built-in type whose methods `call_method` and the compiler know."""
    return type(value) in _IMMUTABLE + _CONTAINERS


def makes_iterator(function: Any) -> bool:
    """Whether a function only computes an iterator."""
    return _among(function, _EAGER_ITERATORS + _LAZY_ITERATORS)


def is_lazy(function: Any) -> bool:
    """Whether a function's iterator reads its arguments as it goes."""
    return _among(function, _LAZY_ITERATORS)


def _among(function: Any, functions: tuple[Any, ...]) -> bool:
    return callable(function) and function in functions


def all_items(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
    """Every item of the iterator that a call returns. Raises `OnlyInPython` if listing them early is unsafe."""
    if is_lazy(function) and any(isinstance(each, _CHANGING) for each in arguments):
        raise OnlyInPython  # the argument might change while the rules go through the iterator
    items = tuple(itertools.islice(function(*arguments, **keywords), _MAX_ITEMS))
    if len(items) == _MAX_ITEMS:
        raise OnlyInPython
    return items


def call_method(owner: Any, name: str, /, *arguments: Any, **keywords: Any) -> Any:
    """The result of a built-in type's method that changes nothing."""
    is_named = isinstance(owner, tuple) and getattr(type(owner), name) is getattr(tuple, name, None)
    if not is_named and type(owner) not in _IMMUTABLE and not (type(owner) in _CONTAINERS and name in _READING):
        raise OnlyInPython
    return getattr(owner, name)(*arguments, **keywords)
