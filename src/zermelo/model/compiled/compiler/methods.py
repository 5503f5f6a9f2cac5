# mypy: ignore-errors
"""The methods of lists and numbers, and those shared with lists, written in the subset of Python that compiles."""

from collections import Counter
from typing import Any

from zermelo.model.compiled.compiler.library import (
    NO_DEFAULT,
    in_python,
    is_dict,
    is_iterator,
    is_sequence,
    is_set,
    is_text,
    kind_of,
    redo,
    serve,
)
from zermelo.model.compiled.machine import layout as at
from zermelo.model.reading.known import call_method


def _searched(items: Any, wanted: Any) -> Any:
    """The sequence in which `count` and `index` look for one item, or None."""
    if is_sequence(items):
        return items
    return serve(at.SPELLED, items) if is_text(wanted) and len(wanted) == 1 else None


def _count(items: Any, wanted: Any, /) -> int:
    values = _searched(items, wanted)
    if not is_sequence(values):
        return _count_parts(items, wanted)
    found = 0
    for item in values:
        if item == wanted:
            found += 1
    return found


def _count_parts(text: Any, part: Any) -> int:
    if not (is_text(part) and part and is_text(text)):
        return in_python(call_method, text, "count", part)
    found = start = 0
    while (place := serve(at.FIND_TEXT, text, part, start)) >= 0:
        found, start = found + 1, place + len(part)
    return found


def _index(items: Any, wanted: Any, /) -> int:
    values = _searched(items, wanted)
    if not is_sequence(values):
        return in_python(call_method, items, "index", wanted)
    for index, item in enumerate(values):
        if item == wanted:
            return index
    return redo()


def _copy(items: Any, /) -> Any:
    if kind_of(items) == at.SET:
        return set(items)
    if is_dict(items) or (is_sequence(items) and isinstance(items, list)):
        return serve(at.COPY, items)
    if type(items) is dict or type(items) is Counter:
        return dict(items) if type(items) is dict else Counter(items)
    return in_python(call_method, items, "copy")


def _extend(items: Any, more: Any, /) -> None:
    serve(at.ENLARGE, items, 0)
    for item in more if is_iterator(more) else (*more,):
        items.append(item)


def _pop(items: Any, index: Any = NO_DEFAULT, default: Any = NO_DEFAULT, /) -> Any:
    if not is_dict(items):
        return _pop_at(items, -1 if index is NO_DEFAULT else index) if default is NO_DEFAULT else redo()
    value = serve(at.GET, items, redo() if index is NO_DEFAULT else index, NO_DEFAULT)
    if value is NO_DEFAULT:
        return redo() if default is NO_DEFAULT else default
    serve(at.DELETE_ITEM, items, index)
    return value


def _pop_at(items: Any, index: int) -> Any:
    return serve(at.TAKE_OUT, items, index)


def _remove(items: Any, unwanted: Any, /) -> None:
    if not is_set(items):
        _pop_at(items, items.index(unwanted))
    elif serve(at.CONTAINS, items, unwanted):
        serve(at.CHANGE_SET, items, at.DISCARDED, unwanted)
    else:
        redo()


def _overwrite(items: Any, values: Any) -> None:
    serve(at.ENLARGE, items, 0)
    for index, value in enumerate(values):
        items[index] = value


def _insert(items: Any, index: int, item: Any, /) -> None:
    values = [*items[: 0 + index], item, *items[index:]]
    items.append(item)
    _overwrite(items, values)


def _reverse(items: Any, /) -> None:
    _overwrite(items, items[::-1])


def _sort(items: Any, /, *, key: Any = None, reverse: Any = False) -> None:
    if key is None:
        _overwrite(items, sorted(items, reverse=reverse))
        return
    values = [*items]
    _empty(items)  # as the key would find it in Python
    values = sorted(values, key=key, reverse=reverse)
    _extend(redo() if items else items, values)


def _empty(items: Any) -> None:
    serve(at.ENLARGE, items, 0)
    while items:
        _pop_at(items, -1)


def _clear(items: Any, /) -> None:
    if kind_of(items) == at.SET:
        items &= set()
    elif is_dict(items):
        for key in (*items,):
            serve(at.DELETE_ITEM, items, key)
    else:
        _empty(items)


def _bit_count(number: int, /) -> int:
    return serve(at.BIT_COUNT, number)


def _bit_length(number: int, /) -> int:
    return serve(at.BIT_LENGTH, number)


METHODS = {
    **{"count": _count, "index": _index, "copy": _copy, "extend": _extend, "pop": _pop, "remove": _remove},
    **{"insert": _insert, "reverse": _reverse, "sort": _sort, "bit_count": _bit_count, "bit_length": _bit_length},
    "clear": _clear,
}
