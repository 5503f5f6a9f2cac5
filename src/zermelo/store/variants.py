"""What tells apart values that have one fingerprint, as the order of the members does `set([0, 8])` and `set([8, 0])`.

None of this is part of an identity, since it can change with no edit: Python may build one set in two orders, from
source and from a `.pyc` file. It goes into each entry's checksum, so the game is solved again when it has changed.
"""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum
from numbers import Number
from types import MappingProxyType
from typing import Any

import numpy as np

from zermelo.model.reading import known
from zermelo.model.reading.fills import container_before
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.set_uses import SetUses
from zermelo.store.fingerprints import Fingerprints, comes_with_zermelo, state_of

_SMALLEST_TABLE = 8  # slots; Python puts a member at its hash, modulo the size of a table that is never full


def variant_of(prints: Fingerprints, reach: Reach) -> list[str]:
    """A text for each value that has been hashed and is not the plainest one with its fingerprint."""
    found = [f"{text} {each}" for text, value in prints.hashed() for each in _unhashed_traits(value)]
    if reach.tests_identity:
        copies = Counter(text for text, value in prints.hashed() if id(value) in reach.found)
        found += [f"{count} of {text}" for text, count in copies.items() if count > 1]
    return found + orders_read(prints, reach)


def _unhashed_traits(value: Any) -> Iterator[Any]:
    if type(value) is MappingProxyType:
        yield "read-only"
    elif type(value) is np.ndarray and not value.flags.c_contiguous:
        yield value.strides
    elif known.is_cached(value) and value.cache_parameters()["typed"]:
        yield "typed"
    elif isinstance(value, type) and dataclasses.is_dataclass(value) and not comes_with_zermelo(value):
        yield from ["no repr"] * (not value.__dataclass_params__.repr)  # type: ignore[attr-defined]
        fields = dataclasses.fields(value)
        yield from ((each.name, each.repr, each.hash) for each in fields if not each.repr or each.hash is not None)


def orders_read(prints: Fingerprints, reach: Reach) -> list[str]:
    """A hash of the order of each set that has been hashed, if that order could be another and rules may see it.

    Members such as strings have a new place in each process. Each is a true reading of the rules, so they are left out.
    """
    sets = [value for _, value in prints.hashed() if isinstance(value, set | frozenset)]
    pairs = [(own, tuple(each for each in container_before(reach, own) if not _varies([each], set()))) for own in sets]
    pairs = [(own, members) for own, members in pairs if not _is_forced(members)]
    uses = SetUses(reach) if pairs else None
    return [prints.of(members) for own, members in pairs if uses and uses.may_see_order(own)]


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
