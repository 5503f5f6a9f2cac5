"""Turn the rules' statements into blocks with jumps between them, so that the rules can be cut at each event.

A statement with no chance or choice in it stays whole. So does a statement that cannot be stopped halfway, such as
`try`: the ways through its chances and choices then branch without merging.
"""

from __future__ import annotations

import ast
import inspect
from typing import Any

from zermelo.model.obstacles import CannotCompile, CannotMerge
from zermelo.model.points.cutting.calls import Calls
from zermelo.model.points.cutting.flow import Block, Flow, find_live
from zermelo.model.points.cutting.names import load, store
from zermelo.model.reading.effects import Effects
from zermelo.model.reading.source import definition_of
from zermelo.rules.game import Game


def flow_of(game: Game, effects: Effects, tells: bool = False) -> Flow:
    """A game's rules as blocks, with the variables live at each. What `t.say` reads counts only if `tells`."""
    rules = game.rules
    if not inspect.isfunction(rules) or hasattr(rules, "__wrapped__"):
        raise CannotMerge("the rules are wrapped by a decorator")
    try:
        node = definition_of(rules)
    except CannotCompile as obstacle:
        raise CannotMerge(str(obstacle).removesuffix(".")) from None
    flow = _Statements(effects, rules.__code__.co_filename, tells).whole(game, node)
    find_live(flow)
    return flow


class _Statements(Calls):
    """Adds statements to `Calls`, which completes the pass from rules to blocks."""

    def statement(self, node: Any) -> None:
        call, leaves = self.calls[-1], self._leaves(node, False)
        if not leaves and not self.draws(node) and not isinstance(node, ast.Return | ast.Raise):
            self.add(node)
            return
        match node:
            case ast.Return(value):
                self._return(value or ast.Constant(None))
            case ast.Raise():
                self.add(node)
                self.block = self.new_block()
            case ast.Continue() | ast.Break():
                self.jump(call.loops[-1][isinstance(node, ast.Break)])
            case ast.Expr(value):
                if not isinstance(rest := self.value(value), ast.Name):
                    self.add(ast.Expr(rest))
            case ast.Assign(targets, value):
                is_spread = isinstance(value, ast.GeneratorExp) and [*map(type, targets)] in ([ast.Tuple], [ast.List])
                value = self.value(ast.List([ast.Starred(value, ast.Load())], ast.Load()) if is_spread else value)
                value = self.kept(value) if len(targets) > 1 else value
                for target in targets:
                    self.assign(target, value)
            case ast.AugAssign(target, operation, value):
                self._update(target, operation, value)
            case ast.If(test, yes, no):
                self._either(test, lambda: self.run(yes), lambda: self.run(no))
            case ast.While(test, body, otherwise):
                head, spent, after = self.new_block(), self.new_block(), self.new_block()
                self.enter(head)
                self.test(test, self.new_block(), spent)
                self._round(body, head, after)
                self.jump(head, spent)
                self.run(otherwise)
                self.enter(after)
            case ast.For(target, items, body, otherwise):
                after = self.new_block()

                def round_of(item: ast.expr, onward: Block) -> None:
                    self.assign(target, item)
                    if not self._names_the_round(node):
                        self._round(body, onward, after)
                        return
                    self._round(body, end := self.new_block(), after)
                    self.enter(end)
                    self.add(ast.Expr(load(target.id)))  # type: ignore[attr-defined]

                self.each(items, round_of, target)
                self.run(otherwise)
                self.enter(after)
            case ast.Match(subject, cases):
                self._match(subject, cases)
            case _ if leaves:
                raise CannotMerge(f"line {self.line} leaves a loop or a helper from inside `try` or `with`")
            case _:
                self.add(node)

    def _names_the_round(self, loop: ast.For) -> bool:
        """Whether a loop's variable is all that tells a user its rounds apart, so that it should stay live."""
        name = getattr(loop.target, "id", "")
        is_set_inside = any(
            isinstance(each, ast.Name) and each.id == name and not isinstance(each.ctx, ast.Load)
            for statement in loop.body
            for each in ast.walk(statement)
        )
        is_counted = isinstance(loop.iter, ast.Call) and self._is(loop.iter.func, range)
        is_named = self.labels.get(name, "_") != "_" and not isinstance(loop.iter, ast.GeneratorExp)
        return is_named and not is_set_inside and not is_counted and name not in self.rebound

    def _leaves(self, node: ast.AST, in_loop: bool) -> bool:
        """Whether a statement may jump to somewhere else in the rules."""
        if isinstance(node, ast.Continue | ast.Break):
            return not in_loop
        if isinstance(node, ast.Return):
            return len(self.calls) > 1
        if isinstance(node, ast.For | ast.While):
            inside = any(self._leaves(each, True) for each in node.body)
            return inside or any(self._leaves(each, in_loop) for each in node.orelse)
        if isinstance(node, ast.FunctionDef | ast.expr):
            return False
        return any(self._leaves(each, in_loop) for each in ast.iter_child_nodes(node))

    def _either(self, test: ast.expr, first: Any, second: Any) -> None:
        no, after = self.new_block(), self.new_block()
        self.test(test, self.new_block(), no)
        first()
        self.jump(after, no)
        second()
        self.enter(after)

    def _round(self, body: list[ast.stmt], onward: Block, after: Block) -> None:
        self.calls[-1].loops.append((onward, after))
        self.run(body)
        self.calls[-1].loops.pop()

    def _return(self, value: ast.expr) -> None:
        call = self.calls[-1]
        if isinstance(value, ast.IfExp) and self.draws(value):
            self._either(value.test, lambda: self._return(value.body), lambda: self._return(value.orelse))
            return
        if isinstance(value, ast.BoolOp) and self.draws(value.values[-1]):
            first = self.kept(self.value(value.values[0]))
            rest = ast.BoolOp(value.op, value.values[1:]) if value.values[2:] else value.values[1]
            self._return(ast.IfExp(first, *((first, rest) if isinstance(value.op, ast.Or) else (rest, first))))
            return
        callee = self.callee(value) if isinstance(value, ast.Call) else None
        result = self.written_out(callee, value, True) if callee else self.value(value)  # type: ignore[arg-type]
        if len(self.calls) == 1:
            self.add(ast.Return(result))
            self.block = self.new_block()
        else:
            self.let(call.result, result)
            self.jump(call.exit)

    def assign(self, target: Any, value: ast.expr) -> None:
        if self.draws(target) and isinstance(target, ast.Subscript | ast.Attribute):
            value = self.kept(value)
            target = self.value(target)
        self.add(ast.Assign([target], value))

    def _update(self, target: Any, operation: ast.operator, value: ast.expr) -> None:
        """Add `target += value` or the like, which reads the target before it evaluates the value."""
        if isinstance(target, ast.Name) and not self._may_set(target.id, [value]):
            self.add(ast.AugAssign(target, operation, self.value(value)))
            return

        def place(context: ast.expr_context) -> ast.expr:
            return type(target)(*parts, context)

        parts: list[Any] = [target.id] if isinstance(target, ast.Name) else [self.kept(self.value(target.value))]
        if not isinstance(target, ast.Name):
            parts.append(target.attr if isinstance(target, ast.Attribute) else self.kept(self.value(target.slice)))
        self.let(old := self.variable(), place(ast.Load()))
        self.add(ast.AugAssign(store(old), operation, self.value(value)))
        self.add(ast.Assign([place(ast.Store())], load(old)))

    def _match(self, subject: ast.expr, cases: list[ast.match_case]) -> None:
        subject, fits, after = self.kept(self.value(subject)), self.variable(), self.new_block()
        for case in cases:
            self.let(fits, ast.Constant(False))
            found = [ast.Assign([store(fits)], ast.Constant(True))]
            self.add(ast.Match(subject, [ast.match_case(case.pattern, None, list(found))]))
            self.branch(load(fits), self.new_block(), no := self.new_block())
            if case.guard is not None:
                self.test(case.guard, self.new_block(), no)
            self.run(case.body)
            self.jump(after, no)
        self.enter(after)
