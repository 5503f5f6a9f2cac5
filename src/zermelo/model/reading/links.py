"""One step of the walk in `reach.py`: what a single function, class, module or object leads to, under which names.

The user's code is *own*: the package that holds the rules, the catalogue, and any file that is not installed. Own code
is followed through the names that it mentions. Of a library, only what `known.py` lists is taken to be safe.
"""

import dis
import gc
import importlib
import sys
from collections import defaultdict
from collections.abc import ItemsView, Iterator, KeysView, Mapping, ValuesView
from contextlib import suppress
from enum import Enum, EnumType
from functools import cache, cached_property, lru_cache, partial, partialmethod
from inspect import Parameter
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FrameType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple, cast

from zermelo.errors import SettingError
from zermelo.model.reading import known
from zermelo.rules.frozen import thawed
from zermelo.rules.game import Game
from zermelo.support.files import installed_folders
from zermelo.support.notes import is_users

UNSET: Any = object()  # stands for a variable or an attribute that has no value
_HEAP_TYPE = 1 << 9
_BOOKKEEPING = {"_abc_impl", "_is_protocol", "_is_runtime_protocol", "__orig_class__", "__objclass__"}


class Place(NamedTuple):
    """A line of the user's code."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class Link(NamedTuple):
    """A value that another leads to."""

    name: str  # as a message should call the value: "PRIZES", "Table.points", "np.random.randint"
    value: Any
    how: str  # "global", "enclosed", "default", "import", "attribute", "item", "class", "part" or "inner"
    place: Place | None = None  # where code mentions the value


class Unknown(NamedTuple):
    """Something that is not known to be safe."""

    name: str
    value: Any
    place: Place | None  # the nearest line of the user's that leads to the value

    def __str__(self) -> str:
        return f"{f'{self.place}: ' if self.place else ''}{self.name} is not known to be safe"


class Mention(NamedTuple):
    """A global, an enclosed variable or an imported module in some code, with the attributes that follow it."""

    how: str  # "global", "enclosed" or "import"
    path: tuple[str, ...]  # ("np", "random", "randint")
    line: int


class Reader:
    """Tells own code from libraries, and gives the links of one value at a time."""

    def __init__(self, home: dict[str, Any]) -> None:
        """`home` holds the globals of the rules."""
        self.home = home
        package = (home.get("__name__") or "").partition(".")[0]
        self._package = None if package == "zermelo" else package

    def is_own(self, thing: Any) -> bool:
        """Whether a function, a class or a module is the user's."""
        if isinstance(thing, FunctionType):
            module = thing.__globals__.get("__name__") or ""
            if module.startswith("namedtuple_"):
                return False
            is_home = thing.__globals__ is self.home or module.partition(".")[0] == self._package
            return is_home or is_own_file(thing.__code__.co_filename)
        if isinstance(thing, ModuleType):
            name, file = thing.__name__, vars(thing).get("__file__")
            if name.partition(".")[0] in (self._package, "__main__"):
                return True
            file = file or next(iter(vars(thing).get("__path__") or ()), None)
            is_installed = name.partition(".")[0] in sys.stdlib_module_names or name.startswith("_cython_")
            return is_own_file(file) if file else not is_installed
        if not thing.__flags__ & _HEAP_TYPE:
            return False
        if (module := sys.modules.get(thing.__module__)) is None:
            return True
        is_made = thing.__module__ in ("builtins", "types", "abc")  # by exec or make_dataclass
        return self.is_own(module) or (is_made and vars(module).get(thing.__name__) is not thing)

    def is_unknown(self, value: Any) -> bool:
        """Whether a value is a library's, and is not known to read and change only what it is given or holds."""
        if isinstance(value, FunctionType | type | ModuleType):
            return not self.is_own(value) and not known.is_self_contained(value)
        if isinstance(value, MethodType) and isinstance(value.__func__, FunctionType) and self.is_own(value.__func__):
            return False
        if self.is_own(type(value)):
            return False  # a library's class among its bases is a link of its class
        return isinstance(value, Iterator) or not known.is_self_contained(value)

    def is_opaque(self, value: Any) -> bool:
        """Whether an object keeps state that is neither its items nor its `attributes`, as a data frame does."""
        if known.is_atom(value) or known.is_container(value) or isinstance(value, _TRANSPARENT):
            return False
        if known.is_cached(value) or (hasattr(type(value), "__get__") and not self.is_own(type(value))):
            return False
        bases = [each for each in type(value).__mro__ if not self.is_own(each)]
        return any(each not in _PLAIN_BASES and each.__module__.partition(".")[0] not in _STATELESS for each in bases)

    def links(self, value: Any, name: str) -> list[Link]:
        """What a value called `name` leads to. Items that are atoms are left out, and so are a module's members.

        An "inner" link leads into the private parts of a library's object.
        """
        if known.is_atom(value) or isinstance(value, ModuleType | FrameType) or value is self.home:
            return []
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            return self._class(value) if self.is_own(value) else []
        if isinstance(value, Game):
            settings = [Link(key, each, "part") for key, each in _settings_of(value).items()]
            return settings + [Link(name, each, "part") for each in value._functions()]
        if hasattr(type(value), "_solved_for"):
            return []  # a solution watches its own rules
        found = [Link(name, each, "item") for each in items_of(value) if type(each) not in known.ATOMS]
        if known.is_container(value) and not isinstance(value, defaultdict | MappingProxyType):
            return found
        found += [Link(name, each, "part") for each in _parts(value)]
        if self.has_attributes(value):
            found += [Link(f"{name}.{key}", each, "attribute") for key, each in attributes(value).items()]
        if self.is_own(type(value)):
            found.append(Link(type(value).__name__, type(value), "class"))
        if self.is_opaque(value) or (not found and not known.is_cached(value)):
            found += [Link(name, each, "inner") for each in gc.get_referents(value)]
        return found

    def has_attributes(self, value: Any) -> bool:
        """Whether a value's attributes are the user's to set."""
        if isinstance(value, FunctionType | type):
            return self.is_own(value)
        return isinstance(value, SimpleNamespace) or known.is_cached(value) or self.is_own(type(value))

    def _function(self, function: FunctionType) -> list[Link]:
        code, name = function.__code__, function.__name__
        cells = {key: contents(cell) for key, cell in cells_of(function).items()}
        if not self.is_own(function):
            wrapped = [Link(name, function.__wrapped__, "part")] if hasattr(function, "__wrapped__") else []
            return wrapped + [Link(key, each, "inner") for key, each in cells.items()]
        found = []
        for how, (first, *rest), line in mentions(code):
            if how == "import":
                value = _imported(first, function.__globals__)
            else:
                scope = function.__globals__ if first in function.__globals__ else builtins_of(function)
                value = (cells if how == "enclosed" else scope).get(first, UNSET)
            while rest and isinstance(value, ModuleType | type) and not self.is_own(value):
                if (member := _member(value, rest[0])) is UNSET:
                    break
                value, first = member, f"{first}.{rest.pop(0)}"
            found.append(Link(first, value, how, Place(code.co_filename, line)))
        start = Place(code.co_filename, code.co_firstlineno)
        found += [Link(key, each, "default", start) for key, each in defaults_of(function).items()]
        found += [Link(f"{name}.{key}", each, "attribute", start) for key, each in attributes(function).items()]
        found += [Link(name, function.__wrapped__, "part")] if hasattr(function, "__wrapped__") else []
        return [each for each in found if each.value is not UNSET]

    def _class(self, kind: type) -> list[Link]:
        found = [Link(f"{kind.__name__}.{key}", each, "attribute") for key, each in attributes(kind).items()]
        members = kind.__members__ if isinstance(kind, EnumType) else {}  # type: ignore[var-annotated]
        found += [Link(f"{kind.__name__}.{key}", each, "part") for key, each in members.items()]
        relatives = [type(kind), *kind.__bases__, *type.__subclasses__(kind)]
        return found + [Link(each.__name__, each, "class") for each in relatives]


_TRANSPARENT: tuple[type, ...] = (
    *(FunctionType, type, ModuleType, MethodType, BuiltinFunctionType, MethodWrapperType, partial, slice, CellType),
    *(SimpleNamespace, Game, Enum, type({}.keys()), type({}.values()), type({}.items())),
)
_PLAIN_BASES = {*known.ATOMS, *known.CONTAINERS}
_STATELESS = {"abc", "typing", "types", "enum", "zermelo", "__future__"}


def items_of(value: Any) -> list[Any]:
    """What a container holds, in order: for a dict, its keys and then its values. No method of the user's is run."""
    for kind in known.CONTAINERS:
        if isinstance(value, kind):
            own: Any = kind
            return [*own.keys(value), *own.values(value)] if issubclass(kind, Mapping) else [*own.__iter__(value)]
    return value.ravel().tolist() if known.is_array(value) and value.dtype.hasobject else []


def remembers(kind: type) -> bool:
    """Whether a class has a `cached_property`."""
    return any(isinstance(each, cached_property) for base in kind.__mro__ for each in vars(base).values())


def builtins_of(function: FunctionType) -> dict[str, Any]:
    """The built-in names that a function sees. mypy loses this attribute from its cache, so it is read by name."""
    return cast(dict[str, Any], object.__getattribute__(function, "__builtins__"))


def all_attributes(value: Any) -> dict[str, Any]:
    """The attributes that an object, a class or a function holds itself."""
    try:
        found = dict(vars(value).copy() if isinstance(value, type) else object.__getattribute__(value, "__dict__"))
    except AttributeError:
        found = {}
    for name, slot in _slots(type(value)):  # type: ignore[arg-type]
        with suppress(AttributeError):
            found[name] = slot.__get__(value)
    return found


def attributes(value: Any) -> dict[str, Any]:
    """The same without Python's own bookkeeping."""
    found = all_attributes(value)
    if isinstance(value, Enum | EnumType):
        return {
            key: each
            for key, each in found.items()
            if key == "_value_" or not key[0] == key[-1] == "_" or isinstance(each, FunctionType | classmethod)
        }
    return {key: each for key, each in found.items() if key[:1] != "_" or not _is_bookkeeping(key, each)}


def _is_bookkeeping(name: str, value: Any) -> bool:
    is_special = name[:2] == name[-2:] == "__"
    return name in _BOOKKEEPING or name.startswith("__annotat") or (is_special and not hasattr(type(value), "__get__"))


@lru_cache(maxsize=1 << 10)
def _slots(kind: type) -> list[tuple[str, MemberDescriptorType]]:
    declaring = [each for each in kind.__mro__ if "__slots__" in vars(each)]
    return [pair for each in declaring for pair in vars(each).items() if type(pair[1]) is MemberDescriptorType]


def _settings_of(game: Game) -> dict[str, Any]:
    try:
        return {name: thawed(each) for name, each in game.settings.items()}
    except SettingError:  # the rules that consult this game have yet to give it some settings
        given = game._defaults | game._changed | {"start=": game._start}
        return {name: each for name, each in given.items() if each is not Parameter.empty}


def _parts(value: Any) -> list[Any]:
    """The functions and values that one of Python's wrappers is made of."""
    if isinstance(value, partial | partialmethod):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, BuiltinFunctionType | MethodWrapperType):
        return [] if isinstance(value.__self__, ModuleType) else [value.__self__]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget, value.fset, value.fdel]
    if isinstance(value, cached_property):
        return [value.func]
    if isinstance(value, dict):
        return [getattr(value, "default_factory", None)] if hasattr(type(value), "default_factory") else []
    if isinstance(value, MappingProxyType | KeysView | ValuesView | ItemsView):
        return gc.get_referents(value)
    return [value.__wrapped__] if known.is_cached(value) else []


def cells_of(function: FunctionType) -> dict[str, CellType]:
    """The cell of each variable that a function encloses."""
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def contents(cell: CellType) -> Any:
    """An enclosed variable's value, or `UNSET`."""
    try:
        return cell.cell_contents
    except ValueError:
        return UNSET


def defaults_of(function: FunctionType) -> dict[str, Any]:
    """The default of each argument that has one."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    by_position = zip(reversed(names), reversed(function.__defaults__ or ()), strict=False)
    return dict(by_position) | (function.__kwdefaults__ or {})


def codes_in(code: CodeType) -> list[CodeType]:
    """Some code, and that of the functions, classes and comprehensions inside it."""
    return [code, *(inner for each in code.co_consts if isinstance(each, CodeType) for inner in codes_in(each))]


@lru_cache(maxsize=1 << 12)
def instructions(code: CodeType) -> list[dis.Instruction]:
    """The instructions of some code, without those that only widen an argument."""
    return [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]


def line_of(step: dis.Instruction, code: CodeType) -> int:
    """The line of one of the instructions of `code`."""
    return (step.positions and step.positions.lineno) or code.co_firstlineno


@lru_cache(maxsize=1 << 12)
def mentions(code: CodeType) -> list[Mention]:
    """Each mention of something from outside a function. Bytecode is read, so the source is not needed."""
    found = []
    for each in codes_in(code):
        steps, module = instructions(each), ""
        imported: dict[str, str] = {}  # the module that each local variable was bound to by `import`
        for at, step in enumerate(steps):
            name, line = step.argval, line_of(step, each)
            if step.opname == "IMPORT_NAME":
                module = "." * steps[at - 2].argval + name
                if steps[at + 1].opname.startswith("STORE_FAST"):
                    imported[_names(steps[at + 1])[0]] = name.partition(".")[0]
                if not steps[at - 1].argval and not steps[at + 1].opname.startswith("STORE_FAST"):
                    found.append(Mention("import", (module,), line))
                continue
            if step.opname == "IMPORT_FROM":
                found.append(Mention("import", (module, name), line))
                continue
            if step.opname.endswith(("_GLOBAL", "LOAD_NAME", "_GLOBALS")):
                how = "global"
            elif step.opname.endswith("DEREF") and name in code.co_freevars:
                how = "enclosed"
            elif "LOAD_FAST" in step.opname and (local := next((n for n in _names(step) if n in imported), None)):
                how, name = "import", imported[local]
            else:
                continue
            path = [name]
            while steps[at + len(path)].opname in ("LOAD_ATTR", "LOAD_METHOD"):
                path.append(steps[at + len(path)].argval)
            found.append(Mention(how, tuple(path), line))
    return found


def _names(step: dis.Instruction) -> tuple[str, ...]:
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)


def _imported(name: str, scope: dict[str, Any]) -> Any:
    """The module that an import inside a function gives. It is imported now, as the rules may do at any time."""
    try:
        return importlib.import_module(name, scope.get("__package__"))
    except Exception:
        return UNSET


def _member(owner: ModuleType | type, name: str) -> Any:
    try:
        return getattr(owner, name)
    except Exception:
        return UNSET


@cache
def is_own_file(filename: str) -> bool:
    """Whether a file of code is neither Zermelo's engine, nor Python's, nor installed."""
    return is_users(filename) and not filename.startswith((*installed_folders(), "<frozen"))
