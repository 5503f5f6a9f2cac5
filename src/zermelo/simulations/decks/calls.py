"""Follow cards into the user's functions, classes and methods, and through their attributes."""

import ast
import dataclasses
import inspect
from collections import defaultdict, deque
from collections.abc import Iterable
from functools import cached_property
from types import FunctionType, GeneratorType, MemberDescriptorType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET
from zermelo.rules.card_kinds import plain_attribute
from zermelo.simulations.decks.expressions import Expressions
from zermelo.simulations.decks.values import ANY, Bound, Box, Function, Origin, Outside, Part, Value, holds_down, within
from zermelo.simulations.program import parameters_of

Arguments = tuple[list[Value], dict[str, Value]]  # by place, and by name
_ANY_NAME = "*"  # among the arguments by name: those that are spread, and so may go to any parameter
_EMPTY_BASES = ("object", "ABC", "Generic", "Protocol")
_HOLDERS: tuple[type, ...] = (list, deque, defaultdict, type({}.items()), GeneratorType)


class Calls(Expressions):
    """Adds the user's own functions and classes to `Expressions`. A subclass supplies what libraries do."""

    shuffled: Value  # the sources of the cards

    def library_call(self, node: ast.Call, called: Any) -> Value:
        """What a call of a library's function gives."""
        raise NotImplementedError

    def library_method(self, node: ast.Call, owners: Value) -> Value:
        """What a method that is not the user's gives."""
        raise NotImplementedError

    def function_for(self, function: Any) -> Function | None:
        if isinstance(function, ast.FunctionDef | ast.Lambda):
            made = Function(function, self.scope.function.source, self.scope)
            defaults = [each for each in (*function.args.defaults, *function.args.kw_defaults) if each]
            self.read_all(defaults)
        elif source := self.program.source_of(function):
            made = Function(source.tree, source)
        else:
            return None
        return self.functions.setdefault(made.tree, made)

    def enter(self, node: ast.AST, function: Function, arguments: Arguments) -> Value:
        """Hand some arguments to a function, and return what it may give back."""
        self.add(self.callees.setdefault(node, set()), [function])
        signature, (placed, named) = function.tree.args, arguments
        names = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        given = {name: Value() for name in parameters_of(function.tree)}
        spread, others = named.get(_ANY_NAME, set()), Value().union(*placed[len(names) :])
        for name, value in (*zip(names, placed, strict=False), *named.items()):
            given.get(name, others).update(value)
        for name in given.keys() - {*names[: len(placed)], *named}:
            given[name] |= spread | self._default(function, name)
        for rest, form in ((signature.vararg, "sequence"), (signature.kwarg, "dict")):
            if rest:
                given[rest.arg] = {self.box(rest, form, others | spread | given[rest.arg])}
        for name, value in given.items():
            self.add(function.given.setdefault(name, set()), value)
        return set(function.returns)

    def _default(self, function: Function, name: str) -> Value:
        if function.outer is not None:
            return {ANY}
        parameter = inspect.signature(function.source.function, follow_wrapped=False).parameters.get(name)
        return (
            set() if parameter is None or parameter.default is parameter.empty else self.sources_of(parameter.default)
        )

    def arguments(self, node: ast.Call) -> Arguments:
        placed, named = list[Value](), dict[str, Value]()
        for each in node.args:
            if isinstance(each, ast.Starred) or _ANY_NAME in named:
                named.setdefault(_ANY_NAME, set()).update(self.value(each))
            else:
                placed.append(self.value(each))
        for keyword in node.keywords:
            value = self.value(keyword.value) if keyword.arg else self.read_all([keyword.value])
            named.setdefault(keyword.arg or _ANY_NAME, set()).update(value)
        return placed, named

    def unknown_call(self, node: ast.Call) -> Value:
        return self.read_all([*node.args, *(each.value for each in node.keywords)])

    def call(self, node: ast.Call) -> Value:
        called, function = self.known(node.func), node.func
        if isinstance(function, ast.Attribute) and (called is UNSET or self._is_own_class(function.value)):
            return self._method(node, function)
        callees = self.value(function)
        if called is not UNSET and callees <= {ANY}:
            return self.library_call(node, called)
        self.observe(each for each in self.look(function) if isinstance(each, Part))
        return self.applied(node, callees, self.arguments(node), lambda: self.unknown_call(node))

    def applied(self, node: ast.AST, callees: Value, arguments: Arguments, otherwise: Any) -> Value:
        """What calling a value gives. `otherwise()` follows the call for whatever is not the user's."""
        found, (placed, named) = Value(), arguments
        for callee in callees:
            if isinstance(callee, Function):
                found |= self.enter(node, callee, arguments)
            elif isinstance(callee, Bound):
                found |= self.enter(node, callee.function, ([set(), *placed], named))
            elif isinstance(callee, type) and self.is_followed(callee):
                found.add(self._made(node, callee, arguments))
            else:
                self.observe([callee])
                found |= otherwise()
        return found

    def is_followed(self, kind: type) -> bool:
        """Whether the objects of a class are no more than their attributes. A subclass of `list` is more."""
        empty = (*_EMPTY_BASES, "tuple") if hasattr(kind, "_fields") else _EMPTY_BASES
        is_plain = all(each in self.program.reach.classes or each.__name__ in empty for each in kind.__mro__)
        return is_plain and type(kind).__name__ in ("type", "ABCMeta")

    def _is_own_class(self, node: ast.expr) -> bool:
        return any(self.known(node) is each for each in self.program.reach.classes)

    def _made(self, node: ast.AST, kind: Any, arguments: Arguments) -> Box:
        box, (placed, named) = self.box(kind, kind), arguments
        if function := self.function_for(inspect.getattr_static(kind, "__init__")):
            self.enter(node, function, ([{box}, *placed], named))
            return box
        names = list(inspect.signature(kind).parameters) if kind.__init__ is not object.__init__ else []
        names = getattr(kind, "_fields", names)
        given = dict(zip(names, placed, strict=False)) | named
        fields = {each.name: each for each in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else {}
        for name in {*names, *fields}:
            value = given[name] if name in given else self._field_default(node, kind, fields.get(name))
            self.add(box.fields.setdefault(name, set()), value | named.get(_ANY_NAME, set()))
        if function := self.function_for(inspect.getattr_static(kind, "__post_init__", None)):
            self.enter(node, function, ([{box}], {_ANY_NAME: set().union(*given.values(), {ANY})}))
        return box

    def _field_default(self, node: ast.AST, kind: type, field: Any) -> Value:
        if field is None:
            return {ANY}
        if field.default_factory in (list, deque, dict):
            return {self.box((kind, field.name), "dict" if field.default_factory is dict else "sequence")}
        if field.default_factory is dataclasses.MISSING:
            return set() if field.default is dataclasses.MISSING else self.sources_of(field.default)
        return self.applied(node, self.sources_of(field.default_factory), ([], {}), lambda: {ANY})

    def special(self, node: ast.AST, box: Box, name: str, arguments: list[Value]) -> Value | None:
        function = self.function_for(inspect.getattr_static(box.form, name, None))
        return self.enter(node, function, ([{box}, *arguments], {})) if function else None

    def members(self, owner: Any, name: str) -> list[tuple[type, Any]]:
        """The user's classes that a source may be, or be an object of, each with its member of this name."""
        if isinstance(owner, Box | type):
            kinds = [owner] if isinstance(owner, type) else [owner.form] * owner.is_object
        else:
            kinds = [] if owner is Outside.TURN else self.program.reach.classes
        if owner is ANY:  # so `rng.shuffle` is not taken for `Deck.shuffle`, unless a deck may have gone astray
            astray = {getattr(each, "form", each) for each in (*self.handed_out, *within(self.shuffled))}
            kinds = [each for each in kinds if each in astray]
        found = [(kind, inspect.getattr_static(kind, name, UNSET)) for kind in kinds]
        return [(kind, member) for kind, member in found if member is not UNSET and not _is_slot(member)]

    def _member(self, node: ast.AST, owner: Any, kind: type, member: Any) -> Value:
        """What looking up a member of a class gives."""
        getter = member.fget if isinstance(member, property) else getattr(member, "func", None)
        is_computed = isinstance(member, property | cached_property)
        function = self.function_for(getter if is_computed else getattr(member, "__func__", member))
        if function is None:
            if callable(member) or is_computed:  # it may be handed the object
                self.observe([owner])
            return self.sources_of(member)
        if isinstance(owner, Part):  # cards of other classes have other methods
            self.observe(self.stepped([owner], (node, type), lambda each: self.program.call(type, each), ()))
        if is_computed:
            return self.enter(node, function, ([{owner}], {}))
        if isinstance(member, staticmethod) or (isinstance(owner, type) and isinstance(member, FunctionType)):
            return {function}
        first = next(iter(parameters_of(function.tree)), "")
        given = {kind if isinstance(member, classmethod) else owner}
        if not (*function.tree.args.posonlyargs, *function.tree.args.args):
            given = {self.box(function.tree.args.vararg, "sequence", given)}
        self.add(function.given.setdefault(first, set()), given)
        return {Bound(function)}

    def _looked_up(self, node: ast.Attribute, owners: Iterable[Origin]) -> Value:
        """The members of the user's classes, and the attributes of the user's objects, that `node` may give."""
        found = Value()
        for owner in owners:
            for kind, member in self.members(owner, node.attr):
                found |= self._member(node, owner, kind, member)
            if isinstance(owner, Box) and owner.is_object:
                found |= owner.fields.get(node.attr, set())
        return found

    def _owners(self, node: ast.Attribute) -> Value:
        match node.value:
            case ast.Call(function, [_, own]) if self.known(function) is super:
                self.value(own)
                for owner in self.look(own):
                    kinds = self.program.reach.classes
                    bases = owner.form.__mro__[1:] if isinstance(owner, Box) and owner.is_object else kinds
                    members = [(x, vars(x)[node.attr]) for x in bases if x in kinds and node.attr in vars(x)]
                    found = [self._member(node, owner, *pair) for pair in members]
                    self.add(self.values.setdefault(node, set()), set().union(*found, {ANY} if not members else ()))
                return set()
        self.value(node.value)
        return self.look(node.value)

    def attribute(self, node: ast.Attribute) -> Value:
        if self.known(node) is not UNSET and not self._is_own_class(node.value):
            return self.outside(node)
        owners, name = self._owners(node), node.attr
        found = self._looked_up(node, owners) | ({ANY} if name in known.METHOD_NAMES else set())
        for owner in owners:
            if isinstance(owner, Part):
                found |= self._attribute_of({owner}, node)
            elif isinstance(owner, Box) and not owner.is_object and holds_down(owner.held()):
                if any(hasattr(each, name) for each in _HOLDERS):  # else it is an error, or the owner is a card
                    raise self.give_up(f"the method {name} of a list of cards is kept, and not called")
            elif not (isinstance(owner, Box) and owner.is_object) or name.startswith("__"):
                self.observe([owner] * isinstance(owner, Box))
                found.add(ANY)
        return found

    def _attribute_of(self, parts: Value, node: ast.Attribute) -> Value:
        name = ast.Constant(node.attr)
        return self.stepped(parts, node, lambda each: self.program.call(plain_attribute, each, name), ())

    def _method(self, node: ast.Call, function: ast.Attribute) -> Value:
        owners = self._owners(function)
        own: Value = {x for x in owners if isinstance(x, type) or (isinstance(x, Box) and x.is_object)}
        self.add(self.values.setdefault(function, set()), self._looked_up(function, owners))
        callees = self.values[function]
        found = self.applied(node, set(callees), self.arguments(node), lambda: self._library(node, function, own))
        is_users = any(isinstance(each, Function | Bound) for each in callees)
        others = {each for each in owners - own if not (isinstance(each, Part) and is_users)}
        if function.attr in known.METHOD_NAMES:  # the owner may be text or a number, which has no source
            return found | self.library_method(node, owners - own)
        self.observe(self._attribute_of(owners - own - others, function))  # in case a card's method is not the user's
        return found | (self.library_method(node, others) if others else set())

    def _library(self, node: ast.Call, function: ast.Attribute, own: Value) -> Value:
        members = [member for each in own for _, member in self.members(each, function.attr)]
        if function.value in self.values and not all(map(self.program.source_of, members)):
            self.read(function.value)
        return self.unknown_call(node)


def _is_slot(member: Any) -> bool:
    return isinstance(member, MemberDescriptorType) or type(member).__name__ == "_tuplegetter"
