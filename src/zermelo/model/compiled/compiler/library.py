# mypy: ignore-errors
# ruff: noqa: SIM110
"""Python's built-in functions, written in the subset of Python that compiles.

The compiler writes these out in place of the originals; they never run as they are. Each must do just what Python does,
in the same order, or else `redo`.
"""

from collections.abc import Callable, Iterator
from enum import Enum
from itertools import combinations
from typing import Any

from zermelo.model.compiled.machine import layout as at

REMEMBERED = set()


def remembered(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a function that Python is asked for when a run comes to it."""
    REMEMBERED.add(function)
    return function


def redo() -> Any:
    """Leave this step to Python."""


def serve(operation: int, *operands: Any) -> Any:
    """Have the runtime do an operation of machine/layout.py."""


def events_so_far() -> int:
    """How many events have happened since the position or the point that is being run."""


def has_containers() -> bool:
    """Whether the position that is being run may hold a list, a set or a dict."""


def key_at_start() -> Any:
    """The key of the position that is being run. The rules were given copies of its lists, sets and dicts."""


def fields_at_start() -> Any:
    """`key_at_start` for code that may change a list, set or dict in it."""
    return serve(at.RENEW, key_at_start()) if has_containers() else key_at_start()


def is_sequence(value: Any) -> bool:
    """Whether a value is exactly a tuple or a list."""


def is_iterator(value: Any) -> bool:
    """Whether a value is an iterator that the compiler holds."""


def span_bounds(value: Any) -> tuple[int, int, int] | None:
    """The start, stop and step of a range that the compiler holds."""


def in_python(function: Callable[..., Any], *arguments: Any) -> Any:
    """Python's own result for a function that changes nothing."""


def remember(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function of this library, and remember its result where that pays."""


def kind_of(value: Any) -> int:
    """A value's kind of box, as machine/layout.py numbers them, or -1 if it is no box."""


def is_kind(value: Any, first: int, last: int) -> bool:
    """`first <= kind_of(value) <= last`, in less code."""


def is_constant(value: Any) -> bool:
    """Whether the compiler knows a value."""


def formatted(value: Any, conversion: int, style: str) -> str:
    """One field of an f-string. Runs in Python."""
    return format(value if conversion < 0 else {"s": str, "r": repr, "a": ascii}[chr(conversion)](value), style)


def _backwards(items: Any) -> tuple[Any, ...]:
    return tuple(reversed(items))


def is_set(value: Any) -> bool:
    """Whether a value is a set or frozenset that the machine holds."""
    return is_kind(value, at.FROZENSET, at.SET)


def is_dict(value: Any) -> bool:
    """Whether a value is a dict, Counter or defaultdict that the machine holds."""
    return is_kind(value, at.DICT, at.DEFAULT_SET)


def is_text(value: Any) -> bool:
    """Whether a value is exactly a string."""
    return type(value) is str if is_constant(value) else not is_iterator(value) and serve(at.SPELLED, value) is not None


def in_any_order(items: Any) -> Any:
    """`items`, for a use that their order cannot change, which spares Python the work of finding a set's order."""
    return serve(at.LISTED, items) or items if is_set(items) else items


def contains(items: Any, wanted: Any) -> bool:
    bounds = span_bounds(items)
    if bounds is not None and isinstance(wanted, int) and bounds[2] == 1:
        return bounds[0] <= wanted < bounds[1]
    if not (is_iterator(items) or is_sequence(items)):
        return serve(at.CONTAINS, items, wanted)
    for item in items:
        if item == wanted:
            return True
    return False


def _any(items: Any, /) -> bool:
    for item in items:
        if item:
            return True
    return False


def _all(items: Any, /) -> bool:
    for item in items:
        if not item:
            return False
    return True


def _list(items: Any = (), /) -> list[Any]:
    return [*items]


def _tuple(items: Any = (), /) -> tuple[Any, ...]:
    return (*items,)


def _sum(items: Any, /, start: Any = 0) -> Any:
    source = in_any_order(items) if is_constant(start) and isinstance(start, int) else items
    values = source if is_sequence(source) else [*source]
    if not isinstance(start, int):
        return in_python(sum, values, start)
    total = start
    for value in values:
        if not isinstance(value, int):
            return in_python(sum, values, start)  # Python has its own way of adding floats
        total += value
    return total


def _extreme(arguments: Any, key: Any, fallback: Any, wants_most: bool) -> Any:
    if len(arguments) == 2 and key is None and not fallback:
        first, second = arguments[0], arguments[1]
        return second if (second > first if wants_most else second < first) else first
    if len(arguments) != 1 and fallback:
        redo()
    found, best, best_key = False, None, None
    items = arguments[0] if len(arguments) == 1 else arguments
    for item in in_any_order(items) if key is None else items:
        item_key = item if key is None else key(item)
        if not found or (item_key > best_key if wants_most else item_key < best_key):
            found, best, best_key = True, item, item_key
    return best if found else fallback[0]


NO_DEFAULT = Enum("Missing", "DEFAULT").DEFAULT


def _max(*arguments: Any, key: Any = None, default: Any = NO_DEFAULT) -> Any:
    return _extreme(arguments, key, () if default is NO_DEFAULT else (default,), True)


def _min(*arguments: Any, key: Any = None, default: Any = NO_DEFAULT) -> Any:
    return _extreme(arguments, key, () if default is NO_DEFAULT else (default,), False)


def _next(items: Any, default: Any = NO_DEFAULT, /) -> Any:
    if not is_iterator(items):
        redo()
    for item in items:
        return item
    return redo() if default is NO_DEFAULT else default


def _sorted(items: Any, /, *, key: Any = None, reverse: Any = False) -> list[Any]:
    values = [*(in_any_order(items) if key is None else items)]
    keys = values if key is None else [key(value) for value in values]
    if not isinstance(reverse, int):
        redo()
    if reverse:  # equal items keep their order
        return serve(at.SORT, values[::-1], keys[::-1])[::-1]
    return serve(at.SORT, values, keys)


def _abs(number: Any, /) -> Any:
    if not isinstance(number, int):
        return in_python(abs, number)
    return 0 - number if number < 0 else 0 + number


def _int(number: Any = 0, /) -> int:
    return 0 + number if isinstance(number, int) else in_python(int, number)


def _bool(value: Any = False, /) -> bool:
    return not not value  # noqa: SIM208


def _divmod(a: Any, b: Any, /) -> Any:
    return (a // b, a % b) if isinstance(a, int) and isinstance(b, int) else in_python(divmod, a, b)


def _enumerate(items: Any, /, start: int = 0) -> Iterator[Any]:
    if not isinstance(start, int):
        redo()
    index = 0 + start
    for item in items:
        yield index, item
        index += 1


def _reversed(items: Any, /) -> Iterator[Any]:
    if kind_of(items) >= at.DICT:
        redo()
    values = items if is_sequence(items) else serve(at.SPELLED, items) or in_python(_backwards, items)[::-1]
    for index in range(len(values) - 1, -1, -1):
        yield values[index]


def _zip(first: Any, second: Any, /, *, strict: bool = False) -> Iterator[Any]:
    if is_iterator(second):
        len(second)  # refuses to compile: two iterators cannot take turns
    others = second if is_sequence(second) else serve(at.SEQUENCE, second)
    index = 0
    for item in first:
        if index >= len(others):
            if strict or len(others) < 0:  # a set or dict has changed
                redo()
            return
        yield item, others[index]
        index += 1
    if strict and index != len(others):
        redo()


def _map(function: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        yield function(item)


def _filter(function: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        if item if function is None else function(item):
            yield item


def _combinations(items: Any, size: Any, /) -> Iterator[Any]:
    if not isinstance(size, int) or size < 0:
        redo()
    return (chosen for chosen in remember(_all_subsequences, (*items,), 0 + size))


def _all_subsequences(pool: Any, size: int) -> Any:
    return (*_subsequences(pool, size),)


def _subsequences(pool: Any, size: int) -> Iterator[Any]:
    places, chosen, spare = [*range(size)], [*pool[:size]], len(pool) - size
    while spare >= 0:
        yield serve(at.TUPLE_OF, chosen)
        last = size - 1
        while last >= 0 and places[last] == last + spare:
            last -= 1
        if last < 0:
            return
        shift = places[last] + 1 - last
        for index in range(last, size):
            places[index], chosen[index] = index + shift, pool[index + shift]


FUNCTIONS = {
    **{any: _any, all: _all, list: _list, tuple: _tuple, sum: _sum, max: _max, min: _min, next: _next},
    **{sorted: _sorted, abs: _abs, int: _int, bool: _bool, divmod: _divmod},
    **{enumerate: _enumerate, reversed: _reversed, zip: _zip, map: _map, filter: _filter, combinations: _combinations},
}
