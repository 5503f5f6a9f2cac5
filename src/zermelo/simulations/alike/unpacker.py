"""Make new values from what `packer.py` has left of them, with the first labels of each block."""

from collections import defaultdict
from itertools import chain, repeat
from typing import Any

import numpy as np

from zermelo.simulations.alike.blocks import Block
from zermelo.simulations.alike.plans import (
    ABSENT,
    INDEXED,
    LABEL,
    MAP,
    MAPS,
    OBJECT,
    OBJECTS,
    ORDERED,
    PILE,
    RECORD,
    SEQUENCES,
    Place,
    Shape,
    classes_of,
    filled,
    shifted_blocks,
)


class Unpacker:
    def __init__(self, sorts: tuple[tuple[Block, ...], ...], tables: tuple[Any, ...]) -> None:
        self._sorts, self._tables = sorts, tables
        self._made: list[Any] = []

    def _labels(self, place: Place) -> list[Block]:
        return classes_of(shifted_blocks(self._sorts[place[0]], place[1]), self._tables[place[0]][0])

    def _column(self, place: Place, column: int, shape: Shape = None) -> dict[Any, Any]:
        found: dict[Any, Any] = {}
        for cell, labels in zip(self._tables[place[0]][1 + max(column, ~column)], self._labels(place), strict=False):
            if cell != ABSENT:
                found.update(zip(labels, repeat(cell[1] if column < 0 else cell)))
        if shape and shape[0] == LABEL:
            return {key: self.value(shape, cell) for key, cell in found.items()}
        return {label: [0] * length for label, length in found.items()} if shape == (PILE,) else found

    def value(self, shape: Shape, outline: Any) -> Any:
        if shape is None or outline is None:
            return outline
        if shape[0] == LABEL:
            label = self._labels(shape[1])[outline[0]][0]
            return np.int64(label) if outline[1] else label
        if shape[0] == RECORD:
            return tuple(map(self.value, shape[1:], outline))
        kind, detail, *rest = outline
        if kind in ("same", "range"):
            return self._made[detail] if kind == "same" else detail
        place = len(self._made)
        self._made += [None] * (kind not in ("tuple", "frozenset"))
        made: Any
        if kind == OBJECT:
            made, shapes = object.__new__(detail), dict(shape[1:])
            vars(made).update((name, self.value(shapes.get(name), each)) for name, each in rest)
        elif shape[0] == MAP:
            made = defaultdict(detail) if kind == "defaultdict" else MAPS[kind]()
            dict.update(made, self._pairs(shape, *rest))
        else:
            items = self._items(shape, *rest)
            made = np.array(items, detail) if kind == "ndarray" else SEQUENCES[kind](items)
        if kind not in ("tuple", "frozenset"):
            self._made[place] = made
        return made

    def _pairs(self, shape: Shape, form: str, *rest: Any) -> Any:
        if form == ORDERED:
            return [self.value((RECORD, shape[1], shape[2]), each) for each in rest]
        cells = self._column(shape[1][1], rest[1], shape[2])
        return zip(map(np.int64, cells), cells.values(), strict=True) if rest[0] else cells

    def _items(self, shape: Shape, form: str, *rest: Any) -> list[Any]:
        if form == OBJECTS:
            return [*rest]
        item = shape[1]
        if form == ORDERED:
            return [self.value(item, each) for each in rest]
        if form == "sorted":
            return [*chain.from_iterable(repeat(*pair) for pair in rest[0])]
        if form == "repeated":
            return [shifted_blocks(self._sorts[item[1][0]], item[1][1])[0][0]] * rest[0]  # any label will do
        if form == INDEXED:
            return [*map(self._column(item, rest[1], shape[3]).__getitem__, range(rest[0]))]
        if form == RECORD:
            cells = self._column(*rest)
            return [filled(item, each, lambda *_: label) for label, rests in cells.items() for each in rests]  # noqa: B023
        length, is_numpy, column = rest
        labels: list[Any] = []
        for count, row in zip(self._tables[item[1][0]][1 + column], self._labels(item[1])):  # noqa: B905
            if count != ABSENT:
                labels += [*row] * count
        labels += labels[:1] * (length - len(labels))  # the repeats that nothing reads
        return [*map(np.int64, labels)] if is_numpy else labels
