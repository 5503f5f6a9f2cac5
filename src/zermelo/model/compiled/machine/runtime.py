"""What compiled rules call for all but the quickest operations.

Whatever the kernels do not handle is a question to Python, whose answers are remembered. `m` is the machine's address.
A result of TRAP abandons the run, so nothing needs undoing.
"""

from zermelo.model.compiled.machine import (
    comparing,
    dicts,
    fields,
    instances,
    loops,
    questions,
    ratios,
    sequences,
    sets,
    states,
    texts,
)
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.comparing import is_plain, is_set
from zermelo.model.compiled.machine.dicts import is_dict
from zermelo.model.compiled.machine.layout import ATOM, FALSE, LIST, NONE, TRAP, TRUE, TUPLE
from zermelo.model.compiled.machine.questions import ask_pair
from zermelo.model.compiled.machine.sequences import as_tuple, extra, is_sequence, item, items, kind_of, length
from zermelo.model.compiled.machine.texts import spelled, text_of
from zermelo.support.native.pointers import bit_length, copy, count_bits, get, inlined, put


@inlined
def _indexed(m: int, value: int) -> int:
    """A sequence, a named tuple or a string as a sequence; or else 0."""
    return value if is_sequence(value) else as_tuple(value) if kind_of(value) == at.NAMED else spelled(m, value)


def _arithmetic(m: int, operation: int, a: int, b: int) -> int:
    plain = operation % at.IN_PLACE
    if operation != plain and a & 7 == LIST:
        if plain != at.ADD or not is_sequence(b) or sequences.enlarge(m, a, length(a) + length(b)) == TRAP:
            return TRAP
        copy(items(b), items(a) + 8 * length(a), length(b))
        put(a & -8, 0, length(a) + length(b))
        return a
    if plain == at.ADD and is_sequence(a) and a & 7 == b & 7:
        return sequences.joined(m, a & 7, a, b)
    if plain == at.MUL and not (a & 6 and b & 6):
        values, times = b if b & 6 else a, (a if b & 6 else b) >> 3
        if is_sequence(values):
            return sequences.repeated(m, values, times)
        if spelled(m, values):
            return text_of(m, sequences.repeated(m, spelled(m, values), times))
    if is_set(a) and is_set(b) and (plain == at.SUB or at.AND <= plain <= at.XOR):
        return sets.combined(m, operation, a, b)
    if plain == at.POW and not (a | b) & 6 and 0 <= b >> 3 <= 60 and bit_length(abs(a >> 3)) * (b >> 3) <= 60:
        power = 8
        for _ in range(b >> 3):
            power *= a >> 3
        return power
    result = ratios.arithmetic(m, plain, a, b) if ratios.is_ratio(a) and ratios.is_ratio(b) else NONE
    if plain == at.SUB and a == 1 << 3 and kind_of(b) == at.QUOTIENT:
        result = ratios.rest_of(m, b)
    if kind_of(a) == at.COUNTER == kind_of(b) and plain <= at.SUB:
        result = dicts.combined(m, operation, a, b)
    return ask_pair(m, operation, a, b) if result == NONE else result


def _contains(m: int, whole: int, part: int) -> int:
    if is_set(whole) and is_plain(part, 0):
        place = max(-1, comparing.place_in(m, whole, part))
    elif spelled(m, whole) and spelled(m, part):
        place = texts.find(spelled(m, whole), spelled(m, part), 0)
    elif is_dict(whole):
        place = dicts.place_of(m, whole, part)
    elif kind_of(whole) == at.NAMED or kind_of(whole) == at.VALUES_VIEW:
        place = comparing.index_of(m, whole if kind_of(whole) == at.NAMED else extra(extra(whole)), part)
    else:
        return ask_pair(m, at.CONTAINS, whole, part)
    return TRUE if place >= 0 else FALSE if place == -1 else TRAP


def _read_own(m: int, operation: int, a: int, b: int) -> int:
    """An operation on an instance or a loop, about which Python cannot be asked."""
    if kind_of(a) == at.LOOP:
        values = loops.checked(m, a)
        return TRAP if values == TRAP else _read(m, operation, values, b)
    if operation == at.ATTRIBUTE:
        return instances.attribute(m, a, b)
    if operation == at.TRUTH:
        return ask_pair(m, at.TRUTH_OF_INSTANCES, extra(a), NONE)
    return extra(a) if operation == at.TYPE_OF else TRAP


@inlined
def _is_unique(value: int) -> bool:
    """Whether no other word stands for the same object of Python's."""
    return value == NONE or value & 7 == at.BOOL or sequences.can_change(value)


def _read(m: int, operation: int, a: int, b: int) -> int:
    """An operation that Python is asked for, unless the kernels know these operands."""
    if kind_of(a) <= at.INSTANCE:
        return _read_own(m, operation, a, b)
    kind, values, result = kind_of(a), _indexed(m, a), NONE
    if operation == at.GETITEM and values and not b & 6:
        index = (b >> 3) + length(values) if b < 0 else b >> 3
        return item(values, index) if 0 <= index < length(values) else TRAP
    if operation == at.GETITEM and is_dict(a):
        return dicts.get_item(m, a, b)
    if operation == at.CONTAINS:
        return _contains(m, a, b)
    if (operation == at.LENGTH or operation == at.TRUTH) and (values or kind >= at.FROZENSET):
        size = length(values or (extra(a) if kind >= at.KEYS_VIEW else a))
        return size << 3 if operation == at.LENGTH else TRUE if size else FALSE
    if operation == at.SEQUENCE and is_set(a):
        return sets.read(
            m, a, as_tuple(a) if length(a) < 2 or get(m, at.ANY_ORDER) else ask_pair(m, operation, a, NONE)
        )
    if operation == at.SEQUENCE and kind >= at.DICT:
        return dicts.read(m, a, at.KEYS_VIEW) if is_dict(a) else dicts.read(m, extra(a), kind)
    if operation == at.SEQUENCE and values:
        return values
    if operation == at.ATTRIBUTE and at.NAMED <= kind <= at.RECORD:
        index = ask_pair(m, at.FIELD_INDEX, extra(a), b)
        if index != NONE:
            return TRAP if index == TRAP else item(a, index >> 3)
    if operation == at.TYPE_OF and (a & 7 >= TUPLE or not a & 6):
        return extra(a) if at.NAMED <= kind <= at.RECORD else ask_pair(m, at.TYPE_OF_KIND, (a & 7) << 3, kind << 3)
    if operation == at.SLICE and values:
        result = sequences.sliced(m, values, b)
        result = text_of(m, result) if result != NONE and spelled(m, a) else result
    elif operation == at.MAKE_FRACTION and not (a | b) & 6:
        result = ratios.ratio(m, at.FRACTION, a >> 3, b >> 3)
    elif operation == at.MAKE_SET and kind >= at.KEYS_VIEW:
        values = dicts.read(m, extra(a), kind)
        result = TRAP if values == TRAP else sets.built(m, b >> 3, values)
    elif operation == at.MAKE_SET and (values or kind >= at.FROZENSET):
        result = sets.built(m, b >> 3, values or a)
    return ask_pair(m, operation, a, b) if result == NONE else result


def _other(m: int, operation: int, a: int, b: int, c: int) -> int:
    if operation == at.ASK:
        return questions.ask(m, a >> 3, items(b), length(b))
    if operation == at.RECALL:
        return questions.recall(m, a, b)
    if operation == at.KEEP:
        return questions.keep(m, a, b, c)
    if operation == at.SORT:
        return comparing.sort(m, a, b)
    if operation == at.ENLARGE:
        return sequences.enlarge(m, a, b >> 3) if a & 7 == LIST else TRAP
    if operation == at.IS_PLAIN:
        return TRUE if is_plain(a, 0) else FALSE
    if operation == at.TAKE_OUT:
        return sequences.popped(m, a, b)
    if operation == at.NOTE_REPEATS:
        put(m, at.REPEATS, sequences.repeats(a, b >> 3))
        return NONE
    if operation == at.NEW_BOX:
        return sequences.new_box(m, a >> 3, b, c)
    if operation == at.SET_ITEM:
        return dicts.set_item(m, a, b, c)
    if operation == at.DELETE_ITEM:
        return dicts.delete_item(m, a, b)
    if operation == at.GET:
        return dicts.look_up(m, a, b, c)
    if operation == at.CHANGE_SET:
        return sets.change(m, a, b >> 3, c)
    if operation == at.COPY:
        return sequences.duplicate(m, a)
    if operation == at.LISTED:
        return sets.listed(m, a)
    if operation == at.COMBINE:
        return sets.combined(m, c >> 3, a, b) if is_set(a) and is_set(b) else sets.combined_by_method(m, c >> 3, a, b)
    if operation == at.ARE_DISTINCT:  # plain, sorted by a total order if at all, and none only equal to another
        put(m, at.ALIKE, 0)
        is_sorted = sets.sorted_members(m, a) & 7 == LIST and not comparing.holds_a_set(a)
        return TRUE if is_sorted and not get(m, at.ALIKE) else FALSE
    if operation == at.LOSE_RECIPE:  # of a new set
        return sequences.new_box(m, kind_of(a), a, NONE) if is_set(a) and get(a & -8, at.ROOM) >= 0 else TRAP
    if operation == at.RENEW:
        return TRAP if fields.may_share(m, a) else fields.renewed(m, a, 0)
    if operation == at.SET_ATTRIBUTE:
        return instances.set_attribute(m, a, b, c)
    if operation == at.IS_SAME:
        return (TRUE if a == b else FALSE) if _is_unique(a) or _is_unique(b) else TRAP
    if operation == at.SORT_HAND:
        return states.in_order(m, a)
    if operation == at.BEGIN_LOOP:
        return loops.begun(m, a)
    if operation == at.SPELLED:
        return spelled(m, a) or NONE
    if operation == at.JOIN:
        return texts.join(m, a, b)
    if operation == at.FIND_TEXT:
        return texts.find(spelled(m, a), spelled(m, b), c >> 3) << 3
    return ratios.chances(m, a, b >> 3) if get(m, at.READS_WEIGHTS) else NONE


def service(m: int, operation: int, a: int, b: int, c: int) -> int:
    """Do an operation of `layout`, other than a verb, on up to three values."""
    put(m, at.SERVED, get(m, at.SERVED) + 1)
    if operation >= at.FREEZE:
        return states.freeze(m, a, b, c) if operation == at.FREEZE else states.thaw(m, a, b)
    if operation == at.TUPLE_OF:
        return sequences.copied(m, TUPLE, a)
    if operation == at.TRUTH and a & 7 == ATOM:
        return a & 8 | at.BOOL
    if operation == at.TRUTH and is_sequence(a):
        return TRUE if length(a) else FALSE
    if operation == at.BIT_COUNT and not a & 6:
        return count_bits(abs(a >> 3)) << 3
    if operation == at.BIT_LENGTH and not a & 6:
        return bit_length(abs(a >> 3)) << 3
    if (operation == at.ADD or operation == at.IN_PLACE + at.ADD) and spelled(m, a) and spelled(m, b):
        return texts.concatenated(m, spelled(m, a), spelled(m, b))
    if operation < at.EQ:
        return _arithmetic(m, operation, a, b)
    if operation <= at.SORTS_BEFORE:
        return comparing.compare(m, operation, a, b, 0)
    return _read(m, operation, a, b) if operation < at.ASK else _other(m, operation, a, b, c)
