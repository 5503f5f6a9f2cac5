"""Find a cache or a memo whose results the rules may change, which would carry state from one run to the next."""

import ast
import gc
import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import Link, Place, attributes
from zermelo.model.reading.state import StateReading
from zermelo.model.reading.usage import least_exposure
from zermelo.model.reading.uses import NEVER, Syntax


def shared_result(reading: StateReading) -> tuple[str, Place | None] | None:
    """A cache or a memo that hands out the same list, or the like, each time, to code that may change it."""
    if not reading.writes:
        return None
    for key in reading.read:
        link = reading.reach.found[key]
        for name, values, exposure in _remembered(reading, link):
            if exposure < NEVER and any(_can_change_from(reading, each, exposure) for each in values):
                return name, reading.writes[0][0].place(reading.writes[0][1])
    return None


def _remembered(reading: StateReading, link: Link) -> Iterator[tuple[str, list[Any], int]]:
    value = link.value
    if id(value) in reading.syntax:
        syntax, returned = reading.syntax[id(value)], _exposure_of_results(reading, value)
        for name in reading.lazy & syntax.named.keys():
            read = [each for each in syntax.named[name] if not syntax.is_rebound(each)]
            yield name, [syntax.value_of(read[0])], min(syntax.exposure(each, returned) for each in read)
    if known.is_cached(value):
        yield link.name, _cached_results(value), _exposure_of_results(reading, value)
    elif id(value) in reading.memos:
        uses = reading.all_uses(id(value)) or []
        returned = _exposure_of_results(reading, uses[0][0].function)
        exposures = [syntax.exposure(each, returned) for syntax, use in uses for each in _entry_read(syntax, use)]
        yield link.name, [*value.values()], min(exposures, default=0)
    elif reading.reach.reader.is_own(type(value)):
        for key, each in attributes(value).items():
            if type(getattr(type(value), key, None)) is cached_property and id(each) not in reading.reach.found:
                yield f"{link.name}.{key}", [each], least_exposure(reading.attribute_uses(key))


def _exposure_of_results(reading: StateReading, function: Any) -> int:
    if (uses := reading.all_uses(id(function))) is None:
        return 0
    calls = [(syntax, syntax.parents[use], use) for syntax, use in uses]
    exposures = [
        syntax.exposure(call, NEVER if syntax.function is inspect.unwrap(function) else 0)
        if getattr(call, "func", None) is use
        else 0
        for syntax, call, use in calls
    ]
    return min(exposures, default=NEVER)


def _can_change_from(reading: StateReading, value: Any, depth: int) -> bool:
    """Whether a value holds something new that can change, at this depth or deeper."""
    if known.is_atom(value) or id(value) in reading.reach.found:
        return False
    if isinstance(value, Iterator) or (depth <= 0 and type(value).__hash__ is None):
        return True
    if depth <= 0 and reading.reach.reader.is_own(type(value)):
        set_later = {
            node.attr
            for syntax, node in reading.writes
            if isinstance(node, ast.Attribute) and not syntax.is_constructor
        }
        return any(key in set_later or type(each).__hash__ is None for key, each in attributes(value).items())
    inside = [each.value for each in reading.reach.reader.links(value, "") if each.how == "item"]
    return any(_can_change_from(reading, each, depth - 1) for each in inside)


def _cached_results(function: Any) -> list[Any]:
    """What `functools.cache` or `lru_cache` holds. Only the collector sees it, and a bounded one's keys come too."""
    inside = [each for each in gc.get_referents(function) if each is not vars(function) and not callable(each)]
    tables = [each for each in inside if type(each) is dict]
    if function.cache_info().maxsize is None:
        return [result for table in tables for result in table.values()]
    return [each for each in inside if not tables or each is not tables[-1]]


def _entry_read(syntax: Syntax, use: ast.expr) -> list[ast.AST]:
    """The expression, if any, by which a use of a memo gives an entry."""
    match parent := syntax.parents[use]:
        case ast.Attribute():
            return [syntax.parents[parent]]
        case ast.Subscript(ctx=ast.Load()):
            return [parent]
    return []
