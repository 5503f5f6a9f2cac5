"""Find the objects that the rules can reach but do not make: their globals, settings, helpers and what those hold."""

import dis
import gc
import sys
from enum import EnumType
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

from zermelo.rules.game import Game
from zermelo.support.files import installed_folders
from zermelo.support.notes import is_users

_MOST_OBJECTS = 300_000
_PLAIN = (int, str, float, bool, type(None))


class Surroundings:
    """The objects that are there before a step begins, and so are the same ones on every way through it."""

    def __init__(self, game: Game) -> None:
        self._roots = [game.rules, game.settings]
        self._home = game.rules.__globals__
        self.objects: dict[int, Any] = {}
        self.look_again()

    def look_again(self) -> None:
        """Add the objects that have become reachable since the last look, as through a helper's `functools.cache`."""
        pending, seen = list(self._roots), set[int]()
        while pending and len(seen) < _MOST_OBJECTS:
            value = pending.pop()
            if type(value) not in _PLAIN and id(value) not in seen:
                seen.add(id(value))
                self.objects[id(value)] = value
                pending += self._parts(value)
        self.is_whole = not pending

    @cached_property
    def classes(self) -> list[type]:
        """The reachable classes that the user wrote."""
        return [each for each in self.objects.values() if isinstance(each, type) and self._is_own(each.__module__)]

    @cached_property
    def tests_identity(self) -> bool:
        """Whether any of the user's code may tell equal objects apart, by `is` or by `id`."""
        functions = [each for each in self.objects.values() if isinstance(each, FunctionType) and self._is_read(each)]
        return any(_tests_identity(code, each.__globals__) for each in functions for code in _codes(each.__code__))

    def may_name(self, name: str) -> bool:
        """Whether any of the user's code may read an attribute or a global of this name."""
        functions = [each for each in self.objects.values() if isinstance(each, FunctionType) and self._is_read(each)]
        return not self.is_whole or any(name in code.co_names for each in functions for code in _codes(each.__code__))

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, FunctionType):
            if not self._is_read(value):
                return []
            names = {name for code in _codes(value.__code__) for name in code.co_names}
            named = [value.__globals__[name] for name in sorted(names & value.__globals__.keys())]
            return [*named, value.__closure__, value.__defaults__, value.__kwdefaults__]
        if isinstance(value, ModuleType):
            is_own = self._is_own(value.__name__)
            return [each for name, each in vars(value).items() if is_own and not name.startswith("__")]
        if isinstance(value, type):
            return [*vars(value).values(), *value.__bases__] if self._is_own(value.__module__) else []
        return [] if isinstance(value, CodeType | Game) or value is self._home else gc.get_referents(value)

    def _is_read(self, function: FunctionType) -> bool:
        return function.__globals__ is self._home or _is_theirs(function.__code__.co_filename)

    def _is_own(self, module: str) -> bool:
        file = getattr(sys.modules.get(module), "__file__", None)
        return module == self._home.get("__name__") or (file is not None and _is_theirs(file))


def _is_theirs(filename: str) -> bool:
    return is_users(filename) and not filename.startswith((*installed_folders(), "<frozen"))


def _codes(code: CodeType) -> list[CodeType]:
    return [code, *(inner for each in code.co_consts if isinstance(each, CodeType) for inner in _codes(each))]


def _tests_identity(code: CodeType, named: dict[str, Any]) -> bool:
    if code.co_filename == "<string>" and code.co_name.startswith("__"):
        return False  # written by `dataclass`
    steps = list(dis.get_instructions(code))
    for before, last, step in zip(steps, steps[1:], steps[2:], strict=False):
        is_member = last.opname == "LOAD_ATTR" and before.opname == "LOAD_GLOBAL"
        is_member = is_member and isinstance(named.get(before.argval), EnumType)
        if step.opname == "IS_OP" and last.opname != "LOAD_CONST" and not is_member:
            return True
    return any(step.opname == "LOAD_GLOBAL" and step.argval in ("id", "is_", "is_not") for step in steps)
