"""Follow labels through statements other than loops."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from zermelo.model.reading.links import UNSET
from zermelo.simulations.alike import picks
from zermelo.simulations.alike.calls import Calls, Draw
from zermelo.simulations.alike.expressions import SET_OPERATIONS
from zermelo.simulations.alike.liveness import Names, names_in, read_in
from zermelo.simulations.alike.lowering import Lowered
from zermelo.simulations.alike.reader import Act, Binding, Frame, Items, Variables
from zermelo.simulations.alike.values import ITEM, NUMBERS, Family, Value

Holders = dict[str, Value]


class Site(NamedTuple):
    """A statement that draws labels, with its result and the other variables that are live there."""

    draw: Draw
    label: Value
    result: Value
    live: Holders


class Pick(NamedTuple):
    """A statement that picks the best of some pairs without reading their order, and the other live variables."""

    pairs: Items
    live: Holders


class Collect(ast.stmt):
    """Stands for the body of a comprehension, which adds to the container `made`."""

    _fields = ("key", "item")
    key: ast.expr | None
    item: ast.expr
    made: Value


class Statements(Calls):
    """Adds statements to `Calls`. `sites` and `picks` are by the lowered statements. A subclass supplies loops."""

    def __init__(self, lowered: Lowered) -> None:
        super().__init__(lowered)
        self.sites: dict[ast.AST, Site] = {}
        self.picks: dict[ast.AST, Pick] = {}
        self.put_off: dict[ast.AST, ast.expr] = {}  # by a variable's only use, the value that is followed there
        self._looked_over: set[ast.AST] = set()
        self._leaving: list[tuple[list[Variables], list[Variables]]] = []  # at each `break` and `continue`
        self._statement_now: ast.AST = lowered.tree

    def _look_over(self, statements: list[ast.stmt]) -> None:
        raise NotImplementedError

    def _loop(self, node: ast.For | ast.While) -> bool:
        raise NotImplementedError

    def run(self, frame: Frame, arguments: Variables) -> Value:
        outer = self.frame, self.variables, self.line, self._statement_now
        self.frame, self.variables, self.line = frame, {}, frame.tree.lineno
        frame.arguments = [each.value for each in arguments.values()]
        for name, binding in arguments.items():
            self._bind(name, binding)
        result = self.at(frame.tree, "result")
        if self._block(frame.tree.body):
            self.literal(result, None)
        self.frame, self.variables, self.line, self._statement_now = outer
        return result

    def _bind(self, name: str, binding: Binding) -> None:
        self.variables[name] = binding
        if name in self.frame.exposed and binding is not self.turn:
            binding.value.spoil(self.here)

    def _live(self, names: Iterable[str]) -> Holders:
        found = {name: self.variables[name] for name in sorted(names) if name in self.variables}
        return {name: each.value for name, each in found.items() if each is not self.turn}

    def _meet(self, ways: list[Variables], live: Names) -> bool:
        """Go on from some ways that meet. False if there are none."""
        self.variables = {}
        for name in live:
            if bindings := [*dict.fromkeys(each[name] for each in ways if name in each)]:
                self.loses_turn |= self.turn in bindings and len(bindings) > 1
                first, *others = (each.value for each in bindings)
                self.variables[name] = Binding(first.join(*others)) if others else bindings[0]
        return bool(ways)

    def _block(self, statements: list[ast.stmt]) -> bool:
        """Follow some statements. False if play cannot come to their end."""
        if statements and statements[0] not in self._looked_over:
            self._looked_over.add(statements[0])
            self._look_over(statements)
        return all(map(self._statement, statements))

    def _statement(self, node: ast.stmt) -> bool:
        self.line, live = getattr(node, "lineno", self.line), self.frame.liveness.after.get(node)
        if live is not None:
            self._statement_now = node
        match node:
            case Collect():
                self._collect(node)
            case ast.Assign([ast.Name(name)], value) if (
                value in self.put_off.values() and name not in self.frame.exposed
            ):
                pass
            case ast.Expr(value):
                self.value(value)
            case ast.Assign([ast.Name(name)], ast.Call(function, [_, pairs])) if (
                live is not None and self.known(function) is picks.first_best
            ):
                self._bind(name, Binding(self._pick(node, pairs, self._live(live - {name}))))
            case ast.Assign([ast.Name(name)], ast.Call() as call) if self.frame is self.root:
                result = self.value(call)
                if call in self.draws and live is not None:
                    live |= read_in(call) if self.draws[call][0].is_taken else frozenset()
                    self.sites[node] = Site(*self.draws[call], result, self._live(live - {name}))
                self._bind(name, Binding(result))
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values) and (
                ast.Starred not in map(type, (*targets, *values))
            ):
                for target, binding in zip(targets, [*map(self._passed, values)], strict=True):
                    self._assign(target, binding)
            case ast.Assign(
                [ast.Tuple([ast.Name(first), ast.Name(second)])],
                ast.Subscript(ast.Call(ast.Attribute(_, "most_common")), ast.Constant(0)) as pair,
            ) if live is not None and first not in live | self.frame.exposed:  # only the largest count is read
                count = self.memo.setdefault((node, "count"), ast.Subscript(pair, ast.Constant(1), ast.Load()))
                self._bind(second, Binding(self.value(count)))
            case ast.Assign(
                [ast.Subscript(ast.Name(row) as owner, ast.Name(key)) as cell],
                ast.BinOp(old, ast.Add() as add, ast.Constant(int()) as amount),
            ) if ast.unparse(old) in (f"{row}[{key}]", f"{row}.get({key}, 0)"):
                if isinstance(old, ast.Call):
                    self.literal(self.value(owner)[ITEM], 0)
                self._update(self.memo.setdefault((node, "update"), ast.AugAssign(cell, add, amount)))
            case ast.Assign(targets, value):
                binding = self._passed(value)
                for target in targets:
                    self._assign(target, binding)
            case ast.AugAssign():
                self._update(node)
            case ast.Return(value):
                result = self.value(value) if value else self.literal(self.at(node), None)
                self.at(self.frame.tree, "result").join(result)
                return False
            case ast.If(test, yes, no):
                truth, before, ways = self.test(test), self.variables, []
                for branch in (yes, no) if truth is UNSET else [yes if truth else no]:
                    self.variables = dict(before)
                    if self._block(branch):
                        ways.append(self.variables)
                return self._meet(ways, frozenset(before) if live is None else live)
            case ast.While() | ast.For():
                return self._loop(node)
            case ast.Break() | ast.Continue():
                self._leaving[-1][isinstance(node, ast.Continue)].append(self.variables)
                return False
            case ast.Assert(test, message):
                self.test(test)
                self.use(*[self.value(message)] if message else ())
            case ast.Delete(targets):
                for target in targets:
                    self._delete(target)
            case ast.FunctionDef(name):
                self._bind(name, Binding(self.unknown(node)))
            case _:
                self.unknown(node)
        return not isinstance(node, ast.Raise)

    def _pick(self, node: ast.stmt, pairs: ast.expr, live: Holders) -> Value:
        items = self.items(pairs)
        self.note(Act.UNKNOWN)
        self.use(items.item[1])
        if items.item[0].facts.fault or not items.item.is_ranked():
            items.order.spoil(self.here)
        if not items.order.facts.fault:
            self.picks[node] = Pick(items, live)
        return items.item

    def _collect(self, node: Collect) -> None:
        made, item = self.being_built(node, node.made), self.value(node.item)
        if node.key is not None:
            constant = repr(item.constant) if item.constant is not UNSET and item.is_flat(0) else ""
            self.member(node.key, self.value(node.key), made, Act.SET if constant else Act.CHANGE, constant)
        elif made.family is Family.SET:
            self.member(node.item, item, made, Act.ADD)
        else:
            self.note(Act.APPEND, made)
        made[ITEM].join(item)

    def _delete(self, target: ast.expr) -> None:
        if isinstance(target, ast.Subscript) and (owner := self.value(target.value)).family is Family.MAP:
            self.subscript(target, owner, target.slice, Act.CHANGE)
            return
        self.note(Act.UNKNOWN)
        self.trusts_constants = False
        self.frame.exposed.update(each.id for each in names_in(target))

    def _assign(self, target: ast.expr, binding: Binding) -> None:
        value = self.opaque(target, "turn") if binding is self.turn else binding.value
        self.loses_turn |= binding is self.turn and not isinstance(target, ast.Name)
        constant = repr(value.constant) if value.constant is not UNSET and value.is_flat(0) else ""
        act = Act.SET if constant else Act.CHANGE
        match target:
            case ast.Name(name):
                self._bind(name, binding)
            case ast.Subscript(owner, index):
                self._store(self.value(owner), self.subscript(target, self.value(owner), index, act, constant), value)
            case ast.Attribute(owner, name):
                self.attribute(target, self.value(owner), name, act, constant).join(value)
            case ast.Tuple(targets) | ast.List(targets):
                if value.family is Family.NOTHING or value.width == len(targets):
                    parts = [value[at] for at in range(len(targets))]
                else:
                    items = self.items_of(value)
                    items.order.spoil(self.here)
                    parts = [items.item] * len(targets)
                for each, part in zip(targets, parts, strict=True):
                    self._assign(each, Binding(part))
                if ast.Starred in map(type, targets):
                    self.use(value)
            case ast.Starred(inner):
                self._assign(inner, Binding(self.opaque(target)))

    def _store(self, owner: Value, cell: Value, value: Value) -> None:
        """An array keeps its own type of number, whatever it is given."""
        if "array" in owner.facts.kinds:
            self.carried(value, cell)
        else:
            cell.join(value)

    def _update(self, node: ast.AugAssign) -> None:
        target, operation, mark = node.target, node.op, len(self.accesses)
        old, cell_accesses = self._value(target), self.accesses[mark:]
        amount = self.value(node.value)
        is_fixed = all(isinstance(each, int) or each in ("tuple", "frozenset", "none") for each in old.facts.kinds)
        if (
            not is_fixed
            and old.family is Family.SET
            and amount.family is Family.SET
            and isinstance(operation, SET_OPERATIONS)
        ):
            new = self.gathered(old, self.items_of(amount))
            self.note(Act.ADD if isinstance(operation, ast.BitOr) else Act.CHANGE, old)
        elif not is_fixed and old.is_only("list", "tuple") and isinstance(operation, ast.Add):
            new = self.extended(old, amount)
            self.note(Act.APPEND, old)
        elif is_fixed or old.family is Family.SCALAR or amount.family is Family.NOTHING:
            new = self.binary(node, old, operation, amount)
        else:
            self.trusts_constants = False
            new = self.arithmetic(node, old, operation, amount)
        if isinstance(target, ast.Name):
            self._bind(target.id, Binding(new))
            return
        is_sum = isinstance(operation, ast.Add | ast.Sub) and old.is_only(*NUMBERS - {"bool"})
        if is_sum and cell_accesses and cell_accesses[-1].container:
            del self.accesses[mark + len(cell_accesses) - 1]  # its read is part of the addition
        owner, act = self.value(target.value), Act.ADD if is_sum else Act.CHANGE
        if isinstance(target, ast.Subscript):
            self._store(owner, self.subscript(target, owner, target.slice, act), new)
        else:
            self.attribute(target, owner, target.attr, act).join(new)
