"""Hash values together with all the code and data that they lead to, the same way in every process.

Equal hashes must mean equal behaviour, so whatever cannot be followed is refused. The user's code and the ready games
are followed; Python, Zermelo's engine and installed libraries count by name.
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
from typing import Any

import numpy as np

from zermelo.graph.keys import is_generated
from zermelo.model.reading.inputs import before_rules_ran
from zermelo.rules.game import Game
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.store.syntax import code_of, digest
from zermelo.support.files import installed_folders

_ENGINE = ("algebra", "errors", "explore", "graph", "model", "rules", "solution", "solvers", "support")
_TRUSTED = {"numpy", "scipy", "sympy", "flint"}  # whose answers do not depend on their version
_HIDING_BUILTINS = {"open", "input", "eval", "exec", "globals", "__import__"}
# What libraries offer for reading the world outside: whole packages, and single names.
_OUTSIDE = {"os", "posix", "nt", "io", "pathlib", "glob", "linecache", "shelve", "sqlite3", "subprocess", "urllib"}
_READERS = {"open", "load", "loadtxt", "genfromtxt", "fromfile", "read_csv", "read_excel", "argv", "modules"}
_READERS |= {"import_module", "today", "now"}
_HEAP_TYPE = 1 << 9
_BOOKKEEPING = {"_abc_impl", "_field_defaults", "_is_protocol", "_is_runtime_protocol"}


class Unreadable(Exception):
    """Says what cannot be hashed."""


class Fingerprints:
    """Hashes values by `of`. What their functions read is hashed by `reads`, under the names that it is read by."""

    def __init__(self, home: str) -> None:
        self._home = home.partition(".")[0]  # the package of the rules, which is followed even if it is installed
        self.objects: dict[str, Any] = {}  # those that are more than their value, by hash
        self._known: dict[int, tuple[str, Any]] = {}
        self._depth = 0
        self._alike: Counter[str] = Counter()
        self._pending: deque[tuple[str, Any]] = deque()
        self._modules: dict[ModuleType, set[str]] = {}  # with the members that have been read
        self._attributes: set[str] = set()
        self._reads_any_attribute = False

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
        own = list(self._function(rules)) if is_plain else [self.of(rules)]  # type: ignore[arg-type]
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

    def _read_modules(self) -> bool:
        for module, read in self._modules.items():
            members = vars(module)
            if self._is_library(module):
                # Submodules come and go with what has been imported.
                names = {name for name in self._attributes & members.keys() if type(members[name]) in (int, float)}
            elif self._reads_any_attribute:
                names = {name for name in members if not name.startswith("__")}
            else:
                names = (self._attributes | {"__getattr__"}) & members.keys()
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
        return Fingerprints(self._home).of(value)

    def _parts(self, value: Any) -> Iterable[str]:
        kind = type(value)
        if kind in (list, dict, set):
            value = before_rules_ran(value)
        if kind is list or kind is set:
            return kind.__name__, *(self._members(value) if kind is set else map(self.of, value))
        if kind in (dict, MappingProxyType):
            return "dict", *(self.of(each) for pair in value.items() for each in pair)
        if isinstance(value, Game):
            parts = self.of_game(value) | {"objective": self.of((value.maximize, value.minimize))}
            return "game", *(each for pair in parts.items() for each in pair)
        if hasattr(kind, "_solved_for"):
            return "solution", self.of(value._solved_for())
        if isinstance(value, ModuleType):
            if value.__name__.partition(".")[0].removesuffix("path") in _OUTSIDE and self._is_library(value):
                raise Unreadable(f"the module {value.__name__}")
            self._modules[value] = set()
            return "module", value.__name__ if self._is_library(value) else ""
        if isinstance(value, type):
            return [_name_of(value)] if self._is_library(value) else self._class(value)
        if kind is FunctionType:
            return self._any_function(value)
        if kind is CellType:
            return ["cell", *map(self.of, _contents(value))]
        if isinstance(value, MethodType | staticmethod | classmethod):
            return kind.__name__, self.of((value.__func__, getattr(value, "__self__", None)))
        if isinstance(value, property | cached_property):
            return "property", self.of(value.fget if isinstance(value, property) else value.func)
        if isinstance(value, np.generic) or kind is np.ndarray:
            content = self.of(value.tolist()) if value.dtype.hasobject else hashlib.sha256(value.tobytes()).hexdigest()
            return "array", str(value.dtype), str(value.shape), content
        return self._instance(value)

    def _instance(self, value: Any) -> Iterable[str]:
        kind = type(value)
        is_library = self._is_library(kind)
        if is_library and hasattr(value, "__wrapped__") and (hasattr(kind, "cache_info") or hasattr(value, "py_func")):
            # It is under functools.cache or Numba, which change no answer.
            return [self.of(value.__wrapped__)]
        if kind is BuiltinFunctionType and isinstance(value.__self__, ModuleType | None):
            return [_name_of(value)]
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
        """An object's attributes, but for those that it has only remembered."""
        state = object.__getstate__(value)
        pairs = [pair for part in (state if isinstance(state, tuple) else (state,)) for pair in (part or {}).items()]
        kept = [pair for pair in pairs if not isinstance(getattr(type(value), pair[0], None), cached_property)]
        return [self.of(pair) for pair in sorted(kept, key=lambda pair: pair[0])]

    def _class(self, kind: Any) -> Iterator[str]:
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
            if not self._is_supplied(kind, name, member):
                yield self.of((name, member))

    def _is_supplied(self, kind: type, name: str, member: Any) -> bool:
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
        defaults = function.__defaults__, *(function.__kwdefaults__ or {}).items()
        if self._is_followed(function):
            return function.__name__, *self._function(function), self.of(defaults)
        if "<locals>" not in function.__code__.co_qualname:
            return [_name_of(function)]
        return function.__code__.co_qualname, self.of((function.__closure__, defaults, *vars(function).items()))

    def _function(self, function: FunctionType) -> Iterator[str]:
        code, scope = code_of(function), function.__globals__
        if hiding := _HIDING_BUILTINS.intersection(code.globals) - scope.keys():
            raise Unreadable(f"{min(hiding)}() in {function.__name__}")
        self._attributes.update(code.attributes)
        self._reads_any_attribute |= bool(
            {"getattr", "hasattr", "vars", "attrgetter", "__dict__"} & {*code.globals, *code.attributes}
        )
        for name, attribute in sorted(code.dotted):
            owner = scope.get(name, sys.modules.get(name) if name in code.imports else None)
            if attribute in _READERS and isinstance(owner, ModuleType | type) and self._is_library(owner):
                raise Unreadable(f"{name}.{attribute} in {function.__name__}")
        reads = {name: scope[name] for name in code.globals if name in scope}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            self._pending += [(f"enclosed variable {name}", each) for each in _contents(cell)]
        self._pending += [(f"variable {name}", value) for name, value in reads.items()]
        for name in code.imports:
            try:
                modules = [importlib.import_module(name, scope.get("__package__"))]
            except ImportError:
                raise Unreadable(f"the module {name}, which cannot be imported") from None
            modules += [sys.modules[name.partition(".")[0]]] if name[0] != "." else []
            self._pending += [(f"module {name}", module) for module in modules]
        yield from (code.digest, *reads)
        yield from (self.of(pair) for pair in vars(function).items())

    def _is_followed(self, function: FunctionType) -> bool:
        scope = function.__globals__
        name = scope.get("__name__") or ""
        return not name.startswith("namedtuple_") and self._is_own(name, scope)

    def _is_library(self, thing: Any) -> bool:
        if isinstance(thing, ModuleType):
            return not self._is_own(thing.__name__, vars(thing))
        module = sys.modules.get(thing.__module__)
        is_made = dataclasses.is_dataclass(thing) or isinstance(thing, EnumType) or hasattr(thing, "_fields")
        is_made |= thing.__module__ == "builtins" and bool(thing.__flags__ & _HEAP_TYPE)  # by exec
        if module is None or (is_made and getattr(module, thing.__name__, None) is not thing):
            return False
        return self._is_library(module)

    def _is_own(self, module: str, scope: dict[str, Any]) -> bool:
        package, _, rest = module.partition(".")
        if package == "zermelo":
            return bool(rest) and rest.partition(".")[0] not in _ENGINE
        file = scope.get("__file__") or ""
        if package in (self._home, "__main__") or (
            file and not file.startswith(installed_folders()) and file.endswith(".py")
        ):
            return True
        return package not in sys.stdlib_module_names and package not in _TRUSTED and not _version(package)


def _is_record(value: Any) -> bool:
    """Whether an object is only its value."""
    return isinstance(value, tuple | frozenset | np.generic | MethodType | BuiltinFunctionType)


def _contents(cell: CellType) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # it is not set yet
        return []


def _version(package: str) -> str:
    is_fixed = package in sys.stdlib_module_names or package in _TRUSTED or package == "zermelo"
    return "" if is_fixed else str(getattr(sys.modules.get(package), "__version__", ""))


def _name_of(thing: Any) -> str:
    """A library's name for something, without the private modules that it moves between."""
    package, *inner = (thing.__module__ or "").split(".")
    if thing.__name__ in _READERS or package.lstrip("_") in _OUTSIDE:
        raise Unreadable(f"{package}.{thing.__name__}")
    inner = [] if package in ("zermelo", "sympy") else [each for each in inner if not each.startswith("_")]
    return ".".join([package.lstrip("_"), *inner, thing.__qualname__]) + _version(package)
