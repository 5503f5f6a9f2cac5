"""Compile the making and changing of instances of plain classes. `Records` finds their methods and properties."""

import ast
import dataclasses
import inspect
from collections.abc import Mapping
from functools import partial
from types import FunctionType
from typing import Any, NoReturn

from zermelo.graph.keys import is_generated
from zermelo.model.compiled.compiler.records import Case, Records
from zermelo.model.compiled.compiler.values import Keywords, Known, Made, Scope, Starred, Value, Word
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.classes import is_plain_class, member_of
from zermelo.rules.turn import Turn

HELD_TURN = object()  # stands for `t` in an attribute


class Instances(Records):
    """Adds to `Records` the objects that can change."""

    sets_attributes = False  # whether any line so far sets one
    _turns: Mapping[str, Known] = {}  # `t`, by the name of each attribute that it has been put in

    def instance(self, kind: type, arguments: list[Value], keywords: Keywords) -> Value:
        """`kind(*arguments, **keywords)`."""
        attributes, word = self.out.new_sequence(at.LIST, []), str(self.heap.class_word(kind))
        made = Made(self.out.serve(at.NEW_BOX, str(at.INSTANCE << 3), attributes, word), kind)
        result = self._call_member(kind, "__init__", None, made, arguments, keywords)
        self.out.require(self.identical(result, Known(None)))
        return made

    def attribute(self, owner: Value, name: str) -> Value:
        found = super().attribute(owner, name)
        if name not in self._turns or not isinstance(found, Word):
            return found
        self.out.require(self.out.op(f"icmp eq i64 {found.register}, {self.word(Known(HELD_TURN))}"))
        return self._turns[name]

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if name.startswith("__"):
            self.refuse(f"the attribute {name} is not among what compiles")
        if not isinstance(owner, Word):
            self.refuse(f"setting {name} on an object that was there before the step is not among what compiles")
        self.sets_attributes = True
        cases: dict[type, Case] = {
            kind: partial(self.call, Known(member.fset), [owner, value], {})
            for kind in self.heap.classes
            if is_plain_class(kind) and type(member := member_of(kind, name)) is property and member.fset
        }
        if isinstance(value, Known) and isinstance(value.value, Turn):
            self._turns, value = {**self._turns, name: value}, Known(HELD_TURN)
        operands = owner.register, self.word(Known(name)), self.word(value)
        self.by_class(owner, cases, lambda: Word(self.out.serve(at.SET_ATTRIBUTE, *operands)))

    def inherited(self, name: str, scope: Scope, arguments: list[Value], keywords: Keywords) -> Value:
        """`super().name(*arguments, **keywords)`."""
        method = scope.outer.function if scope.outer and not scope.is_comprehension else None
        base = scope.outside.get("__class__")
        if method is None or not isinstance(base, type) or not method.__code__.co_argcount:
            self._unknown_super()
        owner = self.on_Name(ast.Name(method.__code__.co_varnames[0]), scope)
        cases, shared = dict[type, Case](), dict[Any, Case]()
        for kind in (each for each in self.heap.classes if base in each.__mro__):
            member = member_of(kind, name, base)
            case = partial(self._call_member, kind, name, base, owner, arguments, keywords)
            cases[kind] = case if is_generated(member) else shared.setdefault(id(member), case)
        return self.by_class(owner, cases, self.trap, name) if isinstance(owner, Word) else self._unknown_super()

    def _unknown_super(self) -> NoReturn:
        self.refuse("this use of super() is not among what compiles")

    def _call_member(
        self, kind: type, name: str, after: type | None, owner: Value, arguments: list[Value], keywords: Keywords
    ) -> Value:
        member = member_of(kind, name, after)
        if member is object.__init__:
            return self.trap() if arguments or keywords else Known(None)
        if not isinstance(member, FunctionType):
            self.refuse(f"{kind.__name__}.{name} is not among what compiles")
        if name == "__init__" and is_generated(member):
            return self._fill(kind, member, owner, arguments, keywords)
        return self.call(Known(member), [owner, *arguments], keywords)

    def _fill(self, kind: type, init: FunctionType, owner: Value, arguments: list[Value], keywords: Keywords) -> Value:
        """Do what the `__init__` does that `dataclass` has written, which has no source."""
        written_for: Any = next(each for each in kind.__mro__ if vars(each).get("__init__") is init)
        signature, used = inspect.signature(init), init.__code__.co_names
        fields = [each for each in dataclasses.fields(written_for) if each.name in used]
        if set(list(signature.parameters)[1:]) - {each.name for each in fields}:
            self.refuse(f"the __init__ of {written_for.__name__} is not among what compiles")
        if arguments and isinstance(last := arguments[-1], Starred):
            count = init.__code__.co_argcount - len(keywords) - len(arguments)
            arguments = [*arguments[:-1], *self.unpack(Word(last.register), count)]
        try:
            given = signature.bind(owner, *arguments, **keywords).arguments
        except TypeError:
            return self.trap()
        for field in fields:
            self.set_attribute(owner, field.name, given.get(field.name) or self.default_of(field))
        if "__post_init__" in used:
            self._call_member(kind, "__post_init__", None, owner, [], {})
        return Known(None)
