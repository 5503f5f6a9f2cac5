"""Recognise the usual ways to look for repeats in a list, or to change one item of a tuple.

Each reads indices or an order, and yet its result depends on neither.
"""

import ast
from collections.abc import Callable
from itertools import combinations
from typing import Any, NamedTuple

from zermelo.simulations.alike.liveness import names_in, stored_in

Known = Callable[[ast.AST], Any]
# The whole number that an expression is, less the length of the list with a given name; None if that is not known.
Offset = Callable[[ast.expr, str], int | None]


class Search(NamedTuple):
    """A loop over the indices of the list `name`, which stand for items or for pairs of items.

    items: the expressions that give the item of the round. tests: the comparisons of a pair, or of its indices.
    inner: any loop over the second index. finds_any: whether all that is learnt is whether some item is repeated.
    """

    name: str
    items: list[ast.expr]
    tests: list[ast.expr]
    inner: ast.For | None = None
    finds_any: bool = False


def search_in(loop: ast.For, known: Known, offset: Offset, sorted_name: str) -> Search | None:
    """What a loop searches, if it is one of the idioms. The list called `sorted_name` has just been sorted."""
    subscripts = (each.value for each in ast.walk(loop) if isinstance(each, ast.Subscript))
    names = {each.id for each in (*subscripts, *names_in(loop.iter)) if isinstance(each, ast.Name)}
    for name in sorted(names - stored_in(loop)):
        if found := _Matcher(loop, name, known, offset, name == sorted_name).search():
            return found
    return None


class _Matcher:
    def __init__(self, loop: ast.For, name: str, known: Known, offset: Offset, is_sorted: bool) -> None:
        self.loop, self.name, self.known, self.offset, self.is_sorted = loop, name, known, offset, is_sorted
        self.inside = [each for statement in loop.body for each in ast.walk(statement)]

    def _span(self, node: ast.expr) -> tuple[str, int | None] | None:
        """The text of a range's start, and its stop less the list's length."""
        match node:
            case ast.Call(function, [stop] | [_, stop] as ends, []) if self.known(function) is range:
                return ast.unparse(ends[0]) if ends[1:] else "0", self.offset(stop, self.name)
        return None

    def _index(self, loop: ast.For) -> tuple[str, list[str], tuple[str, int | None] | None]:
        """A loop's index, the texts that give its item, and its span."""
        match loop.target, loop.iter:
            case ast.Name(index), items:
                return index, [f"{self.name}[{index}]"], self._span(items)
            case ast.Tuple([ast.Name(index), ast.Name(item)]), ast.Call(function, [ast.Name(self.name)], []):
                if self.known(function) is enumerate:
                    return index, [f"{self.name}[{index}]", item], ("0", 0)
        return "", [], None

    def search(self) -> Search | None:
        loop, name = self.loop, self.name
        match loop.target, loop.iter:
            case ast.Tuple([ast.Name(a), ast.Name(b)]), ast.Call(function, [items, ast.Constant(2)], []):
                if self.known(function) is combinations and ast.unparse(items) == name:
                    return self._pairs([a], [b], None)
                if self.known(function) is combinations and self._span(items) == ("0", 0):
                    return self._pairs([f"{name}[{a}]"], [f"{name}[{b}]"], None)
        i, firsts, span = self._index(loop)
        before, after = (span in (("0", 0), each) for each in (("1", 0), ("0", -1)))
        rests = [f"{name}[:{i}]"] * before + [f"{name}[{i} + 1:]"] * after
        if span == ("0", 0) and isinstance(loop.target, ast.Name):
            reads = [x for x in self.inside if isinstance(x, ast.Subscript) and ast.unparse(x) in firsts]
            if reads and all(isinstance(x.ctx, ast.Load) for x in reads) and self._covers(reads, None):
                return Search(name, [*reads], [])
        if self.is_sorted and span in (("0", -1), ("1", 0)):
            return self._pairs(firsts, [f"{name}[{i} {'+' if after else '-'} 1]"], None)
        match loop.body:
            case [ast.For(orelse=[]) as inner] | [ast.For(orelse=[]) as inner, ast.If(ast.Name(), [ast.Break()], [])]:
                j, seconds, inner_span = self._index(inner)
                is_whole = span == inner_span == ("0", 0)
                is_before = before and isinstance(inner.iter, ast.Call) and self.known(inner.iter.func) is range
                is_before = is_before and [*map(ast.unparse, inner.iter.args)] in ([i], ["0", i])  # type: ignore[attr-defined]
                if j and ast.unparse(inner.iter) in rests:
                    return self._pairs(firsts, [j], inner)
                if j and j != i and (is_whole or is_before or (after and inner_span == (f"{i} + 1", 0))):
                    return self._pairs(firsts, seconds, inner, {i, j} if is_whole else None)
        return self._pairs(firsts, rests, None, relations=(ast.In, ast.NotIn))

    def _pairs(
        self,
        firsts: list[str],
        seconds: list[str],
        inner: ast.For | None,
        indices: set[str] | None = None,
        relations: tuple[type, type] = (ast.Eq, ast.NotEq),
    ) -> Search | None:
        """With `indices`, the loops go through every pair both ways, and through each item with itself."""
        tests, guards = list[ast.Compare](), list[ast.Compare]()
        for node in (each for each in self.inside if isinstance(each, ast.Compare) and len(each.ops) == 1):
            sides = ast.unparse(node.left), ast.unparse(node.comparators[0])
            is_pair = any(a in firsts and b in seconds for a, b in (sides, sides[::-1]))
            tests += [node] * (is_pair and isinstance(node.ops[0], relations))
            guards += [node] * (set(sides) == indices)
        if not tests or not self._covers([*tests, *guards], inner):
            return None
        wanted = [(tests[0], isinstance(tests[0].ops[0], relations[0]))] + [(each, True) for each in guards]
        is_guarded = not indices or (len(guards) == 1 and isinstance(guards[0].ops[0], ast.NotEq | ast.Lt | ast.Gt))
        finds_any = is_guarded and not tests[1:] and _only_finds((inner or self.loop).body, wanted)
        return Search(self.name, [], [*tests, *guards], inner, finds_any)

    def _covers(self, parts: list[Any], inner: ast.For | None) -> bool:
        """Whether the loops' variables are mentioned nowhere but in some parts."""
        heads = [inner.target, inner.iter] if inner else []
        variables, covered = stored_in(self.loop.target, *heads[:1]), set(names_in(*parts, *heads))
        is_distinct = len(variables) == len([*names_in(self.loop.target, *heads[:1])])
        return is_distinct and all(each in covered for each in names_in(*self.loop.body) if each.id in variables)


def _only_finds(body: list[ast.stmt], wanted: list[tuple[ast.Compare, bool]]) -> bool:
    """Whether some statements only set constants and leave, and do that exactly when each test has its wanted truth."""
    found = []
    while len(body) == 1 and isinstance(first := body[0], ast.If) and not first.orelse:
        test, body = first.test, first.body
        for each in test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]:
            is_negated = isinstance(each, ast.UnaryOp) and isinstance(each.op, ast.Not)
            found.append((each.operand, False) if is_negated else (each, True))  # type: ignore[attr-defined]
    is_once = isinstance(body[-1], ast.Return) and len(body) == 1
    return set(found) == set(wanted) and (is_once or all(_is_idempotent(each) for each in body))


def as_any(loop: ast.For) -> ast.GeneratorExp | None:
    """The tests of a loop that only finds out whether any of them is true."""
    match loop:
        case ast.For(ast.Name(item), items, [ast.If(ast.Compare() as test, found, [])]):
            if _only_finds(loop.body, [(test, True)]) and item not in {each.id for each in names_in(*found)}:
                return ast.GeneratorExp(test, [ast.comprehension(loop.target, items, [], 0)])
    return None


def _is_idempotent(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Name()], ast.Constant()) | ast.Break() | ast.Pass():
            return True
    return False


def replaced_item(node: ast.expr) -> tuple[ast.Name, ast.Name, ast.expr] | None:
    """The list, the index and the item in `row[:i] + (item,) + row[i + 1:]`, or in the same with stars."""
    match node:
        case ast.BinOp(ast.BinOp(before, ast.Add(), ast.Tuple([item]) | ast.List([item])), ast.Add(), after):
            pass
        case ast.Tuple([ast.Starred(before), item, ast.Starred(after)]):
            pass
        case _:
            return None
    match before:
        case ast.Subscript(ast.Name() as row, ast.Slice(None, ast.Name() as index, None)):
            is_rest = ast.unparse(after) == f"{row.id}[{index.id} + 1:]"
            return (row, index, item) if is_rest and not isinstance(item, ast.Starred) else None
    return None


def least_repeats(relation: ast.cmpop, bound: Any) -> int | None:
    """The `k` for which comparing the largest count with a bound only asks whether it is at least `k`."""
    if type(bound) is not int:
        return None
    is_one = isinstance(relation, ast.Eq | ast.NotEq) and bound == 1
    least = bound + 1 if is_one or isinstance(relation, ast.Gt | ast.LtE) else bound
    return least if least > 1 and (is_one or isinstance(relation, ast.Gt | ast.LtE | ast.GtE | ast.Lt)) else None
