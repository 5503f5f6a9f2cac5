"""What kinds of value the rules can ever hold, judged from all the code and the objects that they can reach.

Syntax alone does not say what an operation does: `a + b` joins lists but adds arrays, and `a[b]` changes a
`defaultdict`. But rules can only hold values that they reach, or that the code which they reach can make. So if they
reach no `defaultdict`, no subscript of theirs adds a key. Each trait here errs towards "may".
"""

import ast
import inspect
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from zermelo.model.obstacles import CannotCompile
from zermelo.model.reading import known
from zermelo.model.reading.links import Place, attributes, items_of
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.source import Definition, definition_of
from zermelo.rules.game import Game

_MAKING = ("__init__", "__post_init__", "__new__")
_NUMBER_VERBS = ("flip", "flips", "score", "end")  # these hand none of their arguments back to the rules
_VERBS = (
    *_NUMBER_VERBS,
    "roll",
    "dice",
    "faces",
    "uniform",
    "deal",
    "chance",
    "choose",
    "say",
    "again",
    "pass_turn",
    "win",
    "lose",
)


def last_name(node: ast.AST) -> str:
    """The `b` of `a.b` or of `b`, without the mark that cutting the rules adds to a name; else an empty text."""
    name = node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
    return name.partition("#")[0].partition("@")[0]


class Traits:
    """The traits of all the code and objects in a `Reach`."""

    def __init__(self, reach: Reach) -> None:
        self.reach = reach
        self.definitions: dict[FunctionType, Definition] = {}
        self.unread: list[str] = []  # why each of the user's other functions cannot be read
        for function in (each for each in reach.functions if not is_generated(each)):
            try:
                self.definitions[function] = definition_of(function)
            except CannotCompile as obstacle:
                self.unread.append(str(obstacle).removesuffix("."))
        self._nodes = [(each, node) for each, top in self.definitions.items() for node in ast.walk(top)]
        self._parents = {id(child): node for _, node in self._nodes for child in ast.iter_child_nodes(node)}

    @cached_property
    def unknown(self) -> str:
        """The first thing of a library's that is not known to be safe, and that no `functools.cache` vouches for."""
        cached = [each.__wrapped__ for each in self.reach.objects.values() if known.is_cached(each)]
        vouched = {_place(function, node) for function, node in self._nodes if function in cached}
        found = (
            each for each in self.reach.unknown if each.place not in vouched and not _is_dataclass_repr(each.value)
        )
        return next((str(each) for each in found if not known.only_writes_out(each.value)), "")

    @cached_property
    def unforeseen(self) -> str:
        """The first reason why the rules may hold values of any kind at all."""
        return next(iter(self.unread), self.unknown)

    @cached_property
    def members(self) -> list[tuple[str, Any]]:
        """The name and value of each member of the user's classes."""
        return [pair for kind in self.reach.classes for pair in attributes(kind).items()]

    def defines(self, *names: str) -> bool:
        """Whether the user may have written a method with one of these names."""
        found = [member for name, member in self.members if name in names]
        return bool(self.unforeseen) or not all(self.is_standard(each) for each in found)

    def is_standard(self, member: Any) -> bool:
        """Whether a member of a class is a method that `dataclass`, `namedtuple` or `Enum` has put there."""
        function = inspect.unwrap(member) if isinstance(member, FunctionType) else None
        return isinstance(function, FunctionType) and (is_generated(function) or not self.reach.reader.is_own(function))

    @cached_property
    def has_ranked_records(self) -> bool:
        """Whether a class of the user's can be put in order, so that objects which differ may tie."""
        return any(name in ("__lt__", "__gt__") for name, _ in self.members)

    @cached_property
    def has_other_addition(self) -> bool:
        """Whether `+` or `*` with a list on one side may be anything but the list's own."""
        own = self.defines("__add__", "__radd__", "__iadd__", "__mul__", "__rmul__")
        return own or any(name.startswith(("numpy.", "array.", "collections.User")) for name in self._libraries)

    @cached_property
    def has_default_dicts(self) -> bool:
        return any(each is defaultdict or isinstance(each, defaultdict) for each in self.reach.objects.values())

    @cached_property
    def has_floats(self) -> bool:
        """Whether a variable may hold a number that rounds, so that a sum may depend on its order."""
        if self.unforeseen or "uniform" in self.reach.names or not all(map(known.makes_no_floats, self._libraries)):
            return True
        objects, links = self.reach.objects.values(), self.reach.reader.links
        held = (part for each in objects for part in (*items_of(each), *(link.value for link in links(each, ""))))
        return any(map(known.is_inexact, held)) or any(
            _may_make_float(node) and not self._only_reaches_a_verb(node) for _, node in self._nodes
        )

    @cached_property
    def catching(self) -> str:
        """The first place at which the rules may catch an error, and so see that something was worked out."""
        found = (each for each in self._nodes if isinstance(each[1], ast.Try | ast.TryStar | ast.With))
        return next((f"{_place(*each)}: an error may be caught here" for each in found), "")

    @cached_property
    def kept_iterator(self) -> str:
        """The first place at which an iterator is not used up where it is made, so that reading it later changes it."""
        makers = {*known.ITERATOR_NAMES, "faces"}
        for key, link in self.reach.found.items():
            if _makes_iterators(link.value):
                links = [each for owner, each in self.reach.links_to[key] if not isinstance(owner, Game)]
                if any(each.how in ("item", "default", "part") for each in links):
                    return f"{link.place or link.name}: {link.name} makes iterators"
                makers |= {each.name.rpartition(".")[2] for each in links}
        for _, node in self._nodes:
            if isinstance(node, ast.FunctionDef) and any(isinstance(each, _YIELDS) for each in ast.walk(node)):
                makers.add(node.name)
        own = {function.__name__ for function in self.definitions}
        takers = makers | (known.USING_UP - own)
        for function, node in self._nodes:
            if isinstance(node, ast.GeneratorExp):
                is_kept = not self._is_used_up(node, takers)
            elif last_name(node) in makers and isinstance(getattr(node, "ctx", None), ast.Load):
                call = self._parents[id(node)]
                is_method = isinstance(node, ast.Attribute) and node.attr == "count" and not self._is_module(node.value)
                is_called = isinstance(call, ast.Call) and call.func is node
                is_kept = not is_method and not (is_called and self._is_used_up(call, takers))
            else:
                continue
            if is_kept:
                return f"{_place(function, node)}: an iterator may be kept in a variable"
        return ""

    @cached_property
    def attribute_names(self) -> set[str]:
        """Every name that an attribute of one of the user's own objects, classes or modules may have."""
        names = {name for name, _ in self.members} | {node.attr for _, node in self._stores}
        names |= {name for kind in self.reach.classes for name in getattr(kind, "__dataclass_fields__", ())}
        names |= {name for members in self.reach.modules.values() for name in members}
        names |= {node.arg for _, node in self._nodes if isinstance(node, ast.keyword) and node.arg}
        links = (link for found in self.reach.links_to.values() for _, link in found if link.how == "attribute")
        return names | {link.name.rpartition(".")[2] for link in links}

    def may_rebind(self, name: str) -> bool:
        """Whether looking up an attribute of this name on one object may give one thing now and another later."""
        if self.sets_any_attribute or self.defines("__getattr__", "__getattribute__"):
            return True
        is_computed = any(key == name and isinstance(member, property) for key, member in self.members)
        return is_computed or any(node.attr == name and each.__name__ not in _MAKING for each, node in self._stores)

    @cached_property
    def turn_names(self) -> set[str]:
        """The names of the variables and attributes that may hold `t`."""
        nodes = [node for _, node in self._nodes]
        names = {last_name(each.value) for each in nodes if isinstance(each, ast.Attribute) and each.attr in _VERBS}
        assignments = [each for each in nodes if isinstance(each, ast.Assign)]
        while more := {
            last_name(target)
            for each in assignments
            if any(last_name(part) in names - {""} for part in getattr(each.value, "elts", [each.value]))
            for target in ast.walk(each)
            if isinstance(getattr(target, "ctx", None), ast.Store)
        }.difference(names):
            names |= more
        return names - {""} | {"t"}

    @cached_property
    def sets_any_attribute(self) -> bool:
        """Whether any attribute may be set once its object is made, even that of a frozen dataclass."""
        ways = ("setattr", "__setattr__", "__dict__", "vars")
        sets_class = any(node.attr == "__class__" for _, node in self._stores)
        return sets_class or any(last_name(node) in ways and each.__name__ not in _MAKING for each, node in self._nodes)

    @cached_property
    def _stores(self) -> list[tuple[FunctionType, ast.Attribute]]:
        found = [(function, node) for function, node in self._nodes if isinstance(node, ast.Attribute)]
        return [(function, node) for function, node in found if not isinstance(node.ctx, ast.Load)]

    @cached_property
    def _libraries(self) -> set[str]:
        """The dotted name of each library's function, class or module that is reached, or of an object's class."""
        things = [link.value for link in self.reach.found.values()]
        kinds = FunctionType | BuiltinFunctionType | type | ModuleType
        things = [each if isinstance(each, kinds) else type(each) for each in things]
        is_own = self.reach.reader.is_own
        return {
            known.library_name(each) for each in things if isinstance(each, BuiltinFunctionType) or not is_own(each)
        }

    def _is_module(self, node: ast.expr) -> bool:
        found = (each for function in self.definitions for each in [function.__globals__.get(last_name(node))])
        return last_name(node) == "itertools" or any(isinstance(each, ModuleType) for each in found)

    def _is_used_up(self, node: ast.AST, takers: set[str]) -> bool:
        match self._parents[id(node)]:
            case ast.For(iter=items) | ast.comprehension(iter=items):
                return items is node
            case ast.Starred() | ast.YieldFrom() | ast.Compare() | ast.Assign([ast.Tuple() | ast.List()]):
                return True
            case ast.Call(function, arguments):
                return node in arguments and last_name(function) in takers
        return False

    def _only_reaches_a_verb(self, node: ast.AST) -> bool:
        while isinstance(parent := self._parents.get(id(node)), ast.BinOp | ast.UnaryOp | ast.IfExp):
            node = parent
        verb = parent.func if isinstance(parent, ast.Call) else None
        is_verb = isinstance(verb, ast.Attribute) and verb.attr in _NUMBER_VERBS
        return isinstance(parent, ast.Compare) or (is_verb and not self.defines(*_NUMBER_VERBS))


_YIELDS = ast.Yield | ast.YieldFrom


def is_generated(function: FunctionType) -> bool:
    """Whether `dataclass` wrote a function."""
    return function.__code__.co_filename == "<string>" and function.__name__.startswith("__")


def _is_dataclass_repr(thing: Any) -> bool:
    return isinstance(thing, FunctionType) and thing.__name__ == "__repr__" and is_generated(inspect.unwrap(thing))


def _place(function: FunctionType, node: ast.AST) -> Place:
    return Place(function.__code__.co_filename, getattr(node, "lineno", function.__code__.co_firstlineno))


def _makes_iterators(thing: Any) -> bool:
    if isinstance(thing, type):
        return issubclass(thing, Iterator)
    is_named = isinstance(thing, FunctionType | BuiltinFunctionType) and thing.__name__ in known.ITERATOR_NAMES
    return is_named or (isinstance(thing, FunctionType) and inspect.isgeneratorfunction(thing))


def _may_make_float(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(op=ast.Pow(), right=ast.Constant(int())):
            return False
        case ast.BinOp(op=ast.Div() | ast.Pow()) | ast.AugAssign(op=ast.Div() | ast.Pow()):
            return True
    return isinstance(node, ast.Constant) and known.is_inexact(node.value)
