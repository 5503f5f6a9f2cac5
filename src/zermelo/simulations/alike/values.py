"""What an expression may be. Values that may meet are joined into one, so a fact about either holds for both.

Facts are only ever added. The reading is repeated until none is new, and only the last round need be right.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from enum import Enum, auto
from typing import Any

from zermelo.model.reading.links import UNSET

ITEM, KEY, ORDER = "item", "key", "order"  # the parts of a container; those of a record are numbers
NUMBERS = frozenset({"int", "bool", "float", "real"})  # a "real" comes from a uniform draw
SCALARS = NUMBERS | {"text", "none", "thing"}  # a "thing" is a class or a member of an Enum
SEQUENCES = frozenset({"list", "tuple", "range", "array"})
OPAQUE = "opaque"


class Family(Enum):
    """The kinds of value that the same operations apply to."""

    NOTHING = auto()  # no value is known yet, or only None
    SCALAR = auto()
    SEQUENCE = auto()
    RECORD = auto()  # a tuple whose parts are followed one by one
    SET = auto()
    MAP = auto()
    OBJECT = auto()
    OPAQUE = auto()


class Mark(Enum):
    """Something that the rules may do with a value."""

    VARIES = auto()  # it does not come from a constant, or is changed in place
    DRAWN = auto()
    WALKED = auto()  # a loop that draws goes through these labels or places, or one of them is drawn
    HELD = auto()  # as the places of a list, the members of a set or the keys of a dict
    NAMED = auto()  # the places of a list, which the rules tell by their indices
    SHIFTED = auto()  # it is a label with a constant added
    DEFAULTS = auto()  # reading a missing key adds it


class Facts:
    """What is known of some joined values.

    kinds: such as "int", "list", a record's length or an object's class. parts: what a container holds; the `ORDER`
    of a list is the value of its indices. fault: where the rules tell the values apart, or see the order, if they do.
    splits: the groups of labels that constants pick out. lengths: of the lists that have this order, with None for one
    that is not known. repeats: what is read of the repeats in a list: 0 for all, 1 for which items it has, or else
    whether any comes so many times. literals: the constants that flow in. ceilings: for each use of a number, a
    level from which on that use tells no two values apart; `c > 1` has 2, and most uses have infinity.
    """

    def __init__(self) -> None:
        self.joined_to: Facts | None = None
        self.kinds: set[Hashable] = set()
        self.marks: set[Mark] = set()
        self.parts: dict[Hashable, Value] = {}
        self.splits: set[Hashable] = set()
        self.lengths: set[int | None] = set()
        self.repeats: set[int] = set()
        self.ceilings: set[float] = set()
        self.literals: dict[Hashable, Any] = {}
        self.fault = ""

    def size(self) -> int:
        sets: Any = self.kinds, self.marks, self.parts, self.splits, self.lengths, self.repeats, self.literals
        return sum(map(len, sets)) + len(self.ceilings) + bool(self.fault)


class Value:
    """A handle on the facts of a value, which stays good when it is joined to another."""

    def __init__(self) -> None:
        self._facts = Facts()

    @property
    def facts(self) -> Facts:
        while self._facts.joined_to is not None:
            self._facts = self._facts.joined_to
        return self._facts

    def __getitem__(self, part: Hashable) -> Value:
        parts = self.facts.parts
        if part not in parts:
            # A part of any value at all is again any value. A new one at each reading would never let the facts settle.
            parts[part] = self if OPAQUE in self.facts.kinds else Value()
        return parts[part]

    def be(self, *kinds: Hashable) -> Value:
        """Note that this may be a value of these kinds that is not a constant."""
        self.facts.kinds.update(kinds)
        return self.mark(Mark.VARIES)

    def mark(self, mark: Mark) -> Value:
        self.facts.marks.add(mark)
        return self

    def has(self, mark: Mark) -> bool:
        return mark in self.facts.marks

    def join(self, *others: Value) -> Value:
        for other in others:
            kept, gone = self.facts, other.facts
            if kept is gone:
                continue
            gone.joined_to, kept.fault = kept, kept.fault or gone.fault
            kept.kinds |= gone.kinds
            kept.marks |= gone.marks
            kept.splits |= gone.splits
            kept.lengths |= gone.lengths
            kept.repeats |= gone.repeats
            kept.ceilings |= gone.ceilings
            kept.literals |= gone.literals
            for name, part in list(gone.parts.items()):
                self.facts.parts.setdefault(name, part).join(part)
        return self

    def read_to(self, *ceilings: float) -> Value:
        """Note uses of a number that treat alike all values from these on."""
        self.facts.ceilings.update(ceilings)
        return self

    def as_count(self, fault: str) -> Value:
        """Note that a number is no label. Unlike `spoil`, this does not say that its size is read."""
        self.facts.fault = self.facts.fault or fault
        return self

    def spoil(self, fault: str) -> Value:
        """Note a use that is not known to be safe. Nothing is known any more of what a container holds."""
        facts = self.as_count(fault).read_to(math.inf).facts
        if not facts.kinds <= SCALARS:
            self.be(OPAQUE)
            for part in [each for each in facts.parts.values() if OPAQUE not in each.facts.kinds]:
                part.lose(facts.fault)
        return self

    def lose(self, fault: str) -> Value:
        """Note that this may be any value at all."""
        return self.be(OPAQUE).spoil(fault)

    @property
    def family(self) -> Family:
        found = set(map(_family_of, self.facts.kinds - {"none"}))
        if found == {Family.RECORD, Family.SEQUENCE} or (found == {Family.RECORD} and self.width is None):
            return Family.SEQUENCE
        is_mixed = found == {Family.OBJECT} and len(self.facts.kinds - {"none"}) > 1
        return Family.OPAQUE if len(found) > 1 or is_mixed else next(iter(found), Family.NOTHING)

    @property
    def width(self) -> int | None:
        """The number of parts of a record."""
        kinds = [*self.facts.kinds - {"none"}]
        return kinds[0] if len(kinds) == 1 and isinstance(kinds[0], int) else None

    @property
    def length(self) -> int | None:
        """The one length of the lists that have this value as their order."""
        return next(iter(self.facts.lengths)) if len(self.facts.lengths) == 1 else None

    @property
    def constant(self) -> Any:
        """The one value that this always is, or `UNSET`."""
        literals = self.facts.literals
        return next(iter(literals.values())) if len(literals) == 1 and not self.has(Mark.VARIES) else UNSET

    def is_only(self, *kinds: str) -> bool:
        return self.facts.kinds.issubset(kinds)

    def is_flat(self, depth: int = 3) -> bool:
        """Whether this is surely a number, a text, None, or a record of those: a value that cannot change."""
        if self.family is Family.RECORD and depth:
            return all(self[at].is_flat(depth - 1) for at in range(self.width or 0))
        return self.facts.kinds <= SCALARS - {"real"}

    def is_ranked(self, depth: int = 3) -> bool:
        """Whether such values are in a total order, in which none that differ are equal."""
        if self.family is Family.RECORD and depth:
            return all(self[at].is_ranked(depth - 1) for at in range(self.width or 0))
        return len(self.facts.kinds) <= 1 and self.is_flat()

    def reached(self) -> Iterator[Value]:
        """This value and all that it holds, each once."""
        pending, seen = [self], {self.facts}
        for value in pending:  # grows as it goes
            yield value
            for part in list(value.facts.parts.values()):
                if part.facts not in seen:
                    seen.add(part.facts)
                    pending.append(part)

    def as_sequence(self) -> Value:
        """Stop following the parts of a record one by one."""
        for width in [each for each in self.facts.kinds if isinstance(each, int)]:
            self.be("tuple")[ITEM].join(*(self[at] for at in range(width)))
            self[ORDER].facts.lengths.add(None)
        return self

    def settle(self, fault: str) -> None:
        """Draw the conclusions from the facts that joins have brought together."""
        family, facts = self.family, self.facts
        if (facts.fault and not facts.kinds <= SCALARS) or family is Family.OPAQUE:
            self.spoil(fault)
        if not facts.marks.isdisjoint((Mark.NAMED, Mark.HELD, Mark.DRAWN)):
            self.read_to(math.inf)
        if family is Family.SEQUENCE:
            self.as_sequence()
        if family in (Family.SEQUENCE, Family.SET, Family.MAP) and (self.has(Mark.VARIES) or len(facts.literals) > 1):
            self[{Family.SEQUENCE: ORDER, Family.SET: ITEM, Family.MAP: KEY}[family]].mark(Mark.HELD)
        if family is Family.SET and self[ORDER].facts.fault:
            self[ITEM].spoil(self[ORDER].facts.fault)
        if Mark.NAMED in facts.marks and None in facts.lengths:
            self.spoil(fault)


def _family_of(kind: Hashable) -> Family:
    if isinstance(kind, int | type):
        return Family.RECORD if isinstance(kind, int) else Family.OBJECT
    if kind in SCALARS or kind in SEQUENCES:
        return Family.SCALAR if kind in SCALARS else Family.SEQUENCE
    return Family.SET if kind in ("set", "frozenset") else Family.MAP if kind == "map" else Family.OPAQUE
