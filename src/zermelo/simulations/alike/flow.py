"""Go over the rules until nothing more is found, with the expressions that read less than their parts would."""

import ast
import math
from collections import Counter
from enum import Enum
from typing import Any

import numpy as np

from zermelo.rules.game import Game, Position
from zermelo.simulations.alike import idioms
from zermelo.simulations.alike.blocks import split_of
from zermelo.simulations.alike.loops import Loops
from zermelo.simulations.alike.lowering import Lowered
from zermelo.simulations.alike.reader import Binding
from zermelo.simulations.alike.values import ITEM, ORDER, Facts, Family, Mark, Value
from zermelo.simulations.program import parameters_of
from zermelo.simulations.stand_ins import Generator


class Flow(Loops):
    """What each value of the rules may be."""

    def __init__(self, lowered: Lowered, game: Game, starts: list[Position], most_rounds: int) -> None:
        super().__init__(lowered)
        self._game, self._starts, self.rounds_left = game, starts, most_rounds
        self.is_simulation = game._is_simulation
        self.fields = [self.at(lowered.tree, at) for at in range(len(game.fields))]
        self.settle()

    def values(self) -> list[Value]:
        """Every value, once."""
        pending = [each for frame in self.frames.values() for each in frame.values.values()]
        found: dict[Facts, Value] = {}
        for value in pending:  # grows as it goes
            if value.facts not in found:
                found[value.facts] = value
                pending += value.facts.parts.values()
        return [*found.values()]

    def shifts(self) -> dict[Value, set[tuple[Facts, int]]]:
        """For each sum of a label and a constant, all the labels and constants that it may be the sum of."""
        handles = {made.facts: made for made, _, _ in self.shifted}
        found: dict[Value, set[tuple[Facts, int]]] = {made: set() for made in handles.values()}
        for made, label, shift in self.shifted:
            found[handles[made.facts]].add((label.facts, shift))
        return found

    def settle(self) -> None:
        """Go over the rules until no fact is new, or until `rounds_left` is 0, when the facts are not to be used."""
        before = None
        while self.rounds_left and before != (before := self.extent()):
            self.rounds_left -= 1
            self._go_over()
            for value in self.values():
                value.settle(self._game.source)

    def extent(self) -> tuple[int, ...]:
        """Something that changes whenever a fact is added."""
        values, exposed = self.values(), sum(len(each.exposed) for each in self.frames.values())
        return len(values), sum(each.facts.size() for each in values), exposed, self.loses_turn, self.trusts_constants

    def _go_over(self) -> None:
        self.sites, self.picks, self.walks, self.shifted = {}, {}, {}, []
        self.draws, self.choices, self.accesses, self.line = {}, [], [], self.lowered.tree.lineno
        turn, *names = parameters_of(tree := self.lowered.tree)
        arguments = {turn: self.turn} | {name: Binding(field) for name, field in zip(names, self.fields, strict=False)}
        for start in self._starts:
            for at, (field, value) in enumerate(zip(self.fields, start, strict=True)):
                if self.kind_of(value):
                    self.literal(field, value)
                elif not self.contents(field, value, (id(start), at)):
                    field.lose(self.here)
                field.mark(Mark.VARIES)
                if self.loses_turn:
                    field.lose(self.here)
        for name, value in self._game.parameters.items():
            arguments[name] = Binding(self.outside(self.at(tree, f"parameter {name}"), value))
        self.run(self.root, arguments)

    def idiom(self, node: ast.expr) -> Value | None:
        if replaced := idioms.replaced_item(node):
            row, index, item = replaced
            if (old := self.value(row)).family is Family.SEQUENCE and "array" not in old.facts.kinds:
                key = self.value(index)
                self.subscript(node, old, index)
                made = self.copied(node, old, *old.facts.kinds, *["tuple"] * isinstance(node, ast.Tuple))
                made[ORDER].join(old[ORDER])
                made[ITEM].join(self.value(item))
                stops = [each.stop for each in key.facts.splits if isinstance(each, range)]
                if (
                    key.facts.literals
                    or len(stops) < len(key.facts.splits)
                    or max(stops, default=0) > (key.length or 0)
                ):
                    self.irregular(made)  # the index may be past either end
                return made
        match node:
            case ast.Name() if node in self.put_off:
                return self.value(self.put_off[node])
            case ast.Call(function, [ast.GeneratorExp() | ast.ListComp() as tests], []) if self.known(function) is any:
                return self.asks_if_any_repeats(node, tests)
            case ast.Subscript(
                ast.Subscript(
                    ast.Call(ast.Attribute(owner, "most_common"), [] | [ast.Constant(1)], []), ast.Constant(0)
                ),
                ast.Constant(1),
            ):
                if (counts := self.value(owner)).family is Family.MAP:
                    return self.summary(node, "max", self.items_of(counts)._replace(item=counts[ITEM]))
            case ast.Compare(
                left, [ast.In() | ast.NotIn()], [ast.Call(ast.Attribute(_, "keys" | "values"), [], []) as view]
            ):
                self.compared(self.value(left).join(self.items(view).item))
                return self.plain(node, "bool")
            case ast.Compare(ast.Call(function, [inner], []), [ast.Eq()], [kind]) if self.known(function) is type:
                return self._has_type(node, self.value(inner), self.known(kind))
            case ast.Compare(ast.Call(function, [inner], []), [ast.Eq() | ast.NotEq()], [right]) if (
                self.known(function) is sorted
            ):
                return self._has_just(node, inner, self.value(right).constant)
            case ast.Compare(left, [relation], [right]):
                return self._asks_for_repeats(node, left, relation, right)
        return None

    def _has_just(self, node: ast.AST, items: ast.expr, wanted: Any) -> Value | None:
        """`sorted(items) == wanted`, which asks how often each item comes."""
        if type(wanted) is not list or {*map(type, wanted)} not in ({int}, {str}):
            return None
        if not (item := self.items(items).item).is_only(str(self.kind_of(wanted[0]))):
            return None
        item.read_to(math.inf).facts.splits.add(split_of(wanted))
        return self.plain(node, "bool")

    def _has_type(self, node: ast.AST, value: Value, kind: Any) -> Value | None:
        """The test by which a translated call picks its method."""
        if type(constant := value.constant) is kind or isinstance(constant, Enum):
            return self.literal(self.at(node), type(constant) is kind)
        is_sure = value.family is not Family.OPAQUE and value.facts.kinds.isdisjoint(("none", "thing"))
        is_users = kind is Generator or any(kind is each for each in self.program.reach.classes)
        return self.literal(self.at(node), kind in value.facts.kinds) if is_sure and is_users else None

    def _asks_for_repeats(self, node: ast.AST, left: ast.expr, relation: ast.cmpop, right: ast.expr) -> Value | None:
        """A comparison that only asks whether some item of a list comes so many times."""
        for first, second in ((left, right), (right, left)):
            listed, least = self._inside(first, len, set), 2
            if listed is None or self._offset(second, listed.id) != 0:
                counts = self._most_repeated(first) if first is left else None
                bound = self.value(right).constant if counts and isinstance(right, ast.Name | ast.Constant) else None
                listed, least = counts, idioms.least_repeats(relation, bound) or 0
            is_by_size = not isinstance(relation, ast.Is | ast.IsNot | ast.In | ast.NotIn)
            if is_by_size and (found := self._only_repeats(node, listed, least)):
                return found
        return None

    def _most_repeated(self, node: ast.expr) -> ast.Name | None:
        """The list whose largest number of repeats an expression gives."""
        match node:
            case ast.Subscript(
                ast.Subscript(
                    ast.Call(ast.Attribute(counts, "most_common"), [] | [ast.Constant(1)], []), ast.Constant(0)
                ),
                ast.Constant(1),
            ):
                return self._inside(counts, Counter)
        by_numpy = (self._inside(node, largest, np.bincount) for largest in ("max", max, np.max))
        return self._inside(node, max, "values", Counter) or next(filter(None, by_numpy), None)

    def asks_if_any_repeats(self, node: ast.AST, tests: ast.GeneratorExp | ast.ListComp) -> Value | None:
        """`any(n >= 3 for n in Counter(days).values())`, or the same with `days.count(day)`."""
        match tests.elt, tests.generators:
            case ast.Compare(count, [ast.Gt() | ast.GtE() as relation], [ast.Constant(bound)]), [
                ast.comprehension(ast.Name(item), items, [])
            ]:
                listed = self._inside(items, "values", Counter) if ast.unparse(count) == item else None
                if not listed and (each := self._inside(items) or self._inside(items, set)):
                    listed = each if each.id != item and ast.unparse(count) == f"{each.id}.count({item})" else None
                if found := self._only_repeats(node, listed, idioms.least_repeats(relation, bound)):
                    return found
                if ast.unparse(count) == item and type(bound) is int and self._holds_counts(items):
                    self.summary(node, "max", self.items(items)).read_to(bound + isinstance(relation, ast.Gt))
                    return self.plain(node, "bool")
        return None

    def _holds_counts(self, node: ast.expr) -> bool:
        """Whether an expression is a list of numbers that are no labels, or the values of such a dict."""
        if (name := self._inside(node) or self._inside(node, "values")) is None:
            return False
        if (value := self.value(name)).family is not (Family.SEQUENCE if name is node else Family.MAP):
            return False
        return bool(value[ITEM].facts.fault) and value[ITEM].is_only("int", "float")

    def _only_repeats(self, node: ast.AST, listed: ast.Name | None, least: int | None) -> Value | None:
        """The result of a test of whether some item of a list comes at `least` so many times."""
        if listed and least and (value := self.value(listed)).family is Family.SEQUENCE and value[ITEM].is_flat(0):
            self.items_of(value, least)
            return self.plain(node, "bool")
        return None

    def _inside(self, node: ast.expr, *calls: Any) -> ast.Name | None:
        """The variable to which some functions and methods are applied, from the outermost in."""
        for called in calls:
            match self.put_off.get(node, node):
                case ast.Call(ast.Attribute(inner, name), [], []) if name == called:
                    node = inner
                case ast.Call(function, [inner], []) if self.known(function) is called:
                    node = inner
                case _:
                    return None
        return node if isinstance(node, ast.Name) and node not in self.put_off else None
