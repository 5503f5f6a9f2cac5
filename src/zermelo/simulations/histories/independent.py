"""Tell whether an expression is an independent draw: one whose outcome has the same chances whenever it is made."""

import ast

import numpy as np

from zermelo.model.reading import known
from zermelo.simulations import draws, numpy_draws
from zermelo.simulations.callees import drawn
from zermelo.simulations.draw_types import reaches_numpy
from zermelo.simulations.program import Program, Source, parents_in

_OF_NUMBERS = {draws.randint, draws.randrange, draws.getrandbits, draws.random, draws.uniform, draws.binomialvariate}
_OF_NUMBERS |= {numpy_draws.randint, numpy_draws.integers}
_OF_ITEMS = {draws.choice, draws.choices, draws.choices_weighted}


class Independence:
    """Judges expressions of one function. They are independent once each name in `variables` has been given a copy.

    `variables` has, for each of the function's variables that is read, whether the copy must be of its items too.
    """

    def __init__(self, source: Source, callers: tuple[Source, ...] = ()) -> None:
        self.source, self.callers = source, callers
        self.variables: dict[ast.Name, bool] = {}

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
                self.variables[node] = False
                return True
            case ast.Name():
                return known.is_atom(self.source.value_of(node))
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Div(), right):
                is_with_number = any(type(getattr(each, "value", "")) in (int, float) for each in (left, right))
                return is_with_number and self._is_number(left) and self._is_number(right)
        return self._is_plain(node)

    def _is_choice(self, call: ast.Call) -> bool:
        return all(map(self._is_population, [*call.args, *(each.value for each in call.keywords)]))

    def _is_population(self, node: ast.expr) -> bool:
        match node:
            case ast.List(items) | ast.Tuple(items):
                return all(map(self._is_number, items))
            case ast.Call(function, arguments, []) if self.source.value_of(function) is range:
                return all(map(self._is_number, arguments))
            case ast.Name(name) if name in self.source.locals:
                self.variables[node] = True
                return not self.callers and self._is_only_drawn_from(node)
            case ast.Name():
                return type(self.source.value_of(node)) in (str, tuple, range) or self._is_only_drawn_from(node)
        return isinstance(node, ast.Constant)

    def _is_only_drawn_from(self, name: ast.Name) -> bool:
        """For a global, whether it is a list that nothing can change. A variable is copied, if it is a list."""
        program, value = self.source.program, self.source.value_of(name)
        if name.id in self.source.locals:
            return not _has_other_sequences(program)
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


def _has_other_sequences(program: Program) -> bool:
    """Whether the program may hold a sequence that can change and is no list or dict."""
    has_own = program.traits.defines("__getitem__", "__len__")
    return has_own or bool(program.reach.names & {"deque", "bytearray", "array", "UserList"}) or reaches_numpy(program)
