"""Compile Python's operations on values. An operation on constants is done at once, by Python."""

import ast
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from zermelo.model.compiled.compiler.emitter import Emitter, Register
from zermelo.model.compiled.compiler.values import Closure, Flag, Known, Pack, Record, Scope, Span, Stream, Value, Word
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.heap import Heap, NoWord
from zermelo.model.compiled.machine.memo import OPERATIONS, Memo
from zermelo.model.obstacles import CannotCompile
from zermelo.model.reading.effects import Lookup
from zermelo.rules.turn import Turn

Body = Callable[[Value], None]

_UNROLLED_ITEMS = 4


class Operations:
    """The base of the compiler: operations on values, with no knowledge of syntax."""

    def __init__(self, heap: Heap, memo: Memo, only_reads: Callable[[ast.AST, Lookup], bool]) -> None:
        self.only_reads = only_reads  # whether running some of the user's syntax surely changes nothing
        self.heap, self.memo, self.out = heap, memo, Emitter()
        self._constants: dict[int, tuple[Any, int]] = {}
        self._is_unrolling = False
        self.field_types: set[type] = set()  # the types in the start position, which are worth more code
        self.sees_booleans = False  # whether the code so far can tell True from 1
        self.tests_identity = False  # whether it uses `is` on values that a position might hold a copy of
        self.effects = 0  # how many verbs have been written
        self.reads: list[tuple[Scope, str, Value | None]] = []  # each use of a variable, with any fixed value

    def refuse(self, what: str) -> NoReturn:
        """Raise `CannotCompile` for the line that is being compiled."""
        raise CannotCompile(f"{self.out.place}: {what}.")

    def trap(self) -> Value:
        """Leave any run that comes here to Python."""
        self.out.require("false")
        return Word(str(at.TRAP))

    def word(self, value: Value) -> Register:
        """A value in a register, built if need be."""
        match value:
            case Word(register):
                return register
            case Flag(register):
                return self.out.boxed(register)
            case Known(constant):
                return self._constant(constant)
            case Pack(items):
                return self.out.new_sequence(at.TUPLE, [self.word(item) for item in items])
            case Span(bounds):
                return self.word(self.ask(range, bounds))
        kind = {Stream: "an iterator", Closure: "a function", Record: "a strategy's decision"}[type(value)]
        self.refuse(f"{kind} cannot be kept as a value, only used where it is made")

    def _constant(self, constant: Any) -> Register:
        if isinstance(constant, Turn) or isinstance(getattr(constant, "__self__", None), Turn):
            self.refuse("the turn can be passed to a function, but not kept as a value")
        if id(constant) not in self._constants:
            try:
                self._constants[id(constant)] = constant, self.heap.encode(constant)
            except (NoWord, RecursionError):
                return self.word(self.trap())
        return str(self._constants[id(constant)][1])

    def pack(self, items: list[Value]) -> Value:
        """A tuple of values."""
        known = constants(items)
        return Pack(items) if known is None else Known(tuple(known))

    def parts(self, value: Value) -> list[Value] | None:
        """The items of a tuple whose length is known."""
        if isinstance(value, Known) and type(value.value) in (tuple, list):
            return [Known(item) for item in value.value]
        return value.items if isinstance(value, Pack) else None

    def fold(self, function: Callable[..., Any], arguments: list[Value], makes_list: bool = True) -> Value | None:
        """A function's result now, if its arguments are known. A new list, set or dict may change, so is not known."""
        known = constants(arguments)
        if known is None:
            return None
        try:
            result = function(*known)
        except Exception:
            return self.trap()
        return (
            None
            if isinstance(result, Iterator) or (makes_list and isinstance(result, list | set | dict))
            else Known(result)
        )

    def ask(self, function: Callable[..., Any], arguments: list[Value], key: Any = None) -> Value:
        """Python's result for a function that changes nothing, asked when a run first needs it."""
        out, number = self.out, self.memo.number(key or function, function)

        def asked() -> Register:
            return out.serve(at.ASK, str(number << 3), self.word(Pack(arguments)))

        if constants(arguments) is None or self.memo.constants == at.MAX_CONSTANTS:
            return Word(asked())
        kept = out.offset("%m", at.CONSTANTS + self.memo.constants)
        self.memo.constants += 1
        word = out.load(kept)

        def first_time() -> Register:
            out.store(kept, answer := asked())
            return answer

        return Word(out.either(out.op(f"icmp ne i64 {word}, {at.TRAP}"), lambda: word, first_time))

    def pure(self, function: Callable[..., Any], arguments: list[Value], key: Any = None) -> Value:
        """The result of a function that changes nothing."""
        return self.fold(function, arguments) or self.ask(function, arguments, key)

    def truth(self, value: Value) -> Register:
        """Whether a value counts as true, as a flag."""
        if isinstance(value, Flag):
            return value.register
        if isinstance(folded := self.fold(bool, [value]), Known):
            return "true" if folded.value else "false"
        return self.out.truth(self.word(value))

    def flag(self, register: Register, negated: bool = False) -> Value:
        """A flag as a value."""
        if register in ("true", "false"):
            return Known((register == "true") != negated)
        return Flag(self.out.op(f"xor i1 {register}, true") if negated else register)

    def arithmetic(self, operation: int, a: Value, b: Value) -> Value:
        """`a` and `b` under a binary operation, as machine/layout.py numbers them."""
        folded = self.fold(OPERATIONS[operation], [a, b])
        return folded or Word(self.out.arithmetic(operation, self.word(a), self.word(b)))

    def compare(self, operation: int, a: Value, b: Value) -> Value:
        """`a` and `b` under a comparison, as machine/layout.py numbers them."""
        return self.fold(OPERATIONS[operation], [a, b]) or Flag(self.out.compare(operation, self.word(a), self.word(b)))

    def item(self, container: Value, index: Value) -> Value:
        """`container[index]`."""
        if folded := self.fold(OPERATIONS[at.GETITEM], [container, index], makes_list=False):
            return folded
        if isinstance(container, Pack) and isinstance(index, Known) and type(index.value) is int:
            inside = -len(container.items) <= index.value < len(container.items)
            return container.items[index.value] if inside else self.trap()
        out, values, place = self.out, self.word(container), self.word(index)
        has_items = out.is_sequence(values)
        if str in self.field_types:
            is_text = out.op(f"icmp eq i64 {out.box_word(values, at.KIND, -1)}, {at.TEXT}")
            has_items = out.op(f"or i1 {has_items}, {is_text}")
        direct = out.op(f"and i1 {has_items}, {out.has_bits(place, 6, 0)}")
        found = out.either(
            direct, lambda: out.load(out.indexed(values, place)), lambda: out.serve(at.GETITEM, values, place)
        )
        return Word(found)

    def set_item(self, container: Value, index: Value, value: Value) -> None:
        """`container[index] = value`, for a list or dict that this run has made."""
        out, values, place, word = self.out, self.word(container), self.word(index), self.word(value)

        def in_list() -> Register:
            out.require(out.has_bits(place, 6, 0))
            is_own = out.op(f"icmp sge i64 {out.load(out.header(values, at.ROOM))}, 0")
            out.either(is_own, lambda: values, lambda: out.serve(at.ENLARGE, values, "0"))
            out.store(out.indexed(values, place), word)
            return word

        out.either(out.has_bits(values, 7, at.LIST), in_list, lambda: out.serve(at.SET_ITEM, values, place, word))

    def length(self, value: Value) -> Value:
        """`len(value)`."""
        if isinstance(value, Pack):
            return Known(len(value.items))
        if folded := self.fold(len, [value]):
            return folded
        out, word = self.out, self.word(value)

        def counted() -> Register:
            return out.op(f"shl i64 {out.load(out.header(word, 0))}, 3")

        return Word(
            out.op(f"and i64 {out.either(out.is_sequence(word), counted, lambda: out.serve(at.LENGTH, word))}, -8")
        )

    def sequence(self, value: Value) -> Register:
        """A value's items as a tuple, or the list itself."""
        if isinstance(value, Stream | Span):
            return self.collect([(value, True)], at.TUPLE)
        out, word = self.out, self.word(value)
        return out.either(out.is_sequence(word), lambda: word, lambda: out.serve(at.SEQUENCE, word))

    def collect(self, pieces: Any, tag: int) -> Register:
        """A new tuple or list from pairs of a value and whether to spread its items."""
        values = self.out.new_sequence(at.LIST, [])
        for value, spread in pieces:
            if spread:
                self.each(value, lambda item: self.out.append(values, self.word(item)))
            else:
                self.out.append(values, self.word(value))
        return values if tag == at.LIST else self.out.op(f"xor i64 {values}, {at.LIST ^ at.TUPLE}")

    def unpack(self, value: Value, count: int) -> list[Value]:
        """The items of a value that must have exactly `count` of them."""
        if (items := self.parts(value)) is not None:
            return items if len(items) == count else [self.trap()] * count
        out, values = self.out, self.sequence(value)
        out.require(out.op(f"icmp eq i64 {out.load(out.header(values, 0))}, {count}"))
        return [Word(out.load(out.element(values, index))) for index in range(count)]

    def each(self, iterable: Value, body: Body) -> None:
        """Write a loop that runs `body` on each item."""
        out, items = self.out, self.parts(iterable)
        if isinstance(iterable, Stream):
            iterable.run(body)
        elif items is not None and len(items) <= _UNROLLED_ITEMS and not self._is_unrolling:
            self._is_unrolling = True
            for item in items:
                body(item)
            self._is_unrolling = False
        elif isinstance(iterable, Span):
            start, stop, step = (out.op(f"ashr i64 {self.word(bound)}, 3") for bound in iterable.bounds)

            def goes_on(index: Register) -> Register:
                below, above = out.op(f"icmp slt i64 {index}, {stop}"), out.op(f"icmp sgt i64 {index}, {stop}")
                return out.op(f"select i1 {out.op(f'icmp sgt i64 {step}, 0')}, i1 {below}, i1 {above}")

            self._count(start, step, goes_on, lambda index: body(Word(out.op(f"shl i64 {index}, 3"))))
        else:
            values = self.sequence(iterable)

            def has_more(index: Register) -> Register:
                return out.op(f"icmp slt i64 {index}, {out.load(out.header(values, 0))}")

            self._count("0", "1", has_more, lambda index: body(Word(out.load(out.element(values, index)))))
            out.require(has_more("-1"))  # a set or dict that changes makes its readers' length negative

    def _count(
        self, start: Register, step: Register, goes_on: Callable[[Register], Register], body: Callable[[Register], None]
    ) -> None:
        out = self.out
        counter, head, inside, after = out.slot(), out.name(), out.name(), out.name()
        out.store(counter, start)
        out.begin(head)
        index = out.load(counter)
        out.branch(goes_on(index), inside, after)
        out.begin(inside)
        out.store(counter, out.op(f"add i64 {index}, {step}"))
        out.count_loop()
        body(index)
        out.jump(head)
        out.begin(after)

    def leave_with(self, value: Value, exits: list[tuple[str, Value]]) -> None:
        """Jump to where `join` will take up this value."""
        if self.out.is_reachable:
            exits.append((self.out.name(), value))
            self.out.jump(exits[-1][0])

    def join(self, exits: list[tuple[str, Value]]) -> Value:
        """Go on from any of several exits, with the value of the one taken."""
        out = self.out
        if len(exits) == 1:
            out.begin(exits[0][0])
            return exits[0][1]
        result, joined = out.slot(), out.name()
        for label, value in exits:
            out.begin(label)
            out.store(result, self.word(value))
            out.jump(joined)
        out.begin(joined)
        if all(
            isinstance(value, Flag) or (isinstance(value, Known) and type(value.value) is bool) for _, value in exits
        ):
            return Flag(out.op(f"icmp eq i64 {out.load(result)}, {at.TRUE}"))
        return Word(out.load(result))


def constants(values: list[Value]) -> list[Any] | None:
    """The Python values behind `values`, if all are known while compiling and none is the turn."""
    known = [each.value for each in values if isinstance(each, Known) and not isinstance(each.value, Turn)]
    return known if len(known) == len(values) else None
