"""What an expression may give, as far as cards go, and what has been found out about the program so far.

A value is a set of *sources*. Each stands for many real objects, and the sets only grow, so going over the program
again and again comes to an end. Numbers and text that owe nothing to a card have no source. Every use of a value is
either known to only move it, or is known to give a `Part` of a card, or else counts as reading all that it holds.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple, TypeVar

from zermelo.model.reading.links import Place
from zermelo.rules.card_kinds import Methods
from zermelo.simulations.program import Program, Source

Step = Callable[[ast.expr], ast.expr]  # the syntax of one operation, given that of its operand
Item = TypeVar("Item")
_MOST_STEPS = 5


class Untraceable(Exception):
    """The cards go where they cannot be followed. The argument says where and why."""


class Part(NamedTuple):
    """A card, or what some operations with constants make of one, as in `card[0] == "A"`."""

    steps: tuple[int, ...] = ()  # each one's index in `Findings.steps`
    is_down: bool = False  # whether it may be a card that nobody has looked at


class Outside(Enum):
    ANY = "an object that was there before the game, or that a library has made; it never holds an unread card"
    TURN = "the `t` of `@game` rules"


CARD, DOWN, ANY = Part(), Part((), True), Outside.ANY


@dataclass(eq=False)
class Box:
    """The containers that one expression makes, or all the objects of one of the user's classes."""

    form: Any  # "sequence", "iterator", "dict", "other", or the class
    items: Value = field(default_factory=set)
    fields: dict[str | int, Value] = field(default_factory=dict)  # by attribute, or for a tuple by index
    length: int | None = None  # of a tuple whose items are kept apart
    is_deck: bool = False  # whether it is shuffled, or is all the rest of a list that is
    is_drawn_from: bool = False  # whether it is sliced, or its items are taken from one end

    @property
    def is_object(self) -> bool:
        return isinstance(self.form, type)

    def held(self) -> Value:
        return self.items.union(*self.fields.values())


@dataclass(eq=False)
class Function:
    """One of the user's functions, or an inner function or a lambda, with the scope that it is written in."""

    tree: ast.FunctionDef | ast.Lambda
    source: Source
    outer: Scope | None = None
    returns: Value = field(default_factory=set)
    given: dict[str, Value] = field(default_factory=dict)  # to each parameter


class Bound(NamedTuple):
    """A method that has been given its object."""

    function: Function


@dataclass(eq=False)
class Scope:
    """The variables of a function or of a comprehension."""

    function: Function
    owner: ast.AST
    names: set[str]
    outer: Scope | None
    versions: dict[str, ast.AST] = field(default_factory=dict)  # the statement that surely replaced each variable last


Origin = Part | Outside | Box | Function | Bound | type  # one source
Value = set[Origin]


class Findings:
    """The state of the analysis.

    values: of each expression. looks: the expressions that must give a real card, and no face-down one.
    reads: those in which no card may stay face down, however deep. observed: the parts that the rules may read in any
    way, each with a line that does. changes, callees: the boxes that each node may change, and what it may call.
    """

    def __init__(self, program: Program) -> None:
        self.program, self.traits = program, program.traits
        self.values: dict[ast.AST, Value] = {}
        self.looks: set[ast.AST] = set()
        self.reads: set[ast.AST] = set()
        self.handed: set[ast.AST] = set()  # the expressions that may give a card to code which is not followed
        self.gone_through: set[Box] = set()  # by a loop, or by unpacking
        self.parts: set[Part] = set()
        self.observed: dict[tuple[int, ...], Place] = {}
        self.steps: list[tuple[Step, Methods]] = []
        self.changes: dict[ast.AST, set[Box]] = {}
        self.callees: dict[ast.AST, set[Function]] = {}
        self.functions: dict[ast.AST, Function] = {}
        self.handed_out: set[Function | type | Box] = set()  # to code that is not followed, which may call them
        self.variables: dict[tuple[ast.AST, str, ast.AST | None], Value] = {}
        self._boxes: dict[Hashable, Box] = {}
        self._step_numbers: dict[Hashable, int] = {}
        self.has_grown = False
        self.scope: Scope
        self.line = 0

    @property
    def place(self) -> Place:
        return Place(self.scope.function.source.function.__code__.co_filename, self.line)

    def give_up(self, why: str) -> Untraceable:
        return Untraceable(f"{self.place}: {why}")

    def add(self, to: set[Item], more: Iterable[Item]) -> None:
        size = len(to)
        to.update(more)
        self.has_grown |= len(to) > size

    def box(self, key: Hashable, form: Any, items: Iterable[Origin] = ()) -> Box:
        """The box that is known by `key`, with some more items."""
        if key not in self._boxes:
            self._boxes[key], self.has_grown = Box(form), True
        self.add(self._boxes[key].items, items)
        return self._boxes[key]

    def row(self, key: Hashable, parts: list[Value]) -> Box:
        """The box for tuples that have these items."""
        box = self.box(key, "sequence")
        box.length = len(parts)
        for index, part in enumerate(parts):
            self.add(box.fields.setdefault(index, set()), part)
        return box

    def mark_deck(self, box: Box) -> None:
        self.has_grown |= not box.is_deck
        box.is_deck = True

    def stepped(self, value: Iterable[Origin], key: Hashable, step: Step, methods: Methods = None) -> Value:
        """What an operation with constants makes of the parts of cards in a value. It may run their `methods`."""
        parts = parts_in(value)
        if parts and self._step_numbers.setdefault(key, len(self.steps)) == len(self.steps):
            self.steps.append((step, methods))
        return {made for each in parts for made in self._extended(each, self._step_numbers[key])}

    def _extended(self, part: Part, number: int) -> Value:
        """A part after one more step. In a loop or a long chain, the part counts as read instead."""
        if number in part.steps or len(part.steps) == _MOST_STEPS:
            self.observe({part})
            return {ANY}
        self.parts.add(made := Part((*part.steps, number)))
        return {made, ANY}

    def observe(self, value: Iterable[Origin]) -> None:
        """Note that the rules may do anything with a value, and with all that it holds."""
        for each in within(value):
            if isinstance(each, Part):
                self.observed.setdefault(each.steps, self.place)
            elif isinstance(each, Function | Bound):
                self.add(self.handed_out, [each.function if isinstance(each, Bound) else each])
            elif isinstance(each, type) or (isinstance(each, Box) and each.is_object):
                self.add(self.handed_out, [each])

    def look(self, node: ast.AST) -> Value:
        """The value of an expression that has been worked out, once any card that it gives has been looked at."""
        value = self.values[node]
        if DOWN not in value:
            return value
        self.looks.add(node)
        return value - {DOWN} | {CARD}

    def read(self, node: ast.AST) -> None:
        """Note that code which is not followed gets the value of an expression that has been worked out."""
        value = self.values[node]
        self.observe(value)
        self.changes.setdefault(node, set()).update(each for each in within(value) if isinstance(each, Box))
        if isinstance(node, ast.Starred | ast.GeneratorExp | ast.ListComp):
            self.read(node.value if isinstance(node, ast.Starred) else node.elt)
        elif isinstance(node, ast.List | ast.Tuple):
            for each in node.elts:
                self.read(each)
        elif holds_down(value - {DOWN}):
            self.reads.add(node)
        else:
            self.look(node)
            self.handed.add(node)

    def change(self, node: ast.AST, box: Box, items: Iterable[Origin] = ()) -> None:
        """Note that `node` may change a box, and put some items in it."""
        self.changes.setdefault(node, set()).add(box)
        self.add(box.items, items)


def within(value: Iterable[Origin]) -> Iterator[Origin]:
    """The sources in a value, and all that those hold."""
    pending = list(value)
    met = set(pending)
    for each in pending:  # grows as it goes
        yield each
        if isinstance(each, Box):
            pending += (new := each.held() - met)
            met |= new


def holds_down(value: Iterable[Origin]) -> bool:
    """Whether a value may be, or hold, a card that nobody has looked at."""
    return DOWN in within(value)


def boxes_in(value: Iterable[Origin]) -> list[Box]:
    return [each for each in value if isinstance(each, Box)]


def parts_in(value: Iterable[Origin]) -> list[Part]:
    return [each for each in value if isinstance(each, Part)]
