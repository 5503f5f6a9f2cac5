"""Decide which sorts are counted, and say where each value holds their labels."""

from zermelo.simulations.alike.blocks import Block, blocks_of
from zermelo.simulations.alike.flow import Flow
from zermelo.simulations.alike.packing import BAG, INDEXED, LABEL, MAP, OBJECT, ORDERED, PILE, RECORD, Shape
from zermelo.simulations.alike.values import ITEM, KEY, ORDER, Facts, Family, Mark, Value

_KEYS = {Family.SEQUENCE: ORDER, Family.MAP: KEY}


class Shapes:
    """`sorts` has the blocks of each sort that is counted. If it `keeps_members`, no list forgets which it has."""

    def __init__(self, flow: Flow, fault: str, keeps_members: bool) -> None:
        self._keeps_members = keeps_members
        self.sorts: dict[Facts, tuple[Block, ...]] = {}
        while conflicts := self._conflicts(flow.values()):
            for value in conflicts:
                value.spoil(fault)
            flow.settle()

    def _conflicts(self, values: list[Value]) -> list[Value]:
        """The values that are treated alike, but that cannot be counted."""
        self.sorts, found = {}, []
        for value in filter(_is_sort, values):
            facts = value.facts
            constants = (frozenset({(each, None)}) for each in facts.literals.values())
            blocks = blocks_of([*facts.splits, *constants], [each for each in facts.lengths if each is not None])
            if blocks and value.is_only("int", "text", "thing", "none"):
                self.sorts[facts] = blocks
            else:
                found.append(value)
        columns = [
            x for x in values if x.family in _KEYS and not x.facts.fault and x[_KEYS[x.family]].facts in self.sorts
        ]
        self._piles = {each[ITEM].facts for each in columns if _is_pile(each[ITEM]) and not each[ORDER].facts.fault}
        for value in (each for each in values if not each.facts.fault and self._has_labels(each)):
            parts = [each for part in value.facts.parts.values() for each in part.reached()]
            is_indexed = value.family is Family.SEQUENCE and value[ORDER].facts in self.sorts
            if any(each.facts is value.facts for each in parts):
                found.append(value)
            elif is_indexed and not self._is_cell(value[ITEM]):
                found.append(value[ORDER])
            elif value.family is Family.SET and any(each.family is Family.OBJECT for each in parts):
                found.append(value)
        return found

    def _is_cell(self, item: Value) -> bool:
        return item.facts in self._piles or (item.is_flat() and not self._has_labels(item))

    def _has_labels(self, value: Value) -> bool:
        return any(
            each.facts in self.sorts or each.facts in self._piles or _is_walked(each) for each in value.reached()
        )

    def number(self, label: Value) -> int | None:
        """The number of a label's sort, if that is counted."""
        return [*self.sorts].index(label.facts) if label.facts in self.sorts else None

    def of(self, value: Value) -> Shape:
        family = value.family
        if value.facts.fault or not self._has_labels(value):
            return None
        if value.facts in self._piles:
            return (PILE,)
        if family in (Family.SCALAR, Family.NOTHING):
            return None if (sort := self.number(value)) is None else (LABEL, sort)
        if family is Family.RECORD:
            parts = [self.of(value[at]) for at in range(value.width or 0)]
            return (RECORD, *parts) if any(parts) else None
        if family is Family.OBJECT:
            named = [(name[1:], self.of(x)) for name, x in value.facts.parts.items() if str(name).startswith(".")]  # type: ignore[index]
            return (OBJECT, *sorted(pair for pair in named if pair[1])) if any(shape for _, shape in named) else None
        order, item = value[ORDER], value[ITEM]
        if family is Family.MAP:
            key, shape = self.of(value[KEY]), self.of(item)
            is_column = bool(key) and key[0] == LABEL and self._is_cell(item) and not order.facts.fault
            return (MAP, key, shape, is_column) if key or shape else None
        if (sort := self.number(order)) is not None:
            return INDEXED, sort, tuple(sorted(filter(None, order.facts.lengths))), self.of(item)
        repeats = {1} if family is Family.SET else value.facts.repeats | ({1} if self._keeps_members else set())
        is_free = not order.facts.fault and not order.has(Mark.NAMED)
        return self.of_list(item, is_free, family is Family.SEQUENCE and _is_walked(order), repeats)

    def of_list(self, item: Value, is_free: bool, is_walked: bool, repeats: set[int]) -> Shape:
        """The shape of a list of such items. It `is_free` if its order is not read."""
        shape = self.of(item)
        if is_free and item.is_flat() and (shape or is_walked):
            return BAG, shape, tuple(sorted(repeats))
        return shape and (ORDERED, shape)


def _is_pile(value: Value) -> bool:
    """Whether a value is a list whose items are never read."""
    return value.facts.kinds == {"list"} and not value.facts.fault and not value.facts.repeats


def _is_walked(value: Value) -> bool:
    return value.has(Mark.WALKED) and value.has(Mark.HELD) and not value.facts.fault


def _is_sort(value: Value) -> bool:
    is_label = value.family is Family.SCALAR or value.has(Mark.NAMED)
    return is_label and not value.facts.fault and (value.has(Mark.DRAWN) or _is_walked(value))
