"""Decide which sorts are counted, and say where each value holds their labels."""

import math

from zermelo.model.reading.links import UNSET
from zermelo.simulations.alike.blocks import Block, Split, blocks_of, shifted, with_lengths
from zermelo.simulations.alike.flow import Flow
from zermelo.simulations.alike.plans import (
    BAG,
    COUNT,
    INDEXED,
    LABEL,
    MAP,
    OBJECT,
    OBJECTS,
    ORDERED,
    PILE,
    RECORD,
    URN,
    Place,
    Shape,
)
from zermelo.simulations.alike.reader import LARGEST, Act
from zermelo.simulations.alike.values import ITEM, KEY, ORDER, Facts, Family, Mark, Value

_KEYS = {Family.SEQUENCE: ORDER, Family.MAP: KEY}


class Shapes:
    """`sorts` has the blocks of each sort that is counted. If it `keeps_members`, no list forgets which it has."""

    def __init__(self, flow: Flow, fault: str, keeps_members: bool) -> None:
        self._flow, self._keeps_members = flow, keeps_members
        self._shifts: dict[Facts, tuple[Facts, int]] = {}
        self.sorts: dict[Facts, tuple[Block, ...]] = {}
        while conflicts := self._conflicts(flow.values()):
            for value in conflicts:
                value.spoil(fault)
            flow.settle()

    def _conflicts(self, values: list[Value]) -> list[Value]:
        """The values that are treated alike, but that cannot be counted."""
        self.sorts, self._shifts, found = {}, {}, []
        for made, sources in self._flow.shifts().items():
            if len(sources) > 1 or not made.is_only("int"):
                found.append(made)
            elif not made.facts.fault:
                self._shifts[made.facts] = next(iter(sources))
        for value in (each for each in values if _is_sort(each) and each.facts not in self._shifts):
            parts = [
                (value.facts, 0),
                *((x, -shift) for x, (base, shift) in self._shifts.items() if base is value.facts),
            ]
            splits = [_splits_of(facts) for facts, _ in parts]
            if None in splits or not value.is_only("int", "text", "thing", "none"):
                found.append(value)
            else:
                pairs = zip(splits, parts, strict=True)
                self.sorts[value.facts] = blocks_of([shifted(x, shift) for own, (_, shift) in pairs for x in own or ()])
        found += [each for each in values if self.sorts.get(each.facts) == ()]
        columns = [x for x in values if x.family in _KEYS and not x.facts.fault and self.place(x[_KEYS[x.family]])]
        self._piles = {each[ITEM].facts for each in columns if _is_pile(each[ITEM]) and not each[ORDER].facts.fault}
        for value in (each for each in values if not each.facts.fault and self._has_labels(each)):
            inside = [each for part in value.facts.parts.values() for each in part.reached()]
            is_indexed = value.family is Family.SEQUENCE and self.place(value[ORDER])
            if any(each.facts is value.facts for each in inside):
                found.append(value)
            elif is_indexed and not self._is_cell(value[ITEM], value[ORDER]):
                found.append(value[ORDER])
            elif value.family is Family.SET and any(each.family is Family.OBJECT for each in inside):
                found.append(value)
        return found + [x.pairs.order for x in self._flow.picks.values() if not self._has_labels(x.pairs.item)]

    def _is_cell(self, item: Value, key: Value) -> bool:
        if item.family is Family.SCALAR and (own := self.place(item)) and (other := self.place(key)):
            return own[0] != other[0]
        return item.facts in self._piles or (item.is_flat() and not self._has_labels(item))

    def _has_labels(self, value: Value) -> bool:
        return any(self.place(each) or each.facts in self._piles or _is_walked(each) for each in value.reached())

    def number(self, label: Value) -> int | None:
        """The number of a label's sort, if that is counted."""
        return [*self.sorts].index(label.facts) if label.facts in self.sorts else None

    def place(self, label: Value) -> Place | None:
        """The same for a label to which a number may have been added, with that number."""
        base, shift = self._shifts.get(label.facts, (label.facts, 0))
        return ([*self.sorts].index(base), shift) if base in self.sorts else None

    def of(self, value: Value) -> Shape:
        family = value.family
        if value.facts.fault or not self._has_labels(value):
            return None
        if value.facts in self._piles:
            return (PILE,)
        if family in (Family.SCALAR, Family.NOTHING):
            return None if (place := self.place(value)) is None else (LABEL, place)
        if family is Family.RECORD:
            parts = [self.of(value[at]) for at in range(value.width or 0)]
            return (RECORD, *parts) if any(parts) else None
        if family is Family.OBJECT:
            named = [(name[1:], self.of(x)) for name, x in value.facts.parts.items() if str(name).startswith(".")]  # type: ignore[index]
            return (OBJECT, *sorted(pair for pair in named if pair[1])) if any(shape for _, shape in named) else None
        order, item = value[ORDER], value[ITEM]
        if family is Family.MAP:
            key, shape = self.of(value[KEY]), self.of(item)
            is_column = bool(key) and key[0] == LABEL and self._is_cell(item, value[KEY]) and not order.facts.fault
            return (MAP, key, self._cells(value) if is_column else shape, is_column) if key or shape else None
        if place := self.place(order):
            return INDEXED, place, tuple(sorted(filter(None, order.facts.lengths))), self._cells(value)
        repeats = {1} if family is Family.SET else value.facts.repeats | ({1} if self._keeps_members else set())
        is_free = not order.facts.fault and not order.has(Mark.NAMED)
        return self.of_list(item, is_free, family is Family.SEQUENCE and _is_walked(order), repeats)

    def _cells(self, column: Value) -> Shape:
        item = column[ITEM]
        is_followed = column.constant is UNSET and item.constant is UNSET  # a constant is read through its copies
        if not is_followed or not item.is_only("int", "float") or math.inf in item.facts.ceilings:
            return self.of(item)
        accesses = [x for x in self._flow.accesses if x.container and x.container.facts is column.facts]
        is_largest = all(x.act is Act.ADD or (x.act, x.constant) == (Act.READ, LARGEST) for x in accesses)
        is_shown = self._keeps_members or bool(self._flow.fields)  # in a policy or a table
        return COUNT, max(item.facts.ceilings, default=0), is_largest and not is_shown

    def of_list(self, item: Value, is_free: bool, is_walked: bool, repeats: set[int]) -> Shape:
        """The shape of a list of such items. It `is_free` if its order is not read."""
        shape = self.of(item)
        if is_free and item.is_flat() and (shape or is_walked):
            return BAG, shape, tuple(sorted(repeats)), *[URN] * is_walked
        if is_free and is_walked and not shape and item.family is Family.OBJECT:
            return (OBJECTS,) if all(each.is_flat() for each in item.facts.parts.values()) else None
        return shape and (ORDERED, shape)


def _splits_of(facts: Facts) -> list[Split] | None:
    constants = (frozenset({(each, None)}) for each in facts.literals.values())
    return with_lengths([*facts.splits, *constants], [each for each in facts.lengths if each is not None])


def _is_pile(value: Value) -> bool:
    """Whether a value is a list whose items are never read."""
    return value.facts.kinds == {"list"} and not value.facts.fault and not value.facts.repeats


def _is_walked(value: Value) -> bool:
    return value.has(Mark.WALKED) and value.has(Mark.HELD) and not value.facts.fault


def _is_sort(value: Value) -> bool:
    is_label = value.family is Family.SCALAR or value.has(Mark.NAMED)
    return is_label and not value.facts.fault and (value.has(Mark.DRAWN) or _is_walked(value))
