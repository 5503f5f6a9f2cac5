"""Compile the use of records (named tuples and frozen dataclasses), by trying each class that the rules can see."""

import dataclasses
import inspect
from collections.abc import Callable, Iterable
from functools import partial
from types import FunctionType
from typing import Any

from zermelo.model.compiled.compiler.remembering import Remembering
from zermelo.model.compiled.compiler.values import Keywords, Known, Pack, Starred, Value, Word
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.records import fields_of
from zermelo.rules.strategies import Decision
from zermelo.rules.turn import Ending

Case = Callable[[], Value]


class Records(Remembering):
    """Adds the construction, attributes and methods of records to `Remembering`."""

    def meet_classes(self, values: Iterable[Any]) -> None:
        """Note each class of record that is one of `values`, or the type of one."""
        for value in values:
            kind = value if isinstance(value, type) else type(value)
            if fields_of(kind) is not None and kind not in (Decision, Ending):  # ours are imported, never stored
                self.heap.class_word(kind)

    def construct(self, kind: type, arguments: list[Value], keywords: Keywords) -> Value:
        """`kind(*arguments, **keywords)`."""
        signature, names = inspect.signature(kind), fields_of(kind) or ()
        if arguments and isinstance(last := arguments[-1], Starred):
            count = len(names) - len(keywords) - len(arguments) + 1
            arguments = [*arguments[:-1], *self.unpack(Word(last.register), count)]
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError:
            return self.trap()
        fields = getattr(kind, "__dataclass_fields__", {})

        def default(name: str) -> Value:
            if name in fields and fields[name].default_factory is not dataclasses.MISSING:
                return self.call(Known(fields[name].default_factory), [], {})
            return Known(signature.parameters[name].default)

        parts = self.word(Pack([given.get(name) or default(name) for name in names]))
        form = at.RECORD if fields else at.NAMED
        made = Word(self.out.serve(at.NEW_BOX, str(form << 3), parts, str(self.heap.class_word(kind))))
        if fields and hasattr(kind, "__post_init__"):
            self.call(Known(kind.__post_init__), [made], {})
        return made

    def attribute(self, owner: Value, name: str) -> Value:
        otherwise = partial(super().attribute, owner, name)
        if not isinstance(owner, Word):
            return otherwise()
        cases: dict[type, Case] = {}
        for kind in self.heap.classes:
            if name in (names := fields_of(kind) or ()):
                cases[kind] = partial(self._field, owner, names.index(name))
            elif type(member := inspect.getattr_static(kind, name, None)) is property:
                cases[kind] = partial(self.call, Known(member.fget), [owner], {})
        return self._by_class(owner, cases, otherwise)

    def method(
        self, owner: Value, name: str, arguments: list[Value], keywords: Keywords, built_in: Case, is_built_in: bool
    ) -> Value:
        """`owner.name(...)`, where any owner that is no record is left to `built_in`."""
        cases: dict[type, Case] = {}
        if isinstance(owner, Known):
            self.meet_classes([owner.value])
        for kind in self.heap.classes:
            member = inspect.getattr_static(kind, name, None)
            if not isinstance(owner, Word) and not (isinstance(owner, Known) and type(owner.value) is kind):
                continue
            if name == "_replace" and getattr(member, "__module__", None) == "collections" and not arguments:
                cases[kind] = partial(self._with_fields, kind, owner, keywords)
            elif isinstance(member, FunctionType):
                cases[kind] = partial(self.call, Known(member), [owner, *arguments], keywords)
            elif isinstance(member, staticmethod | classmethod):
                cases[kind] = partial(self.call, Known(getattr(kind, name)), arguments, keywords)
        return self._by_class(owner, cases, built_in if is_built_in or not cases else self.trap)

    def replaced(self, owner: Value, changes: Keywords) -> Value:
        """`dataclasses.replace(owner, **changes)`."""
        self.word(owner)  # meets the class of a constant
        kinds = [kind for kind in self.heap.classes if changes.keys() <= set(fields_of(kind) or ())]
        cases: dict[type, Case] = {
            kind: partial(self._with_fields, kind, owner, changes) for kind in kinds if not issubclass(kind, tuple)
        }
        if not cases:
            self.refuse("replace compiles only on a frozen dataclass that compares and hashes all its fields")
        return self._by_class(owner, cases, self.trap)

    def _with_fields(self, kind: type, owner: Value, changes: Keywords) -> Value:
        parts = {name: self._field(owner, index) for index, name in enumerate(fields_of(kind) or ())}
        return self.construct(kind, [], parts | changes)

    def _field(self, owner: Value, index: int) -> Value:
        return Word(self.out.load(self.out.element(self.word(owner), index)))

    def _by_class(self, owner: Value, cases: dict[type, Case], otherwise: Case) -> Value:
        if not cases:
            return otherwise()
        out, exits = self.out, list[tuple[str, Value]]()
        found = out.box_word(self.word(owner), at.EXTRA, at.NONE)
        for kind, case in cases.items():
            yes, no = out.name(), out.name()
            out.branch(out.op(f"icmp eq i64 {found}, {self.heap.classes[kind]}"), yes, no)
            out.begin(yes)
            self.leave_with(case(), exits)
            out.begin(no)
        self.leave_with(otherwise(), exits)
        return self.join(exits)
