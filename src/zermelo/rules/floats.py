"""A copy of the rules in which each float computes as the fraction that its author meant.

The floats in the rules' code, globals, parameters and position become `Meant`. Each next position gets plain floats
again where those are read back as the exact results, so that positions can be looked up as in any other game.

The user's classes, objects and modules are not copied, since rules can tell one from its copy. Their attributes get
*stand-ins*: copies that take the place of the originals for the length of one run.
"""

import copy
import dis
import sys
from collections.abc import Callable
from enum import Enum
from functools import cached_property, lru_cache, partial, update_wrapper
from itertools import pairwise
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from zermelo.algebra.meant import Meant, MeantArray, as_meant, float_as_meant, fraction_of
from zermelo.algebra.numbers import is_nearly_one, is_residue
from zermelo.errors import RulesError, TooLarge
from zermelo.rules.frozen import WITHOUT_PARTS, Frozen, with_items, with_parts
from zermelo.rules.game import Game, Rules
from zermelo.rules.turn import Ending, Turn
from zermelo.support.files import installed_folders
from zermelo.support.notes import is_users

MEND = "Count in whole units, such as cents, or write the numbers as Fraction."
_METHOD_WRAPPERS = (property, cached_property, staticmethod, classmethod)
_MOST_FIELD_BITS = 1_000  # in the terms of a field's fraction
_FLOAT_AS_MEANT = "float, as meant"  # the global that copied code calls in place of `float`
# A copier holds all the globals of the rules' module, so it is kept where a walk over what the rules reach cannot go.
_copiers: "WeakKeyDictionary[MeantRules, _Copier]" = WeakKeyDictionary()


class TooFine(RulesError, TooLarge):
    """The fraction in a field has grown too long."""


def with_floats(value: Any, change: Callable[[float], float], made: dict[int, tuple[Any, Any]]) -> Any:
    """The value of a field, with `change` applied to each float in it. By `made`, one list stays one list."""
    if isinstance(value, float):
        return change(value)
    if id(value) not in made:
        made[id(value)] = value, with_items(value, partial(with_floats, change=change, made=made))
    return made[id(value)][1]


class MeantRules:
    """Rules whose floats are `Meant`. They are no plain function, so they are neither compiled nor cut at points."""

    def __init__(self, rules: Rules, fields: tuple[str, ...]) -> None:
        update_wrapper(self, rules)
        self._rules, self._fields = rules, fields
        copier = _copiers[self] = _Copier(getattr(rules, "__globals__", {}))
        self.__wrapped__ = copier.whole(rules)
        self._stand_ins = copier.stand_ins  # held here, so that what they change is watched like the rest

    def __reduce__(self) -> tuple[Any, ...]:
        return MeantRules, (self._rules, self._fields)

    def may_round(self, settings: dict[str, Any]) -> bool:
        """Whether the rules, with these settings, have any float or divide with `/`."""
        for value in settings.values():
            _copiers[self].whole(value)
        return _copiers[self].floats_met > 0

    @property
    def stand_in_count(self) -> int:
        """How many attributes each run has to replace."""
        return len(self._stand_ins)

    def __call__(self, t: Turn, /, *position: Any, **parameters: Any) -> Any:
        whole = _copiers[self].whole
        parameters = {name: whole(value) for name, value in parameters.items()}
        position = with_floats(position, as_meant, {})
        try:
            for stand_in in self._stand_ins:
                stand_in.swap(stand_in.original, stand_in.copy)
            ending = self.__wrapped__(t, *position, **parameters)
        finally:
            for stand_in in self._stand_ins:
                stand_in.swap(stand_in.copy, stand_in.original)
        if ending is t._ending and ending is not None and len(ending.position or ()) == len(self._fields) > 0:
            pairs, made = zip(self._fields, ending.position or (), strict=True), dict[int, tuple[Any, Any]]()
            following = tuple([with_floats(value, partial(_plain, name), made) for name, value in pairs])
            ending = t._ending = Ending(ending.verb, ending.seat, following)
        return ending


def with_meant_floats(game: Game) -> Game:
    """The same game, played by `MeantRules`."""
    meant = copy.copy(game)
    meant.rules = MeantRules(game.rules, game.fields)
    return meant


def _plain(field: str, value: float) -> float:
    """The plain float that is read back as the same fraction, or the `Meant` itself if there is none."""
    if not isinstance(meant := as_meant(value), Meant):
        return value
    if fraction_of(float(meant)) == meant.exact:
        return float(meant)
    if max(map(int.bit_length, meant.exact.as_integer_ratio())) > _MOST_FIELD_BITS:
        raise TooFine(
            f"The field {field!r} comes to about {value!r}, a fraction of some 300 digits, and rounding it would "
            f"change the game. {MEND}"
        )
    return meant


class _StandIn(NamedTuple):
    """The copy of an attribute of a class, an object or a module."""

    owner: Any
    name: str
    original: Any
    copy: Any

    def swap(self, old: Any, new: Any) -> None:
        """Set the attribute, unless the rules have changed it."""
        if isinstance(self.owner, type):
            if vars(self.owner).get(self.name) is old:
                type.__setattr__(self.owner, self.name, new)
        elif getattr(self.owner, self.name, None) is old:
            object.__setattr__(self.owner, self.name, new)


class _Copier:
    """Copies data, and the user's functions, with each float as a `Meant`."""

    def __init__(self, home: dict[str, Any]) -> None:
        self.floats_met = 0  # counts divisions and calls of `float` too
        self.stand_ins: list[_StandIn] = []
        self._home = home
        self._globals: dict[int, dict[str, Any]] = {}  # the copy of each module's, by the id of the original
        # By id: the original, which keeps its id from being reused; its copy; and whether it holds floats.
        self._copies: dict[int, tuple[Any, Any, bool]] = {}
        self._owners: list[Any] = []  # those whose attributes are still to be copied
        self._modules: dict[ModuleType, set[str]] = {}  # with the members that have been copied
        self._names: set[str] = set()  # all that the copied code may look up

    def whole(self, value: Any) -> Any:
        """The copy of a value, with stand-ins made for all that it leads to."""
        known, made = len(self._copies), self._copied(value)
        while known != len(self._copies):
            known = len(self._copies)
            while self._owners:
                self._stand_in_for(owner := self._owners.pop(), _attributes(owner))
            for module, done in list(self._modules.items()):
                done |= (names := self._names & vars(module).keys() - done)
                self._stand_in_for(module, {name: vars(module)[name] for name in sorted(names)})
        return made

    def _stand_in_for(self, owner: Any, attributes: dict[str, Any]) -> None:
        for name, original in attributes.items():
            before, made = self.floats_met, self._copied(original)
            may_be_memo = type(original) is dict and not original
            is_code = callable(original) or isinstance(original, _METHOD_WRAPPERS)
            if made is not original and (self.floats_met > before or may_be_memo or is_code):
                self.stand_ins.append(_StandIn(owner, name, original, made))

    def _copied(self, value: Any) -> Any:
        if type(value) in WITHOUT_PARTS:
            return value
        if isinstance(value, float) and not isinstance(value, Enum):
            self.floats_met += 1
            return value if is_residue(value) or is_nearly_one(value) else as_meant(value)  # which have two readings
        if id(value) not in self._copies:
            before = self.floats_met
            self._copies[id(value)] = value, value, False  # for a value that holds itself
            self._copies[id(value)] = value, self._copy(value), self.floats_met > before
        self.floats_met += self._copies[id(value)][2]
        return self._copies[id(value)][1]

    def _copy(self, value: Any) -> Any:
        kind = type(value)
        if kind in (list, set, dict) or isinstance(value, Frozen):
            return with_items(value, self._copied)
        if kind is np.ndarray and value.dtype == float:
            self.floats_met += 1
            return value.view(MeantArray)
        if kind is FunctionType:
            return self._function(value) if self._is_own(value.__globals__) else value
        if hasattr(kind, "cache_info") and hasattr(value, "__wrapped__"):
            return lru_cache(None, typed=True)(self._copied(value.__wrapped__))
        if kind is MethodType:
            return MethodType(self._copied(value.__func__), self._copied(value.__self__))
        if kind in _METHOD_WRAPPERS:
            return self._wrapper(value)
        if kind is ModuleType and self._is_own(vars(value)):
            self._modules[value] = set()
        elif isinstance(value, type):
            self._owners += [value] * self._is_own_class(value)
            for base in value.__bases__:
                self._copied(base)
        elif kind is SimpleNamespace or self._is_own_class(kind):
            self._copied(kind)
            self._owners.append(made := with_parts(value, self._copied))
            return made
        return with_parts(value, self._copied)

    def _wrapper(self, method: Any) -> Any:
        if type(method) is property:
            return property(*map(self._copied, (method.fget, method.fset, method.fdel)))
        if type(method) is cached_property:
            made = copy.copy(method)
            made.func = self._copied(method.func)
            return made
        return type(method)(self._copied(method.__func__))

    def _is_own(self, module_globals: dict[str, Any]) -> bool:
        file = module_globals.get("__file__")
        is_users_file = isinstance(file, str) and is_users(file) and not file.startswith(installed_folders())
        return module_globals is self._home or is_users_file

    def _is_own_class(self, kind: type) -> bool:
        module = sys.modules.get(kind.__module__)
        return module is None or kind.__module__ == self._home.get("__name__", "") or self._is_own(vars(module))

    def _function(self, function: FunctionType) -> FunctionType:
        cells, home = tuple(CellType() for _ in function.__closure__ or ()), function.__globals__
        if id(home) not in self._globals:
            self._globals[id(home)] = home | {_FLOAT_AS_MEANT: float_as_meant}
        names, scope = set[str](), self._globals[id(home)]
        code = self._code(function.__code__, names, "float" not in home)
        made = FunctionType(code, scope, function.__name__, None, cells)
        self._copies[id(function)] = function, made, False
        made.__defaults__, made.__kwdefaults__ = map(self._copied, (function.__defaults__, function.__kwdefaults__))
        vars(made).update(vars(function))
        for new, old in zip(cells, function.__closure__ or (), strict=True):
            if old != CellType():  # which is empty
                new.cell_contents = self._copied(old.cell_contents)
        self._names |= names
        scope |= {name: self._copied(home[name]) for name in sorted(names & home.keys())}
        return made

    def _code(self, code: CodeType, names: set[str], has_built_in_float: bool) -> CodeType:
        """The code with its constants copied. The names that it may look up are added to `names`."""
        names.update(code.co_names)
        self.floats_met += _divides(code)
        if has_built_in_float and "float" in code.co_names and _only_calls_float(code):
            self.floats_met += 1
            code = code.replace(co_names=tuple(_FLOAT_AS_MEANT if each == "float" else each for each in code.co_names))
        constants = [
            self._code(each, names, has_built_in_float) if type(each) is CodeType else self._copied(each)
            for each in code.co_consts
        ]
        return code.replace(co_consts=tuple(constants))


def _attributes(owner: Any) -> dict[str, Any]:
    """What a class or an object holds itself, without Python's own bookkeeping."""
    state: Any = dict(vars(owner)) if isinstance(owner, type) else object.__getstate__(owner)
    held = [pair for part in (state if type(state) is tuple else (state,)) for pair in (part or {}).items()]
    return {
        name: each
        for name, each in held
        if not name[0] == name[-1] == "_" or name == "_value_" or (type(each) is FunctionType and name != "__new__")
    }


def _only_calls_float(code: CodeType) -> bool:
    """Whether each mention of `float` is a call or is handed to `map`, unlike that in `isinstance(x, float)`."""
    return all(
        step.opname == "LOAD_GLOBAL" and (bool((step.arg or 0) & 1) or before.argval == "map")  # the bit marks a call
        for before, step in pairwise(dis.get_instructions(code))
        if step.opcode in dis.hasname and step.argval == "float"
    )


@lru_cache(maxsize=256)
def _divides(code: CodeType) -> bool:
    return any(each.opname == "BINARY_OP" and each.argrepr in ("/", "/=") for each in dis.get_instructions(code))
