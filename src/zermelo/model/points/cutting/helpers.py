"""The functions that rules cut at points call at run time, in place of syntax that cannot be stopped halfway."""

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

# Iterators that read all of their arguments as soon as they are made.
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
    """An argument of `range`, as a plain int."""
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
    """The items for a loop over `itertools.cycle`. A list is refused: `cycle` copies items as it first meets them."""
    if isinstance(items, list):
        raise CannotMerge("a loop with a chance or a choice in it cycles through a list; use a tuple")
    return tuple(sequence(items))


def keys(mapping: Any) -> tuple[Any, ...]:
    """The keys by which a loop goes through a mapping's items or values."""
    if not isinstance(mapping, Mapping):
        raise CannotMerge(f"a loop with a chance or a choice in it goes through a {type(mapping).__name__}")
    return tuple(mapping)


def summed(total: Any) -> Any:
    """Check a sum that was added up a term at a time. From Python 3.12 on, `sum` adds floats in another way."""
    if sys.version_info >= (3, 12) and isinstance(total, float | complex):
        raise CannotMerge("a sum of chances adds up floats")
    return total


def first(found: tuple[Any, ...], *default: Any) -> Any:
    """The result of `next`. `found` holds the iterator's first item, or is empty."""
    if not found and not default:
        raise StopIteration
    return found[0] if found else default[0]


def has_method(owner: Any, name: str, function: Any) -> bool:
    """Whether `owner.name` is `function`, bound to `owner`."""
    method = getattr(owner, name, None)
    return getattr(method, "__func__", None) is function and getattr(method, "__self__", None) is owner


def summary(function: Any, hand: Any) -> Any:
    """`(function(hand),)`, worked out early. If the call fails or its result could change, `[hand]`, to call later."""
    with suppress(Exception):
        if is_plain(value := function(hand)):
            return (value,)
    return [hand]


def told(function: Any, kept: Any) -> Any:
    """The result of `function(hand)`, given what `summary` has `kept` of the hand."""
    return kept[0] if isinstance(kept, tuple) else function(kept[0])


def holds_turn(owner: Any, name: str, turn: Any) -> None:
    """Check that `owner.name` is `t`, as was assumed when the rules were cut."""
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
