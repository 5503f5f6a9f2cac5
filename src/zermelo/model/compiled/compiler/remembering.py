"""Remember what helpers and comprehensions gave, and compile a function that calls itself.

Compiled code can do only two things besides giving a result: use a verb, and change a value that it holds. So a part
of the rules with no verb in it, none of whose inputs can change, is a function of those inputs. The first is seen here,
and the second by the kernel at each lookup. The kernel also stops remembering at a place where that does not pay.
"""

import ast
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from zermelo.model.compiled.compiler.emitter import Register
from zermelo.model.compiled.compiler.expressions import WRITTEN
from zermelo.model.compiled.compiler.statements import Statements
from zermelo.model.compiled.compiler.values import (
    Closure,
    Flag,
    Keywords,
    Known,
    Pack,
    Scope,
    Span,
    Value,
    Word,
    owner_of,
    serials,
)
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.heap import Heap
from zermelo.model.compiled.machine.memo import Memo
from zermelo.model.compiled.machine.questions import PER_LOOP, PER_SERVICE
from zermelo.model.reading.effects import Lookup
from zermelo.rules.turn import Turn

_MAX_FUNCTIONS = 30
_DATA = int | float | Fraction | str | tuple | frozenset | None


class Remembering(Statements):
    """Adds remembered results and functions that call themselves to `Statements`."""

    def __init__(self, heap: Heap, memo: Memo, only_reads: Callable[[ast.AST, Lookup], bool]) -> None:
        super().__init__(heap, memo, only_reads)
        self._functions: dict[tuple[Any, ...], tuple[str, Any]] = {}

    def on_ListComp(self, node: ast.ListComp, scope: Scope) -> Value:
        write = partial(super().on_ListComp, node, scope)
        return self.remembered([], write) if scope.filename else write()

    def on_SetComp(self, node: ast.SetComp, scope: Scope) -> Value:
        return self.remembered([], partial(super().on_SetComp, node, scope))

    def on_DictComp(self, node: ast.DictComp, scope: Scope) -> Value:
        return self.remembered([], partial(super().on_DictComp, node, scope))

    def remembered(self, given: list[Value], write: Callable[[], Value]) -> Value:
        """The value of the code that `write` writes, which reads only `given` and variables.

        The lookup runs first but is written last, when it is known what the code does.
        """
        out = self.out
        if not out.is_reachable:
            return write()
        serial, reads, effects, loops = next(serials), len(self.reads), self.effects, out.loops_written
        look, work, worked = out.name(), out.name(), out.name()
        out.jump(look)
        out.begin_early(work)
        result = write()
        returns = out.is_reachable
        out.jump(worked)
        outer = {(scope, name): value for scope, name, value in self.reads[reads:] if scope.serial < serial}
        inputs = [_varying(each) for each in (*given, *outer.values()) if each is not None]
        out.begin(look)
        if (
            not (returns and self.effects == effects and out.loops_written > loops and _is_data(result))
            or None in inputs
            or self.memo.credits == at.MAX_CREDITS
            or any(name == WRITTEN for _, name in outer)
        ):
            out.jump(work)
            out.begin(worked)
            return result
        values: list[Value] = [value for each in inputs for value in each or ()]
        values += [Word(out.load(scope.slots[name])) for scope, name in outer if name in scope.slots]
        return self._looked_up(values, result, work, worked)

    def _looked_up(self, inputs: list[Value], result: Value, work: str, worked: str) -> Value:
        out, exits = self.out, list[tuple[str, Value]]()
        place = out.offset("%m", at.CREDITS + self.memo.credits)
        self.memo.credits += 1
        credit = out.op(f"ptrtoint ptr {place} to i64")
        call, before = out.slot(), out.slot()
        recall, missed, hit, keep, done = (out.name() for _ in range(5))
        out.store(call, "0")
        out.branch(out.op(f"icmp sgt i64 {out.load(out.word_at(credit, 0))}, 0"), recall, work)
        out.begin(recall)
        packed = self.word(Pack(inputs))
        found = out.try_to_serve(at.RECALL, credit, packed)
        out.branch(out.op(f"icmp eq i64 {found}, {at.TRAP}"), work, known := out.name())
        out.begin(known)
        out.branch(out.op(f"icmp eq i64 {found}, {at.ENDED}"), missed, hit)
        out.begin(missed)
        out.store(call, packed)
        out.store(before, self._work_so_far())
        out.jump(work)
        out.begin(hit)
        is_flag = isinstance(result, Flag)
        self.leave_with(Flag(out.op(f"icmp eq i64 {found}, {at.TRUE}")) if is_flag else Word(found), exits)
        out.begin(worked)
        word = self.word(result)
        out.branch(out.op(f"icmp ne i64 {out.load(call)}, 0"), keep, done)
        out.begin(keep)
        spent = out.op(f"shl i64 {out.op(f'sub i64 {self._work_so_far()}, {out.load(before)}')}, 3")
        out.serve(at.KEEP, credit, out.new_sequence(at.TUPLE, [out.load(call), spent]), word)
        out.begin(done)
        self.leave_with(result if is_flag else Word(word), exits)
        return self.join(exits)

    def _work_so_far(self) -> Register:
        out = self.out
        looped = out.op(f"mul i64 {out.load(out.loops)}, {PER_LOOP}")
        served = out.op(f"mul i64 {out.load(out.offset('%m', at.SERVED))}, {PER_SERVICE}")
        return out.op(f"add i64 {looped}, {served}")

    def out_of_line(self, function: Closure, bound: Keywords, write: Callable[[Closure, Keywords], Value]) -> Value:
        """Call a copy of a function that is written once. The variables around it become further arguments."""
        out, carrier = self.out, _Carrier(self)
        inner = carrier.closure(function)
        arguments = {name: carrier.value(bound[name]) for name in sorted(bound)}
        key = tuple(carrier.shape)
        self.effects += carrier.has_turn
        if key not in self._functions:
            if len(self._functions) == _MAX_FUNCTIONS:
                self.refuse("a function that calls itself with ever new functions is not among what compiles")
            self._functions[key] = out.name(), carrier  # which keeps the ids in the key from being reused

            def body() -> Register:
                for scope, name, parameter in carrier.variables:
                    scope.slots[name] = out.slot()
                    out.store(scope.slots[name], parameter)
                return self.word(write(inner, arguments))

            out.define(self._functions[key][0], carrier.parameters, body)
        return Word(out.call(self._functions[key][0], carrier.words))


class _Carrier:
    """Copies values for use in another function, with a parameter in place of each register."""

    def __init__(self, compiler: Remembering) -> None:
        self.compiler, self.has_turn = compiler, False
        self.shape: list[Any] = []  # all that the copies depend on
        self.words: list[Register] = []
        self.parameters: list[Register] = []
        self.variables: list[tuple[Scope, str, Register]] = []
        self._scopes: dict[Scope, Scope] = {}
        self._carried: set[tuple[Scope, str]] = set()
        self._constants: list[Any] = []

    def value(self, value: Value) -> Value:
        if isinstance(value, Closure):
            return self.closure(value)
        if isinstance(value, Known) and not isinstance(value.value, _DATA):
            owner = getattr(value.value, "__self__", value.value)
            self.has_turn |= isinstance(owner, Turn)
            self.shape.append((id(owner), getattr(value.value, "__name__", None)))
            self._constants.append(value.value)
            return value
        return Word(self._parameter(self.compiler.word(value)))

    def closure(self, function: Closure) -> Closure:
        self.shape.append(function.node)
        scope = self._scope(function.scope)
        for name in sorted({each.id for each in ast.walk(function.node) if isinstance(each, ast.Name)}):
            owner = owner_of(name, function.scope)
            if owner is not None and (owner, name) not in self._carried:
                self._variable(owner, name)
        return Closure(function.node, scope, {name: self.value(each) for name, each in function.defaults.items()})

    def _variable(self, owner: Scope, name: str) -> None:
        copy, fixed = self._scopes[owner], owner.fixed.get(name)
        self._carried.add((owner, name))
        self.shape.append(name)
        self.compiler.reads.append((owner, name, fixed))
        if fixed is not None:
            copy.fixed[name] = self.value(fixed)
        elif name in owner.slots:
            self.variables.append((copy, name, self._parameter(self.compiler.out.load(owner.slots[name]))))

    def _scope(self, scope: Scope) -> Scope:
        if scope not in self._scopes:
            outer = None if scope.outer is None else self._scope(scope.outer)
            self.shape.append(scope.function)
            self._scopes[scope] = Scope(outer, scope.outside, scope.filename, scope.local, function=scope.function)
        return self._scopes[scope]

    def _parameter(self, word: Register) -> Register:
        self.shape.append(None)
        self.words.append(word)
        self.parameters.append(f"%{self.compiler.out.name()}")
        return self.parameters[-1]


def _varying(value: Value) -> list[Value] | None:
    """The parts of an input that differ from run to run, or None if they cannot be listed."""
    if isinstance(value, Word | Flag | Known):
        return [] if isinstance(value, Known) else [value]
    if not isinstance(value, Pack | Span | Closure):
        return None
    parts = value.items if isinstance(value, Pack) else value.bounds if isinstance(value, Span) else None
    found = [_varying(part) for part in (value.defaults.values() if isinstance(value, Closure) else parts or ())]
    return None if None in found else [part for each in found for part in each or ()]


def _is_data(value: Value) -> bool:
    if isinstance(value, Pack):
        return all(
            _is_data(each) or (isinstance(each, Known) and isinstance(each.value, _DATA)) for each in value.items
        )
    return isinstance(value, Word | Flag)
