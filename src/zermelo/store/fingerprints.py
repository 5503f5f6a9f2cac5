"""Hash values together with all the code and data that they lead to, the same way in every process.

The user's code and the games that come with Zermelo are hashed; Python, Zermelo's engine and libraries count by name.
`model/reading` says which code is whose, and `identity.py` refuses the libraries for which a name is not enough.

Stores hold these hashes, so the hash of a value must never change. Whatever else turns out to matter goes in
`supplements.py`.
"""

import copyreg
import dataclasses
import hashlib
import importlib
import inspect
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator, KeysView, ValuesView
from enum import Enum, EnumType
from fractions import Fraction
from functools import cached_property
from types import BuiltinFunctionType, CellType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from zermelo.errors import SettingError
from zermelo.graph.keys import is_generated
from zermelo.model.reading import known
from zermelo.model.reading.effects import Effects
from zermelo.model.reading.fills import container_before, global_before
from zermelo.model.reading.links import UNSET, Reader, cells_of, contents
from zermelo.model.reading.reach import Reach
from zermelo.rules.frozen import Frozen, thawed
from zermelo.rules.game import Game
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.store.narration import Untold, untold, untold_in_catalogue
from zermelo.store.syntax import Code, digest

_GAME_PACKAGES = ("zermelo.games.", "zermelo.trust.", "zermelo.formats.readers.")  # Zermelo's code that holds rules
_BOOKKEEPING = {"_abc_impl", "_field_defaults", "_is_protocol", "_is_runtime_protocol"}


class Unreadable(Exception):
    """Says what cannot be hashed."""


class _GivenTheTurn(NamedTuple):
    """A helper as one caller uses it, which hands it the turn in every call."""

    function: Any  # a FunctionType, which mypy would take for a method
    turn: str  # the helper's argument


class Fingerprints:
    """Hashes values by `of`. What their functions read is hashed by `reads`, under the names that it is read by."""

    def __init__(self, home: dict[str, Any], effects: Effects | None = None) -> None:
        """`home` holds the globals of the rules. Without `effects`, the narration in the user's code is hashed too."""
        self._effects = effects
        self.home, self.reader = home, Reader(home)
        self.codes: dict[FunctionType, Code] = {}  # of each function that was hashed
        self.attributes: set[str] = set()  # all that those functions mention
        self.consulted: list[Any] = []  # the games and strategies of each solution that was hashed
        self.objects: dict[str, Any] = {}  # those that are more than their value, by hash
        self._known: dict[int, tuple[str, Any]] = {}
        self._depth = 0
        self._alike: Counter[str] = Counter()
        self._pending: deque[tuple[str, Any]] = deque()
        self._modules: dict[ModuleType, set[str]] = {}  # with the members that have been read
        self._helpers: dict[_GivenTheTurn, str] = {}
        self.reads_any_attribute = False
        self.reach: Reach | None = None  # if it is set, memos and logs are hashed as they were before the rules ran

    def of(self, value: Any) -> str:
        """A text that is equal only for values that behave alike, given equal `reads`."""
        kind = type(value)
        if kind is int:
            return hex(value)
        if value is None or kind in (bool, str, float, bytes, complex, range):
            return ascii(value)
        if kind is Fraction:
            return f"{value.numerator:#x}/{value.denominator:#x}"
        if kind is tuple:
            return digest("tuple", *map(self.of, value))
        if isinstance(value, Frozen):
            return self.of(thawed(value))
        if kind is _GivenTheTurn:
            return self._helper(value)
        if id(value) in self._known:
            return self._known[id(value)][0]
        if kind is frozenset:
            self._known[id(value)] = digest("frozenset", *self._members(value)), value
            return self._known[id(value)][0]
        if isinstance(value, Enum) and value._name_ in kind.__members__:
            return digest("member", self.of(kind), value._name_)
        self._depth += 1
        self._known[id(value)] = f"inside {self._depth}", value
        found = digest(*self._parts(value))
        self._depth -= 1
        if _is_record(value):
            self._known[id(value)] = found, value
            return found
        # Two objects that look alike are still two.
        self._alike[found] += 1
        name = f"{found[:32]}.{self._alike[found]}"
        self._known[id(value)], self.objects[name] = (name, value), value
        return name

    def of_game(self, game: Game) -> dict[str, str]:
        """Each part of a game that play depends on. `start=` and `players=` count by what they come to."""
        parts = {"players": str(game.players)}
        if isinstance(game, GameSum):
            return parts | {
                f"{name} of part {at}": each
                for at, own in enumerate(game._games)
                for name, each in self.of_game(own).items()
            }
        rules = game._function if isinstance(game, Impartial) else game.rules
        is_plain = type(rules) is FunctionType and self._is_followed(rules) and not hasattr(rules, "__wrapped__")
        has_turn = is_plain and not (isinstance(game, Impartial) or game._is_simulation)
        turn = rules.__code__.co_varnames[0] if has_turn else None
        own = list(self._function(rules, turn)) if is_plain else [self.of(rules)]  # type: ignore[arg-type]
        own += [] if self._is_library(type(game)) else [self.of(type(game))]
        parts["the rules"] = "#" + digest(*game.fields, *own)
        parts |= {f"setting {name}": self.shown(value) for name, value in game.settings.items()}
        if isinstance(game, Impartial):
            parts["misere"] = str(game.is_misere)
        if game.canonical is not None:
            parts["canonical="] = self.shown(game.canonical)
        return parts | ({"hidden=": ",".join(game.hidden)} if game.hidden else {})

    def shown(self, value: Any) -> str:
        """A short number or text as itself, and anything else as # and its hash."""
        text = self.of(value)
        if len(text) <= 24:
            return f"Fraction({value})" if type(value) is Fraction else ascii(value)
        return "#" + digest(text)

    def hashed(self) -> list[tuple[str, Any]]:
        """Each object so far, other than numbers, texts and plain tuples, after its hash."""
        return list(self._known.values())

    def read(self, name: str, value: Any) -> None:
        """Add a value to those that `reads` gives."""
        self._pending.append((name, value))

    def reads(self) -> dict[str, str]:
        """The globals, enclosed variables and members of modules that the values so far lead to."""
        found: dict[str, list[str]] = {}
        while self._pending or self._read_modules():
            name, value = self._pending.popleft()
            try:
                found.setdefault(name, []).append(self.shown(value))
            except Unreadable as error:
                raise Unreadable(f"{error}, through {name}") from None
        return {name: each[0] if len(set(each)) == 1 else "#" + digest(*each) for name, each in found.items()}

    def _helper(self, given: _GivenTheTurn) -> str:
        if given not in self._helpers:
            function = given.function
            found = digest(function.__name__, *self._function(function, given.turn), self.of(_defaults(function)))
            self._alike[found] += 1
            self._helpers[given] = name = f"{found[:32]}.{self._alike[found]}"
            self.objects[name] = function
        return self._helpers[given]

    def _read_modules(self) -> bool:
        for module, read in self._modules.items():
            members = vars(module)
            if self._is_library(module):
                # Submodules come and go with what has been imported.
                names = {name for name in self.attributes & members.keys() if type(members[name]) in (int, float)}
            elif self.reads_any_attribute:
                names = {name for name in members if not name.startswith("__")}
            else:
                names = (self.attributes | {"__getattr__"}) & members.keys()
            self._pending += [(f"variable {name}", members[name]) for name in sorted(names - read)]
            read |= names
        return bool(self._pending)

    def _members(self, members: Iterable[Any]) -> list[str]:
        """A set's hashes, in an order that does not depend on the process."""
        return list(map(self.of, sorted(members, key=self._rank)))

    def _rank(self, value: Any) -> str:
        if isinstance(value, Enum):
            return f"{type(value).__qualname__}.{value._name_}"
        if isinstance(value, tuple | frozenset):
            return str((list if isinstance(value, tuple) else sorted)(map(self._rank, value)))
        if type(value) in (int, str, float, bool, Fraction):
            return self.of(value)
        return type(self)(self.home).of(value)

    def _parts(self, value: Any) -> Iterable[str]:
        kind = type(value)
        if self.reach and isinstance(value, known.MUTABLE_CONTAINERS):
            value = container_before(self.reach, value)
        if kind is list or kind is set:
            return kind.__name__, *(self._members(value) if kind is set else map(self.of, value))
        if kind in (dict, MappingProxyType):
            return "dict", *(self.of(each) for pair in value.items() for each in pair)
        if isinstance(value, Game):
            return self._inner_game(value)
        if hasattr(kind, "_solved_for"):
            self.consulted.append(asked := value._solved_for())
            return "solution", self.of(asked)
        if isinstance(value, ModuleType):
            self._modules[value] = set()
            return "module", value.__name__ if self._is_library(value) else ""
        if isinstance(value, type):
            return [self._name_of(value)] if self._is_library(value) else self._class(value)
        if kind is FunctionType:
            return self._any_function(value)
        if kind is CellType:
            return ["cell", *map(self.of, _held_by(value))]
        if isinstance(value, MethodType | staticmethod | classmethod):
            return kind.__name__, self.of((value.__func__, getattr(value, "__self__", None)))
        if isinstance(value, property | cached_property):
            return "property", self.of(value.fget if isinstance(value, property) else value.func)
        if isinstance(value, np.generic) or kind is np.ndarray:
            content = self.of(value.tolist()) if value.dtype.hasobject else hashlib.sha256(value.tobytes()).hexdigest()
            return "array", str(value.dtype), str(value.shape), content
        return self._instance(value)

    def _inner_game(self, game: Game) -> Iterable[str]:
        """A game that rules or a strategy consult."""
        try:
            game.settings  # noqa: B018
        except SettingError:  # its user has yet to give it some settings
            given = game._defaults, game._changed, game._start, game._players, game.canonical, game.hidden
            return "unset game", self.of((game.rules, *given, game.maximize, game.minimize))
        parts = self.of_game(game) | {"objective": self.of((game.maximize, game.minimize))}
        return "game", *(each for pair in parts.items() for each in pair)

    def _instance(self, value: Any) -> Iterable[str]:
        kind = type(value)
        is_library = self._is_library(kind)
        if is_library and hasattr(value, "__wrapped__") and (hasattr(kind, "cache_info") or hasattr(value, "py_func")):
            # It is under functools.cache or Numba, which change no answer.
            return [self.of(value.__wrapped__)]
        if kind is BuiltinFunctionType and isinstance(value.__self__, ModuleType | None):
            return [self._name_of(value)]
        if is_library and isinstance(value, KeysView | ValuesView):
            return kind.__name__, *map(self.of, value)
        if isinstance(value, Iterator):
            raise Unreadable(f"a {kind.__name__}")
        if isinstance(value, tuple | set | frozenset):
            items = list(map(self.of, value)) if isinstance(value, tuple) else self._members(value)
            return self.of(kind), *items, *self._state(value)
        if not is_library and all(
            not self._is_library(each) or each.__module__ in ("abc", "typing") for each in kind.__mro__[:-1]
        ):
            return self.of(kind), *self._state(value)
        try:
            recipe: Any = (
                copyreg.dispatch_table[kind](value) if kind in copyreg.dispatch_table else value.__reduce_ex__(4)
            )
        except Exception:
            raise Unreadable(f"a {kind.__name__}") from None
        if isinstance(recipe, str):
            return self.of(kind), recipe
        parts = [self.of(tuple(each) if isinstance(each, Iterator) else each) for each in recipe[1:]]
        return self.of(kind), getattr(recipe[0], "__name__", ""), *parts, *(() if is_library else self._state(value))

    def _state(self, value: Any) -> list[str]:
        return [self.of(pair) for pair in sorted(self._attributes_of(value).items(), key=lambda pair: pair[0])]

    def _attributes_of(self, value: Any) -> dict[str, Any]:
        """An object's attributes, but for its docstring and the values of its cached properties."""
        return {name: each for name, each in state_of(value).items() if name != "__doc__"}

    def _class(self, kind: Any) -> Iterator[str]:
        if kind.__module__.startswith(_GAME_PACKAGES[1:]):  # such a class runs rules, and holds none
            yield self._name_of(kind)
            return
        yield from ("class", kind.__name__, self.of((type(kind), *kind.__bases__)))
        if isinstance(kind, EnumType):
            for name, member in kind.__members__.items():  # type: ignore[var-annotated]
                own = {key: each for key, each in vars(member).items() if not (key[0] == key[-1] == "_")}
                yield self.of((name, member._value_, *own.items()))
        if dataclasses.is_dataclass(kind):
            options = kind.__dataclass_params__  # type: ignore[union-attr]
            yield self.of((options.eq, options.order, options.frozen))
            for field in dataclasses.fields(kind):
                given = [each for each in (field.default, field.default_factory) if each is not dataclasses.MISSING]
                yield self.of((field.name, field.compare, field.init, field.kw_only is True, *given))
        yield self.of(tuple(getattr(kind, "_field_defaults", {}).items()))
        for name, member in sorted(vars(kind).items(), key=lambda pair: pair[0]):
            if not self.is_supplied(kind, name, member):
                yield self.of((name, member))

    def is_supplied(self, kind: type, name: str, member: Any) -> bool:
        """Whether Python put a member into a class, as each version does in its own way."""
        function = getattr(member, "__func__", member)
        if name in _BOOKKEEPING or name.startswith("__annotate") or name in getattr(kind, "__members__", ()):
            return True
        is_special = name[0] == name[-1] == "_" or name in ("_make", "_replace", "_asdict")
        if is_special and isinstance(function, FunctionType):
            inner = inspect.unwrap(function)
            return is_generated(inner) or not self._is_followed(inner)
        if is_special:
            return not (isinstance(member, property) or hasattr(member, "__wrapped__"))
        return type(member).__name__ in ("member_descriptor", "getset_descriptor", "_tuplegetter")

    def _any_function(self, function: FunctionType) -> Iterable[str]:
        if self._is_followed(function):
            return function.__name__, *self._function(function), self.of(_defaults(function))
        if "<locals>" not in function.__code__.co_qualname:
            return [self._name_of(function)]
        state = function.__closure__, _defaults(function), *vars(function).items()
        return function.__code__.co_qualname, self.of(state)

    def _function(self, function: FunctionType, turn: str | None = None) -> Iterator[str]:
        """`turn` names the argument that is known to be the turn."""
        code, helpers = self._code_of(function, turn)
        scope, cells = function.__globals__, cells_of(function)
        self.codes[function] = code
        self._note_names(code)
        reads = self._globals_of(function, code)
        enclosed = {name: each for name in code.enclosed for each in _held_by(cells[name])}
        for how, values in (("enclosed variable", enclosed), ("variable", reads)):
            for name, value in values.items():
                is_helper = name in helpers and self._is_followed(value)
                self.read(f"{how} {name}", _GivenTheTurn(value, helpers[name]) if is_helper else value)
        for name in code.imports:
            try:
                modules = [importlib.import_module(name, scope.get("__package__"))]
            except ImportError:
                raise Unreadable(f"the module {name}, which cannot be imported") from None
            modules += [sys.modules[name.partition(".")[0]]] if name[0] != "." else []
            self._pending += [(f"module {name}", module) for module in modules]
        yield from (code.digest, *reads)
        yield from (self.of(pair) for pair in vars(function).items())

    def _code_of(self, function: FunctionType, turn: str | None) -> Untold:
        return untold_in_catalogue(function) if comes_with_zermelo(function) else untold(function, turn, self._effects)

    def _globals_of(self, function: FunctionType, code: Code) -> dict[str, Any]:
        scope, reach = function.__globals__, self.reach
        return {
            name: global_before(reach, scope, name) if reach else scope[name] for name in code.globals if name in scope
        }

    def _note_names(self, code: Code) -> None:
        self.attributes.update(code.attributes)
        self.reads_any_attribute |= not known.NAMING_ANY_ATTRIBUTE.isdisjoint([*code.globals, *code.attributes])

    def _is_followed(self, function: FunctionType) -> bool:
        return comes_with_zermelo(function) or self.reader.is_own(function)

    def _is_library(self, thing: Any) -> bool:
        return not (comes_with_zermelo(thing) or self.reader.is_own(thing))

    def _name_of(self, thing: Any) -> str:
        """A library's name for something, without the private modules that it moves between."""
        package, *inner = (thing.__module__ or "").split(".")
        inner = [] if package in ("zermelo", "sympy") else [each for each in inner if not each.startswith("_")]
        return ".".join([package.lstrip("_"), *inner, thing.__qualname__])


def comes_with_zermelo(thing: FunctionType | type | ModuleType) -> bool:
    """Whether some code belongs to the catalogue, to `zermelo.trust` or to the games that `read` makes."""
    if isinstance(thing, FunctionType):
        module = thing.__globals__.get("__name__")
    else:
        module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    return f"{module}.".startswith(_GAME_PACKAGES)


def state_of(value: Any) -> dict[str, Any]:
    """An object's attributes, but for the values of its cached properties."""
    state = object.__getstate__(value)
    pairs = [pair for part in (state if isinstance(state, tuple) else (state,)) for pair in (part or {}).items()]
    return {name: each for name, each in pairs if not isinstance(getattr(type(value), name, None), cached_property)}


def _is_record(value: Any) -> bool:
    """Whether an object is only its value."""
    return isinstance(value, tuple | frozenset | np.generic | MethodType | BuiltinFunctionType)


def _held_by(cell: CellType) -> list[Any]:
    return [] if (value := contents(cell)) is UNSET else [value]


def _defaults(function: FunctionType) -> tuple[Any, ...]:
    return function.__defaults__, *(function.__kwdefaults__ or {}).items()
