"""Compile records (named tuples and frozen dataclasses), and the methods and properties of any of the user's objects.

An object's class is found by trying each class that the rules can see.
"""

import dataclasses
import inspect
from collections.abc import Callable, Iterable
from functools import partial
from types import FunctionType
from typing import Any

from zermelo.model.compiled.compiler.remembering import Remembering
from zermelo.model.compiled.compiler.values import Keywords, Known, Made, Pack, Starred, Value, Word
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.classes import class_with_method, is_plain_class, member_of
from zermelo.model.compiled.machine.records import fields_of
from zermelo.rules.strategies import Decision
from zermelo.rules.turn import Ending

Case = Callable[[], Value]


class Records(Remembering):
    """Adds the construction, attributes and methods of records to `Remembering`."""

    def meet_classes(self, values: Iterable[Any]) -> None:
        """Note each class of record, and each plain class, that is one of `values`, or the type of one."""
        for value in values:
            kind = value if isinstance(value, type) else type(value)
            is_record = fields_of(kind) is not None and kind not in (Decision, Ending)  # ours are never stored
            if is_record or is_plain_class(kind):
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
            return self.default_of(fields[name]) if name in fields else Known(signature.parameters[name].default)

        parts = self.word(Pack([given.get(name) or default(name) for name in names]))
        form = at.RECORD if fields else at.NAMED
        made = Word(self.out.serve(at.NEW_BOX, str(form << 3), parts, str(self.heap.class_word(kind))))
        if fields and hasattr(kind, "__post_init__"):
            self.call(Known(kind.__post_init__), [made], {})
        return made

    def default_of(self, field: dataclasses.Field[Any]) -> Value:
        """The value of a dataclass's field that was given none."""
        is_made = field.default_factory is not dataclasses.MISSING
        return self.call(Known(field.default_factory), [], {}) if is_made else Known(field.default)

    def attribute(self, owner: Value, name: str) -> Value:
        otherwise = partial(super().attribute, owner, name)
        if not isinstance(owner, Word):
            return otherwise()
        cases, shared = dict[type, Case](), dict[Any, Case]()
        for kind in self.heap.classes:
            if name in (names := fields_of(kind) or ()):
                cases[kind] = partial(self._field, owner, names.index(name))
            elif type(member := member_of(kind, name)) is property:
                cases[kind] = shared.setdefault(member, partial(self.call, Known(member.fget), [owner], {}))
        return self.by_class(owner, cases, otherwise)

    def method(
        self, owner: Value, name: str, arguments: list[Value], keywords: Keywords, built_in: Case, is_built_in: bool
    ) -> Value:
        """`owner.name(...)`, where any owner that has no such method of the user's is left to `built_in`."""
        cases, shared = dict[type, Case](), dict[Any, Case]()
        if isinstance(owner, Known):
            self.meet_classes([owner.value])
        for kind in self.heap.classes:
            member = member_of(kind, name)
            if not isinstance(owner, Word) and not (isinstance(owner, Known) and type(owner.value) is kind):
                continue
            if name == "_replace" and getattr(member, "__module__", None) == "collections" and not arguments:
                cases[kind] = partial(self._with_fields, kind, owner, keywords)
            elif isinstance(member, FunctionType):
                case = partial(self.call, Known(member), [owner, *arguments], keywords)
                cases[kind] = shared.setdefault(member, case)
            elif isinstance(member, staticmethod | classmethod):
                cases[kind] = partial(self.call, Known(getattr(kind, name)), arguments, keywords)
        return self.by_class(owner, cases, built_in if is_built_in or not cases else self.trap, name)

    def replaced(self, owner: Value, changes: Keywords) -> Value:
        """`dataclasses.replace(owner, **changes)`."""
        self.meet_classes([owner.value] if isinstance(owner, Known) else [])
        cases: dict[type, Case] = {
            kind: partial(self._with_fields, kind, owner, changes)
            for kind in self.heap.classes
            if (names := _given_fields(kind)) and changes.keys() <= set(names)
        }
        if isinstance(owner, Known) and is_plain_class(kind := type(owner.value)) and kind in cases:
            return cases[kind]()
        if not cases:
            self.refuse("replace on this kind of object is not among what compiles")
        return self.by_class(owner, cases, self.trap)

    def _with_fields(self, kind: type, owner: Value, changes: Keywords) -> Value:
        if (names := fields_of(kind)) is not None:
            parts = {name: self._field(owner, index) for index, name in enumerate(names)}
        else:
            parts = {name: self.attribute(owner, name) for name in _given_fields(kind) if name not in changes}
        return self.call(Known(kind), [], parts | changes)

    def _field(self, owner: Value, index: int) -> Value:
        return Word(self.out.load(self.out.element(self.word(owner), index)))

    def by_class(self, owner: Value, cases: dict[type, Case], otherwise: Case, method: str = "") -> Value:
        """The case for an object's class. For a `method`, the object may also be one that was there before the step."""
        if not cases or isinstance(owner, Made):
            return cases.get(getattr(owner, "kind", object), otherwise)()
        out, exits = self.out, list[tuple[str, Value]]()
        found = out.box_word(word := self.word(owner), at.EXTRA, at.NONE)
        if method and any(map(is_plain_class, cases)):
            is_own, held = out.op(f"xor i1 {out.has_bits(word, 7, at.OBJECT)}, true"), found
            asked = partial(self.ask, class_with_method, [Word(word), Known(method)])
            found = out.either(is_own, lambda: held, lambda: self.word(asked()))
        for case in dict.fromkeys(cases.values()):
            yes, no, fits = out.name(), out.name(), "false"
            for kind in (each for each in cases if cases[each] is case):
                fits = out.op(f"or i1 {fits}, {out.op(f'icmp eq i64 {found}, {self.heap.classes[kind]}')}")
            out.branch(fits, yes, no)
            out.begin(yes)
            self.leave_with(case(), exits)
            out.begin(no)
        self.leave_with(otherwise(), exits)
        return self.join(exits)


def _given_fields(kind: Any) -> list[str]:
    """The fields that `replace` hands to a dataclass; none for any other class, or for one that takes more."""
    if not dataclasses.is_dataclass(kind):
        return []
    names = [each.name for each in dataclasses.fields(kind) if each.init]
    return names if set(inspect.signature(kind).parameters) == set(names) else []  # type: ignore[arg-type]
