"""Kernels that freeze the variables at a point into one state and thaw them, as `points/cutting/states.py` does.

`marks` is a tuple of the words that stand for a list, for one met before, for False and for True, and then the numbers
by which Python is asked for the token of any other value and for the value of a token.
"""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.layout import BOOL, LIST, NONE, TRAP, TUPLE
from zermelo.model.compiled.machine.questions import ask
from zermelo.model.compiled.machine.sequences import is_sequence, item, items, kind_of, length, new_sequence, new_tuple
from zermelo.model.compiled.machine.texts import occurs_at
from zermelo.support.native.pointers import get, inlined, put

(_LIST, _SAME, _FALSE, _TRUE, _TOKEN_OF, _VALUE_OF) = range(6)
LARGEST = 2**59  # a number of this size or more has a token
_DEEPEST = 40


@inlined
def _asked(m: int, marks: int, question: int, value: int) -> int:
    put(m, at.PAIR, value)
    return ask(m, item(marks, question) >> 3, m + 8 * at.PAIR, 1)


@inlined
def _meet(m: int, values: int) -> bool:
    """Note that a list has been met in this state, if there is room to."""
    count = get(m, at.MET)
    if count == at.MOST_MET:
        return False
    put(m, at.MET + 1 + count, values)
    put(m, at.MET, count + 1)
    return True


def _frozen(m: int, marks: int, value: int, depth: int) -> int:
    """The state of a tuple or list."""
    is_list = value & 7 == LIST
    if is_list:
        for number in range(get(m, at.MET)):
            if get(m, at.MET + 1 + number) == value:
                return new_tuple(m, 2, item(marks, _SAME), number << 3, NONE)
    state = new_sequence(m, TUPLE, length(value) + is_list)
    if state == TRAP or depth > _DEEPEST or (is_list and not _meet(m, value)):
        return TRAP
    if is_list:
        put(items(state), 0, item(marks, _LIST))
    for index in range(length(value)):
        part = item(value, index)
        if part & 7 or not -LARGEST < part >> 3 < LARGEST:
            if is_sequence(part):
                part = _frozen(m, marks, part, depth + 1)
            elif part != NONE:
                part = item(marks, _FALSE + (part >> 3)) if part & 7 == BOOL else _asked(m, marks, _TOKEN_OF, part)
            if part == TRAP:
                return TRAP
        put(items(state), index + is_list, part)
    return state


@inlined
def _is_text(word: int, text: int) -> bool:
    """Whether `word` is the string `text`. A string is one atom or else always a box."""
    if kind_of(text) == at.TEXT == kind_of(word):
        return length(word) == length(text) and occurs_at(word, text, 0)
    return word == text


def _thawed(m: int, marks: int, state: int, depth: int) -> int:
    """A new tuple or list like the one that was frozen."""
    mark = item(state, 0) if length(state) else NONE
    if _is_text(mark, item(marks, _SAME)):
        return get(m, at.MET + 1 + (item(state, 1) >> 3))
    is_list = _is_text(mark, item(marks, _LIST))
    value = new_sequence(m, LIST if is_list else TUPLE, length(state) - is_list)
    if value == TRAP or depth > _DEEPEST or (is_list and not _meet(m, value)):
        return TRAP
    for index in range(length(value)):
        part = item(state, index + is_list)
        if part & 7 and part != NONE:
            part = _thawed(m, marks, part, depth + 1) if is_sequence(part) else _asked(m, marks, _VALUE_OF, part)
            if part == TRAP:
                return TRAP
        put(items(value), index, part)
    return value


def freeze(m: int, marks: int, values: int) -> int:
    """The state of a tuple of values."""
    put(m, at.MET, 0)
    return _frozen(m, marks, values, 0)


def thaw(m: int, marks: int, state: int) -> int:
    """The values of a point's state. If none can change, they serve every way on from that point."""
    if get(m, at.THAWED) != NONE:
        return get(m, at.THAWED)
    put(m, at.MET, 0)
    values = _thawed(m, marks, state, 0)
    if values != TRAP and not get(m, at.MET):
        put(m, at.THAWED, values)
        put(m, at.AFTER_START, get(m, at.TOP))
    return values
