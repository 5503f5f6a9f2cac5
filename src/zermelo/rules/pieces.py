"""The pieces that a position of an impartial game can split into."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Real
from typing import Any

from zermelo.rules.frozen import FrozenList, frozen
from zermelo.rules.game import is_hashable

# One position of an unsplit game, as its generator yields it: a bare value for one field, a tuple for several.
Piece = Any


class Sum:
    """Positions of one game that lie side by side: a move is made in any one of them. Their order does not matter."""

    __slots__ = ("_parts",)

    def __init__(self, *parts: Piece) -> None:
        kinds = set(map(type, parts))
        if Sum in kinds:
            parts = tuple(piece for part in parts for piece in pieces_of(part))
        self._parts = tuple(sorted(parts) if kinds == {int} else sorted(frozen(parts), key=rank))

    @property
    def parts(self) -> tuple[Piece, ...]:
        """The positions, in ascending order."""
        return self._parts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sum) and self._parts == other._parts

    def __hash__(self) -> int:
        return ~hash(self._parts)

    def __repr__(self) -> str:
        return f"Sum({', '.join(map(repr, self._parts))})"


def pieces_of(option: Any) -> tuple[Piece, ...]:
    """The pieces of something that was yielded."""
    return option._parts if type(option) is Sum else (option,)


def rank(value: Any) -> tuple[Any, ...]:
    """A key that sorts values of any types, the same way for equal ones."""
    if isinstance(value, int | Real):
        return 0, value
    if isinstance(value, str):
        return 1, value
    if isinstance(value, tuple):
        return 2, tuple(map(rank, value))
    if isinstance(value, FrozenList):
        return 6, tuple(map(rank, value))
    if isinstance(value, frozenset):
        return 3, sorted(map(rank, value))
    if isinstance(value, Sum):
        return 4, rank(value.parts)
    return 5, hash(value) if is_hashable(value) else 0, repr(value)


def each_apart(pieces: tuple[Piece, ...]) -> Iterator[tuple[Piece, tuple[Piece, ...]]]:
    """Each different piece of a sorted tuple, with all the others."""
    for index, piece in enumerate(pieces):
        if not index or piece != pieces[index - 1]:
            yield piece, pieces[:index] + pieces[index + 1 :]
