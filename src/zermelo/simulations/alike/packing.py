"""Rename the labels in some variables in order, and keep only how many there are of each class. This runs in play.

A *column* is a container whose order is not read, with a *cell* for each label: a count, a truth, an item of a list.
Labels that are held in any other way are named one by one, as they are met. A label's *profile* is its cell in every
column, and a *class* is the unnamed labels of a block that have one profile. A *row* is a class or a named label.

Packing is sound for any numbering, since each is a renaming within blocks. The numbering only decides what merges.
"""

import math
from bisect import bisect_right
from collections import Counter, _count_elements, defaultdict  # type: ignore[attr-defined]
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, repeat
from typing import Any

import numpy as np

from zermelo.errors import NotAlike
from zermelo.model.marks import MADE_UP
from zermelo.simulations.alike.blocks import Block, shifted

# A shape says where a value holds labels. It is None if it holds none, or else a tuple that begins with its form:
LABEL = "label"  # its `Place`
RECORD = "record"  # a shape for each part
OBJECT = "object"  # a name and a shape for each attribute
ORDERED = "ordered"  # the shape of the items
BAG = "bag"  # the same, with their order not read; and what is read of their repeats, as in `Facts.repeats`
URN = "urn"  # ends the shape of a bag that a draw or a drawing loop reads, whose every order would otherwise be listed
INDEXED = "indexed"  # the `Place` of the indices of a list, the lengths that it may have, and its items' shape
OBJECTS = "objects"  # a list of objects with no labels, whose order is not read
PILE = "pile"  # a list that is a cell, and of which only the length is read
COUNT = "count"  # a cell; the ceiling from which on its values are alike, and whether only the largest cell is read
MAP = "map"  # the shapes of the keys and of the items, and whether it is a column

Shape = Any
Place = tuple[int, int]  # a sort, and the number that has been added to its labels, as in `counts[roll - 1]`
Plan = tuple[tuple[tuple[Block, ...], ...], tuple[Shape, ...]]  # the blocks of each sort, and each variable's shape
Rows = tuple[int, ...]  # the block and the size of each row, one after the other
Packed = tuple[Any, ...]  # each variable's outline; then for each sort its rows, and each column's cell in each row
Offer = tuple[dict[str, int], dict[str, Any]]  # the weight of each outcome, and its label
Chances = tuple[tuple[int, Any], ...]  # the blocks that a draw can give, each with the weight of one of its labels

_ABSENT = MADE_UP + "absent"  # the cell of a label that a column lacks
_WHOLE, _TRUTHS = {int, str, type(None)}, {bool, str, type(None)}
_SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_MAPS = {kind.__name__: kind for kind in (dict, Counter, defaultdict)}


def pack(plan: Plan, values: tuple[Any, ...]) -> Packed:
    """Plain data that is the same for values which differ only by a renaming."""
    packer = _Packer(plan[0])
    try:
        return *map(packer.outline, plan[1], values), *map(_Sort.table, packer.sorts)
    except (KeyError, TypeError) as error:
        raise NotAlike(f"Labels were counted in place of being listed, but a variable holds {error}.") from None


def has_ceiling(shape: Shape) -> bool:
    return type(shape) is tuple and (shape[:1] == (COUNT,) or any(map(has_ceiling, shape)))


def lowers_a_count(plan: Plan, values: tuple[Any, ...]) -> bool:
    """Whether some cell is past its ceiling."""
    packer = _Packer(plan[0])
    for pair in zip(plan[1], values, strict=True):
        packer.outline(*pair)
    return packer.has_lowered


def unpack(plan: Plan, packed: Packed) -> tuple[Any, ...]:
    """New values that play as those that were packed do."""
    return tuple(map(_Unpacker(plan[0], packed[len(plan[1]) :]).value, plan[1], packed))


def renamed(plan: Plan, values: tuple[Any, ...]) -> tuple[Any, ...]:
    return unpack(plan, pack(plan, values))


def offer(plan: Plan, packed: Packed, sort: int, chances: Chances, is_distinct: bool) -> Offer:
    """The outcomes of a draw. If it `is_distinct`, the last variable lists the labels that it cannot give."""
    at = len(plan[1])
    taken = frozenset(_Unpacker(plan[0], packed[at:]).value(plan[1][-1], packed[at - 1]) if is_distinct else ())
    return _offer(plan[0][sort], packed[at + sort][0], chances, taken)


def offer_among(plan: Plan, packed: Packed) -> Offer:
    """The outcomes of a draw of one of the labels that the last variable lists."""
    at, (_, (_, (sort, _)), _) = len(plan[1]), plan[1][-1]
    _, _, _, _, is_numpy, column = packed[at - 1]
    table = packed[at + sort]
    rows = zip(table[1 + column], _classes(plan[0][sort], table[0]), strict=False)
    weights, labels = _outcomes([row for row in rows if row[0] != _ABSENT])
    return weights, {name: np.int64(x) for name, x in labels.items()} if is_numpy else labels


@lru_cache(maxsize=1 << 8)
def _offer(blocks: tuple[Block, ...], rows: Rows, chances: Chances, taken: frozenset[Any]) -> Offer:
    weights, numbers = dict(chances), [*rows[::2], *range(len(blocks))]
    classes = zip(numbers, _classes(blocks, rows), strict=True)
    found = [(weights[at], labels) for at, labels in classes if at in weights and labels and labels[0] not in taken]
    return _outcomes(found)


def _outcomes(found: list[tuple[int, Block]]) -> Offer:
    """Outcomes are text, so that nobody who names a real label is taken to mean its stand-in."""
    outcomes = [f"stand-in {x[0]!r}" + f" or one of {len(x) - 1:,} like it" * (len(x) > 1) for _, x in found]
    pairs = [*zip(outcomes, found, strict=True)]
    return {name: weight * len(x) for name, (weight, x) in pairs}, {name: x[0] for name, (_, x) in pairs}


def stands_for(plan: Plan, packed: Packed) -> int:
    """How many different values pack into this."""
    count = math.prod(map(_orders, plan[1], packed))
    for shape, outline in zip(plan[1], packed, strict=False):
        if shape and shape[-1] == URN and outline and outline[2:3] == (LABEL,):
            rows, *columns = packed[len(plan[1]) + shape[1][1][0]]
            held = [(x, size) for x, size in zip(columns[outline[-1]], rows[1::2], strict=True) if x != _ABSENT]
            count *= math.factorial(sum(x * n for x, n in held)) // math.prod(math.factorial(x) ** n for x, n in held)
    for blocks, (rows, *_) in zip(plan[0], packed[len(plan[1]) :], strict=True):
        left = [*map(len, blocks)]
        for block, size in zip(rows[::2], rows[1::2], strict=True):
            count *= math.comb(left[block], size)
            left[block] -= size
    return count


def _orders(shape: Shape, outline: Any) -> int:
    if shape is None or shape[:2] not in ((BAG, None), (OBJECTS,)) or outline is None or outline[0] == "same":
        return 1
    if shape[0] == OBJECTS:
        sizes = [*Counter(repr(vars(each)) for each in outline[3:]).values()]
    else:
        sizes = [size for _, size in outline[3]]
    return math.factorial(sum(sizes)) // math.prod(map(math.factorial, sizes))


@lru_cache(maxsize=1 << 8)
def _classes(blocks: tuple[Block, ...], rows: Rows) -> list[Block]:
    """The new labels of each row, and then the labels of each block that no variable holds."""
    used, found = [0] * len(blocks), []
    for block, size in zip(rows[::2], rows[1::2], strict=True):
        found.append(blocks[block][used[block] : used[block] + size])
        used[block] += size
    return found + [labels[first:] for labels, first in zip(blocks, used, strict=True)]


def _shifted(blocks: tuple[Block, ...], shift: int) -> tuple[Block, ...]:
    return tuple([shifted(each, shift) for each in blocks]) if shift else blocks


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
        return zip(map(self._block_of, labels), *[map(x.get, labels, repeat(_ABSENT)) for x in self._columns])  # noqa: B905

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


class _Packer:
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
        if kind is not np.ndarray and kind is not (_MAPS if form == MAP else _SEQUENCES)[kind.__name__]:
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
            rest = _filled(item, each, lambda sort, label: labels.append(label) or sorts.add(sort))  # type: ignore[func-returns-value]  # noqa: B023
            if len(set(labels)) != 1 or len(sorts) != 1 or np.int64 in map(type, labels):
                return self._ordered(item, items)
            cells.setdefault(labels[0], []).append(rest)
        if not cells:
            return (ORDERED,)
        column = {label: tuple(sorted(rests, key=repr)) for label, rests in cells.items()}
        return RECORD, (sort := sorts.pop()), self._column(sort, column)


def _filled(shape: Shape, value: Any, change: Callable[[Place, Any], Any]) -> Any:
    """A label or a record, with each label in it changed."""
    if shape is None or (value is None and shape[0] == RECORD):
        return value
    if shape[0] == LABEL:
        return change(shape[1], value)
    return tuple([_filled(part, each, change) for part, each in zip(shape[1:], value, strict=True)])


class _Unpacker:
    def __init__(self, sorts: tuple[tuple[Block, ...], ...], tables: tuple[Any, ...]) -> None:
        self._sorts, self._tables = sorts, tables
        self._made: list[Any] = []

    def _labels(self, place: Place) -> list[Block]:
        return _classes(_shifted(self._sorts[place[0]], place[1]), self._tables[place[0]][0])

    def _column(self, place: Place, column: int, shape: Shape = None) -> dict[Any, Any]:
        found: dict[Any, Any] = {}
        for cell, labels in zip(self._tables[place[0]][1 + max(column, ~column)], self._labels(place), strict=False):
            if cell != _ABSENT:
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
            made = defaultdict(detail) if kind == "defaultdict" else _MAPS[kind]()
            dict.update(made, self._pairs(shape, *rest))
        else:
            items = self._items(shape, *rest)
            made = np.array(items, detail) if kind == "ndarray" else _SEQUENCES[kind](items)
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
            return [_shifted(self._sorts[item[1][0]], item[1][1])[0][0]] * rest[0]  # any label will do
        if form == INDEXED:
            return [*map(self._column(item, rest[1], shape[3]).__getitem__, range(rest[0]))]
        if form == RECORD:
            cells = self._column(*rest)
            return [_filled(item, each, lambda *_: label) for label, rests in cells.items() for each in rests]  # noqa: B023
        length, is_numpy, column = rest
        labels: list[Any] = []
        for count, row in zip(self._tables[item[1][0]][1 + column], self._labels(item[1])):  # noqa: B905
            if count != _ABSENT:
                labels += [*row] * count
        labels += labels[:1] * (length - len(labels))  # the repeats that nothing reads
        return [*map(np.int64, labels)] if is_numpy else labels
