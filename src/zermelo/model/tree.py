"""The tree of one step: its chance events and decisions, and the endings that they lead to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.rules.game import Position
from zermelo.rules.impartial import Impartial
from zermelo.rules.turn import EVERYTHING, Ending, Log


class Leaf(NamedTuple):
    """The end of one way through a step."""

    ending: Ending
    log: Log


class Event:
    """A point at which a step branches."""

    __slots__ = ("chances", "children", "is_sorted", "log", "options", "seat", "seeing")
    is_point = False  # whether several ways through the step may come to it, so that what follows is no tree

    def __init__(
        self, seat: int, options: tuple[Any, ...], chances: tuple[Number, ...] | None, seeing: Any, log: Log
    ) -> None:
        self.seat = seat  # who decides, or CHANCE
        self.options = options
        self.chances = chances  # None where a player decides freely; a fixed strategy's may hold zeros
        self.seeing = seeing
        self.is_sorted = False  # whether its outcomes are hands, which may be named in any order
        self.log = log  # what was scored and counted before it
        self.children: list[Tree | None] = []  # None for an option that a fixed strategy never plays


Tree = Event | Leaf


def is_point(tree: Any) -> bool:
    """Whether ways through a step are merged here."""
    return isinstance(tree, Event) and tree.is_point


def walk(tree: Tree) -> Iterator[tuple[Tree, tuple[Any, ...]]]:
    """Every part of a step's tree, in order, with the events that lead to it. It stops short of merged points."""
    pending: list[tuple[Tree, tuple[Any, ...]]] = [(tree, ())]
    while pending:
        point, events = pending.pop()
        yield point, events
        if isinstance(point, Event):
            branches = zip(reversed(point.options), reversed(point.children), strict=True)
            pending += [(child, (*events, option)) for option, child in branches if child and not is_point(child)]


def listed_step(game: Impartial, moves: list[tuple[Any, Position]]) -> Tree:
    """The step of an impartial game with these moves, which takes no run of the rules for each."""
    if not moves:
        return Leaf(game.stuck, ())
    event = Event(0, tuple([name for name, _ in moves]), None, EVERYTHING, ())
    event.children = [Leaf(Ending("again", 1, following), ()) for _, following in moves]
    return event


def _comparable(options: tuple[Any, ...]) -> list[Any]:
    return [type(each) if callable(each) or type(each).__eq__ is object.__eq__ else each for each in options]


def outline(tree: Tree) -> list[tuple[Any, tuple[Any, ...]]]:
    """A step as a list that equals another's when they are the same."""
    return [
        (point if isinstance(point, Leaf) else (point.seat, _comparable(point.options), point.chances), events)
        for point, events in walk(tree)
    ]
