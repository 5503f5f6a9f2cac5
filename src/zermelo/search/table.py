"""Kernels for the table of bounds. An entry is a word of bounds and then the whole key, so no two positions mix.

A full bucket drops the entry that took the least work, which costs time and never an answer. While two searches share
the table, each writes to a fresh one of its own. `which` is the register, TABLE or FRESH, of one of the two.
"""

from zermelo.search import layout as at
from zermelo.search.layout import FAR
from zermelo.support.native.pointers import bit_length, copy, get, inlined, mix, prefetch, put, shift_right

BUCKET = 4  # entries
_BITS = 29  # of a bound; the work's bit length, which is never 0, takes the six above both
_MASK = (1 << _BITS) - 1
NO_BOUNDS = 2 * FAR << _BITS
_READ_AHEAD = 64  # entries


@inlined
def lower(bounds: int) -> int:
    return (bounds & _MASK) - FAR


@inlined
def upper(bounds: int) -> int:
    return (bounds >> _BITS & _MASK) - FAR


@inlined
def _work(bounds: int) -> int:
    return shift_right(bounds, 2 * _BITS)


@inlined
def hash_of(key: int, width: int) -> int:
    """32 bits that do not change when keys are widened with zeros."""
    hashed = 0
    for index in range(width - 1, -1, -1):
        hashed = mix(hashed, get(key, index))
    return shift_right(hashed, 32)


@inlined
def are_equal(one: int, other: int, width: int) -> bool:
    difference = 0
    for index in range(width):
        difference |= get(one, index) ^ get(other, index)
    return not difference


@inlined
def _bucket(s: int, which: int, hashed: int) -> int:
    buckets = get(s, which + at.BUCKETS - at.TABLE)
    return get(s, which) + 8 * BUCKET * (1 + get(s, at.WIDTH)) * (hashed * buckets >> 32)


@inlined
def fetch(s: int, hashed: int) -> None:
    """Begin to read a bucket, which will soon be needed."""
    prefetch(_bucket(s, at.TABLE, hashed), 0)
    prefetch(_bucket(s, at.TABLE, hashed), BUCKET * (1 + get(s, at.WIDTH)) - 1)
    if get(s, at.FRESH):
        prefetch(_bucket(s, at.FRESH, hashed), 0)


@inlined
def _held(s: int, which: int, key: int, hashed: int) -> int:
    entry, width = _bucket(s, which, hashed), get(s, at.WIDTH)
    for _ in range(BUCKET):
        if not get(entry, 0):
            break
        if are_equal(entry + 8, key, width):
            return get(entry, 0)
        entry += 8 * (1 + width)
    return NO_BOUNDS


@inlined
def bounds_of(s: int, key: int, hashed: int) -> int:
    """What is known of a position's score."""
    held = _held(s, at.TABLE, key, hashed)
    if not get(s, at.FRESH):
        return held
    fresh = _held(s, at.FRESH, key, hashed)
    return min(upper(held), upper(fresh)) + FAR << _BITS | max(lower(held), lower(fresh)) + FAR


def _keep(s: int, key: int, hashed: int, low: int, high: int, work: int) -> None:
    which = at.FRESH if get(s, at.FRESH) else at.TABLE
    entry, width, filled = _bucket(s, which, hashed), get(s, at.WIDTH), which + at.FILLED - at.TABLE
    chosen = entry
    for _ in range(BUCKET):
        held = get(entry, 0)
        if not held:
            put(s, filled, get(s, filled) + 1)
            chosen = entry
            break
        if are_equal(entry + 8, key, width):
            low, high, work, chosen = max(low, lower(held)), min(high, upper(held)), max(work, _work(held)), entry
            break
        if _work(held) < _work(get(chosen, 0)):
            chosen = entry
        entry += 8 * (1 + width)
    put(chosen, 0, (work << _BITS | high + FAR) << _BITS | low + FAR)
    copy(key, chosen + 8, width)


@inlined
def record(s: int, key: int, hashed: int, goal: int, bound: int, ways: int) -> None:
    """Keep the bound that a test has given, after so many `ways` of work."""
    if not get(s, at.IS_TIMED) and abs(bound) > FAR >> 1:
        put(s, at.OVERFLOWS, 1)
    _keep(s, key, hashed, bound if bound >= goal else -FAR, FAR if bound >= goal else bound, bit_length(ways | 1))


def refill(s: int, old: int, entries: int, width: int, least_work: int) -> None:
    """Empty an old table, and keep each entry whose count of ways has at least `least_work` bits.

    Its keys have this `width`. Narrower ones are widened at SAMPLE_KEY, whose other words must then be 0.
    """
    for index in range(entries):
        ahead = old + 8 * min(index + _READ_AHEAD, entries - 1) * (1 + width)
        if _work(get(ahead, 0)) >= least_work:
            fetch(s, hash_of(ahead + 8, width))
        entry = old + 8 * index * (1 + width)
        bounds, key = get(entry, 0), entry + 8
        put(entry, 0, 0)
        if _work(bounds) >= least_work:
            if width < get(s, at.WIDTH):
                key = get(s, at.SAMPLE_KEY)
                copy(entry + 8, key, width)
            _keep(s, key, hash_of(key, width), lower(bounds), upper(bounds), _work(bounds))
