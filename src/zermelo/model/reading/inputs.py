"""Record all that rules can read besides their position, so that a change after solving is noticed.

Rules can read their parameters, the globals and enclosed variables of their functions, and the lists, dicts, sets,
arrays and objects of the user's own that those hold. Only shallow copies are kept, so a check costs one comparison for
each item.
"""

import copy
import inspect
import sys
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from zermelo.errors import Unsupported
from zermelo.rules.game import Game
from zermelo.support.files import installed_folders

_ATOMS = (int, float, str, bool, bytes, type(None), Fraction, range)
_CHANGING = (list, dict, set, deque, bytearray)
_UNSET = object()
_PACKAGE = __name__.partition(".")[0]

# The last few caches that rules have filled, by id: each with copies from before and after.
_filled: dict[int, tuple[Any, Any, Any]] = {}
_MOST_FILLED = 8


def before_rules_ran(holder: Any) -> Any:
    """A list, dict or set as it was, if only the rules have changed it since."""
    _, before, after = _filled.get(id(holder), (None, holder, holder))
    return before if _alike([holder], [after]) else holder


class Inputs:
    """A record of what a game and its strategies can read."""

    def __init__(self, game: Game, strategies: Any = None) -> None:
        self._game, self._strategies = game, strategies
        self._scratch: set[str] = set()  # what the rules change themselves, such as a cache
        self.record()

    def record(self) -> None:
        """Record the inputs as they are now."""
        self._names: list[str] = []
        self._readers: list[Callable[[], Any]] = []
        self._values: list[Any] = []
        self._holder_names: list[str] = []
        self._holders: list[Any] = []
        self._copies: list[Any] = []
        self._arrays: list[tuple[str, Any, Any]] = []
        self._home = (inspect.unwrap(self._game.rules).__module__ or "").partition(".")[0]
        strategies = self._strategies.values() if isinstance(self._strategies, Mapping) else ()
        self._pending: list[tuple[str, Any]] = [
            ("the rules", self._game),
            *(("a strategy", each) for each in strategies),
        ]
        seen = {}
        for name, value in self._pending:  # grows as it goes
            if id(value) not in seen and name not in self._scratch:
                seen[id(value)] = value
                self._follow(name, value)
        self._pending = []

    def changed(self) -> list[str]:
        """The names of what is no longer as it was recorded."""
        now = [read() for read in self._readers]
        if _alike(now, self._values) and _alike(self._holders, self._copies) and not self._arrays:
            return []
        pairs = zip(self._names + self._holder_names, now + self._holders, self._values + self._copies, strict=True)
        names = [name for name, new, old in pairs if not _alike([new], [old])]
        names += [name for name, array, old in self._arrays if array.tobytes() != old]
        return list(dict.fromkeys(names))

    def excuse(self) -> None:
        """Ignore from now on the inputs that the rules have just changed themselves."""
        if names := self.changed():
            self._scratch.update(names)
            for holder, old in zip(self._holders, self._copies, strict=True):
                if not _alike([holder], [old]):
                    _, first, last = _filled.pop(id(holder), (None, old, old))
                    _filled[id(holder)] = holder, first if _alike([old], [last]) else old, copy.copy(holder)
            for key in list(_filled)[:-_MOST_FILLED]:
                _filled.pop(key, None)
            self.record()

    def refusal(self, names: list[str]) -> Unsupported:
        """The error for a question that needs the rules as they were."""
        return Unsupported(
            f"{', '.join(names[:5])} changed after {self._game.name} was solved, and this question runs the rules "
            "again. Solve it again, or put that back. To compare several values, make it a keyword-only parameter."
        )

    def _follow(self, name: str, value: Any) -> None:
        if isinstance(value, Game):
            self._pending += [*value.parameters.items(), *((name, each) for each in value._functions())]
        elif isinstance(value, FunctionType):
            self._follow_function(value)
        elif isinstance(value, partial):
            self._add(name, [value.func, *value.args, *value.keywords.values()])
        elif isinstance(value, MethodType | staticmethod | classmethod):
            self._add(name, [value.__func__, getattr(value, "__self__", None)])
        elif isinstance(value, (*_CHANGING, tuple, frozenset)):
            if isinstance(value, _CHANGING):
                self._holder_names.append(name)
                self._holders.append(value)
                self._copies.append(copy.copy(value))
            self._add(name, value.values() if isinstance(value, dict) else value)
        elif type(value).__module__ == "numpy" and hasattr(value, "setflags"):
            self._arrays.append((name, value, value.tobytes()))
        elif isinstance(value, type):
            for member in [each for each in vars(value) if not each.startswith("__")] if self._is_own(value) else ():
                self._watch(f"{value.__name__}.{member}", partial(vars(value).get, member, _UNSET))
        elif self._is_own(type(value)) or isinstance(value, SimpleNamespace):
            self._add(name, [type(value)])
            for member in [*getattr(value, "__dict__", ()), *getattr(type(value), "__slots__", ())]:
                self._watch(f"{name}.{member}", partial(getattr, value, member, _UNSET))
        elif callable(value) and (wrapped := getattr(value, "__wrapped__", None)) is not None:
            self._add(name, [wrapped])

    def _follow_function(self, function: FunctionType) -> None:
        code = function.__code__
        self._add(function.__name__, [getattr(function, "__wrapped__", None)])
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self._watch(name, partial(_contents, cell))
        if not self._is_own(function):
            return
        self._add(function.__name__, [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()])
        names = _names_in(code)
        for name in names & function.__globals__.keys():
            self._watch(name, partial(function.__globals__.get, name, _UNSET))
            if isinstance(module := function.__globals__[name], ModuleType) and self._is_own(module):
                for member in names & vars(module).keys():
                    self._watch(f"{name}.{member}", partial(vars(module).get, member, _UNSET))

    def _watch(self, name: str, read: Callable[[], Any]) -> None:
        if name not in self._scratch:
            self._names.append(name)
            self._readers.append(read)
            self._values.append(read())
            self._add(name, self._values[-1:])

    def _add(self, name: str, values: Iterable[Any]) -> None:
        self._pending += [(name, each) for each in values if type(each) not in _ATOMS]

    def _is_own(self, thing: Any) -> bool:
        """Whether a module, a class or a function is the user's, and not a library's."""
        name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or ""
        package = name.partition(".")[0]
        if package == _PACKAGE or (package in sys.stdlib_module_names and package != self._home):
            return False
        path = getattr(sys.modules.get(name), "__file__", None) or ""
        return package == self._home or not path.startswith(installed_folders())


def _alike(new: list[Any], old: list[Any]) -> bool:
    """Lists compare their items by identity first, so an array is asked only if it has been replaced."""
    try:
        return new == old
    except Exception:
        return False


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # the enclosed variable is not set yet
        return _UNSET


@lru_cache(maxsize=1 << 10)
def _names_in(code: CodeType) -> frozenset[str]:
    return frozenset(code.co_names).union(*(_names_in(each) for each in code.co_consts if isinstance(each, CodeType)))
