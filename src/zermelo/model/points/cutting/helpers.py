"""What the rules call, once they are taken apart, in place of syntax that cannot be stopped halfway."""

import itertools
import operator
import sys
from collections import deque
from collections.abc import Iterable, KeysView, Mapping
from contextlib import suppress
from enum import EnumType
from typing import Any

from zermelo.model.marks import Missing
from zermelo.model.obstacles import CannotMerge
from zermelo.model.points.cutting.reruns import is_plain
from zermelo.rules.variables import in_order

# These have read all of their arguments by the time that they are made.
EAGER_ITERATORS = (
    *(itertools.combinations, itertools.combinations_with_replacement),
    *(itertools.permutations, itertools.product),
)


def bound(value: Any, name: str) -> Any:
    """The value of a variable that may not have been set."""
    if value is Missing.VALUE:
        raise UnboundLocalError(f"cannot access local variable {name!r} where it is not associated with a value")
    return value


def whole(number: Any) -> int:
    """A bound of a range."""
    return operator.index(number) + 0


def sequence(items: Any) -> Any:
    """What a `for` loop goes through, in a form that it can index. A list stays itself, since it may change."""
    if type(items) in (list, tuple, str, range) or (isinstance(items, tuple) and hasattr(items, "_fields")):
        return items
    if isinstance(items, set | frozenset | dict | KeysView | deque | EnumType):
        return tuple(items)
    if not isinstance(items, Iterable):
        iter(items)
    raise CannotMerge(f"a loop with a chance or a choice in it goes through a {type(items).__name__}")


def unchanging(items: Any) -> Any:
    """What `itertools.cycle` goes through. It copies the items as it first meets them."""
    if isinstance(items, list):
        raise CannotMerge("a loop with a chance or a choice in it cycles through a list; use a tuple")
    return tuple(sequence(items))


def keys(mapping: Any) -> tuple[Any, ...]:
    """The keys by which a loop goes through a mapping's items or values."""
    if not isinstance(mapping, Mapping):
        raise CannotMerge(f"a loop with a chance or a choice in it goes through a {type(mapping).__name__}")
    return tuple(mapping)


def summed(total: Any) -> Any:
    """A sum that was added up one term at a time, which is not how later Pythons add floats."""
    if sys.version_info >= (3, 12) and isinstance(total, float | complex):
        raise CannotMerge("a sum of chances adds up floats")
    return total


def first(found: tuple[Any, ...], *default: Any) -> Any:
    """The result of `next`, given the item if there was one."""
    if not found and not default:
        raise StopIteration
    return found[0] if found else default[0]


def has_method(owner: Any, name: str, function: Any) -> bool:
    """Whether a method is a given function."""
    method = getattr(owner, name, None)
    return getattr(method, "__func__", None) is function and getattr(method, "__self__", None) is owner


def summary(function: Any, hand: Any) -> Any:
    """A tuple of what a function gives for a hand. If that fails or could change, a list of the hand, to ask later."""
    with suppress(Exception):
        if is_plain(value := function(hand)):
            return (value,)
    return [hand]


def told(function: Any, kept: Any) -> Any:
    """What the function gives for the hand, from its `summary`."""
    return kept[0] if isinstance(kept, tuple) else function(kept[0])


def holds_turn(owner: Any, name: str, turn: Any) -> None:
    """Check that an attribute which was taken for `t` is."""
    if getattr(owner, name, None) is not turn:
        raise CannotMerge(f"the attribute {name} holds t in one object and something else in another")


HELPERS = {
    each.__name__: each
    for each in (
        bound,
        whole,
        sequence,
        unchanging,
        keys,
        in_order,
        summed,
        first,
        has_method,
        holds_turn,
        summary,
        told,
    )
}
