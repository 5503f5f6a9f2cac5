# mypy: ignore-errors
"""Python's sets, dicts, Counters and strings, written in the subset of Python that compiles, like library.py."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from zermelo.model.compiled.compiler.library import (
    in_python,
    is_constant,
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
from zermelo.model.compiled.machine.recipes import FACTORIES
from zermelo.model.reading.known import call_method

_OF_A_CLASS = at.RECORD, at.INSTANCE


def _spread(items: Any) -> Any:
    """What a set can take its members from just as it would from `items`."""
    if is_iterator(items) or (not is_sequence(items) and isinstance(items, range | str)):
        return (*items,)
    return items


def set_of(items: Any = (), /) -> Any:
    return serve(at.MAKE_SET, _spread(items), at.SET)


def _frozenset(items: Any = (), /) -> Any:
    return serve(at.MAKE_SET, _spread(items), at.FROZENSET)


def _add(members: Any, value: Any, /) -> None:
    serve(at.CHANGE_SET, members, at.ADDED, value)


def _discard(members: Any, value: Any, /) -> None:
    serve(at.CHANGE_SET, members, at.DISCARDED, value)


def _combined(a: Any, b: Any, operation: int, name: str) -> Any:
    made = serve(at.COMBINE, a, b, operation)
    return in_python(call_method, a, name, b) if made is None else made


def _union(a: Any, b: Any, /) -> Any:
    return _combined(a, _spread(b), at.OR, "union")


def _intersection(a: Any, b: Any, /) -> Any:
    return _combined(a, _whole(b), at.AND, "intersection")


def _difference(a: Any, b: Any, /) -> Any:
    return _combined(a, _spread(b), at.SUB, "difference")


def _issubset(a: Any, b: Any, /) -> bool:
    return a <= frozenset(_whole(b)) if is_set(a) else in_python(call_method, a, "issubset", _whole(b))


def _issuperset(a: Any, b: Any, /) -> bool:
    return a >= frozenset(_whole(b)) if is_set(a) else in_python(call_method, a, "issuperset", _whole(b))


def _isdisjoint(a: Any, b: Any, /) -> bool:
    return not a & frozenset(_whole(b)) if is_set(a) else in_python(call_method, a, "isdisjoint", _whole(b))


def _whole(items: Any) -> Any:
    if is_iterator(items):
        len(items)  # refuses to compile: Python may stop part of the way through it
    return items


def _is_mapping(value: Any) -> bool:
    return not is_iterator(value) and not is_sequence(value) and (is_dict(value) or isinstance(value, Mapping))


def dict_of(source: Any = (), /) -> Any:
    made = serve(at.NEW_BOX, at.DICT, [], [])
    _put_all(made, source)
    return made


def _from_keys(keys: Any, value: Any = None, /) -> Any:
    return {key: value for key in keys}  # noqa: C420


def _put_all(mapping: Any, source: Any) -> None:
    for key, value in source.items() if _is_mapping(source) else source:
        mapping[key] = value


def _defaultdict(factory: Any, /) -> Any:
    return serve(at.NEW_BOX, FACTORIES[factory], [], [])


def _counter(source: Any = (), /) -> Any:
    made = serve(at.NEW_BOX, at.COUNTER, [], [])
    _count_all(made, source)
    return made


def _count_all(counts: Any, source: Any) -> None:
    if not _is_mapping(source):
        for key in source:
            counts[key] += 1
        return
    was_empty = not counts
    for key, count in source.items():
        counts[key] = count if was_empty else count + counts[key]


def _update(target: Any, source: Any, /) -> None:
    if kind_of(target) == at.COUNTER:
        _count_all(target, source)
    elif is_dict(target):
        _put_all(target, source)
    elif is_iterator(source):
        if kind_of(target) != at.SET:
            redo()
        for value in source:
            _add(target, value)
    else:
        serve(at.CHANGE_SET, target, at.UPDATED, _spread(source))


def _subtract(counts: Any, source: Any, /) -> None:
    if kind_of(counts) != at.COUNTER:
        redo()
    if _is_mapping(source):
        for key, count in source.items():
            counts[key] = counts[key] - count
    else:
        for key in source:
            counts[key] -= 1


def _get(mapping: Any, key: Any, default: Any = None, /) -> Any:
    if is_dict(mapping):
        return serve(at.GET, mapping, key, default)
    return in_python(call_method, mapping, "get", key, default)


def _setdefault(mapping: Any, key: Any, default: Any = None, /) -> Any:
    if not is_dict(mapping):
        redo()
    if key not in mapping:
        mapping[key] = default
    return mapping[key]


def _view(mapping: Any, kind: int, name: str) -> Any:
    return serve(at.NEW_BOX, kind, (), mapping) if is_dict(mapping) else in_python(call_method, mapping, name)


def _keys(mapping: Any, /) -> Any:
    return _view(mapping, at.KEYS_VIEW, "keys")


def _values(mapping: Any, /) -> Any:
    return _view(mapping, at.VALUES_VIEW, "values")


def _items(mapping: Any, /) -> Any:
    return _view(mapping, at.ITEMS_VIEW, "items")


def _most_common(counts: Any, most: Any = None, /) -> Any:
    if kind_of(counts) != at.COUNTER or not (most is None or (isinstance(most, int) and most > 0)):
        return in_python(call_method, counts, "most_common", most)
    return sorted(counts.items(), key=lambda pair: pair[1], reverse=True)[:most]


def _total(counts: Any, /) -> Any:
    return sum(counts.values()) if kind_of(counts) == at.COUNTER else in_python(call_method, counts, "total")


def _elements(counts: Any, /) -> Iterator[Any]:
    if type(counts) is not Counter:
        redo()
    for key, count in counts.items():
        for _ in range(count):
            yield key


def delete(container: Any, key: Any) -> None:
    if is_dict(container):
        serve(at.DELETE_ITEM, container, key)
    else:
        container.pop(key)


def as_matched(subject: Any) -> Any:
    """A named tuple as the sequence that a pattern sees."""
    return (*subject,) if kind_of(subject) == at.NAMED else redo() if kind_of(subject) in _OF_A_CLASS else subject


def in_f_string(value: Any) -> str:
    return value if not is_constant(value) and is_text(value) else in_python(format, value)


def _join(separator: Any, parts: Any, /) -> str:
    values = parts if is_sequence(parts) else (*parts,)
    text = serve(at.JOIN, separator, values) if is_text(separator) else None
    return in_python(call_method, separator, "join", values) if text is None else text


def _find(text: Any, part: Any, /) -> int:
    if is_text(text) and is_text(part):
        return serve(at.FIND_TEXT, text, part, 0)
    return in_python(call_method, text, "find", part)


def _replace(text: Any, old: Any, new: Any, most: Any = -1, /) -> str:
    if not (is_text(text) and is_text(old) and is_text(new) and old and isinstance(most, int)):
        return in_python(call_method, text, "replace", old, new, most)
    pieces, start = [], 0
    while len(pieces) != most and (place := serve(at.FIND_TEXT, text, old, start)) >= 0:
        pieces.append(text[start:place])
        start = place + len(old)
    pieces.append(text[start:])
    return serve(at.JOIN, new, pieces)


def _startswith(text: Any, part: Any, start: Any = 0, /) -> bool:
    if is_text(text) and is_text(part) and part and isinstance(start, int):
        return text[start:][: len(part)] == part
    return in_python(call_method, text, "startswith", part, start)


def _endswith(text: Any, part: Any, /) -> bool:
    if is_text(text) and is_text(part) and part:
        return text[-len(part) :] == part
    return in_python(call_method, text, "endswith", part)


FUNCTIONS = {set: set_of, frozenset: _frozenset, dict: dict_of, Counter: _counter, defaultdict: _defaultdict}
FUNCTIONS[dict.fromkeys] = _from_keys
METHODS = {
    function.__name__[1:]: function
    for function in (
        *(_add, _discard, _union, _intersection, _difference, _issubset, _issuperset, _isdisjoint, _update, _subtract),
        *(_get, _setdefault, _keys, _values, _items, _most_common, _total, _elements),
        *(_join, _find, _replace, _startswith, _endswith),
    )
}
