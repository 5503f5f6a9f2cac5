"""Turn expressions that hold chances and choices into statements, in Python's own order of evaluation.

An operand that waits beside an event, as `keep` does in `keep + t.dice(n)`, becomes a variable like any other.
"""

import ast
import copy
import itertools
from collections import Counter
from collections.abc import Callable
from typing import Any

from zermelo.model.points.cutting.builder import Builder, Callee, is_faces, is_fixed, verb_of
from zermelo.model.points.cutting.flow import Block
from zermelo.model.points.cutting.helpers import EAGER_ITERATORS
from zermelo.model.points.cutting.names import TURN, Comprehension, Renamer, load, mentioned, targets_of
from zermelo.rules.faces import after_flips, at_next_face

Body = Callable[[ast.expr, Block], None]  # writes one round of a loop, given its item and the start of the next round
Cursor = Callable[[Block], ast.expr]  # writes a step to the next item, given where to go if there is none

_READ_AT_ONCE = (list, tuple, sorted, set, frozenset, dict, Counter, sum, max, min)


class Expressions(Builder):
    """Adds expressions and loops to `Builder`. Subclasses supply `written_out` and `assign`."""

    def written_out(self, callee: Callee, call: ast.Call, is_last: bool) -> ast.expr:
        """Write out the body of `callee` in place of `call`, and return the expression for its result."""
        raise NotImplementedError

    def assign(self, target: ast.expr, value: ast.expr) -> None:
        """Add the assignment `target = value`."""
        raise NotImplementedError

    def value(self, node: Any) -> Any:
        """Write what must happen first, and return what is left of an expression, to be evaluated next."""
        if not self.draws(node):
            return node
        match node:
            case ast.Call():
                return self._call(node)
            case ast.NamedExpr(target, value):
                self.let(target.id, self.value(value))
                return load(target.id)
            case ast.IfExp(test, first, second):
                result, yes, no, after = self.variable(), self.new_block(), self.new_block(), self.new_block()
                self.test(test, yes, no)
                for self.block, branch in ((yes, first), (no, second)):
                    self.let(result, self.value(branch))
                    self.jump(after, after)
                return load(result)
            case ast.BoolOp(operation, operands):
                return self._until(
                    isinstance(operation, ast.Or), (self.value(each) for each in operands), len(operands)
                )
            case ast.Compare(left, relations, operands) if len(operands) > 1:
                return self._until(False, self._links(left, relations, operands), len(operands))
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self._collected(node)
            case ast.Starred(ast.GeneratorExp() as items):
                return ast.Starred(self._collected(items), ast.Load())
            case ast.GeneratorExp():  # nobody can say when it will run, so its verbs are not cut
                return node
            case ast.Dict(keys, values):
                pairs = [(key, ast.Dict([None], [item]) if key is None else item) for key, item in zip(keys, values)]  # noqa: B905
                if any(key is None and self.draws(item) for key, item in pairs):
                    return node
                flat = self.operands([each for pair in pairs for each in pair])
                return ast.Dict(flat[::2], flat[1::2])
        node = copy.copy(node)
        places = [(name, each) for name, each in ast.iter_fields(node) if _holds_expressions(each)]
        done = iter(self.operands([part for _, each in places for part in (each if type(each) is list else [each])]))
        for name, each in places:
            setattr(node, name, [next(done) for _ in each] if type(each) is list else next(done))
        return node

    def operands(self, nodes: list[Any]) -> list[Any]:
        """Expressions that are evaluated in a row. A value that comes before a chance or a choice is kept for later."""
        last = max((index for index, node in enumerate(nodes) if node and self.draws(node)), default=-1)
        done = []
        for index, node in enumerate(nodes):
            node = node and self.value(node)
            done.append(self.waiting(node, nodes[index + 1 : last + 1]) if node and index < last else node)
        return done

    def waiting(self, node: Any, later: list[Any]) -> Any:
        """An operand, in a form that keeps its value while the `later` operands are evaluated."""
        if isinstance(node, ast.Starred):
            return ast.Starred(self.kept(ast.Tuple([node], ast.Load())), ast.Load())
        if isinstance(node, ast.FormattedValue):
            return ast.FormattedValue(self.kept(ast.JoinedStr([node])), -1, None)
        if isinstance(node, ast.Lambda) and not node.args.defaults and not any(node.args.kw_defaults):
            return node
        if isinstance(node, ast.Name) and (node.id in self.functions or not self._may_set(node.id, later)):
            return node
        return self.kept(node)

    def _may_set(self, name: str, nodes: list[Any]) -> bool:
        inside = [each for node in nodes if node for each in ast.walk(node)]
        if any(isinstance(each, ast.NamedExpr) and each.target.id == name for each in inside):
            return True
        return name in self.rebound

    def test(self, node: ast.expr, yes: Block, no: Block) -> None:
        """Jump by the truth of an expression, and go on writing in `yes`."""
        if isinstance(node, ast.BoolOp) and self.draws(node):
            for operand in node.values[:-1]:
                onward = self.new_block()
                self.test(operand, *((onward, no) if isinstance(node.op, ast.And) else (yes, onward)))
                self.block = onward
            self.test(node.values[-1], yes, no)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.test(node.operand, no, yes)
        else:
            self.branch(self.value(node), yes, no)
        self.block = yes

    def _until(self, truth: bool, values: Any, count: int) -> ast.expr:
        """The first of `values` whose truth is `truth`, or else the last value, as `or` and `and` give."""
        result, after = self.variable(), self.new_block()
        for index, value in enumerate(values, 1):
            self.let(result, value)
            if index < count:
                onward = self.new_block()
                self.branch(load(result), *((after, onward) if truth else (onward, after)))
                self.block = onward
        self.enter(after)
        return load(result)

    def _links(self, left: ast.expr, relations: list[ast.cmpop], operands: list[ast.expr]) -> Any:
        left = self.kept(self.value(left))
        for relation, operand in zip(relations, operands, strict=True):
            right = self.kept(self.value(operand))
            yield ast.Compare(left, [relation], [right])
            left = right

    def _call(self, node: ast.Call) -> ast.expr:
        if callee := self.callee(node):
            return self.written_out(callee, node, False)
        if (folded := self._folded(node)) is not None:
            return folded
        function, arguments = node.func, list(node.args)
        is_join = isinstance(function, ast.Attribute) and function.attr == "join" and is_fixed(function.value)
        reads_all = is_join or self._is(function, *_READ_AT_ONCE) or verb_of(node) in ("chance", "choose", "deal")
        items = arguments[0] if reads_all and len(arguments) == 1 else None
        if any(keyword.arg is None for keyword in node.keywords):
            return node
        is_method = isinstance(function, ast.Attribute) and not verb_of(node)
        if is_method and any(map(self.draws, (*arguments, *node.keywords))) and self.traits.may_rebind(function.attr):  # type: ignore[attr-defined]
            return node  # Python looks the method up before the events, and a bound method cannot wait at a point
        if isinstance(items, ast.GeneratorExp) and self.draws(items) and self._can_wait(node, items):
            arguments[0] = self._collected(items, is_checked=self._is(function, dict, sum, max, min))
        head = function.value if isinstance(function, ast.Attribute) else function
        head, *done = self.operands([head, *arguments, *(keyword.value for keyword in node.keywords)])
        function = ast.Attribute(head, function.attr, ast.Load()) if isinstance(function, ast.Attribute) else head
        keywords = [ast.keyword(old.arg, new) for old, new in zip(node.keywords, done[len(arguments) :], strict=True)]
        call = ast.copy_location(ast.Call(function, done[: len(arguments)], keywords), node)
        if (verb := verb_of(node)) is None:
            return call
        self.enter(self.new_block())
        self.block.verb, self.block.line = verb, node.lineno
        call.is_cut = True  # type: ignore[attr-defined]
        return self.kept(call)

    def _can_wait(self, call: ast.Call, items: ast.GeneratorExp) -> bool:
        """Whether a call's keywords mean the same if they are worked out, and used, only once `items` is listed."""
        for keyword in call.keywords:
            value = keyword.value
            if keyword.arg == "key" and not self._is(call.func, sorted):  # it is called as each item comes
                called = value.body if isinstance(value, ast.Lambda) else ast.Call(value, [], [])
                if mentioned(value) or not self.effects.only_reads(called, self.namespace.get):
                    return False
            elif isinstance(value, ast.Name):
                if self._may_set(value.id, [items]):
                    return False
            elif self.draws(value) or (mentioned(value) and not isinstance(value, ast.Lambda)):
                return False
        return True

    def _settled(self, written: ast.expr, item: ast.expr) -> ast.expr:
        """An item that is read earlier or later than Python would, with a check that the item cannot change."""
        return item if _is_number(written) else self.call("settled", item)

    def _is(self, node: ast.expr, *functions: Any) -> bool:
        known = self.known(node)
        return any(known is each for each in functions)

    def _folded(self, node: ast.Call) -> ast.expr | None:
        """A call such as `sum(... for ...)`, written so that only the total so far is kept."""
        if node.keywords or not node.args or not isinstance(items := node.args[0], ast.GeneratorExp | ast.ListComp):
            return None
        rest, is_lazy = node.args[1:], isinstance(items, ast.GeneratorExp)
        if not all(map(is_fixed, rest)) or not self.draws(items) or len(rest) > self._is(node.func, sum, next):
            return None
        if not self._is(node.func, sum, max, min) and not (is_lazy and self._is(node.func, any, all, next)):
            return None
        function, result, after = self.known(node.func), self.variable(), self.new_block()
        starts = {sum: rest[0] if rest else ast.Constant(0), any: ast.Constant(False), all: ast.Constant(True)}
        self.let(result, starts.get(function, ast.Tuple([], ast.Load())))

        def add(item: ast.expr, onward: Block) -> None:
            item = item if is_lazy else self._settled(items.elt, item)
            if function is sum:
                self.let(result, ast.BinOp(load(result), ast.Add(), item))
            elif function in (max, min):
                both = ast.BinOp(load(result), ast.Add(), ast.Tuple([item], ast.Load()))
                self.let(result, ast.Tuple([self.call(function, both)], ast.Load()))
            elif function is next:
                self.let(result, ast.Tuple([item], ast.Load()))
                self.jump(after)
            else:
                found = self.new_block()
                self.branch(item, *((found, onward) if function is any else (onward, found)))
                self.block = found
                self.let(result, ast.Constant(function is any))
                self.jump(after)

        self._generate(items, add)
        self.enter(after)
        if function is next:
            return self.call("first", load(result), *rest)
        if function in (max, min):
            return self.call(function, load(result))
        return self.call("summed", load(result)) if function is sum else load(result)

    def _collected(self, node: Comprehension, is_checked: bool = False) -> ast.expr:
        result = self.variable()
        self.let(result, ast.List([], ast.Load()))

        def add(item: ast.expr, _: Block) -> None:
            item = self._settled(node.elt, item) if is_checked else item  # type: ignore[union-attr]
            self.add(ast.Expr(ast.Call(ast.Attribute(load(result), "append", ast.Load()), [item], [])))

        self._generate(node, add)
        kind = set if isinstance(node, ast.SetComp) else dict if isinstance(node, ast.DictComp) else None
        return self.call(kind, load(result)) if kind else load(result)

    def _generate(self, node: Comprehension, body: Body) -> None:
        names = {name: self.variable(name) for name in sorted(targets_of(node))}
        renamed = Renamer(lambda name: names.get(name, name)).renamed
        element = ast.Tuple([node.key, node.value], ast.Load()) if isinstance(node, ast.DictComp) else node.elt

        def clause(depth: int, onward: Block) -> None:
            if depth == len(node.generators):
                body(self.value(renamed(element)), onward)
                return
            here = node.generators[depth]

            def round_of(item: ast.expr, onward: Block) -> None:
                self.assign(renamed(here.target), item)
                for condition in here.ifs:
                    self.test(renamed(condition), self.new_block(), onward)
                clause(depth + 1, onward)

            self.each(renamed(here.iter) if depth else here.iter, round_of, renamed(here.target))

        clause(0, self.block)

    def each(self, items: ast.expr, body: Body, target: ast.expr) -> None:
        """Write a loop over `items`, and go on writing after the loop."""
        if isinstance(items, ast.GeneratorExp):
            self._generate(items, body)
            return
        advance = self._cursor(items, self.labels.get(getattr(target, "id", ""), ""))
        head, spent = self.new_block(), self.new_block()
        self.enter(head)
        body(advance(spent), head)
        self.jump(head, spent)

    def _cursor(self, items: ast.expr, label: str = "") -> Cursor:
        """An iterator over `items`, kept in plain variables. Like Python's own, it reads a list as it goes."""
        match items:
            case ast.Call(ast.Attribute(attr="_faces"), [start]) if is_faces(items):
                return self._faces(start)
            case ast.Call(_, arguments, keywords) if is_faces(items):
                return self._faces(ast.Call(load("before_faces@"), arguments, keywords))
            case ast.Call(function, arguments, []) if not any(isinstance(each, ast.Starred) for each in arguments):
                count = len(arguments)
                if self._is(function, range) and 1 <= count <= 3:
                    first = [ast.Constant(0)] * (count == 1)
                    if (step := _literal(arguments[2]) if count == 3 else 1) != 0:
                        start, stop = map(self._whole, self.operands([*first, *arguments[:2]]))
                        return self._counting(start, stop, step, label)
                if self._is(function, itertools.count) and count <= 1 and all(map(_is_whole, arguments)):
                    return self._counting(arguments[0] if count else ast.Constant(0), None, 1, label)
                if self._is(function, enumerate) and 1 <= count <= 2 and all(map(_is_whole, arguments[1:])):
                    start = arguments[1] if count == 2 else ast.Constant(0)
                    return self._together([self._counting(start, None, 1, ""), self._cursor(arguments[0])])
                if self._is(function, zip) and count:
                    return self._together([self._cursor(each) for each in arguments])
                if self._is(function, reversed, itertools.cycle) and count == 1:
                    order = self.known(function)
                    listed = self.value(arguments[0])
                    if isinstance(listed, ast.List) or (is_fixed(listed) and order is not reversed):
                        listed = self.call(tuple, listed)  # nothing can change it
                    return self._indexed(self.call("sequence" if order is reversed else "unchanging", listed), order)
                if isinstance(function, ast.Attribute) and function.attr == "keys" and not count:
                    return self._indexed(self.call("keys", self.value(function.value)))
                if isinstance(function, ast.Attribute) and function.attr in ("items", "values") and not count:
                    return self._through_mapping(self.kept(self.value(function.value)), function.attr == "items")
            case ast.Call(function, [first], [ast.keyword("start", start)]) if self._is(function, enumerate):
                return self._cursor(ast.Call(function, [first, start], []))
            case ast.Call(function, arguments, [ast.keyword("strict", ast.Constant(False))]) if self._is(function, zip):
                return self._cursor(ast.Call(function, arguments, []))
        if isinstance(items, ast.Call) and self._is(items.func, *EAGER_ITERATORS):
            return self._indexed(self.call(tuple, self.value(items)))
        if type(self.known(items)) in (list, tuple, str, range):
            return self._indexed(items)
        return self._indexed(self.call("sequence", self.value(items)))

    def _whole(self, node: ast.expr) -> ast.expr:
        is_whole = _is_whole(node) or type(self.known(node)) is int
        return self.kept(node if is_whole else self.call("whole", node))

    def _counting(self, start: ast.expr, stop: ast.expr | None, step: int, label: str) -> Cursor:
        index = self.variable()
        if stop is not None:
            self.indices[index] = label
        self.let(index, ast.BinOp(start, ast.Sub(), ast.Constant(step)))

        def advance(spent: Block) -> ast.expr:
            self.let(index, ast.BinOp(load(index), ast.Add(), ast.Constant(step)))
            if stop is not None:
                self.branch(
                    ast.Compare(load(index), [ast.Lt() if step > 0 else ast.Gt()], [stop]), self.new_block(), spent
                )
            return load(index)

        return advance

    def _indexed(self, items: ast.expr, order: Any = None) -> Cursor:
        items, index = self.kept(items), self.variable()
        length = self.call(len, items)
        self.let(index, length if order is reversed else ast.Constant(-1))

        def advance(spent: Block) -> ast.expr:
            self.let(index, ast.BinOp(load(index), ast.Add(), ast.Constant(-1 if order is reversed else 1)))
            if order is itertools.cycle:
                self.branch(length, self.new_block(), spent)
                self.let(index, ast.BinOp(load(index), ast.Mod(), length))
            else:
                self.branch(
                    ast.Compare(ast.Constant(-1), [ast.Lt(), ast.Lt()], [load(index), length]), self.new_block(), spent
                )
            return self.kept(ast.Subscript(items, load(index), ast.Load()))

        return advance

    def _faces(self, start: ast.expr) -> Cursor:
        """The loop of `Turn._faces`, written out."""
        self.let(roll := self.variable(), self.value(start))

        def item(whole: ast.expr, index: int) -> ast.expr:
            return ast.Subscript(whole, ast.Constant(index), ast.Load())

        def advance(spent: Block) -> ast.expr:
            self.let(roll, self.call(at_next_face, load(roll)))
            self.branch(ast.Compare(load(roll), [ast.IsNot()], [ast.Constant(None)]), head := self.new_block(), spent)
            self.branch(item(load(roll), 2), self.new_block(), done := self.new_block())
            given = [item(item(load(roll), 2), 0)]
            shown = self.value(self._placed(ast.Call(ast.Attribute(load(TURN), "_showing", ast.Load()), given, [])))
            self.let(roll, self.call(after_flips, load(roll), shown))
            self.jump(head, done)
            return self.kept(ast.Tuple([item(load(roll), 0), item(load(roll), 1)], ast.Load()))

        return advance

    def _together(self, cursors: list[Cursor]) -> Cursor:
        return lambda spent: ast.Tuple([advance(spent) for advance in cursors], ast.Load())

    def _through_mapping(self, mapping: ast.expr, with_keys: bool) -> Cursor:
        next_key = self._indexed(self.call("keys", mapping))

        def advance(spent: Block) -> ast.expr:
            key = next_key(spent)
            value = self.kept(ast.Subscript(mapping, key, ast.Load()))
            return ast.Tuple([key, value], ast.Load()) if with_keys else value

        return advance


def _holds_expressions(part: Any) -> bool:
    return isinstance(part[0] if type(part) is list and part else part, ast.expr)


def _is_number(node: ast.expr) -> bool:
    """Whether an expression surely gives a number or a truth."""
    match node:
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]) | ast.IfExp(_, left, right):
            return _is_number(left) and _is_number(right)
        case ast.Call():
            return verb_of(node) in ("roll", "flip", "flips")
    return _is_whole(node)


def _is_whole(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is int


def _literal(node: Any) -> int:
    """The value of a whole-number literal, or 0 for any other syntax."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_literal(node.operand)
    return node.value if _is_whole(node) else 0
