"""Kernels that freeze the variables at a point into one state and thaw them, as `points/cutting/states.py` does.

`marks` is a tuple of the words with which states are written, and of the numbers of the questions that Python answers
about them. `points/tokens.py` says what each one is.
"""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import loops, sets
from zermelo.model.compiled.machine.comparing import index_of, sort
from zermelo.model.compiled.machine.dicts import can_be_hashed, is_dict
from zermelo.model.compiled.machine.instances import is_allowed
from zermelo.model.compiled.machine.layout import ATOM, BOOL, FALSE, LIST, NONE, TRAP, TRUE, TUPLE
from zermelo.model.compiled.machine.questions import ask, ask_pair
from zermelo.model.compiled.machine.sequences import (
    as_tuple,
    can_change,
    copied,
    enlarge,
    extra,
    is_sequence,
    item,
    items,
    joined,
    kind_of,
    length,
    new_box,
    new_sequence,
    new_tuple,
)
from zermelo.model.compiled.machine.texts import occurs_at, spelled
from zermelo.support.native.pointers import copy, get, inlined, put

(_LIST, _SAME, _MAPPING, _SET, _GAPPED, _OBJECT, _FALSE, _TRUE, _NUL, _BY_IDENTITY) = range(10)
(_LOOP_CLASS, _LOOP_CONTAINER, _LOOP_ITEMS) = range(10, 13)
(_TOKEN_OF, _VALUE_OF, _DICT_TOKENS, _DICT_KIND, _KEY_BEFORE, _MEMBER_BEFORE, _SET_STATE) = range(13, 20)
LARGEST = 2**59  # a number of this size or more has a token
_DEEPEST = 40
_TWICE = 1 + at.MOST_MET  # from the count of what has been met, to whether each has been met twice


@inlined
def _asked(m: int, marks: int, question: int, a: int, b: int) -> int:
    """Python's answer for two values, or for one if `b` is TRAP."""
    put(m, at.PAIR, a)
    put(m, at.PAIR + 1, b)
    return ask(m, item(marks, question) >> 3, m + 8 * at.PAIR, 1 + (b != TRAP))


@inlined
def _meet(m: int, value: int) -> bool:
    """Note that a value which can change has been met in this state, if there is room to."""
    count = get(m, at.MET)
    if count == at.MOST_MET or value == TRAP:
        return False
    put(m, at.MET + 1 + count, value)
    put(m, at.MET + _TWICE + count, 0)
    put(m, at.MET, count + 1)
    return True


@inlined
def _number_met(m: int, value: int) -> int:
    """Which of the values met so far this one is, or else -1."""
    number = get(m, at.MET) - 1
    while number >= 0 and get(m, at.MET + 1 + number) != value:
        number -= 1
    return number


@inlined
def _is_plain_text(m: int, marks: int, value: int) -> bool:
    """Whether a value is a string that no state could take for a token or a mark."""
    characters = spelled(m, value)
    return characters != 0 and (not length(characters) or item(characters, 0) != item(marks, _NUL))


def in_order(m: int, hand: int) -> int:
    """A list, sorted in place, or a sorted tuple, if it holds only whole numbers or only text; or else `hand`."""
    numbers, texts = 0, 0
    for index in range(length(hand) if is_sequence(hand) else 0):
        value = item(hand, index)
        if spelled(m, value):
            texts += 1
        elif value & 7 == ATOM and value != NONE:  # perhaps a long number
            kind = ask_pair(m, at.TYPE_OF, value, NONE)
            whole = TRAP if kind == TRAP else ask_pair(m, at.TYPE_OF_KIND, at.INT << 3, -1 << 3)
            if whole == TRAP:
                return TRAP
            numbers += kind == whole
        else:
            numbers += not value & 7
    if not max(numbers, texts) or max(numbers, texts) < length(hand):
        return hand
    values = copied(m, TUPLE, hand) if hand & 7 == TUPLE else enlarge(m, hand, 0)
    return TRAP if values == TRAP else sort(m, values, values)


def _with_parts(m: int, marks: int, head: int, parts: int, depth: int) -> int:
    """A state with room for `head` items, which are followed by the state of each of `parts`."""
    count = length(parts) if parts != TRAP else 0
    state = new_sequence(m, TUPLE, head + count)
    if state == TRAP or parts == TRAP or depth > _DEEPEST:
        return TRAP
    source, target = items(parts), items(state) + 8 * head
    for index in range(count):
        part = get(source, index)
        if part & 7 or not -LARGEST < part >> 3 < LARGEST:
            part = _frozen(m, marks, part, depth + 1, 0)
            if part == TRAP:
                return TRAP
        put(target, index, part)
    return state


def _marked(m: int, marks: int, head: int, parts: int, depth: int) -> int:
    """A state that has the items of `head`, and then the state of each of `parts`."""
    state = TRAP if head == TRAP else _with_parts(m, marks, length(head), parts, depth)
    if state != TRAP:
        copy(items(head), items(state), length(head))
    return state


def _sorted(m: int, marks: int, question: int, values: int, width: int) -> int:
    """A new tuple, after an insertion sort of its groups of `width` items by Python's order for their first ones."""
    for done in range(1, length(values) // width if values != TRAP else 0):
        place = done * width
        while place:
            before = _asked(m, marks, question, item(values, place), item(values, place - width))
            if before == FALSE:
                break
            if before != TRUE:
                return TRAP
            for index in range(place, place + width):
                moved = item(values, index)
                put(items(values), index, item(values, index - width))
                put(items(values), index - width, moved)
            place -= width
    return values


def _frozen_dict(m: int, marks: int, mapping: int, depth: int, sorts: int) -> int:
    pairs = new_sequence(m, TUPLE, 2 * length(mapping))
    for index in range(length(mapping) if pairs != TRAP else 0):
        put(items(pairs), 2 * index, item(mapping, index))
        put(items(pairs), 2 * index + 1, item(extra(mapping), index))
    pairs = _sorted(m, marks, _KEY_BEFORE, pairs, 2) if sorts else pairs
    head = TRAP if pairs == TRAP else _asked(m, marks, _DICT_TOKENS, kind_of(mapping) << 3, TRAP)
    return _marked(m, marks, head, pairs, depth)


def _frozen_set(m: int, marks: int, members: int, depth: int, sorts: int) -> int:
    texts = 0
    while texts < length(members) and spelled(m, item(members, texts)):
        texts += 1
    if not (sorts or 0 < texts == length(members)):  # its order may be read, and only Python knows it
        return _asked(m, marks, _SET_STATE, members, TRAP)
    in_order = _sorted(m, marks, _MEMBER_BEFORE, copied(m, TUPLE, members), 1)
    return _marked(m, marks, new_tuple(m, 1, item(marks, _SET), NONE, NONE), in_order, depth)


def _frozen_object(m: int, marks: int, value: int, depth: int) -> int:
    kind, parts = extra(value), as_tuple(value)
    if kind_of(value) == at.LOOP:
        kind, parts = item(marks, _LOOP_CLASS), new_sequence(m, TUPLE, 4)
        if parts == TRAP:
            return TRAP
        put(items(parts), 0, item(marks, _LOOP_CONTAINER))
        put(items(parts), 1, extra(value))
        put(items(parts), 2, item(marks, _LOOP_ITEMS))
        put(items(parts), 3, as_tuple(value))
    head = new_tuple(m, 2, item(marks, _OBJECT), _asked(m, marks, _TOKEN_OF, kind, TRAP), NONE)
    return _marked(m, marks, head, parts, depth)


def _frozen(m: int, marks: int, value: int, depth: int, sorts: int) -> int:
    """The state of any value. With `sorts`, a set or a dict loses its order."""
    if value == NONE or _is_plain_text(m, marks, value) or (not value & 7 and -LARGEST < value >> 3 < LARGEST):
        return value
    if value & 7 == BOOL:
        return item(marks, _FALSE + (value >> 3))
    if not can_change(value):
        if not is_sequence(value):
            return _asked(m, marks, _TOKEN_OF, value, TRAP)
        if item(marks, _BY_IDENTITY) == TRUE:  # the machine does not know which constants are one object
            return TRAP
        if value & 7 == TUPLE:
            return _with_parts(m, marks, 0, value, depth)
    number = _number_met(m, value)
    if number >= 0:
        put(m, at.MET + _TWICE + number, 1)
        return new_tuple(m, 2, item(marks, _SAME), number << 3, NONE)
    if not _meet(m, value) or kind_of(value) >= at.KEYS_VIEW:
        return TRAP
    if value & 7 == LIST:
        return _marked(m, marks, new_tuple(m, 1, item(marks, _LIST), NONE, NONE), value, depth)
    if kind_of(value) == at.SET:
        return _frozen_set(m, marks, value, depth, sorts)
    return _frozen_dict(m, marks, value, depth, sorts) if is_dict(value) else _frozen_object(m, marks, value, depth)


def _state(m: int, marks: int, values: int, unordered: int) -> int:
    """The state of a tuple of values. Sets and dicts at the indices `unordered` are sorted, unless one is met twice."""
    put(m, at.MET, 0)
    if unordered == NONE or not length(unordered):
        return _with_parts(m, marks, 0, values, 0)
    state = copied(m, TUPLE, values)
    for index in range(length(values) if state != TRAP else 0):
        sorts = kind_of(item(values, index)) >= at.SET and index_of(m, unordered, index << 3) >= 0
        put(items(state), index, _frozen(m, marks, item(values, index), 1, sorts))
        if item(state, index) == TRAP:
            return TRAP
    for index in range(length(unordered) if state != TRAP else 0):
        value = item(values, item(unordered, index) >> 3)
        if kind_of(value) >= at.SET and can_change(value) and get(m, at.MET + _TWICE + _number_met(m, value)):
            return _state(m, marks, values, NONE)
    return state


def freeze(m: int, marks: int, values: int, unordered: int) -> int:
    """The state of a tuple of values. A loop is only its items, unless another value leads to what it goes through."""
    index = 0
    while index < length(values) and kind_of(item(values, index)) != at.LOOP:
        index += 1
    if index == length(values):
        return _state(m, marks, values, unordered)
    kept = copied(m, TUPLE, values)
    for index in range(length(values) if kept != TRAP else 0):
        if kind_of(item(values, index)) == at.LOOP:
            put(items(kept), index, loops.checked(m, item(values, index)))
            if item(kept, index) == TRAP:
                return TRAP
    if kept == TRAP or _state(m, marks, kept, NONE) == TRAP:
        return TRAP
    for index in range(length(values)):
        if kind_of(item(values, index)) == at.LOOP and _number_met(m, extra(item(values, index))) >= 0:
            put(items(kept), index, item(values, index))
    return _state(m, marks, kept, unordered)


@inlined
def _is_text(word: int, text: int) -> bool:
    """Whether `word` is the string `text`. A string is one atom or else always a box."""
    if kind_of(text) == at.TEXT == kind_of(word):
        return length(word) == length(text) and occurs_at(word, text, 0)
    return word == text


def _filled(m: int, marks: int, value: int, source: int, depth: int) -> int:
    """A new sequence or box, once each of its items has been thawed from the address `source`."""
    if value == TRAP or depth > _DEEPEST:
        return TRAP
    target = items(value)
    for index in range(length(value)):
        part = get(source, index)
        if part & 7:
            part = _thawed(m, marks, part, depth + 1)
            if part == TRAP:
                return TRAP
        put(target, index, part)
    return value


def _thawed_dict(m: int, marks: int, state: int, depth: int) -> int:
    kind, count = _asked(m, marks, _DICT_KIND, item(state, 1), item(state, 2)), length(state) - 3 >> 1
    made = TRAP if kind == TRAP else new_box(m, kind >> 3, new_sequence(m, LIST, count), new_sequence(m, LIST, count))
    if not _meet(m, made):
        return TRAP
    pairs = _filled(m, marks, new_sequence(m, TUPLE, 2 * count), items(state) + 24, depth)
    if pairs == TRAP:
        return TRAP
    for index in range(count):
        if item(pairs, 2 * index) & 7 > ATOM and not can_be_hashed(m, item(pairs, 2 * index)):
            return TRAP
        put(items(made), index, item(pairs, 2 * index))
        put(items(extra(made)), index, item(pairs, 2 * index + 1))
    return made


def _thawed_set(m: int, marks: int, state: int, has_gaps: int, depth: int) -> int:
    """A set that is built as `filled` in `points/cutting/layouts.py` builds it."""
    gaps, met = item(state, 1) if has_gaps else new_sequence(m, TUPLE, 0), get(m, at.MET)
    added = new_sequence(m, TUPLE, length(state) - 1 - has_gaps)
    if _filled(m, marks, added, items(state) + 8 + 8 * has_gaps, depth) == TRAP or gaps == TRAP:
        return TRAP
    added = joined(m, TUPLE, gaps, added)
    made = TRAP if added == TRAP else sets.built(m, at.SET, added)
    if made == NONE or get(m, at.MET) != met or not _meet(m, made):
        return TRAP
    for index in range(length(gaps)):
        if sets.change(m, made, at.DISCARDED, item(gaps, index)) == TRAP:
            return TRAP
    return made


def _thawed_object(m: int, marks: int, state: int, depth: int) -> int:
    kind = _asked(m, marks, _VALUE_OF, item(state, 1), TRAP)
    made = new_box(m, at.INSTANCE, new_sequence(m, LIST, length(state) - 2), kind)
    if not _meet(m, made) or _filled(m, marks, made, items(state) + 16, depth) == TRAP:
        return TRAP
    if kind != item(marks, _LOOP_CLASS):
        return made if is_allowed(m, made) else TRAP
    loop = loops.over(m, item(made, 1), item(made, 3))
    if loop != TRAP:
        copy(loop & -8, made & -8, at.BOX_WORDS)
    return TRAP if loop == TRAP else made


def _thawed(m: int, marks: int, state: int, depth: int) -> int:
    """A new value like the one that was frozen."""
    if state & 7 != TUPLE:
        if not state & 7 or state == NONE or _is_plain_text(m, marks, state):
            return state
        if state == item(marks, _FALSE) or state == item(marks, _TRUE):
            return TRUE if state == item(marks, _TRUE) else FALSE
        return _asked(m, marks, _VALUE_OF, state, TRAP)
    mark = _LIST if length(state) and spelled(m, item(state, 0)) else _FALSE
    while mark < _FALSE and not _is_text(item(state, 0), item(marks, mark)):
        mark += 1
    if mark == _FALSE:
        return _filled(m, marks, new_sequence(m, TUPLE, length(state)), items(state), depth)
    if mark == _LIST:
        made = new_sequence(m, LIST, length(state) - 1)
        return _filled(m, marks, made, items(state) + 8, depth) if _meet(m, made) else TRAP
    if mark == _SAME:
        return get(m, at.MET + 1 + (item(state, 1) >> 3))
    if mark == _MAPPING:
        return _thawed_dict(m, marks, state, depth)
    if mark == _OBJECT:
        return _thawed_object(m, marks, state, depth)
    return _thawed_set(m, marks, state, mark == _GAPPED, depth)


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
