"""A copy of the rules in which each float computes as the fraction that its author meant.

The floats in the rules' code, globals, parameters and position become `Meant`. Each next position gets plain floats
again, those nearest to the exact results, so that positions can be stored and looked up as in any other game.
"""

import copy
import dataclasses
import dis
from collections.abc import Callable
from functools import lru_cache, partial, update_wrapper
from operator import is_
from types import CellType, CodeType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from zermelo.algebra.meant import Meant, as_meant, fraction_of
from zermelo.algebra.numbers import is_nearly_one, is_residue
from zermelo.errors import RulesError, TooLarge
from zermelo.rules.game import Game, Rules
from zermelo.rules.turn import Ending, Turn

MEND = "Count in whole units, such as cents, or write the numbers as Fraction."
_WITHOUT_PARTS = frozenset({int, bool, str, type(None)})
# A copier holds all the globals of the rules' module, so it is kept where a walk over what the rules reach cannot go.
_copiers: "WeakKeyDictionary[MeantRules, _Copier]" = WeakKeyDictionary()


class TooFine(RulesError, TooLarge):
    """A field needs more digits than a float has."""


def with_parts(value: Any, change: Callable[[Any], Any]) -> Any:
    """A tuple, frozenset or frozen dataclass with `change` applied to each part. Anything else is given back."""
    kind: Any = type(value)
    if kind in (tuple, frozenset) or (isinstance(value, tuple) and hasattr(kind, "_make")):
        if _WITHOUT_PARTS.issuperset(map(type, value)) or all(map(is_, parts := [*map(change, value)], value)):
            return value
        return getattr(kind, "_make", kind)(parts)
    if dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen:  # type: ignore[union-attr]
        changed = value
        for field in dataclasses.fields(kind):
            if (new := change(old := getattr(value, field.name))) is not old:
                changed = copy.copy(value) if changed is value else changed
                object.__setattr__(changed, field.name, new)
        return changed
    return value


def with_floats(value: Any, change: Callable[[float], float]) -> Any:
    """The value of a field, with `change` applied to each float in it."""
    return change(value) if isinstance(value, float) else with_parts(value, partial(with_floats, change=change))


class MeantRules:
    """Rules whose floats are `Meant`. They are no plain function, so they are neither compiled nor cut at points."""

    def __init__(self, rules: Rules, fields: tuple[str, ...]) -> None:
        update_wrapper(self, rules)
        self._rules, self._fields = rules, fields
        copier = _copiers[self] = _Copier(getattr(rules, "__globals__", {}))
        self.__wrapped__ = copier.copied(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return MeantRules, (self._rules, self._fields)

    def may_round(self, settings: dict[str, Any]) -> bool:
        """Whether the rules, with these settings, have any float or divide with `/`."""
        for value in settings.values():
            _copiers[self].copied(value)
        return _copiers[self].has_floats

    def __call__(self, t: Turn, /, *position: Any, **parameters: Any) -> Any:
        parameters = {name: _copiers[self].copied(value) for name, value in parameters.items()}
        ending = self.__wrapped__(t, *with_floats(position, as_meant), **parameters)
        if ending is t._ending and ending is not None and len(ending.position or ()) == len(self._fields) > 0:
            pairs = zip(self._fields, ending.position or (), strict=True)
            following = tuple([with_floats(value, partial(_plain, name)) for name, value in pairs])
            ending = t._ending = Ending(ending.verb, ending.seat, following)
        return ending


def with_meant_floats(game: Game) -> Game:
    """The same game, played by `MeantRules`."""
    meant = copy.copy(game)
    meant.rules = MeantRules(game.rules, game.fields)
    return meant


def _plain(field: str, value: float) -> float:
    """The plain float that is read back as the same fraction."""
    if not isinstance(meant := as_meant(value), Meant):
        return value
    if fraction_of(float(meant)) != meant.exact:
        raise TooFine(
            f"The field {field!r} comes to about {value!r}, which a float cannot hold exactly, so rounding would "
            f"change the game. {MEND}"
        )
    return float(meant)


class _Copier:
    """Copies data, and the functions of one module, with each float as a `Meant`."""

    def __init__(self, home: dict[str, Any]) -> None:
        self.has_floats = False
        self._home, self._globals = home, dict(home)
        self._copies: dict[int, tuple[Any, Any]] = {}  # by id. Holding the original keeps its id from being reused

    def copied(self, value: Any) -> Any:
        if type(value) in _WITHOUT_PARTS:
            return value
        if isinstance(value, float):
            self.has_floats = True
            return value if is_residue(value) or is_nearly_one(value) else as_meant(value)  # which have two readings
        if id(value) not in self._copies:
            self._copies[id(value)] = value, value  # for a value that holds itself
            self._copies[id(value)] = value, self._copy(value)
        return self._copies[id(value)][1]

    def _copy(self, value: Any) -> Any:
        kind = type(value)
        if kind in (list, set):
            return kind(map(self.copied, value))
        if kind is dict:
            return {self.copied(key): self.copied(each) for key, each in value.items()}
        if kind is FunctionType and value.__globals__ is self._home:
            return self._function(value)
        if hasattr(kind, "cache_info") and hasattr(value, "__wrapped__"):
            return lru_cache(None, typed=True)(self.copied(value.__wrapped__))
        return with_parts(value, self.copied)

    def _function(self, function: FunctionType) -> FunctionType:
        cells = tuple(CellType() for _ in function.__closure__ or ())
        names: set[str] = set()
        made = FunctionType(self._code(function.__code__, names), self._globals, function.__name__, None, cells)
        self._copies[id(function)] = function, made
        made.__defaults__, made.__kwdefaults__ = map(self.copied, (function.__defaults__, function.__kwdefaults__))
        vars(made).update(vars(function))
        for new, old in zip(cells, function.__closure__ or (), strict=True):
            if old != CellType():  # which is empty
                new.cell_contents = self.copied(old.cell_contents)
        self._globals |= {name: self.copied(self._home[name]) for name in names & self._home.keys()}
        return made

    def _code(self, code: CodeType, names: set[str]) -> CodeType:
        """The code with its constants copied. The names that it may look up are added to `names`."""
        names.update(code.co_names)
        self.has_floats |= _divides(code)
        constants = [
            self._code(each, names) if type(each) is CodeType else self.copied(each) for each in code.co_consts
        ]
        return code.replace(co_consts=tuple(constants))


@lru_cache(maxsize=256)
def _divides(code: CodeType) -> bool:
    return any(each.opname == "BINARY_OP" and each.argrepr in ("/", "/=") for each in dis.get_instructions(code))
