"""The base of the reading: variables, constants, and a record of what is done to each container."""

from __future__ import annotations

import ast
import math
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from zermelo.model.reading.links import UNSET
from zermelo.simulations.alike.blocks import split_of
from zermelo.simulations.alike.liveness import Liveness, names_in, stored_in
from zermelo.simulations.alike.lowering import Lowered
from zermelo.simulations.alike.values import ITEM, KEY, ORDER, Family, Mark, Value
from zermelo.simulations.program import bound_in, parameters_of

_KINDS: dict[type, str] = {int: "int", bool: "bool", float: "float", Fraction: "float", str: "text", type(None): "none"}
_CONTAINERS: dict[type, str] = {list: "list", tuple: "tuple", range: "range", set: "set", frozenset: "frozenset"}
_CONTAINERS[dict] = "map"
_OUTSIDE = "outside"  # the key of the literals that were there before play
_MOST_ITEMS = 200_000  # of a constant that is looked into
LARGEST = "largest"
COMPARING = ("__eq__", "__ne__", "__hash__", "__lt__", "__le__", "__gt__", "__ge__", "__bool__")


@dataclass(eq=False)
class Binding:
    """One giving of a value to a variable. Two expressions with the same binding are surely equal."""

    value: Value


Variables = dict[str, Binding]


class Act(Enum):
    """What is done to a container."""

    READ = auto()
    CHANGE = auto()
    ADD = auto()  # a member to a set, or a number to a cell
    APPEND = auto()
    SET = auto()  # a cell to a constant
    TALLY = auto()  # which has no container
    UNKNOWN = auto()  # a choice, or anything else that cannot be moved


class Access(NamedTuple):
    """`key` is the binding of the index, key or member, if only that is touched. `constant` is what is set.

    A read has the constant `LARGEST` if it only learns the largest of the items.
    """

    act: Act
    container: Value | None = None
    key: Binding | None = None
    constant: str = ""


class Items(NamedTuple):
    """What a loop goes through.

    order: is spoiled if anything depends on the order of the rounds. place: the number of the round, where that is a
    label. sources: the containers that are read as the loop goes. is_keyed: whether each item begins with its key.
    """

    item: Value
    order: Value
    place: Value | None
    sources: tuple[Value, ...]
    is_keyed: bool = False


@dataclass(eq=False)
class Frame:
    """One function, as it is called from one place. `exposed` are the variables that are not followed."""

    tree: ast.FunctionDef
    file: str
    known: Callable[[ast.AST], Any]
    callers: tuple[ast.AST, ...] = ()
    values: dict[Hashable, Value] = field(default_factory=dict)
    arguments: list[Value] = field(default_factory=list)

    @cached_property
    def liveness(self) -> Liveness:
        return Liveness(self.tree.body)

    @cached_property
    def bound(self) -> Counter[str]:
        return bound_in(self.tree)

    @cached_property
    def exposed(self) -> set[str]:
        inside = list(ast.walk(self.tree))[1:]
        closures = [each for each in inside if isinstance(each, ast.FunctionDef | ast.Lambda)]
        free = [{x.id for x in names_in(each)} - set(parameters_of(each)) for each in closures]
        defaults = [each.id for closure in closures for each in names_in(closure.args)]
        unset = self.liveness.entry & stored_in(self.tree) - set(parameters_of(self.tree))
        walrus = {each.target.id for each in inside if isinstance(each, ast.NamedExpr)}
        return walrus.union(unset, defaults, *free)


class Reader:
    """Goes over the lowered rules. `variables` is None where play cannot come."""

    def __init__(self, lowered: Lowered) -> None:
        self.lowered, self.program = lowered, lowered.program
        self.frame = self.root = Frame(lowered.tree, lowered.source.function.__code__.co_filename, lowered.known)
        self.frames: dict[Hashable, Frame] = {None: self.root}
        self.variables: Variables = {}
        self.line = lowered.tree.lineno
        self.accesses: list[Access] = []
        self.stand_ins: dict[ast.AST, Binding] = {}  # for the expressions that an idiom accounts for
        self.shifted: list[tuple[Value, Value, int]] = []  # each sum of a label and a constant, with those two
        self.turn = Binding(Value())
        self.loses_turn = False  # whether code that is not followed may get `t`
        self.trusts_constants = True  # whether nothing may change a list that was there before play
        self.compares_plainly = not self.program.traits.defines(*COMPARING)
        self.memo: dict[Hashable, Any] = {}

    @property
    def here(self) -> str:
        return f"{self.frame.file}, line {self.line}"

    def at(self, node: ast.AST, role: Hashable = "") -> Value:
        """The value that belongs to some syntax in this frame."""
        values = self.frame.values
        return values.get((node, role)) or values.setdefault((node, role), Value())

    def plain(self, node: ast.AST, kind: str, role: Hashable = "") -> Value:
        """A number, a truth or a text that is worked out, and so is no label."""
        return self.at(node, role).be(kind).spoil(self.here)

    def opaque(self, node: ast.AST, role: Hashable = "") -> Value:
        return self.at(node, role).lose(self.here)

    def use(self, *values: Value) -> None:
        """Note that values meet an operation which is not known to be safe for labels."""
        for value in values:
            if value.family not in (Family.SCALAR, Family.NOTHING):
                self.note(Act.UNKNOWN)
            value.spoil(self.here)

    def note(self, act: Act, container: Value | None = None, key: ast.AST | None = None, constant: str = "") -> None:
        self.accesses.append(Access(act, container, self.binding_of(key), constant))
        if container is not None and act is not Act.READ:
            container.mark(Mark.VARIES)
            if any(type(each) is tuple and each[0] == _OUTSIDE for each in container.facts.literals):
                self.trusts_constants = False

    def note_only_largest(self, items: Items) -> None:
        """Note that the read which has just given some items learns only the largest of them."""
        last = self.accesses[-1] if self.accesses else None
        is_read = last and last.act is Act.READ and (last.container,) == items.sources
        if last and is_read and items.item.facts is items.sources[0][ITEM].facts:
            self.accesses[-1] = last._replace(constant=LARGEST)

    def binding_of(self, node: ast.AST | None) -> Binding | None:
        if isinstance(node, ast.Name) and node.id not in self.frame.exposed:
            return self.variables.get(node.id)
        return self.stand_ins.get(node)  # type: ignore[arg-type]

    def known(self, node: ast.AST) -> Any:
        """What a global is, or a member of a module. Else `UNSET`."""
        first = node
        while isinstance(first, ast.Attribute):
            first = first.value
        is_global = isinstance(first, ast.Name) and first.id not in self.variables and first.id not in self.frame.bound
        return self.frame.known(node) if is_global else UNSET

    def follows(self, order: Value, source: Value) -> None:
        """Note that one order comes from another."""
        if order.facts.fault:
            source.spoil(order.facts.fault)

    def irregular(self, container: Value) -> Value:
        """The order of a list whose length is not known, so that no index into it is a label."""
        (order := container[ORDER]).facts.lengths.add(None)
        return order.spoil(self.here) if order.has(Mark.NAMED) else order

    def aligned(self, made: Value, items: Items) -> None:
        """Note that a new list has one item for each round of a loop."""
        order = made[ORDER]
        order.facts.lengths |= items.order.facts.lengths
        if order.has(Mark.NAMED) and items.place is None:
            order.spoil(self.here)
        elif order.has(Mark.NAMED) and items.place is not None:
            order.join(items.place)
        self.follows(order, items.order)

    def compared(self, value: Value, constant: Any = UNSET) -> None:
        """Note that a value is hashed or compared for equality, which reads the order of each list in it.

        constant: what it is compared with, if that is known.
        """
        for each in value.reached():
            each.read_to(constant + 1 if type(constant) is int else math.inf)
            if each.family is Family.SEQUENCE:
                each[ORDER].mark(Mark.NAMED)
                each.facts.repeats.add(0)
            if each.family is Family.OPAQUE or "array" in each.facts.kinds:
                self.use(each)
            elif each.family is Family.OBJECT:
                self.note(Act.UNKNOWN)
            elif each.family not in (Family.SCALAR, Family.NOTHING):
                self.note(Act.READ, each)

    def kind_of(self, constant: Any) -> str | None:
        """The kind of a constant that cannot change and holds nothing."""
        is_member = isinstance(constant, Enum) and not isinstance(constant, int | str | float | tuple)
        is_thing = (is_member and not hasattr(constant, "__or__")) or type(constant) in (type, type(Enum))
        return "thing" if is_thing and self.compares_plainly else _KINDS.get(type(constant))

    def outside(self, value: Value, constant: Any) -> Value:
        """Note that a value may be something that was there before play."""
        if type(constant) in (list, set, dict) and not self.trusts_constants:
            return value.lose(self.here)
        return self.literal(value, constant, (_OUTSIDE, id(constant)))

    def literal(self, value: Value, constant: Any, key: Hashable = None) -> Value:
        """Note that a value may be a constant. `key` tells a container from any other that is equal to it."""
        if kind := self.kind_of(constant):
            value.facts.kinds.add(kind)
            value.facts.literals[type(constant).__name__, constant] = constant
            return value
        key = key or value
        if not self.contents(value, constant, key):
            return value.lose(self.here)
        value.facts.literals[key] = constant
        if value[ORDER].has(Mark.NAMED) and isinstance(constant, list | tuple | range):
            value[ORDER].facts.splits.add(self._split((key, ORDER), range(len(constant[:_MOST_ITEMS])), constant))
        return value

    def contents(self, value: Value, constant: Any, key: Hashable) -> bool:
        """Note what a container of constants holds. False if it is no such thing."""
        if (kind := _CONTAINERS.get(type(constant))) is None:
            return False
        value.facts.kinds.add(kind)
        order, labels = value[ORDER], value[KEY if kind == "map" else ITEM]
        order.facts.lengths.add(len(constant) if isinstance(constant, list | tuple | range) else None)
        if kind == "map":
            self._any_of(value[ITEM], constant.values(), (key, KEY)).as_count(self.here)
        self._any_of(labels, constant, (key, ITEM), [*constant.values()] if kind == "map" else None)
        if (order.facts.fault or order.has(Mark.NAMED)) and constant and labels.has(Mark.VARIES):
            labels.as_count(order.facts.fault or self.here)
        return True

    def _any_of(self, value: Value, constants: Any, key: Hashable, tags: Any = None) -> Value:
        if type(constants) is range and constants.step == 1:
            value.be("int").facts.splits.add(constants)
            return value
        if (key, "kinds") not in self.memo:
            self.memo[key, "kinds"] = {*map(self.kind_of, constants)} if len(constants) <= _MOST_ITEMS else {None}
        if None in (kinds := self.memo[key, "kinds"]):
            return value.lose(self.here)
        if constants:
            value.be(*kinds).facts.splits.add(self._split(key, constants, tags))
        return value

    def _split(self, key: Hashable, labels: Any, tags: Any) -> Any:
        if key not in self.memo:
            self.memo[key] = split_of([*labels], tags and [(type(x), repr(x)) for x, _ in zip(tags, labels)])  # noqa: B905
        return self.memo[key]

    def mention(self, node: ast.AST, value: Value) -> Value:
        """A constant is a new value at each mention, so that what is done with one does not spoil the others."""
        if (constant := value.constant) is UNSET:
            return value
        copy = self.literal(self.at(node, "mention"), constant, next(iter(value.facts.literals)))
        return copy.join(value) if copy.has(Mark.VARIES) and type(constant) in (list, set, dict) else copy
