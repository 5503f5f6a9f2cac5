"""The functions that rules cut at points call at run time, in place of syntax that cannot be stopped halfway."""

import itertools
import operator
import sys
from contextlib import suppress
from decimal import Decimal
from enum import Enum, Flag
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.algebra.numbers import Symbolic
from zermelo.model.marks import Missing
from zermelo.model.obstacles import CannotMerge
from zermelo.model.points.cutting.loops import Loops
from zermelo.model.points.cutting.reruns import is_plain
from zermelo.rules.card_kinds import has_operators
from zermelo.rules.faces import before_faces
from zermelo.rules.turn import is_draw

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


def in_order(items: Any) -> Any:
    """A list, sorted in place, or a sorted tuple; if it holds only whole numbers or only text, so that no ties show."""
    if type(items) not in (list, tuple) or set(map(type, items)) not in ({int}, {str}):
        return items
    if type(items) is tuple:
        return tuple(sorted(items))
    items.sort()
    return items


def cards_in_order(items: Any) -> Any:
    """As `in_order`, and also for members of one plain `Enum`, which compiled rules could not sort alike."""
    if type(items) not in (list, tuple) or len({*map(type, items)}) != 1 or not isinstance(items[0], Enum):
        return in_order(items)
    if has_operators(items[0]) or type(items[0]._value_) not in (int, str) or isinstance(items[0], Flag):
        return items
    if type(items) is tuple:
        return tuple(sorted(items, key=operator.attrgetter("_name_")))
    items.sort(key=operator.attrgetter("_name_"))
    return items


def whole(number: Any) -> int:
    """An argument of `range`, as a plain int."""
    return operator.index(number) + 0


def settled(item: Any) -> Any:
    """An item that `sum`, `max` or the like reads at another time than in the real rules, which must not matter."""
    if not _cannot_change(item) and not is_draw(item):
        raise CannotMerge(f"chances are summed or ranked in a comprehension that gives a {type(item).__name__}")
    return item


def _cannot_change(item: Any) -> bool:
    if isinstance(item, tuple | frozenset):
        return not hasattr(item, "__dict__") and all(map(_cannot_change, item))
    return is_plain(item) or isinstance(item, Enum | Symbolic | Decimal | np.number | np.bool_)


def without_ties(items: Any) -> Any:
    """The items of a set or a dict that may have been sorted, for `max`, `min` or `sorted`. Its order must not show."""
    shapes = set(map(_shape, items))
    if None in shapes or len(shapes) > 1:
        raise CannotMerge("the rules rank the items of a set or a dict, and its order may settle a tie between them")
    return items


def _shape(item: Any) -> Any:
    """What values have in common if they are in a total order, and are equal only where they are the same; or None."""
    if type(item) is tuple:
        parts = [*map(_shape, item)]
        return None if None in parts else ("tuple of", parts[0]) if len(set(parts)) == 1 else tuple(parts)
    return type(item) if type(item) in (int, str, bool, Fraction) or (type(item) is float and abs(item) > 0) else None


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
    """`(function(hand),)`, worked out early. If it fails, or an item or its result can change, `[hand]`, for later."""
    with suppress(Exception):
        if all(map(_cannot_change, hand)) and is_plain(value := function(hand)):
            return (value,)
    return [hand]


def told(function: Any, kept: Any) -> Any:
    """The result of `function(hand)`, given what `summary` has `kept` of the hand."""
    return kept[0] if isinstance(kept, tuple) else function(kept[0])


def holds_turn(owner: Any, name: str, turn: Any) -> None:
    """Check that `owner.name` is `t`, as was assumed when the rules were cut."""
    if getattr(owner, name, None) is not turn:
        raise CannotMerge(f"the attribute {name} holds t in one object and something else in another")


def helpers_for(loops: Loops) -> dict[str, Any]:
    """Every helper, by the name that the generated code calls."""
    found: list[Any] = [bound, whole, in_order, settled, without_ties, summed, first, has_method, holds_turn]
    found.append(before_faces)
    return {each.__name__: each for each in (*found, summary, told, loops.sequence, loops.unchanging, loops.keys)}
