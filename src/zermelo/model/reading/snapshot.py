"""Record all that a `Reach` has found, so that any later change is seen.

Each place that can change is a `Holder`, which keeps only a shallow copy: whatever the place holds has a holder of its
own. A library's object is compared by its pickle, and counts as changed if it has none.
"""

import decimal
import io
import os
import pickle
import warnings
from collections.abc import Iterator
from functools import cached_property
from operator import is_
from types import CellType, FunctionType, ModuleType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import (
    UNSET,
    Reader,
    all_attributes,
    attributes,
    cells_of,
    contents,
    defaults_of,
    items_of,
    mentions,
)
from zermelo.model.reading.reach import Reach


class Holder:
    """One place that can change: `target`, which messages call `name`."""

    can_restore = True

    def __init__(self, name: str, target: Any) -> None:
        self.name, self.target = name, target
        self.recorded = self.read()

    @property
    def identity(self) -> tuple[type, int, str]:
        """Equal for holders of the same place."""
        return type(self), id(self.target), getattr(self, "key", "")

    def read(self) -> list[Any]:
        """What the place holds now."""
        raise NotImplementedError

    def restore(self, held: list[Any]) -> None:
        """Put back something that `read` gave."""
        raise NotImplementedError

    def has_changed(self) -> bool:
        return not are_same(self.read(), self.recorded)

    def changed_names(self) -> list[str]:
        return [self.name]


class Variable(Holder):
    """The global `key` among the globals `target`."""

    def __init__(self, name: str, target: dict[str, Any], key: str) -> None:
        self.key = key
        super().__init__(name, target)

    def read(self) -> list[Any]:
        return [self.target[self.key]] if self.key in self.target else []

    def restore(self, held: list[Any]) -> None:
        self.target.pop(self.key, None)
        if held:
            self.target[self.key] = held[0]


class Enclosed(Holder):
    """The cell of an enclosed variable."""

    def read(self) -> list[Any]:
        return [] if (value := contents(self.target)) is UNSET else [value]

    def restore(self, held: list[Any]) -> None:
        self.target.cell_contents = held[0] if held else None


class Items(Holder):
    """The items of a list, a dict, a set or the like, with their order."""

    def read(self) -> list[Any]:
        return items_of(self.target)

    def restore(self, held: list[Any]) -> None:
        target = self.target
        target.clear()
        if isinstance(target, dict):
            for key, value in as_dict(held).items():
                target[key] = value
        else:
            (target.update if isinstance(target, set) else target.extend)(held)


class Attributes(Holder):
    """The attributes of an object, a class or a function, but for those that are `ignored`."""

    def __init__(self, name: str, target: Any, ignored: set[str]) -> None:
        self._ignored, kind = ignored, type(target)
        self.lazy = {key for base in kind.__mro__ for key, each in vars(base).items() if type(each) is cached_property}
        self._unchanged: list[Any] = []  # the record and all attributes, as they were when last found to agree
        super().__init__(name, target)

    def read(self) -> list[Any]:
        found = attributes(self.target)
        if self._ignored:
            found = {key: each for key, each in found.items() if key not in self._ignored}
        return [*found, *found.values()]

    def restore(self, held: list[Any]) -> None:
        wanted, now = as_dict(held), as_dict(self.read())
        base: Any = type if isinstance(self.target, type) else object
        for key in now.keys() - wanted.keys():
            base.__delattr__(self.target, key)
        for key, value in wanted.items():
            if now.get(key, UNSET) is not value:
                base.__setattr__(self.target, key, value)

    def has_changed(self) -> bool:
        found = all_attributes(self.target)
        now = [self.recorded, *found, *found.values()]
        if len(now) != len(self._unchanged) or not all(map(is_, now, self._unchanged)):
            if super().has_changed() and self.changed_names():
                return True
            self._unchanged = now
        return False

    def changed_names(self) -> list[str]:
        old, new = as_dict(self.recorded), as_dict(self.read())
        keys = [key for key in old | new if key in old or key not in self.lazy]  # a cached_property may be filled
        return [f"{self.name}.{key}" for key in keys if not are_same([old.get(key, UNSET)], [new.get(key, UNSET)])]


class Definition(Holder):
    """A function's code and defaults."""

    can_restore = False

    def read(self) -> list[Any]:
        return [self.target.__code__, *defaults_of(self.target).values()]


class Opaque(Holder):
    """A library's object, such as an array, a data frame, an iterator or a random generator."""

    can_restore = False

    def __init__(self, name: str, target: Any, reader: Reader) -> None:
        self._reader = reader
        super().__init__(name, target)

    def read(self) -> list[Any]:
        if known.is_array(self.target) and not self.target.dtype.hasobject:
            return [self.target.tobytes(), str((self.target.shape, self.target.dtype))]
        for is_fast in (True, False):  # a fast pickle does not depend on which equal objects are shared
            pickler = _Pickler(written := io.BytesIO())
            pickler.fast, pickler.reader, pickler.root = is_fast, self._reader, self.target
            try:
                with warnings.catch_warnings(action="ignore"):
                    pickler.dump(self.target)
                return [written.getvalue()]
            except Exception:
                continue
        return [repr(self.target)] if known.library_name(self.target) == "itertools.count" else []

    @property
    def is_unseen(self) -> bool:
        """Whether there is no way to tell that the object has changed."""
        return not self.recorded


class _Pickler(pickle.Pickler):
    """Writes code and the user's objects, which have holders of their own, as their ids."""

    reader: Reader
    root: Any

    def reducer_override(self, value: Any) -> Any:
        is_code = isinstance(value, FunctionType | type | ModuleType) and value is not int
        is_own = value is not self.root and self.reader.is_own(type(value))
        return (int, (id(value),)) if is_code or is_own or known.only_writes_out(value) else NotImplemented


class DecimalContext(Holder):
    """How `Decimal` rounds."""

    can_restore = False

    def read(self) -> list[Any]:
        context = decimal.getcontext()
        return [context.prec, context.rounding, context.Emin, context.Emax, context.clamp, *context.traps.values()]


class Environment(Holder):
    """The environment's variables and the working folder."""

    can_restore = False

    def read(self) -> list[Any]:
        return [os.getcwd(), *os.environ, *os.environ.values()]


class Subclasses(Holder):
    """The classes that derive from one."""

    can_restore = False

    def read(self) -> list[Any]:
        return [*type.__subclasses__(self.target), *self.target.__bases__]


def holders_of(reach: Reach, ignored_attributes: set[str]) -> list[Holder]:
    """A holder for each place that can change among all that `reach` has found."""
    found: dict[tuple[type, int, str], Holder] = {}
    for each in _holders(reach, ignored_attributes):
        found.setdefault(each.identity, each)
    return list(found.values())


def _holders(reach: Reach, ignored: set[str]) -> Iterator[Holder]:
    for function in reach.functions:
        scope = function.__globals__
        names = [each.path[0] for each in mentions(function.__code__) if each.how == "global"]
        if known.NAMING_ANY_GLOBAL.intersection(function.__code__.co_names):
            names += [name for name in scope if not name.startswith("_")]
        yield from (Variable(name, scope, name) for name in dict.fromkeys(names))
        for how, (first, *rest), _ in mentions(function.__code__):
            module = scope.get(first) if how == "global" else None
            if isinstance(module, ModuleType) and not reach.reader.is_own(module):
                keys = [key for key in rest[:1] if key in vars(module)] if rest else reach.stored_attributes
                yield from (Variable(f"{first}.{key}", vars(module), key) for key in keys)
        yield from (Enclosed(name, cell) for name, cell in cells_of(function).items())
        yield Definition(function.__name__, function)
    for module, members in reach.modules.items():
        name = reach.found[id(module)].name
        yield from (Variable(f"{name}.{key}", vars(module), key) for key in members | reach.stored_attributes)
    for link in reach.found.values():
        yield from holders_in(link.value, link.name, reach.reader, ignored)
    if "__subclasses__" in reach.names:
        yield from (Subclasses(f"the subclasses of {each.__name__}", each) for each in reach.classes)
    if reach.meets_decimals:
        yield DecimalContext("the decimal context", None)
    if reach.unknown:
        yield Environment("the environment", None)


def holders_in(value: Any, name: str, reader: Reader, ignored: set[str]) -> Iterator[Holder]:
    """The holders of one object's own state."""
    if isinstance(value, known.MUTABLE_CONTAINERS):
        yield Items(name, value)
    if isinstance(value, CellType):
        yield Enclosed(name, value)
    if reader.has_attributes(value):
        yield Attributes(value.__name__ if isinstance(value, type | FunctionType) else name, value, ignored)
    if reader.is_opaque(value) and not known.only_writes_out(value):
        yield Opaque(name, value, reader)


def as_dict(held: list[Any]) -> dict[Any, Any]:
    """The dict whose keys and then values are listed."""
    return dict(zip(held[: len(held) // 2], held[len(held) // 2 :], strict=True))


def are_same(new: list[Any], old: list[Any]) -> bool:
    """Whether two lists hold the very same objects, or equal constants of the same types."""
    return len(new) == len(old) and (all(map(is_, new, old)) or all(map(_is_same, new, old)))


def _is_same(new: Any, old: Any) -> bool:
    if new is old or type(new) is not type(old):
        return new is old
    return are_same(list(new), list(old)) if type(new) is tuple else known.is_atom(new) and bool(new == old)
