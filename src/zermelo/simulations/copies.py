"""Copy the part of the user's program that leads to a generator or to a function that was rewritten.

Functions get new globals, classes new methods, and objects and tables new contents. All else is shared with the
original, which is never changed. What cannot be copied is left as it is, and `originals` then tells that it was.
"""

import __future__

import ast
import copy
import functools
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, EnumType
from functools import cached_property, partial
from types import CellType, CodeType, FunctionType, MappingProxyType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET, attributes, cells_of, codes_in, contents
from zermelo.simulations.program import Program, arguments_of, function_of
from zermelo.simulations.stand_ins import member_of, stand_in, without_turn
from zermelo.simulations.translation import Written


class Copies:
    """`originals` has the id of each object that must not be reached from a copy."""

    def __init__(self, program: Program, versions: dict[FunctionType, Written]) -> None:
        self._program, self._reach, self._versions = program, program.reach, versions
        self._made: dict[int, Any] = {}
        self._modules: dict[int, ModuleType] = {}  # by the id of the globals that each stands for
        reach = program.reach
        changed: list[Any] = [*versions, *(link.value for link in reach.found.values() if member_of(link.value))]
        if program.set_globals or any(names & reach.stored_attributes for names in reach.modules.values()):
            changed += [*reach.functions, *reach.modules]  # all must see the same globals
        self.originals = self._leading_to(changed)

    def _leading_to(self, values: Iterable[Any]) -> set[int]:
        pending = [id(each) for each in values]
        found = set(pending)
        for key in pending:  # grows as it goes
            new = {id(owner) for owner, _ in self._reach.links_to.get(key, ()) if owner is not None} - found
            found |= new
            pending += new
        return found

    def of(self, value: Any) -> Any:
        """The copy of a value, or the value itself if it needs none."""
        if id(value) in self._made:
            return self._made[id(value)]
        if isinstance(value, Written):
            return self._function(value, value.like, value)
        if member := member_of(value):
            return stand_in(*member)
        if id(value) not in self.originals:
            return value
        made = self._copy(value)
        return self._made.setdefault(id(value), made)

    def _copy(self, value: Any) -> Any:
        kind, is_own = type(value), self._reach.reader.is_own
        if kind is FunctionType:
            return self._function(value, value, self._versions.get(value)) if is_own(value) else value
        if isinstance(value, type):
            return self._class(value)
        if kind is ModuleType:
            module = self._made[id(value)] = self._module(vars(value))
            self._fill(vars(value), self._reach.modules[value])
            return module
        if kind is MethodType:
            return MethodType(self.of(value.__func__), self.of(value.__self__))
        if kind in (staticmethod, classmethod):
            return kind(self.of(value.__func__))
        if kind is property:
            return property(*map(self.of, (value.fget, value.fset, value.fdel)))
        if kind is cached_property:
            made = cached_property(self.of(value.func))
            made.attrname = value.attrname
            return made
        if kind is partial:
            return partial(self.of(value.func), *map(self.of, value.args), **self._values(value.keywords))
        if known.is_cached(value):
            return self._cached(value)
        if isinstance(value, Enum):
            return self.of(kind)[value.name]
        return self._object(value)

    def _values(self, mapping: Any) -> dict[Any, Any]:
        return {self.of(key): self.of(each) for key, each in mapping.items()}

    def _cached(self, value: Any) -> Any:
        inner: list[Any] = []  # the function may call itself through its cache

        def uncached(*arguments: Any, **keywords: Any) -> Any:
            return without_turn(inner[0], *arguments, **keywords)

        made = self._made[id(value)] = functools.lru_cache(**value.cache_parameters())(uncached)
        inner.append(self.of(value.__wrapped__))
        return functools.update_wrapper(made, inner[0])

    def _object(self, value: Any) -> Any:
        kind = self.of(type(value))
        if id(value) in self._made:  # its class holds it
            return self._made[id(value)]
        base: Any = next(
            each for each in kind.__mro__ if not self._reach.reader.is_own(each) and each.__name__ not in _EMPTY
        )
        if base is MappingProxyType:
            return MappingProxyType(self._values(value))
        if base in (tuple, frozenset):
            made = self._made.setdefault(id(value), base.__new__(kind, [self.of(each) for each in value]))
        elif base is object or base in known.CONTAINERS or base.__name__ == "SimpleNamespace":
            made = self._made[id(value)] = copy.copy(value) if kind is base else base.__new__(kind)
        else:
            return value
        for name, each in attributes(value).items():
            object.__setattr__(made, name, self.of(each))
        if isinstance(value, defaultdict):
            made.default_factory = self.of(value.default_factory)
        if base in known.CONTAINERS and base not in (tuple, frozenset):
            base.clear(made)
            for each in base.__iter__(value):
                if isinstance(value, dict):
                    base.__setitem__(made, self.of(each), self.of(base.__getitem__(value, each)))
                else:
                    (base.add if base is set else base.append)(made, self.of(each))
        return made

    def _class(self, kind: Any) -> Any:
        is_own = self._reach.reader.is_own
        has_hook = any("__init_subclass__" in vars(each) for each in kind.__mro__[1:] if is_own(each))
        if is_own(type(kind)) or has_hook or "__new_member__" in vars(kind) or any(map(known.is_random, kind.__mro__)):
            return kind
        bases = tuple(map(self.of, kind.__bases__))
        if id(kind) in self._made:  # a method of a base class mentions it
            return self._made[id(kind)]
        members: Any
        if isinstance(kind, EnumType):
            members = type(kind).__prepare__(kind.__name__, bases)
            own = {name: each for name, each in attributes(kind).items() if name not in kind.__members__}
            own = {name: each for name, each in own.items() if not isinstance(each, FunctionType) or is_own(each)}
            values = {name: each.value for name, each in kind.__members__.items()}  # type: ignore[var-annotated]
            for name, each in ({"__module__": kind.__module__} | own | values).items():
                members[name] = each
        else:
            own = {name: each for name, each in vars(kind).items() if type(each) is not MemberDescriptorType}
            members = {name: each for name, each in own.items() if name not in ("__dict__", "__weakref__", "_abc_impl")}
            own = members
        made = self._made[id(kind)] = type(kind)(kind.__name__, bases, members)
        made.__qualname__ = kind.__qualname__
        for name, each in own.items():
            if (new := self.of(each)) is not each:
                setattr(made, name, new)
        return made

    def _module(self, names: dict[str, Any]) -> ModuleType:
        """The module whose members are the globals of the copies. No import can find it, so it is pickled whole."""
        if id(names) not in self._modules:
            module = self._modules[id(names)] = ModuleType(f"{names.get('__name__')}.translated")
            vars(module).update(
                {key: names[key] for key in ("__file__", "__package__", "__builtins__") if key in names}
            )
        return self._modules[id(names)]

    def _fill(self, names: dict[str, Any], wanted: Iterable[str]) -> None:
        new, constants = vars(self._module(names)), self._program.constants
        for name in sorted(wanted):
            if name not in new and (name in names or name in constants):
                new[name] = self.of(constants[name] if name in constants else names[name])

    def _function(self, key: Any, like: FunctionType, written: Written | None) -> FunctionType:
        code = like.__code__ if written is None else _compiled(written)
        old = cells_of(like)
        changing = [
            name
            for name in code.co_freevars
            if self._is_copied(contents(old[name])) and id(old[name]) not in self._made
        ]
        self._made |= {id(old[name]): CellType() for name in changing}
        cells = tuple(self._made.get(id(old[name]), old[name]) for name in code.co_freevars)
        made = self._made[id(key)] = FunctionType(
            code, vars(self._module(like.__globals__)), like.__name__, None, cells
        )
        made.__module__, made.__qualname__, made.__doc__ = like.__module__, like.__qualname__, like.__doc__
        if written is not None:
            made.__definition__ = written.tree  # type: ignore[attr-defined]
        for name in changing:
            self._made[id(old[name])].cell_contents = self.of(contents(old[name]))
        if written is None or written.has_defaults:
            made.__defaults__ = like.__defaults__ and tuple(map(self.of, like.__defaults__))
            made.__kwdefaults__ = like.__kwdefaults__ and self._values(like.__kwdefaults__)
        if key is like:
            vars(made).update(self._values(vars(like)))
        names = {name for each in codes_in(code) for name in each.co_names}
        self._fill(like.__globals__, like.__globals__ if names & known.NAMING_ANY_GLOBAL else names)
        return made

    def _is_copied(self, value: Any) -> bool:
        return value is not UNSET and (id(value) in self.originals or member_of(value) is not None)


_EMPTY = ("ABC", "Generic", "Protocol")  # base classes that add nothing to an object


def _compiled(written: Written) -> CodeType:
    """The code of a function that encloses the same variables as the one that it is like."""
    like, tree = written.like.__code__, copy.copy(written.tree)
    tree.name = "translated function"  # under its own name, the function would enclose itself
    outer = function_of("outer", arguments_of(like.co_freevars), [tree], tree)
    flags = like.co_flags & __future__.annotations.compiler_flag
    module = compile(ast.Module([outer], []), like.co_filename, "exec", flags, dont_inherit=True)
    return codes_in(module)[2].replace(co_name=like.co_name, co_qualname=like.co_qualname)
