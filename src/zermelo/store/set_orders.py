"""The order of the sets that rules may go through, as `set([0, 8])` and `set([8, 0])` are equal but differ in that.

The order is no part of an identity, since Python may build one set in two orders: from source and from a `.pyc` file.
It goes into each entry's checksum, so a game is solved again when the order has changed. A set whose order is new in
each process, such as one of strings, has no order to keep: each order is a true reading of the same rules.
"""

from collections.abc import Iterable
from enum import Enum
from numbers import Number
from typing import Any

from zermelo.model.reading.fills import container_before
from zermelo.model.reading.set_uses import SetUses
from zermelo.store.fingerprints import Fingerprints, state_of

_SMALLEST_TABLE = 8  # slots; Python puts a member at its hash, modulo the size of a table that is never full


def orders_read(prints: Fingerprints) -> list[str]:
    """A hash of the order of each set that has been hashed, if that order could be another and rules may see it."""
    reach = prints.reach
    assert reach is not None
    pairs = [(each, (*container_before(reach, each),)) for each in prints.sets()]
    pairs = [(each, members) for each, members in pairs if not _is_forced(members) and not _varies(members, set())]
    uses = SetUses(reach) if pairs else None
    return [prints.of(members) for each, members in pairs if uses and uses.may_see_order(each)]


def _is_forced(members: tuple[Any, ...]) -> bool:
    """Whether members are in the order that every table which can hold them gives."""
    hashes = [-1, *map(hash, members), max(_SMALLEST_TABLE, 1 << len(members).bit_length())]
    return len(members) < 2 or hashes == sorted(set(hashes))


def _varies(values: Iterable[Any], seen: set[int]) -> bool:
    """Whether any of some values has, or may take its hash from, a part whose hash is new in each process."""
    for value in values:
        if isinstance(value, Number) or id(value) in seen:
            continue
        seen.add(id(value))
        if value is None or isinstance(value, str | bytes) or type(value).__hash__ in (object.__hash__, Enum.__hash__):
            return True
        if _varies(value if isinstance(value, tuple | frozenset) else state_of(value).values(), seen):
            return True
    return False
