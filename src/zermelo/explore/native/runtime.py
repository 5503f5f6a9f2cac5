"""What compiled rules call for all but the quickest operations.

Whole numbers, tuples and lists are handled here. Anything else is a question to Python, whose answers are remembered.
`m` is the machine's address. A result of TRAP abandons the run, so nothing needs undoing.
"""

from zermelo.explore.native import layout as at
from zermelo.explore.native.layout import ATOM, FALSE, LIST, NONE, TRAP, TRUE, TUPLE
from zermelo.explore.native.pointers import bit_length, count_bits, get, inlined, inner, mix, put, shift_right
from zermelo.rules.turn import MAX_EVENTS
from zermelo.support.numba_cache import c_function


@inlined
def is_sequence(value: int) -> bool:
    """Whether a value is a tuple or a list."""
    return value & 6 == 4


@inlined
def length(sequence: int) -> int:
    """How many items a tuple or list has."""
    return get(sequence & -8, 0)


@inlined
def items(sequence: int) -> int:
    """The address of its items."""
    return get(sequence & -8, 1)


@inlined
def new_sequence(m: int, tag: int, count: int) -> int:
    """A tuple or list with its items still to be filled in."""
    top = get(m, at.TOP)
    if count + 3 > (get(m, at.LIMIT) - top) >> 3:
        return TRAP
    put(m, at.TOP, top + 8 * (count + 3))
    put(top, 0, count)
    put(top, 1, top + 24)
    put(top, 2, count)
    return top | tag


@inner
def ask(m: int, function: int, arguments: int, count: int) -> int:
    """Python's answer for a function of the values at `arguments`. If it has none yet, the question is left for it."""
    put(m, at.QUESTION, function)
    size, depth, index, hashed = 1, 0, 0, mix(0, function)
    while index < count or depth:
        if index == count:
            depth -= 1
            frame = m + 8 * (at.STACK + 3 * depth)
            arguments, index, count = get(frame, 0), get(frame, 1), get(frame, 2)
            continue
        word = get(arguments, index)
        index += 1
        if size == at.MAX_WORDS or depth == at.MAX_NESTING:
            return TRAP
        if is_sequence(word):
            frame = m + 8 * (at.STACK + 3 * depth)
            put(frame, 0, arguments)
            put(frame, 1, index)
            put(frame, 2, count)
            depth, arguments, index, count = depth + 1, items(word), 0, length(word)
            word = count << 3 | word & 7
        put(m, at.QUESTION + size, word)
        size, hashed = size + 1, mix(hashed, word)
    hashed = shift_right(hashed, 32)
    slot = hashed & get(m, at.MEMO_MASK)
    while get(get(m, at.MEMO), slot):
        entry = get(get(m, at.MEMO), slot)  # [answer, size, words...]
        same = 0
        while get(entry, 1) == size and same < size and get(entry, 2 + same) == get(m, at.QUESTION + same):
            same += 1
        if same == size:
            return get(entry, 0)
        slot = (slot + 1) & get(m, at.MEMO_MASK)
    put(m, at.MISSED, 1)
    put(m, at.MISSED_HASH, hashed)
    put(m, at.MISSED_LENGTH, size)
    return TRAP


@inner
def _ask_pair(m: int, operation: int, a: int, b: int) -> int:
    put(m, at.PAIR, a)
    put(m, at.PAIR + 1, b)
    return ask(m, operation, m + 8 * at.PAIR, 2)


@inner
def _compare(m: int, operation: int, a: int, b: int) -> int:
    """A comparison, which for sequences is that of their first items to differ."""
    x, y, depth, difference = a, b, 0, 0
    while True:
        if (x | y) & 6 == 0:
            difference = (x >> 3) - (y >> 3)
        elif is_sequence(x) and x & 7 == y & 7 and depth < at.MAX_NESTING:
            frame = m + 8 * (at.STACK + 3 * depth)
            put(frame, 0, x)
            put(frame, 1, y)
            put(frame, 2, 0)
            depth += 1
        elif x & 7 == at.OBJECT or y & 7 == at.OBJECT or x & 7 > LIST or y & 7 > LIST or depth == at.MAX_NESTING:
            return _ask_pair(m, operation, a, b)
        elif x != y or not depth:
            if operation > at.NE:
                return _ask_pair(m, operation, x, y)
            difference = x - y
        while depth and not difference:
            frame = m + 8 * (at.STACK + 3 * (depth - 1))
            left, right, index = get(frame, 0), get(frame, 1), get(frame, 2)
            if index < min(length(left), length(right)):
                x, y = get(items(left), index), get(items(right), index)
                put(frame, 2, index + 1)
                break
            depth, difference = depth - 1, length(left) - length(right)
        if difference or not depth:
            break
    # For each comparison in order, three bits say whether it holds of less, equal and greater.
    holds = 0b001_110_100_011_001_101_010 >> 3 * (operation - at.EQ) >> (difference >= 0) + (difference > 0)
    return TRUE if holds & 1 else FALSE


@inlined
def _copy(source: int, destination: int, count: int) -> None:
    for index in range(count):
        put(destination, index, get(source, index))


@inner
def _enlarge(m: int, values: int, room: int) -> int:
    """Make room for at least so many items in a list that may change."""
    if values & 7 != LIST or get(values & -8, 2) < 0:
        return TRAP
    if room > get(values & -8, 2):
        larger = new_sequence(m, LIST, 2 * room)
        if larger == TRAP:
            return TRAP
        _copy(items(values), items(larger), length(values))
        put(values & -8, 1, items(larger))
        put(values & -8, 2, 2 * room)
    return values


@inner
def _arithmetic(m: int, operation: int, a: int, b: int) -> int:
    plain = operation % at.IN_PLACE
    if operation != plain and a & 7 == LIST:
        if plain != at.ADD or not is_sequence(b) or _enlarge(m, a, length(a) + length(b)) == TRAP:
            return TRAP
        _copy(items(b), items(a) + 8 * length(a), length(b))
        put(a & -8, 0, length(a) + length(b))
        return a
    if plain == at.ADD and is_sequence(a) and a & 7 == b & 7:
        joined = new_sequence(m, a & 7, length(a) + length(b))
        if joined != TRAP:
            _copy(items(a), items(joined), length(a))
            _copy(items(b), items(joined) + 8 * length(a), length(b))
        return joined
    if plain == at.MUL and is_sequence(b):
        a, b = b, a
        if b & 6:
            return TRAP
    if plain == at.MUL and is_sequence(a) and not b & 6 and b >> 3 < 1 << 24:
        repeated = new_sequence(m, a & 7, length(a) * max(0, b >> 3))
        for copy in range(b >> 3 if repeated != TRAP else 0):
            _copy(items(a), items(repeated) + 8 * copy * length(a), length(a))
        return repeated
    if plain == at.POW and not (a | b) & 6 and 0 <= b >> 3 <= 60 and bit_length(abs(a >> 3)) * (b >> 3) <= 60:
        power = 8
        for _ in range(b >> 3):
            power *= a >> 3
        return power
    return _ask_pair(m, operation, a, b)


@inlined
def _clipped(bound: int, default: int, size: int, step: int) -> int:
    if bound == NONE:
        return default
    index = (bound >> 3) + size if bound < 0 else bound >> 3
    return max(0, min(index, size)) if step > 0 else max(-1, min(index, size - 1))


@inner
def _slice(m: int, values: int, bounds: int) -> int:
    start, stop, stride = get(items(bounds), 0), get(items(bounds), 1), get(items(bounds), 2)
    whole = (start == NONE or not start & 6) and (stop == NONE or not stop & 6) and (stride == NONE or not stride & 6)
    step = 1 if stride == NONE else stride >> 3
    if not (is_sequence(values) and whole and step):
        return _ask_pair(m, at.SLICE, values, bounds)
    size = length(values)
    start = _clipped(start, 0 if step > 0 else size - 1, size, step)
    stop = _clipped(stop, size if step > 0 else -1, size, step)
    part = new_sequence(m, values & 7, max(0, stop - start if step == 1 else -((start - stop) // step)))
    for index in range(length(part) if part != TRAP else 0):
        put(items(part), index, get(items(values), start + index * step))
    return part


@inner
def _sort(m: int, values: int, keys: int) -> int:
    """A stable insertion sort of two new lists, which may be the same one."""
    if length(values) > 2_000:
        return TRAP
    for done in range(1, length(values)):
        value, key, place = get(items(values), done), get(items(keys), done), done
        while place:
            before = _compare(m, at.SORTS_BEFORE, key, get(items(keys), place - 1))
            if before == FALSE:
                break
            if before != TRUE:
                return TRAP
            put(items(values), place, get(items(values), place - 1))
            put(items(keys), place, get(items(keys), place - 1))
            place -= 1
        put(items(values), place, value)
        put(items(keys), place, key)
    return values


@inner
def _is_plain(m: int, values: int) -> bool:
    """Whether a tuple holds only whole numbers, atoms and tuples of those, and so can be hashed."""
    put(m, at.QUESTION, values)
    waiting = 1
    while waiting:
        waiting -= 1
        values = get(m, at.QUESTION + waiting)
        for index in range(length(values)):
            item = get(items(values), index)
            if item & 7 == TUPLE and waiting < at.MAX_WORDS:
                put(m, at.QUESTION + waiting, item)
                waiting += 1
            elif item & 7 > ATOM:
                return False
    return True


@inner
def _rare(m: int, operation: int, a: int, b: int) -> int:
    if operation < at.EQ:
        return _arithmetic(m, operation, a, b)
    if operation <= at.SORTS_BEFORE:
        return _compare(m, operation, a, b)
    if operation == at.ASK:
        return ask(m, a >> 3, items(b), length(b))
    if operation == at.SLICE:
        return _slice(m, a, b)
    if operation == at.SORT:
        return _sort(m, a, b)
    if operation == at.ENLARGE:
        return _enlarge(m, a, b >> 3)
    if operation == at.IS_PLAIN:
        return TRUE if _is_plain(m, a) else FALSE
    if operation == at.DROP_LAST:
        put(a & -8, 0, length(a) - 1)
        return NONE
    return _ask_pair(m, operation, a, b)


@c_function("layout", "pointers")
def service(m: int, operation: int, a: int, b: int, c: int) -> int:
    """Do one operation of `layout` on up to three values."""
    if operation == at.EVENT:  # of `a` ways, for seat `b`, with labels `c`; gives the way that this run takes
        depth = get(m, at.DEPTH)
        if depth == MAX_EVENTS:
            return TRAP
        event = m + 8 * (at.EVENTS + at.EVENT_WORDS * depth)
        put(event, at.ARITY, a >> 3)
        put(event, at.SEAT, b >> 3)
        put(event, at.LABELS, c)
        put(m, at.DEPTH, depth + 1)
        return get(event, at.TAKEN) << 3
    if operation == at.FINISH:  # by verb `a` for seat `b`, at position `c`
        if get(m, at.ENDING) >= 0:
            return TRAP
        put(m, at.ENDING, b & -8 | a >> 3)
        put(m, at.POSITION, c)
        return at.ENDED
    if operation == at.NOTE:
        logged = get(m, at.LOGGED)
        if logged + 2 > at.MAX_WORDS:
            return TRAP
        put(m, at.LOG + 2 + logged, a)
        put(m, at.LOG + 3 + logged, b)
        put(m, at.LOGGED, logged + 2)
        return NONE
    if operation == at.WHO:
        return get(m, at.PLAYER) << 3
    if operation == at.TRUTH and a & 7 == ATOM:
        return a & 8 | at.BOOL
    if operation == at.TRUTH and is_sequence(a):
        return TRUE if length(a) else FALSE
    if operation == at.BIT_COUNT and not a & 6:
        return count_bits(abs(a >> 3)) << 3
    if operation == at.BIT_LENGTH and not a & 6:
        return bit_length(abs(a >> 3)) << 3
    return _rare(m, operation, a, b)
