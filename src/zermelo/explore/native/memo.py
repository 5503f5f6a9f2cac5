"""Python's answers to what the machine cannot work out itself, remembered by their arguments.

Floats, fractions, strings and dicts thus behave exactly as they do in Python, because Python computes with them.
"""

import operator
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.explore.native import layout as at
from zermelo.explore.native.heap import Heap
from zermelo.support.kernel import Array

_ARITHMETIC = ("add", "sub", "mul", "floordiv", "mod", "and_", "or_", "xor", "lshift", "rshift", "pow", "truediv")


class OnlyInPython(Exception):
    """An answer that cannot be remembered, so that the whole step must be run as Python."""


def _in_place(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(a: Any, b: Any) -> Any:
        if not isinstance(a, int | float | str | tuple | frozenset | Fraction | Decimal):
            raise OnlyInPython
        return function(a, b)

    return apply


def _sorts_before(a: Any, b: Any) -> bool:
    if _holds(a, lambda each: not isinstance(each, int | float | str | tuple | list | Fraction | Decimal)):
        raise OnlyInPython  # without a total order, the result would depend on the algorithm
    return a < b


def _as_sequence(value: Any, _: Any) -> tuple[Any, ...]:
    if isinstance(value, Iterator) or len(value) > 1 << 20:
        raise OnlyInPython
    return tuple(value)


_PLAIN = [getattr(operator, name) for name in _ARITHMETIC]
# In the order of `layout`.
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
]


class Memo:
    """An open-addressed table that the kernels read and Python fills."""

    def __init__(self, registers: Array, heap: Heap, label_of_leaf: Callable[..., int]) -> None:
        self._registers, self._heap = registers, heap
        self._functions = [*OPERATIONS, label_of_leaf]
        self._numbers: dict[Any, int] = {}
        self._entries: list[tuple[int, int]] = []
        self._rebuild(1 << 10)

    def __len__(self) -> int:
        return len(self._entries)

    def number(self, key: Any, function: Callable[..., Any]) -> int:
        """The number to ask a function by. Functions with the same key share their answers."""
        if key not in self._numbers:
            self._numbers[key] = len(self._functions)
            self._functions.append(function)
        return self._numbers[key]

    def answer(self) -> None:
        """Answer the question that the machine has left."""
        registers = self._registers
        words = registers[at.QUESTION : at.QUESTION + registers[at.MISSED_LENGTH]].tolist()
        entry = int(registers[at.MISSED_HASH]), self._heap.place([self._result(words), len(words), *words])
        self._entries.append(entry)
        self._insert(*entry)
        if 2 * len(self._entries) > len(self._table):
            self._rebuild(4 * len(self._table))
        registers[at.MISSED] = 0

    def _result(self, words: list[int]) -> int:
        lists: list[list[Any]] = []
        following = iter(words[1:])
        try:
            result = self._functions[words[0]](*[self._heap.decode_flat(word, following, lists) for word in following])
            # A copy of a list that the rules hold would not follow its changes.
            if isinstance(result, Iterator) or (
                lists and _holds(result, lambda each: any(each is one for one in lists))
            ):
                return at.TRAP
            return self._heap.encode(result)
        except Exception:
            return at.TRAP  # Python meets the same exception when it redoes the step, and reports it there

    def _rebuild(self, slots: int) -> None:
        self._table = np.zeros(slots, np.int64)
        self._registers[at.MEMO], self._registers[at.MEMO_MASK] = self._table.ctypes.data, slots - 1
        for entry in self._entries:
            self._insert(*entry)

    def _insert(self, slot: int, address: int) -> None:
        while self._table[slot % len(self._table)]:
            slot += 1
        self._table[slot % len(self._table)] = address


def _holds(value: Any, test: Callable[[Any], bool]) -> bool:
    """Whether a value, or anything in it, passes a test."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else ()
    return test(value) or any(_holds(part, test) for part in parts)
