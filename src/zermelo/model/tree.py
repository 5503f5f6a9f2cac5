"""The tree of one step: its chance events and decisions, and the endings that they lead to.

A step is one call of the rules. A way through a step is one sequence of outcomes and moves.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.rules.game import is_hashable
from zermelo.rules.impartial import Impartial, Move
from zermelo.rules.printed import Printed
from zermelo.rules.turn import EVERYTHING, Ending, Log, is_draw


class Leaf(NamedTuple):
    """The end of one way through a step."""

    ending: Ending
    log: Log


class Event:
    """A chance event or a decision. Moves made at once are a decision for each seat in turn, marked `is_at_once`."""

    __slots__ = ("chances", "children", "is_at_once", "is_sorted", "log", "options", "seat", "seeing", "ways")
    is_point = False  # whether several ways through the step may come to it, so that what follows is no tree

    def __init__(
        self, seat: int, options: tuple[Any, ...], chances: tuple[Number, ...] | None, seeing: Any, log: Log
    ) -> None:
        self.seat = seat  # who decides, or CHANCE
        self.options = options
        self.chances = chances  # None where a player decides freely; a fixed strategy's may hold zeros
        self.seeing = seeing
        self.log = log  # what was scored and counted before the event
        self.is_sorted = False  # whether its outcomes are hands, which may be named in any order
        self.is_at_once = False
        self.ways: Sequence[int] = range(len(options))  # the indices of the options that have a child
        self.children: list[Tree | None] = []  # for each option

    @property
    def weights(self) -> Sequence[Number] | None:
        """The chance of each of the `ways`, unless a player decides freely."""
        chances = self.chances
        return chances if chances is None or type(self.ways) is range else tuple([chances[way] for way in self.ways])

    def without_children(self) -> Event:
        """A copy of the event alone."""
        copy = Event(self.seat, self.options, self.chances, self.seeing, self.log)
        copy.is_sorted, copy.is_at_once, copy.ways = self.is_sorted, self.is_at_once, self.ways
        return copy


Tree = Event | Leaf


def is_point(tree: Tree | None) -> bool:
    """Whether ways through a step are merged here."""
    return isinstance(tree, Event) and tree.is_point


def walk(tree: Tree) -> Iterator[tuple[Tree, tuple[Any, ...]]]:
    """Every part of a step's tree, in order, with the events that lead to it. It stops short of merged points."""
    pending: list[tuple[Tree, tuple[Any, ...]]] = [(tree, ())]
    while pending:
        part, events = pending.pop()
        yield part, events
        if isinstance(part, Event):
            branches = zip(reversed(part.options), reversed(part.children), strict=True)
            pending += [(child, (*events, option)) for option, child in branches if child and not is_point(child)]


def leaves(tree: Tree) -> Iterator[tuple[Leaf, tuple[int, ...]]]:
    """The ends of a tree, in order, with the indices of the options that lead to each."""
    pending: list[tuple[Tree | None, tuple[int, ...]]] = [(tree, ())]
    while pending:
        part, ways = pending.pop()
        if isinstance(part, Leaf):
            yield part, ways
        elif part is not None:
            pending += [(part.children[way], (*ways, way)) for way in reversed(range(len(part.children)))]


def listed_step(game: Impartial, moves: list[Move]) -> Tree:
    """The step of an impartial game with these moves, which takes no run of the rules for each move."""
    if not moves:
        return Leaf(game._stuck, ())
    event = Event(0, tuple([name for name, _ in moves]), None, EVERYTHING, ())
    event.children = [Leaf(Ending("again", 1, following), ()) for _, following in moves]
    return event


def first_alike(options: tuple[Any, ...]) -> Sequence[int]:
    """For each option, the index of the first option that the rules cannot tell from it."""
    if is_hashable(options) and len(set(options)) == len(options):
        return range(len(options))
    firsts: dict[str, int] = {}
    found = [firsts.setdefault(Printed.of(option), index) for index, option in enumerate(options)]
    return [first if options[first] == options[index] else index for index, first in enumerate(found)]


def across_runs(value: Any) -> Any:
    """A value as it can be compared with another run's. A run's own functions and draws count by type."""
    if type(value) in (tuple, list):
        return [*map(across_runs, value)]
    is_own = callable(value) or type(value).__eq__ is object.__eq__ or is_draw(value)
    return type(value) if is_own else value


def outline(tree: Tree) -> list[tuple[Any, tuple[Any, ...]]]:
    """A step as a list that equals another step's when the two are the same."""
    return [
        (
            part if isinstance(part, Leaf) else (part.seat, across_runs((part.options, part.seeing)), part.chances),
            events,
        )
        for part, events in walk(tree)
    ]
