"""Follow cards through variables, operators, indices and comprehensions."""

import ast
import inspect
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from types import FunctionType
from typing import Any

from zermelo.model.reading.links import UNSET
from zermelo.simulations.decks.constants import Constants
from zermelo.simulations.decks.values import (
    ANY,
    DOWN,
    Box,
    Findings,
    Function,
    Origin,
    Part,
    Scope,
    Value,
    boxes_in,
    holds_down,
    parts_in,
)
from zermelo.simulations.program import Program

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

PLAIN = (int, float, str, bool, type(None), range, Fraction)  # values of these types need no source
_CHEAP = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.BitAnd, ast.BitOr, ast.BitXor, ast.RShift)


class Expressions(Findings):
    """Adds expressions to `Findings`. Subclasses supply `call`, `attribute`, `special`, `function_for` and `bind`.

    searches: each `in`, `count`, `index` or `remove` on a list that may hold face-down cards.
    """

    def __init__(self, program: Program, settings: Mapping[str, Any]) -> None:
        super().__init__(program)
        self.constants, self.searches = Constants(program, settings), set[ast.AST]()
        self.root: Function
        self.changes_root: set[str]  # the names that the root function binds, other than as its parameters

    def call(self, node: ast.Call) -> Value:
        raise NotImplementedError

    def attribute(self, node: ast.Attribute) -> Value:
        raise NotImplementedError

    def special(self, node: ast.AST, box: Box, name: str, arguments: list[Value]) -> Value | None:
        """What a special method of an object returns, or None if its class has no such method of the user's."""
        raise NotImplementedError

    def function_for(self, function: Any) -> Function | None:
        """What is known of one of the user's functions, or of the syntax of an inner one."""
        raise NotImplementedError

    def bind(self, target: ast.expr, value: Value) -> None:
        raise NotImplementedError

    def value(self, node: ast.expr) -> Value:
        self.line = getattr(node, "lineno", self.line)
        found = self._value(node)
        self.line = getattr(node, "lineno", self.line)
        self.add(self.values.setdefault(node, set()), found)
        return set(self.values[node])

    def read_all(self, nodes: Iterable[ast.expr | None]) -> Value:
        """Work out some expressions for code that is not followed, and return what that code may give back."""
        for node in filter(None, nodes):
            self.value(node)
            self.read(node)
        return {ANY}

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant():
                return set() if type(node.value) in PLAIN else {ANY}
            case ast.Name(name):
                held = self.variable(name)
                return self.outside(node) if held is None else {ANY} if held and self._own_constant(name) else held
            case ast.NamedExpr(target, value):
                self.bind(target, found := self.value(value))
                return found
            case ast.Starred(value):
                self.value(value)
                return self.items_of(value)
            case ast.Tuple(items) if ast.Starred not in map(type, items):
                return {self.row(node, [self.value(each) for each in items])}
            case ast.List(items) | ast.Tuple(items):
                return {self.box(node, "sequence", set().union(*map(self.value, items)))}
            case ast.Dict(keys, values) if None not in keys:
                self.read_all(keys)
                return {self.box(node, "dict", set().union(*map(self.value, values)))}
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self._comprehension(node)
            case ast.IfExp(test, first, second):
                self.test(test)
                return self.value(first) | self.value(second)
            case ast.BoolOp(_, [*tested, last]):
                return set().union(*map(self.test, tested), self.value(last))
            case ast.UnaryOp(ast.Not(), operand):
                self.test(operand)
                return set()
            case ast.UnaryOp(sign, operand):
                return self.operation(node, [operand], lambda each: ast.UnaryOp(sign, each))
            case ast.BinOp(left, operation, right):
                return self.binary(node, left, operation, right)
            case ast.Compare():
                return self._comparison(node)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Attribute():
                return self.attribute(node)
            case ast.Call():
                return self.call(node)
            case ast.Lambda():
                return {self.function_for(node) or ANY}
            case ast.Yield(value) | ast.YieldFrom(value):
                given = self.value(value) if value else set()
                given = self.items_of(node.value) if isinstance(node, ast.YieldFrom) else given
                self.add(self.scope.function.returns, [self.box(self.scope.function, "iterator", given)])
                return {ANY}
            case ast.JoinedStr(parts):
                self.read_all(parts)
                return set()
        return self.read_all(each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))

    def scope_of(self, name: str) -> Scope | None:
        scope: Scope | None = self.scope
        while scope and name not in scope.names:
            scope = scope.outer
        return scope

    def variable(self, name: str) -> Value | None:
        """The sources of a variable; None if the name is from outside."""
        scope = self.scope_of(name)
        return self.variables.setdefault((scope.owner, name, scope.versions.get(name)), set()) if scope else None

    def known(self, node: ast.expr) -> Any:
        """What a name from outside, or a member of a module or of a class, stands for. Else `UNSET`."""
        return self.scope.function.source.value_of(node)

    def outside(self, node: ast.Name | ast.Attribute) -> Value:
        value = self.known(node)
        if value is UNSET and isinstance(node, ast.Name):
            self.observe(self.sources_of(self.scope.function.source.function.__globals__.get(node.id)))
        return {ANY} if value is UNSET else self.sources_of(value)

    def sources_of(self, value: Any) -> Value:
        """The sources of an object that was there before the game."""
        if type(value) in PLAIN:
            return set()
        if isinstance(value, type) and value in self.program.reach.classes:
            return {value}
        return {(isinstance(value, FunctionType) and self.function_for(value)) or ANY}

    def constant(self, node: ast.expr) -> ast.expr | None:
        def is_setting(name: str) -> bool:
            scope = self.scope_of(name)
            return scope is not None and scope.owner is self.root.tree and name not in self.changes_root

        own = self._own_constant(node.id) if isinstance(node, ast.Name) else None
        return own or self.constants.of(node, self.scope.function.source, is_setting)

    def _own_constant(self, name: str) -> ast.expr | None:
        source, scope = self.scope.function.source, self.scope_of(name)
        return self.constants.of_variable(name, source) if scope and scope.owner is source.tree else None

    def operation(self, node: ast.AST, operands: list[ast.expr], rebuild: Callable[..., ast.expr]) -> Value:
        """An operation that changes nothing. If all operands but one are constants, it may give a part of a card."""
        fixed = [self.constant(each) for each in operands]
        if fixed.count(None) != 1:
            self.read_all(operands)
            return {ANY} if any(self.values[each] for each in operands) else set()
        at = fixed.index(None)
        constants = set().union(*map(self.value, operands[:at] + operands[at + 1 :]))
        self.observe(constants - {each for each in constants if isinstance(each, type)})
        self.value(operands[at])
        value = self.look(operands[at])
        others = value.difference(parts_in(value))
        self.observe(others)
        if holds_down(others):
            self.reads.add(operands[at])
        made = self.stepped(value, node, lambda each: rebuild(*fixed[:at], each, *fixed[at + 1 :]))
        return made | ({ANY} if others or constants else set())

    def test(self, node: ast.expr) -> Value:
        """Work out an expression whose truth is used."""
        self.value(node)
        self.observe_truth(node, value := self.look(node))
        return value

    def observe_truth(self, node: ast.AST, value: Value) -> None:
        self.observe(self.truth_of(value, node))
        for box in boxes_in(value):
            for name in ("__bool__", "__len__") if box.is_object else ():
                self.observe(self.special(node, box, name, []) or ())

    def truth_of(self, value: Value, node: ast.AST) -> Value:
        return self.stepped(value, (node, bool), lambda each: self.program.call(bool, each), ("__bool__", "__len__"))

    def is_list(self, node: ast.expr, forms: tuple[str, ...] = ("sequence",)) -> bool:
        """Whether an expression that has been worked out gives no array, nor anything else with a `+` of its own."""
        if type(self.known(node)) in (list, tuple):
            return True
        is_safe = not self.traits.has_other_addition
        return all(
            each.form in forms if isinstance(each, Box) else each is ANY and is_safe for each in self.values[node]
        )

    def binary(self, node: ast.AST, left: ast.expr, operation: ast.operator, right: ast.expr) -> Value:
        values = [self.value(left), self.value(right)]
        forms = ("sequence", "other") if isinstance(operation, ast.Mult) else ("sequence",)
        if isinstance(operation, ast.Add | ast.Mult) and self.is_list(left, forms) and self.is_list(right, forms):
            boxes, made = boxes_in(values[0] | values[1]), Value()
            if boxes or ANY in values[0] | values[1]:
                is_sure = boxes or isinstance(operation, ast.Mult) or type(self.known(left)) in (list, tuple)
                items = set().union(*(each.held() for each in boxes), {ANY} & (values[0] | values[1]))
                made = {self.box((node, bool(is_sure)), "sequence" if is_sure else "other", items)}
            if any(each.is_deck for each in boxes) and isinstance(operation, ast.Add):
                self.mark_deck(*boxes_in(made))
            return made
        formats = isinstance(operation, ast.Mod) and self.constant(left)  # which may run a card's `__str__`
        if formats or not isinstance(operation, _CHEAP):
            return self.read_all([left, right])
        return self.operation(node, [left, right], lambda one, other: ast.BinOp(one, operation, other))

    def _comparison(self, node: ast.Compare) -> Value:
        match node:
            case ast.Compare(left, [ast.Eq() | ast.NotEq()], [ast.List([]) | ast.Tuple([])]):
                if all(getattr(each, "form", "sequence") == "sequence" for each in self.value(left)):
                    self.observe(parts_in(self.look(left)))
                    return {ANY}
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
                self.value(left)
                if isinstance(right, ast.Constant):
                    return self.stepped(self.look(left), node, lambda x: ast.Compare(x, node.ops, [right]), ())
            case ast.Compare(left, [ast.In() | ast.NotIn()], [cards]):
                self.value(cards)
                if self.search(node, cards, left):
                    return set()
        operands = [node.left, *node.comparators]
        return self.operation(node, operands, lambda first, *rest: ast.Compare(first, node.ops, list(rest)))

    def search(self, node: ast.AST, cards: ast.expr, wanted: ast.expr) -> bool:
        """Follow a search of a list for an item, unless `cards` may be something else, or has no cards."""
        value = self.values[cards]
        if not value or not all(isinstance(each, Box) and each.form == "sequence" for each in value):
            self.searches.discard(node)
            return False
        self.read_all([wanted])
        items = self.items_of(cards)
        if fixed := self.constant(wanted):
            self.observe(self.stepped(items, (node, "=="), lambda x: ast.Compare(x, [ast.Eq()], [fixed])))
        self.observe(items.difference(parts_in(items) if fixed else ()))
        if holds_down(items):
            self.searches.add(node)
        return True

    def _subscript(self, node: ast.Subscript) -> Value:
        owner, index = node.value, node.slice
        if self.constant(owner) and not isinstance(index, ast.Slice):
            return self.operation(node, [owner, index], lambda one, other: ast.Subscript(one, other, ast.Load()))
        self.value(owner)
        self.read_all([index])
        value, made, fixed = self.look(owner), Value(), self.constant(index)
        if fixed:
            made |= self.stepped(value, node, lambda each: ast.Subscript(each, fixed, ast.Load()))
        else:
            self.observe(parts_in(value))
        for each in value:
            made |= self._item(node, each) if isinstance(each, Box) else {ANY} if isinstance(each, Part) else set()
        if ANY in value:
            is_new = isinstance(index, ast.Slice) and self.is_list(owner)
            made.add(self.box((node, ANY), "sequence", {ANY}) if is_new else ANY)
        return made

    def _item(self, node: ast.Subscript, box: Box) -> Value:
        index = node.slice
        if lists := self._lists_behind(box):
            self.special(node, box, "__getitem__", [{ANY}])
            return set().union(*(self._item(node, each) for each in lists))
        a_slice = self.box(slice, "other")  # stands for each slice that is handed to an object
        given: Value = {ANY, a_slice} if isinstance(index, ast.Slice) else {ANY} | self.values[index] & {a_slice}
        if box.is_object and (found := self.special(node, box, "__getitem__", [given])) is not None:
            return found
        if isinstance(index, ast.Slice):
            made = self.box((node, slice), "sequence", box.held())
            box.is_drawn_from = True
            if box.is_deck and _is_rest(index):
                self.mark_deck(made)
            return {made}
        if box.length and isinstance(index, ast.Constant) and type(index.value) is int and index.value in box.fields:
            return box.fields[index.value] | box.items
        may_be_slice = a_slice in given or (self.values[index] and "slice" in self.program.reach.names)
        return box.held() | ({box} if may_be_slice else set())

    def _lists_behind(self, box: Box) -> list[Box]:
        """The lists that an object stands for, if its `__getitem__` is only `return self.cards[index]`."""
        method = self.function_for(inspect.getattr_static(box.form, "__getitem__", None)) if box.is_object else None
        match method and method.tree:
            case ast.FunctionDef(args=ast.arguments([], [own, given]), body=[ast.Return(ast.Subscript() as item)]):
                name = getattr(item.value, "attr", "")
                is_plain = ast.unparse(item) == f"{own.arg}.{name}[{given.arg}]" and not hasattr(box.form, name)
                lists = [each for each in boxes_in(box.fields.get(name, ())) if each.form == "sequence"]
                return lists if is_plain and {*lists} == box.fields.get(name) else []
        return []

    def items_of(self, node: ast.expr) -> Value:
        """The items that a loop gets from an expression that has been worked out."""
        return self.items_in(node, self.look(node))

    def items_in(self, node: ast.AST, value: Value) -> Value:
        parts: Iterable[Origin] = parts_in(value)
        if boxes_in(value):  # as from a `deal` that gives a card or a hand. A loop over most cards only fails
            parts = self.stepped(parts, (node, tuple), lambda each: self.program.call(tuple, each))
        self.observe(parts)
        self.gone_through.update(boxes_in(value))
        found: Value = {ANY} if value.difference(boxes_in(value)) else set()
        for box in boxes_in(value):
            if not box.is_object:
                found |= {ANY} if box.form == "dict" else box.held()
            elif (iterators := self.special(node, box, "__iter__", [])) is not None:
                self.observe(each for each in boxes_in(iterators) if each.is_object)
                self.observe(parts_in(iterators))
                found |= set().union(*(each.held() for each in boxes_in(iterators)), {ANY})
            else:
                indexed = self.special(node, box, "__getitem__", [set()])
                found |= box.held() if indexed is None else indexed
        return found

    def _comprehension(self, node: Comprehension) -> Value:
        outer, targets = self.scope, [name for each in node.generators for name in ast.walk(each.target)]
        inner = Scope(outer.function, node, {each.id for each in targets if isinstance(each, ast.Name)}, outer)
        for clause in node.generators:
            self.value(clause.iter)
            items, self.scope = self.items_of(clause.iter), inner
            self.bind(clause.target, items)
            for condition in clause.ifs:
                self.test(condition)
        if isinstance(node, ast.DictComp):
            self.read_all([node.key])
            made: Value = {self.box(node, "dict", self.value(node.value))}
        elif isinstance(node, ast.SetComp):
            made = self.read_all([node.elt])
        else:
            made = {self.box(node, "sequence" if isinstance(node, ast.ListComp) else "iterator", self.value(node.elt))}
        self.scope, whole = outer, node.generators[0].iter
        whole = whole.args[0] if getattr(whole, "args", None) and self.known(whole.func) is enumerate else whole  # type: ignore[attr-defined]
        if any(each.is_deck for each in boxes_in(self.values[whole])) and not node.generators[0].ifs:
            for box in (each for each in boxes_in(made) if each.form != "iterator" and DOWN in each.items):
                self.mark_deck(box)
        return made


def _is_rest(cut: ast.Slice) -> bool:
    """Whether a slice leaves out only a few items, as `[1:]` and `[:-2]` do. `[:5]` takes only a few."""
    is_negative = [isinstance(each, ast.UnaryOp) for each in (cut.lower, cut.upper)]
    return is_negative[1] if cut.upper else not is_negative[0]
