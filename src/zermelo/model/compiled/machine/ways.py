"""Kernels that run the compiled rules along each way through one step, a way being one sequence of its events."""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import packing
from zermelo.model.compiled.machine.fields import renewed
from zermelo.model.compiled.machine.layout import TRAP
from zermelo.model.compiled.machine.questions import ask, forget_if_full
from zermelo.model.compiled.machine.sequences import items
from zermelo.support.native.pointers import call, get, inlined, put, shift_right


@inlined
def event_at(m: int, depth: int) -> int:
    return m + 8 * (at.EVENTS + at.EVENT_WORDS * depth)


@inlined
def leaf_label(m: int, depth: int, inner: int) -> int:
    code = get(m, at.PLAYER) << 20 | get(m, at.ENDING) << 1 | (depth > 0)
    key = ~(max(0, inner) << 32 | code)
    name, amount = (get(m, at.LOG + 2), get(m, at.LOG + 3)) if get(m, at.LOGGED) else (TRAP, 0)
    slot = shift_right((key + (name << 12) + (amount << 24)) * -0x61C8864680B583EB, 64 - at.PLAIN_LABEL_BITS)
    recent = m + 8 * (at.PLAIN_LABELS + 4 * slot)
    is_plain = not (code >> 32 or get(m, at.LOGGED) > 2 or (get(m, at.LOGGED) and (name | amount) & at.TUPLE))
    if is_plain and get(recent, 0) == key and get(recent, 2) == name and get(recent, 3) == amount:
        return get(recent, 1)
    put(m, at.LOG, max(0, inner) << 3)
    put(m, at.LOG + 1, code << 3)
    label = ask(m, at.LABEL_OF_LEAF, m + 8 * at.LOG, 2 + get(m, at.LOGGED))
    if is_plain and label != TRAP:
        put(recent, 0, key)
        put(recent, 1, label)
        put(recent, 2, name)
        put(recent, 3, amount)
    return label


@inlined
def _ends(m: int, rules: int) -> bool:
    """Whether the machine code at `rules` gets through the current way. A failure leaves nothing to undo."""
    put(m, at.TOP, get(m, at.AFTER_START))
    put(m, at.DEPTH, 0)
    put(m, at.LOGGED, 0)
    put(m, at.ENDING, -1)
    put(m, at.CALLS, 0)
    start = renewed(m, get(m, at.START), 0) if get(m, at.HAS_CONTAINERS) else get(m, at.START)
    return start != TRAP and call(rules, m, items(start)) == at.ENDED


def _ends_on_retry(m: int) -> bool:
    if get(m, at.MISSED) or get(m, at.RULES) == get(m, at.GENERAL_RULES):
        return False
    put(m, at.RETRIES, get(m, at.RETRIES) + 1)
    return _ends(m, get(m, at.GENERAL_RULES))


@inlined
def _takes_next(event: int) -> bool:
    """Have an event take its next way that is not skipped, if there is one, and else its first."""
    taken, skipped = get(event, at.TAKEN) + 1, get(event, at.SKIPPED) >> 1
    while skipped & 1:
        taken, skipped = taken + 1, skipped >> 1
    has_more = taken < get(event, at.ARITY)
    put(event, at.TAKEN, taken if has_more else 0)
    put(event, at.SKIPPED, skipped)
    return has_more


@inlined
def next_way(m: int) -> bool:
    """Move on to the step's next way, if it has one."""
    depth = get(m, at.DEPTH)
    while depth and not _takes_next(event_at(m, depth - 1)):
        depth -= 1
    put(m, at.KNOWN, depth)
    return depth > 0


@inlined
def run_way(m: int) -> bool:
    """Run the rules along the current way, and give whether they got through. Listed moves all come from one run."""
    return (get(m, at.LISTS) and get(m, at.WAYS)) or _ends(m, get(m, at.RULES)) or _ends_on_retry(m)


@inlined
def next_position(m: int) -> int:
    """The position that the way which has just been run leads to."""
    position = get(m, at.POSITION)
    return get(items(position), get(event_at(m, 0), at.TAKEN)) if get(m, at.LISTS) else position


@inlined
def begin_step(m: int, number: int) -> None:
    """Unpack the position with this number, for the first way through its step."""
    put(m, at.TOP, get(m, at.ARENA))
    forget_if_full(m)
    put(m, at.HAS_CONTAINERS, 0)
    start = packing.unpack(m, number)
    put(m, at.START, start)
    put(m, at.AFTER_START, get(m, at.TOP))
    put(m, at.PLAYER, get(items(start), get(m, at.FIELDS)) >> 3 if get(m, at.TRACKS) else 0)
    put(m, at.WAYS, 0)
    put(m, at.THAWED, at.NONE)
