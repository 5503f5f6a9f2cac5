"""Python's answers to what the machine cannot work out itself, remembered by their arguments.

Floats and other objects thus behave exactly as they do in Python, because Python computes with them.
"""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.graph.keys import is_generated
from zermelo.model.compiled.machine import classes, recipes, records
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.heap import Heap
from zermelo.model.obstacles import OnlyInPython
from zermelo.support.kernel import Array

_ARITHMETIC = ("add", "sub", "mul", "floordiv", "mod", "and_", "or_", "xor", "lshift", "rshift", "pow", "truediv")


def _in_place(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(a: Any, b: Any) -> Any:
        is_record = records.fields_of(type(a)) and not hasattr(a, f"__i{function.__name__.strip('_')}__")
        if not (is_record or isinstance(a, int | float | str | tuple | frozenset | Fraction | Decimal)):
            raise OnlyInPython
        return function(a, b)

    return apply


def _sorts_before(a: Any, b: Any) -> bool:
    kinds = int | float | str | tuple | list | Fraction | Decimal
    if _holds(a, lambda each: not (isinstance(each, kinds) or is_generated(type(each).__lt__))):
        raise OnlyInPython  # without a total order, the result would depend on the algorithm
    return a < b


def _as_sequence(value: Any, _: Any) -> tuple[Any, ...]:
    if isinstance(value, Iterator) or len(value) > 1 << 20:
        raise OnlyInPython
    return tuple(value)


def _field_index(kind: type, name: str) -> int | None:
    names = records.fields_of(kind) or ()
    return names.index(name) if name in names else None


_TYPES = {at.INT: int, at.BOOL: bool, at.TUPLE: tuple, at.LIST: list}
_VIEWS: Any = type({}.keys()), type({}.values()), type({}.items())
_KINDS: Any = str, Fraction, float, None, None, frozenset, set, dict, Counter, *[defaultdict] * 3, *_VIEWS
_PLAIN = [getattr(operator, name) for name in _ARITHMETIC]
# The operations, in the order in which layout.py numbers them.
OPERATIONS: list[Callable[..., Any]] = [
    *_PLAIN,
    *map(_in_place, _PLAIN),
    *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge, _sorts_before, operator.getitem),
    lambda values, bounds: values[slice(*bounds)],
    lambda value, _: len(value),
    lambda value, _: bool(value),
    _as_sequence,
    lambda value, _: value.bit_count(),
    lambda value, _: value.bit_length(),
    operator.contains,
    lambda value, _: hash(value) is not None,
    getattr,
    _field_index,
    lambda value, _: type(value),
    lambda tag, kind: _KINDS[kind] if tag == at.BOX else _TYPES[tag],
    Fraction,
    lambda source, kind: _KINDS[kind](source),
    *(classes.may_hold, classes.shared_attribute, classes.compared_fields, classes.truth_of_instances),
]


class Question(NamedTuple):
    """A call that Python has made for the machine."""

    number: int
    name: str  # of the function that the rules call, if they call one
    values: tuple[Any, ...]  # its arguments and its result

    def subject(self) -> str:
        """What the call needed Python for, as a plural for a user."""
        if self.number == at.LABEL_OF_LEAF:
            return "scores, counts or chances"
        if self.name:
            return f"calls of {self.name}()"
        for kind, words in (float, "floats"), (Fraction, "fractions"), (Decimal, "decimals"), (str, "strings"):
            if _holds(self.values, lambda each: isinstance(each, kind)):  # noqa: B023
                return words
        if _holds(self.values, lambda each: isinstance(each, int) and abs(each) > 10**17):
            return "whole numbers of more than 17 digits"
        return "values"


class Memo:
    """An open-addressed table of questions, each a function with its arguments, and of Python's answers to them."""

    def __init__(self, registers: Array, heap: Heap, label_of_leaf: Callable[..., int]) -> None:
        self._registers, self._heap = registers, heap
        self._functions = [*OPERATIONS, lambda *_: heap.close_vocabulary(), label_of_leaf]
        self._numbers: dict[Any, int] = {}
        self.blind = {at.LABEL_OF_LEAF, at.TYPE_OF_KIND, at.HASHES}  # the functions that treat True just as they do 1
        self._entries: list[tuple[int, int]] = []
        self._retired: list[Array] = []  # tables that another thread may still be reading
        self.constants = self.credits = 0  # how many words of the areas CONSTANTS and CREDITS the rules use
        self.names: dict[int, str] = {}  # by number, of the functions that the rules call by name
        self.last: Question | None = None  # the latest that was answered
        self._rebuild(1 << 10)

    def __len__(self) -> int:
        return len(self._entries)

    def number(self, key: Any, function: Callable[..., Any]) -> int:
        """The number to ask a function by. Functions with the same key share their answers."""
        if key not in self._numbers:
            self._numbers[key] = len(self._functions)
            self._functions.append(function)
            named = key[0] if isinstance(key, tuple) and key else key
            is_ours = (getattr(named, "__module__", None) or "").startswith(("zermelo.model", "zermelo.rules"))
            if not is_ours and (name := getattr(named, "__name__", "")).isidentifier():
                self.names[self._numbers[key]] = name
        return self._numbers[key]

    def may_see_booleans(self) -> bool:
        """Whether a question is waiting whose answer could differ between 0 and False, or 1 and True."""
        registers = self._registers
        number, *words = registers[at.QUESTION : at.QUESTION + registers[at.MISSED_LENGTH] + 1].tolist()
        if not registers[at.MISSED] or number in self.blind:
            return False
        return any(word | 1 in (at.FALSE, at.TRUE) for word in words[:-1])

    def answer(self, field_set: recipes.FieldSet, registers: Array) -> None:
        """Answer the question that a machine has left in its registers."""
        words = registers[at.QUESTION : at.QUESTION + registers[at.MISSED_LENGTH]].tolist()
        entry = int(registers[at.MISSED_HASH]), self._heap.place([self._result(words, field_set), len(words), *words])
        self._entries.append(entry)
        if 2 * len(self._entries) > len(self._table):
            self._rebuild(4 * len(self._table))
        elif self._strings != self._strings_now():
            self._rebuild(len(self._table))  # a thread that still has the old spellings must not meet this answer
        else:
            self._insert(*entry)
        registers[at.MISSED] = 0

    def _result(self, words: list[int], field_set: recipes.FieldSet) -> int:
        copies: list[Any] = []
        try:
            arguments = list(recipes.read(iter(words[1:]), self._heap, field_set, copies))
            result = self._functions[words[0]](*arguments)
            self.last = Question(words[0], self.names.get(words[0], ""), (*arguments, result))
            # A copy of a list, set or dict that the rules hold would not follow its changes.
            held = set(map(id, copies))
            if isinstance(result, Iterator) or (
                held and _holds(result, lambda each: id(each) in held or isinstance(each, _VIEWS))
            ):
                return at.TRAP
            return self._heap.encode(result)
        except Exception:
            return at.TRAP  # Python meets the same exception when it redoes the step, and reports it there

    def _strings_now(self) -> tuple[int, int]:
        return self._registers.item(at.SPELLINGS), self._registers.item(at.VOCABULARY)

    def _rebuild(self, slots: int) -> None:
        self._table, self._strings = np.zeros(slots, np.int64), self._strings_now()
        self._retired.append(self._table)
        self._registers[at.MEMO], self._registers[at.MEMO_MASK] = self._table.ctypes.data, slots - 1
        for entry in self._entries:
            self._insert(*entry)

    def _insert(self, slot: int, address: int) -> None:
        while self._table[slot % len(self._table)]:
            slot += 1
        self._table[slot % len(self._table)] = address


def _holds(value: Any, test: Callable[[Any], bool]) -> bool:
    """Whether a value, or anything in it, passes a test."""
    if isinstance(value, int | float | str):
        return test(value)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else None
    parts = records.parts_of(value) or () if parts is None else parts
    return test(value) or any(_holds(part, test) for part in parts)
