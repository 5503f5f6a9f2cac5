"""What rules can depend on besides the code and data in `fingerprints.py`. Zermelo 0.1.0 recorded none of this."""

import dataclasses
import decimal
import gc
import logging
from collections.abc import Iterator
from enum import EnumType
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import Place, attributes
from zermelo.store.fingerprints import Fingerprints, Unreadable, comes_with_zermelo
from zermelo.store.syntax import Code

Supplement = tuple[str, Any]  # its name in a manifest, and the value to hash

# Special attributes that lead only to what is hashed anyway. Any other that the rules mention is a supplement.
_HASHED = {"__class__", "__dict__", "__init__", "__new__", "__wrapped__", "__members__", "__bases__", "__mro__"}


def supplemented(prints: Fingerprints) -> tuple[dict[str, str], list[str]]:
    """The `reads` of some fingerprints, with all supplements and all that those read; and the supplements' names."""
    parts, added = prints.reads(), dict[tuple[int, str], None]()
    while new := [each for each in _supplements(prints) if each[0] not in added]:
        for key, value in new:
            added[key] = None
            prints.read(key[1], value)
        for name, text in prints.reads().items():
            parts[name] = text if parts.get(name, text) == text else prints.shown((parts[name], text))
    return parts, [name for _, name in added]


def _supplements(prints: Fingerprints) -> Iterator[tuple[tuple[int, str], Any]]:
    """Each supplement's value, with the id of its owner and its name."""
    users_codes = {function: code for function, code in prints.codes.items() if not comes_with_zermelo(function)}
    names = {name for code in users_codes.values() for name in code.attributes}
    special = sorted({name for name in names if name[:2] == name[-2:] == "__"} - _HASHED)
    for owner in {id(each): each for each in [*users_codes, *prints.objects.values()]}.values():
        found: list[Supplement] = []
        if isinstance(owner, FunctionType | type | ModuleType):
            if prints.reader.is_own(owner) and not comes_with_zermelo(owner):
                found += _special_attributes(owner, special)
                found += _of_class(owner, prints, names) if isinstance(owner, type) else []
                found += _in_libraries(owner, users_codes[owner], prints) if owner in users_codes else []
            elif known.library_name(owner).startswith("decimal."):
                yield (0, "the decimal context"), _decimal_context()
        elif isinstance(owner, logging.Logger) and names & {"level", "getEffectiveLevel", "isEnabledFor", "disabled"}:
            yield (id(owner), "the level of a logger"), (owner.level, owner.getEffectiveLevel(), owner.disabled)
        elif known.is_cached(owner):
            given = vars(owner).keys() - getattr(owner.__wrapped__, "__dict__", {}).keys() - {"cache_parameters"}
            found += [(f"attribute {name}", vars(owner)[name]) for name in sorted(given) if name[:2] != "__"]
        elif prints.reader.is_own(type(owner)):
            found += _of_instance(owner, prints, names)
        yield from (((id(owner), name), value) for name, value in found)


def _decimal_context() -> tuple[Any, ...]:
    context = decimal.getcontext()
    traps = sorted(signal.__name__ for signal, is_set in context.traps.items() if is_set)
    return context.prec, context.rounding, context.Emin, context.Emax, context.capitals, context.clamp, *traps


def _special_attributes(owner: FunctionType | type | ModuleType, names: list[str]) -> Iterator[Supplement]:
    for name in names:
        is_hashed = name == "__name__" and not isinstance(owner, ModuleType)
        if not is_hashed and not callable(value := getattr(owner, name, len)):
            shown = tuple((key, repr(each)) for key, each in value.items()) if name == "__annotations__" else value
            yield f"attribute {name}", shown


def _of_class(kind: type, prints: Fingerprints, names: set[str]) -> Iterator[Supplement]:
    if "__subclasses__" in names:
        yield f"the subclasses of {kind.__name__}", tuple(type.__subclasses__(kind))
    is_made = dataclasses.is_dataclass(kind) or hasattr(kind, "_fields") or isinstance(kind, EnumType)
    for name, member in vars(kind).items():
        if isinstance(member, property) and (member.fset or member.fdel):
            yield f"the setter of {kind.__name__}.{name}", (member.fset, member.fdel)
        elif name == "__match_args__" and member != _fields_of(kind):
            yield f"attribute {kind.__name__}.{name}", member
        elif name[:2] == name[-2:] == "__" and _is_borrowed(member, is_made) and prints.is_supplied(kind, name, member):
            yield f"method {kind.__name__}.{name}", member
    if dataclasses.is_dataclass(kind) and "metadata" in names:
        yield f"the metadata of {kind.__name__}", tuple(dict(each.metadata) for each in dataclasses.fields(kind))
    if dataclasses.is_dataclass(kind) and "type" in names and "fields" in names | _globals_in(prints):
        yield f"the types in {kind.__name__}", tuple(repr(each.type) for each in dataclasses.fields(kind))
    if hasattr(kind, "_field_defaults"):  # which `Card.__new__.__defaults__ = ...` leaves as they were
        defaults = getattr(kind.__new__, "__defaults__", None) or ()
        if [*map(id, defaults)] != [*map(id, kind._field_defaults.values())]:
            yield f"the defaults of {kind.__name__}", defaults
    if "__dict__" in names or "vars" in _globals_in(prints):
        yield f"the order in {kind.__name__}", tuple(name for name in vars(kind) if not name.startswith("_"))


def _globals_in(prints: Fingerprints) -> set[str]:
    return {name for code in prints.codes.values() for name in code.globals}


def _fields_of(kind: Any) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(each.name for each in dataclasses.fields(kind) if each.init and not each.kw_only)
    return getattr(kind, "_fields", ())


def _is_borrowed(member: Any, is_in_made_class: bool) -> bool:
    """Whether a special member is a method that is not written with `def`, as in `__getitem__ = TABLE.get`."""
    function = getattr(member, "__func__", member)
    is_method = callable(function) or type(member).__name__ == "partialmethod"
    is_of_enum = is_in_made_class and type(member).__name__ in ("wrapper_descriptor", "method_descriptor")
    return is_method and not isinstance(function, FunctionType) and not is_of_enum


def _of_instance(value: Any, prints: Fingerprints, names: set[str]) -> Iterator[Supplement]:
    kind, held = type(value), getattr(value, "__dict__", {})
    members = {name: each for base in reversed(kind.__mro__) for name, each in vars(base).items()}
    if cached := {name: each for name, each in sorted(members.items()) if isinstance(each, cached_property)}:
        # A value that the property would work out again is only remembered, and is there in some processes alone.
        assigned = [(name, held[name]) for name in cached if name in held]
        assigned = [pair for pair in assigned if not _gives(prints, pair[1], cached[pair[0]].func, value)]
        yield f"the cached properties of {kind.__name__}", tuple(assigned)
    if "__doc__" in names and "__doc__" in held:
        yield "attribute __doc__", held["__doc__"]
    if "__dict__" in names or "vars" in _globals_in(prints):
        yield f"the order in a {kind.__name__}", tuple(name for name in attributes(value) if name not in cached)


def _in_libraries(function: FunctionType, code: Code, prints: Fingerprints) -> Iterator[Supplement]:
    """What a function finds in a library or among the built-in names, unless the name alone says what that is."""
    for name, value, how, place in prints.reader.links(function, function.__name__):
        first, last = name.partition(".")[0], name.rpartition(".")[2]
        is_built_in = how == "global" and first in code.globals and first not in function.__globals__
        is_member = how in ("global", "enclosed", "import") and last != name and last in code.attributes
        if not is_built_in and not is_member:
            continue
        if isinstance(value, known.MUTABLE_CONTAINERS) and not is_built_in:
            raise Unreadable(f"{name} ({place})")
        if isinstance(value, FunctionType | type) and prints.reader.is_own(value):
            yield f"variable {name}", value
        elif not callable(value) and not isinstance(value, ModuleType) and not known.only_writes_out(value):
            if is_built_in or type(value) not in (int, float):  # a module's numbers are hashed with the module
                yield f"variable {name}", value
        elif callable(value) and getattr(value, "__name__", last) != last:
            yield f"variable {name}", value


def check_caches(prints: Fingerprints) -> None:
    """Refuse a helper under `functools.cache` that remembers a result which it would no longer give."""
    for cached in [each for each in prints.objects.values() if known.is_cached(each)]:
        if isinstance(function := cached.__wrapped__, FunctionType) and not comes_with_zermelo(function):
            for arguments, keywords in _remembered_calls(cached):
                if not _gives(prints, cached(*arguments, **keywords), function, *arguments, **keywords):
                    name, code = function.__name__, function.__code__
                    raise Unreadable(
                        f"a result that {name} ({Place(code.co_filename, code.co_firstlineno)}) remembers but would "
                        f"no longer give, until {name}.cache_clear() is called"
                    )


def _remembered_calls(cached: Any) -> Iterator[tuple[tuple[Any, ...], dict[str, Any]]]:
    """A key of a cache is one argument, or a tuple: arguments, a mark and keywords with values, then perhaps types."""
    held, size = gc.get_referents(cached), cached.cache_info().currsize
    mark = next((each for each in reversed(held) if type(each) is object), None)
    table = next((each for each in reversed(held) if type(each) is dict and each is not vars(cached)), {})
    for key in list(table)[:size]:
        items = key if type(key) is tuple else (key,)
        count = next((at for at, each in enumerate(items) if each is mark), None)
        if cached.cache_parameters()["typed"] and type(key) is tuple:
            items = items[: len(items) // 2 if count is None else count + 1 + 2 * ((len(items) - 2 * count - 1) // 3)]
        named = () if count is None else items[count + 1 :]
        yield items[:count], dict(zip(named[::2], named[1::2], strict=True))


def _gives(prints: Fingerprints, result: Any, function: Any, /, *arguments: Any, **keywords: Any) -> bool:
    """Whether a call gives a result that looks the same as `result`."""
    try:
        fresh = function(*arguments, **keywords)
    except Exception:
        return False
    return fresh is result or Fingerprints(prints.home).of(fresh) == Fingerprints(prints.home).of(result)
