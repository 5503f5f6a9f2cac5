"""Divide the labels of a sort into blocks, inside which no constant of the rules tells them apart."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

Block = range | tuple[Any, ...]
_MOST_LISTED = 20_000  # a block with more labels must be a range


class Rank(NamedTuple):
    """A number that labels are compared with by size."""

    bound: Any


# A split is a range, a `Rank`, or a set of (label, tag) pairs. Labels stay together only if it treats them alike.
Split = range | Rank | frozenset[tuple[Any, Hashable]]


def split_of(labels: Sequence[Any], weights: Sequence[Hashable] | None = None) -> Split:
    """The split that sets some labels apart from all others, and from each other by their repeats and weights."""
    if isinstance(labels, range) and labels.step == 1 and weights is None:
        return labels
    if weights is None:
        return frozenset(Counter(labels).items())
    tags: dict[Any, tuple[Hashable, ...]] = {}
    for label, weight in zip(labels, weights, strict=True):
        tags[label] = (*tags.get(label, ()), weight)
    return frozenset(tags.items())


def shifted(part: Any, shift: int) -> Any:
    """A block or a split, with a number added to each of its labels that is a whole number."""
    if type(part) is range:
        return range(part.start + shift, part.stop + shift)
    if type(part) is Rank:
        return Rank(part.bound + shift)
    if type(part) is tuple:
        return tuple([each + shift if type(each) is int else each for each in part])
    return frozenset((each + shift if type(each) is int else each, tag) for each, tag in part)


def with_lengths(splits: Iterable[Any], lengths: Iterable[int]) -> list[Split] | None:
    """The splits of labels that also index lists of these lengths. None if many of them count from the end."""
    splits, lengths = list(splits), list(lengths)
    if lengths and any(type(each) is range and each.start < 0 for each in splits):
        return None
    behind = {x for each in splits if type(each) is frozenset for x, _ in each if type(x) is int and x < 0}
    singled = [frozenset({(label + shift, None)}) for label in behind for length in lengths for shift in (0, length)]
    return [*splits, *map(range, lengths), *singled]


def blocks_of(splits: list[Any]) -> tuple[Block, ...]:
    ranges, ranks = [x for x in splits if type(x) is range], [x for x in splits if type(x) is Rank]
    tags = [dict(each) for each in splits if type(each) is frozenset]
    numbers = {label for each in tags for label in each if type(label) is int}
    edges = {edge for each in ranges for edge in (each.start, each.stop)} | numbers | {each + 1 for each in numbers}
    edges |= {edge for (bound,) in ranks for edge in (math.ceil(bound), math.floor(bound) + 1)}
    others = sorted({label for each in tags for label in each if type(label) is not int}, key=repr)
    groups: dict[Hashable, list[Any]] = {}
    for atom in [*(range(*pair) for pair in pairwise(sorted(edges))), *((each,) for each in others)]:
        label, is_number = atom[0], type(atom) is range
        inside = [is_number and label in each for each in ranges] + [label in each and [each[label]] for each in tags]
        if any(inside):
            sides = [(label < bound, label > bound) for (bound,) in ranks if is_number]
            groups.setdefault(repr((type(label), inside, sides)), []).append(atom)
    return tuple(block for atoms in groups.values() for block in _joined(atoms))


def _joined(atoms: list[Any]) -> list[Block]:
    size = sum(map(len, atoms))
    if type(atoms[0]) is range and atoms[-1].stop - atoms[0].start == size:
        return [range(atoms[0].start, atoms[-1].stop)]
    return [tuple(label for each in atoms for label in each)] if size <= _MOST_LISTED else atoms
