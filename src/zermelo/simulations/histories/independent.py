"""Tell whether an expression is an independent draw: one whose outcome has the same chances whenever it is made."""

import ast
from collections.abc import Callable

import numpy as np

from zermelo.simulations import draws, numpy_draws
from zermelo.simulations.callees import drawn
from zermelo.simulations.program import Source, parents_in
from zermelo.simulations.unchanging import copied, frozen, is_unchanging, unchanging

_OF_NUMBERS = {draws.randint, draws.randrange, draws.getrandbits, draws.random, draws.uniform, draws.binomialvariate}
_OF_NUMBERS |= {numpy_draws.randint, numpy_draws.integers}
_OF_ITEMS = {draws.choice, draws.choices, draws.choices_weighted}


class Independence:
    """Judges expressions of one function. They are independent once each name in `variables` has been given a copy.

    `variables` has, for each of the function's variables that is read, the function that makes its copy in play.
    """

    def __init__(self, source: Source, callers: tuple[Source, ...] = ()) -> None:
        self.source, self.callers = source, callers
        self.variables: dict[ast.Name, Callable[..., object]] = {}

    def holds(self, node: ast.AST) -> bool:
        """Whether an expression is independent. What it gives may be any object that was there before."""
        program = self.source.program
        match node:
            case ast.IfExp(test, one, other):
                return self._is_plain(test) and self.holds(one) and self.holds(other)
            case ast.Tuple(items):
                return all(map(self.holds, items))
            case ast.Subscript(ast.Call() as call, ast.Constant(0)) if drawn(self.source, call) in _OF_ITEMS:
                return drawn(self.source, call) is not draws.choice and self._is_choice(call)
            case ast.Call() if drawn(self.source, node) is draws.choice:
                return self._is_choice(node)
            case ast.Call(_, [] | [_], named) if drawn(self.source, node) is numpy_draws.choice:
                return all(each.arg in ("a", "p") for each in named) and self._is_choice(node)
            case ast.Call(function, [ast.Call() as draw]) if self.source.value_of(function) is np.int64:
                is_of_numbers = drawn(self.source, draw) in (numpy_draws.binomial, numpy_draws.random_integers)
                return is_of_numbers and all(map(self._is_number, [*draw.args, *(x.value for x in draw.keywords)]))
            case ast.Call(function, arguments, []) if helper := program.source_of(self.source.value_of(function)):
                return all(map(self._is_number, arguments)) and self._is_independent_helper(helper)
        return self._is_plain(node) or self._is_number(node)

    def _is_plain(self, node: ast.AST) -> bool:
        """Whether an expression is independent, and gives a value that cannot change."""
        match node:
            case ast.Constant():
                return True
            case ast.UnaryOp(_, operand):
                return self._is_plain(operand)
            case ast.BinOp(left, _, right):
                return self._is_plain(left) and self._is_plain(right)
            case ast.Compare(left, [operator], [right]) if not isinstance(operator, ast.In | ast.NotIn):
                is_one_plain = self._is_plain(left) or self._is_plain(right)
                return is_one_plain and all(self._is_plain(each) or self._is_number(each) for each in (left, right))
            case ast.Call(_, arguments, []) if drawn(self.source, node) in _OF_NUMBERS:
                return all(map(self._is_number, arguments))
            case ast.Call(_, [items], []) if drawn(self.source, node) is draws.choice:
                return all(isinstance(each, ast.Constant) for each in getattr(items, "elts", [items]))
            case ast.Call(function, [given], []) if any(self.source.value_of(function) is x for x in (int, str)):
                return self._is_plain(given)
        return False

    def _is_number(self, node: ast.AST) -> bool:
        """Whether an expression only passes on a variable, or does arithmetic with constants."""
        match node:
            case ast.Name(name) if name in self.source.locals:
                self.variables[node] = unchanging
                return True
            case ast.Name():
                return self.source.is_constant(node)
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Div(), right):
                is_with_number = any(type(getattr(each, "value", "")) in (int, float) for each in (left, right))
                return is_with_number and self._is_number(left) and self._is_number(right)
        return self._is_plain(node)

    def _is_choice(self, call: ast.Call) -> bool:
        """Python's generator only hands on the items of its first argument. Those of any other are read."""
        handed_on = call.args[:1] if drawn(self.source, call) in _OF_ITEMS else []
        given = [*call.args, *(each.value for each in call.keywords)]
        return all(self._is_population(each, each not in handed_on) for each in given)

    def _is_population(self, node: ast.expr, are_items_read: bool) -> bool:
        match node:
            case ast.List(items) | ast.Tuple(items):
                return all(map(self._is_number, items))
            case ast.Call(function, arguments, []) if self.source.value_of(function) is range:
                return all(map(self._is_number, arguments))
            case ast.Name(name) if name in self.source.locals:
                self.variables[node] = copied if are_items_read else frozen
                return not self.callers
            case ast.Name():
                value = self.source.value_of(node)
                is_fixed = type(value) in (str, tuple, range) or self._is_only_drawn_from(node)
                return is_fixed and (not are_items_read or type(value) is range or is_unchanging(tuple(value)))
        return isinstance(node, ast.Constant)

    def _is_only_drawn_from(self, name: ast.Name) -> bool:
        """Whether a global is a list that nothing can change."""
        program, value = self.source.program, self.source.value_of(name)
        links = [link for _, link in program.reach.links_to.get(id(value), ())]
        if type(value) is not list or any(link.how != "global" or link.name != name.id for link in links):
            return False
        for source in program.sources.values():
            parents = parents_in(source.tree)
            for use in (each for each in parents if source.value_of(each) is value):
                call = parents[parents[use]] if isinstance(parents[use], ast.keyword) else parents[use]
                if not isinstance(call, ast.Call) or drawn(source, call) not in {*_OF_ITEMS, numpy_draws.choice}:
                    return False
        return not program.traits.unread

    def _is_independent_helper(self, helper: Source) -> bool:
        inner = Independence(helper, (*self.callers, self.source))
        return helper not in inner.callers and all(map(inner._only_returns, helper.tree.body))

    def _only_returns(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.Return(ast.expr() as value):
                return self.holds(value)
            case ast.If(test, body, others):
                return self._is_plain(test) and all(map(self._only_returns, body + others))
            case ast.Assign([ast.Name(name)], value):
                return name in self.source.locals and self._is_plain(value)
            case ast.Pass() | ast.Expr(ast.Constant()):
                return True
        return False
