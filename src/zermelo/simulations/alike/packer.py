"""Take the labels out of values, and gather them into a table for each sort. `plans.py` has the words."""

import math
from bisect import bisect_right
from collections import Counter, _count_elements, defaultdict  # type: ignore[attr-defined]
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, repeat
from typing import Any

import numpy as np

from zermelo.simulations.alike.blocks import Block
from zermelo.simulations.alike.plans import (
    ABSENT,
    BAG,
    COUNT,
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
    filled,
)

_WHOLE, _TRUTHS = {int, str, type(None)}, {bool, str, type(None)}


@lru_cache(maxsize=64)
def _block_finder(blocks: tuple[Block, ...]) -> Callable[[Any], int]:
    """A function from a label to its block. It raises `KeyError` for any other value."""
    return _Finder(blocks).__getitem__


class _Finder(dict[Any, int]):
    def __init__(self, blocks: tuple[Block, ...]) -> None:
        super().__init__((each, at) for at, block in enumerate(blocks) if type(block) is tuple for each in block)
        self._ranges = sorted((x.start, x.stop, at) for at, x in enumerate(blocks) if isinstance(x, range))

    def __missing__(self, label: Any) -> int:
        at = bisect_right(self._ranges, (label, math.inf)) if type(label) in (int, np.int64) else 0
        if not at or label >= self._ranges[at - 1][1]:
            raise KeyError(label)
        return self.setdefault(label, self._ranges[at - 1][2])


def _tagged(cells: Iterable[Any]) -> bool:
    """Whether some of these may be equal and yet differ, as 0 and False do."""
    kinds = set(map(type, cells))
    return not (kinds <= _WHOLE or kinds <= _TRUTHS)


def _counts(items: Iterable[Any]) -> dict[Any, int]:
    counts: dict[Any, int] = {}
    _count_elements(counts, items)  # as a Counter does, which takes far longer to make
    return counts


class _Sort:
    """Gathers the labels of one sort."""

    def __init__(self, blocks: tuple[Block, ...]) -> None:
        self._block_of = _block_finder(blocks)
        self.named: dict[Any, int] = {}
        self._columns: list[dict[Any, Any]] = []

    def column(self, cells: dict[Any, Any], is_whole: bool = False) -> int:
        """The number of a new column; or if each cell comes with its text, the complement of that number."""
        if is_tagged := not is_whole and _tagged(cells.values()):
            cells = {label: (repr(cell), cell) for label, cell in cells.items()}
        self._columns.append(cells)
        return ~(len(self._columns) - 1) if is_tagged else len(self._columns) - 1

    def profiles(self, labels: Iterable[Any]) -> Iterable[tuple[Any, ...]]:
        return zip(map(self._block_of, labels), *[map(x.get, labels, repeat(ABSENT)) for x in self._columns])  # noqa: B905

    def table(self) -> tuple[Any, ...]:
        """The rows, and the cells of each column."""
        classes = _counts(self.profiles(set().union(*self._columns).difference(self.named)))
        try:
            profiles = sorted(classes)
        except TypeError:
            profiles = sorted(classes, key=repr)
        sizes = [1] * len(self.named) + [*map(classes.get, profiles)]
        if self.named:
            profiles[:0] = self.profiles(self.named)
        blocks, *columns = zip(*profiles, strict=True) if profiles else [()] * (1 + len(self._columns))
        return tuple(chain.from_iterable(zip(blocks, sizes, strict=True))), *columns


def _is_numpy(labels: Iterable[Any]) -> int:
    kinds = set(map(type, labels))
    if np.int64 in kinds and len(kinds) > 1:
        raise TypeError("NumPy's labels beside Python's")
    return int(np.int64 in kinds)


class Packer:
    def __init__(self, sorts: tuple[tuple[Block, ...], ...]) -> None:
        self.sorts = [*map(_Sort, sorts)]
        self._met: dict[int, int] = {}  # the number of each object that can change, by its id
        self._piles: set[int] = set()
        self._ranks: dict[int, int] = {}
        self.has_lowered = False

    def outline(self, shape: Shape, value: Any) -> Any:
        """What is left of a value once its labels are in the sorts."""
        if shape is None or value is None:
            return value
        form, kind = shape[0], type(value)
        if form == LABEL:
            sort, shift = shape[1]
            named = self.sorts[sort].named
            return named.setdefault(value - shift if shift else value, len(named)), kind is np.int64
        if form == RECORD:
            return tuple(map(self.outline, shape[1:], value))
        if form == PILE:
            raise TypeError("a list that is also in another")
        if kind is range:
            return "range", value
        if kind not in (tuple, frozenset):
            if id(value) in self._met:
                return "same", self._met[id(value)]
            self._met[id(value)] = len(self._met)
        if form == OBJECT:
            shapes = dict(shape[1:])
            return OBJECT, kind, *((name, self.outline(shapes.get(name), x)) for name, x in vars(value).items())
        if kind is not np.ndarray and kind is not (MAPS if form == MAP else SEQUENCES)[kind.__name__]:
            raise TypeError(f"a {kind.__name__}")
        if form == MAP:
            return kind.__name__, getattr(value, "default_factory", None), *self._map(shape, value)
        dtype, items = (value.dtype.str, value.tolist()) if kind is np.ndarray else (None, value)
        if form == OBJECTS:
            return kind.__name__, dtype, OBJECTS, *self._sorted(items)
        if form == INDEXED:
            if len(items) not in (0, *shape[2]):
                raise TypeError(f"{len(items)} items")
            return (
                kind.__name__,
                dtype,
                INDEXED,
                len(items),
                self._column(shape[1], self._cells(shape[3], dict(enumerate(items)), shape[1])),
            )
        return kind.__name__, dtype, *(self._bag(shape, items) if form == BAG else self._ordered(shape[1], items))

    def _column(self, place: Place, cells: dict[Any, Any], is_whole: bool = False) -> int:
        sort, shift = place
        return self.sorts[sort].column({x - shift: y for x, y in cells.items()} if shift else cells, is_whole)

    def _sorted(self, objects: Iterable[Any]) -> list[Any]:
        """Objects in the order in which an earlier list had them, and then by their attributes."""
        ranks = self._ranks
        found = sorted(objects, key=lambda each: (ranks.get(id(each), math.inf), repr(vars(each))))
        for each in found:
            ranks.setdefault(id(each), len(ranks))
        return found

    def _ordered(self, shape: Shape, items: Iterable[Any]) -> tuple[Any, ...]:
        return ORDERED, *(self.outline(shape, each) for each in items)

    def _cells(self, shape: Shape, cells: dict[Any, Any], place: Place) -> dict[Any, Any]:
        if shape is None:
            return cells
        if shape[0] == LABEL:
            return self._named(shape, cells, place)
        if shape[0] == COUNT:
            return self._lowered(cells, *shape[1:])
        piles = {id(each) for each in cells.values() if type(each) is list}
        if len(piles) < len(cells) or not piles.isdisjoint(self._piles):
            raise TypeError("one list in several places")
        self._piles |= piles
        return {label: len(pile) for label, pile in cells.items()}

    def _named(self, shape: Shape, cells: dict[Any, Any], place: Place) -> dict[Any, Any]:
        """Cells that hold labels, which are named in the order of what is known so far of the places that hold them."""
        sort, holders = self.sorts[place[0]], defaultdict(list)
        keys = [key - place[1] for key in cells] if place[1] else [*cells]
        for key, profile, label in zip(keys, sort.profiles(keys), cells.values(), strict=True):
            holders[label].append(repr((sort.named.get(key), profile)))
        for label in sorted(holders, key=lambda each: sorted(holders[each])):
            self.outline(shape, label)
        return {key: self.outline(shape, label) for key, label in cells.items()}

    def _lowered(self, cells: dict[Any, Any], ceiling: int, only_largest: bool) -> dict[Any, Any]:
        """Cells only grow, so once the largest is at the ceiling, rules that read only that can tell nothing more."""
        if None in cells.values() or (largest := max(cells.values(), default=-math.inf)) < ceiling:  # or being filled
            return cells
        self.has_lowered |= largest > ceiling
        if largest == ceiling and not only_largest:
            return cells
        return {label: type(x)(ceiling) if only_largest or x > ceiling else x for label, x in cells.items()}

    def _map(self, shape: Shape, mapping: dict[Any, Any]) -> tuple[Any, ...]:
        _, key, item, is_column = shape
        if is_column:
            return MAP, _is_numpy(mapping), self._column(key[1], self._cells(item, dict(mapping), key[1]))
        return self._ordered((RECORD, key, item), mapping.items())

    def _bag(self, shape: Shape, items: Any) -> tuple[Any, ...]:
        item, repeats = shape[1:3]
        if item is None:
            if not _tagged(items):
                return "sorted", tuple(sorted(_counts(items).items(), key=repr))
            examples = {repr(each): each for each in items}
            return "sorted", tuple((examples[text], size) for text, size in sorted(Counter(map(repr, items)).items()))
        if item[0] == LABEL:
            counts = _counts(items)
            if 0 not in repeats and 1 not in repeats and max(counts.values(), default=0) >= max(repeats, default=1):
                return "repeated", len(items)
            if 0 not in repeats and max(repeats, default=1) <= 2:
                counts = dict.fromkeys(counts, 1)
            return LABEL, len(items), _is_numpy(counts), self._column(item[1], counts, True)
        cells: dict[Any, list[Any]] = {}
        sorts = set[Place]()
        for each in items:
            labels: list[Any] = []
            rest = filled(item, each, lambda sort, label: labels.append(label) or sorts.add(sort))  # type: ignore[func-returns-value]  # noqa: B023
            if len(set(labels)) != 1 or len(sorts) != 1 or np.int64 in map(type, labels):
                return self._ordered(item, items)
            cells.setdefault(labels[0], []).append(rest)
        if not cells:
            return (ORDERED,)
        column = {label: tuple(sorted(rests, key=repr)) for label, rests in cells.items()}
        return RECORD, (sort := sorts.pop()), self._column(sort, column)
