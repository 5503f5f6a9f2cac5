"""The one walk over all that some functions and values can reach.

It goes through globals, enclosed variables, defaults, attributes, properties and other descriptors, base classes and
subclasses, containers and the user's modules. `links.py` takes each single step, and `snapshot.py` sees changes.
"""

import builtins
import decimal
import inspect
from collections import deque
from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import EnumType
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any, Self

from zermelo.model.reading import known
from zermelo.model.reading.links import Link, Place, Reader, Unknown, codes_in, instructions, items_of, mentions
from zermelo.rules.game import Game

_MOST_INNER_OBJECTS = 300_000


class Reach:
    """The objects that are there before the rules run, and so are the same ones on every run.

    objects: all but the atoms, by id. found: the first link to each, but for the private parts of libraries' objects.
    functions, classes, modules: the user's own. names: every global and attribute that those functions mention.
    unknown: each thing that `known.py` does not list as self-contained, once for each line that mentions it.
    is_whole: False if the walk gave up inside libraries' objects; `unknown` then names one of those.
    """

    def __init__(self, roots: Iterable[tuple[str, Any]], home: dict[str, Any]) -> None:
        """Walk from some named values. `home` holds the globals of the rules."""
        self.reader = Reader(home)
        self._roots = [Link(name, value, "part") for name, value in roots]
        self.objects: dict[int, Any] = {}
        self.look_again()

    @classmethod
    def of(cls, game: Game, strategies: Any = None) -> Self:
        """All that exploring a game can reach: from its rules, `canonical=`, its settings and any fixed strategies."""
        fixed = strategies.values() if isinstance(strategies, Mapping) else ()
        roots = [("the rules", game), *(("a strategy", each) for each in fixed)]
        written = next((each for each in game._functions() if each is not None), game.rules)
        return cls(roots, getattr(inspect.unwrap(written), "__globals__", {}))

    def look_again(self) -> None:
        """Walk again, and add the objects that have become reachable, as through a helper's `functools.cache`."""
        self.found: dict[int, Link] = {}
        self.links_to: dict[int, list[tuple[Any, Link]]] = {}  # for each of `found`, every owner with its link
        self.functions: list[FunctionType] = []
        self.classes: list[type] = []
        self.modules: dict[ModuleType, set[str]] = {}  # with the members that code may mention
        self.names: set[str] = set()
        self._unknown: dict[tuple[int, Place | None], Unknown] = {}
        self._names_decimal = False
        self._inner: list[Link] = []
        self._seen_inside: set[int] = set()
        self._unopened: dict[int, Link] = {}  # the lists that code has so far only been seen to append to
        self._pending: deque[tuple[Any, Link]] = deque((None, each) for each in self._roots)
        while self._pending or self._follow_modules() or self._follow_inner() or self._open_exposed_lists():
            self._follow(*self._pending.popleft())
        self.is_whole = not self._inner
        self.unknown = list(self._unknown.values())

    def may_name(self, name: str) -> bool:
        """Whether any of the user's code may read an attribute or a global of this name."""
        return not self.is_whole or name in self.names

    def only_starts(self, game: Game, value: Any) -> bool:
        """Whether all that leads to a value is the start of a game's fields, of which the rules get only copies."""

        def is_start(owner: Any, link: Link) -> bool:
            if owner is game or (owner is game.rules and link.how == "default"):
                return link.name in game.fields
            return link.how == "item" and self.only_starts(game, owner)

        links = self.links_to.get(id(value))
        return bool(links) and all(is_start(*each) for each in links or ())

    @cached_property
    def tests_identity(self) -> bool:
        """Whether any of the user's code may tell equal objects apart, by `is` or by `id`."""
        return any(_tests_identity(code, own.__globals__) for own in self.functions for code in codes_in(own.__code__))

    @cached_property
    def stored_attributes(self) -> set[str]:
        """The names of the attributes that any of the user's code may set or delete."""
        steps = (step for own in self.functions for code in codes_in(own.__code__) for step in instructions(code))
        return {step.argval for step in steps if step.opname in ("STORE_ATTR", "DELETE_ATTR")}

    @cached_property
    def meets_decimals(self) -> bool:
        """Whether the rules may work with a `Decimal`, and so depend on the decimal context."""
        held = (each for link in self.found.values() for each in items_of(link.value))
        return self._names_decimal or Decimal in map(type, held)

    def _follow(self, owner: Any, link: Link) -> None:
        value, reader = link.value, self.reader
        self._names_decimal |= value is Decimal or type(value) is Decimal or value is decimal
        if known.is_atom(value):
            return
        self.links_to.setdefault(id(value), []).append((owner, link))
        is_new = id(value) not in self.found
        if (is_new or link.how != "item") and not known.is_container(value) and reader.is_unknown(value):
            self._unknown.setdefault((id(value), link.place), Unknown(link.name, value, link.place))
        if is_new:
            self.found[id(value)], self.objects[id(value)] = link, value
            if isinstance(value, FunctionType | type | ModuleType) and reader.is_own(value):
                self._add_own(value)
            elif isinstance(value, Game):
                self.names |= getattr(value, "real", value)._unseen_verbs
            if _only_appends(owner, link):
                self._unopened[id(value)] = link
            else:
                self._open(link)
        elif id(value) in self._unopened and not _only_appends(owner, link):
            self._open(self._unopened.pop(id(value)))

    def _open(self, link: Link) -> None:
        """Queue what a value leads to."""
        value = link.value
        for each in self.reader.links(value, link.name):
            placed = each if each.place else Link(each.name, each.value, each.how, link.place)
            if each.how == "inner":
                self._inner.append(placed)
            else:
                self._pending.append((value, placed))

    def _add_own(self, value: FunctionType | type | ModuleType) -> None:
        if isinstance(value, type):
            self.classes.append(value)
        elif isinstance(value, ModuleType):
            self.modules[value] = set()
        else:
            self.functions.append(value)
            names = {name for code in codes_in(value.__code__) for name in code.co_names}
            self.names |= names
            if names & known.NAMING_ANY_GLOBAL:
                named = [(name, each) for name, each in value.__globals__.items() if not name.startswith("_")]
                self._pending += [
                    (None, Link(name, each, "part")) for name, each in named if not isinstance(each, ModuleType)
                ]

    def _follow_modules(self) -> bool:
        """Queue the members of the user's modules that code may mention. Returns whether there were any."""
        names_any = bool(self.names & known.NAMING_ANY_ATTRIBUTE)
        for module, followed in self.modules.items():
            members, link = vars(module), self.found[id(module)]
            names = (self.names | {"__getattr__"}) & members.keys()
            names |= {name for name in members if names_any and not name.startswith("__")}
            for name in sorted(names - followed):
                self._pending.append((module, Link(f"{link.name}.{name}", members[name], "attribute", link.place)))
            followed |= names
        return bool(self._pending)

    def _follow_inner(self) -> bool:
        """Search libraries' objects for the user's own, and queue the first. Returns whether there was one."""
        while self._inner and len(self._seen_inside) < _MOST_INNER_OBJECTS:
            name, value, _, place = link = self._inner.pop()
            if id(value) in self._unopened:
                self._open(self._unopened.pop(id(value)))
                if self._pending:
                    return True
            if known.is_atom(value) or id(value) in self.found or id(value) in self._seen_inside:
                continue
            if self.reader.is_own(value if isinstance(value, FunctionType | type | ModuleType) else type(value)):
                self._pending.append((None, link))
                return True
            self._seen_inside.add(id(value))
            self.objects[id(value)] = value
            self._inner += [Link(name, each.value, "inner", place) for each in self.reader.links(value, name)]
        return False

    def _open_exposed_lists(self) -> bool:
        """Queue the items of all unopened lists, if code may get from `append` to its list. Returns whether any are."""
        if self.names & {"__self__", "__closure__", *known.NAMING_ANY_ATTRIBUTE, *known.NAMING_ANY_GLOBAL}:
            while self._unopened:
                self._open(self._unopened.popitem()[1])
        return bool(self._pending)


def _only_appends(owner: Any, link: Link) -> bool:
    """Whether a function names a list only to append to it, and so cannot reach the items, however many there are."""
    if type(link.value) is not list or link.how not in ("global", "enclosed"):
        return False
    return {each.path[1:] for each in mentions(owner.__code__) if each.path[0] == link.name} == {("append",)}


def _tests_identity(code: CodeType, named: dict[str, Any]) -> bool:
    if code.co_filename == "<string>" and code.co_name.startswith("__"):
        return False  # written by `dataclass`
    steps = instructions(code)
    named = vars(builtins) | named if any(step.opname == "IS_OP" for step in steps) else named
    for before, last, step in zip(steps, steps[1:], steps[2:], strict=False):
        is_member = last.opname == "LOAD_ATTR" and before.opname == "LOAD_GLOBAL"
        is_member = is_member and isinstance(named.get(before.argval), EnumType)
        is_class = last.opname == "LOAD_GLOBAL" and isinstance(named.get(last.argval), type)
        is_unique = last.opname == "LOAD_CONST" or is_member or is_class
        if step.opname == "IS_OP" and (step.is_jump_target or not is_unique):
            return True
    return any(step.opname == "LOAD_GLOBAL" and step.argval in ("id", "is_", "is_not") for step in steps)
