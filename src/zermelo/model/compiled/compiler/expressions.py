"""Compile the expressions of the rules to LLVM."""

import ast
import builtins
import operator
from collections.abc import Callable
from enum import Enum
from itertools import takewhile
from typing import Any

from zermelo.model.compiled.compiler import any_order, containers, library
from zermelo.model.compiled.compiler.operations import Body, Operations
from zermelo.model.compiled.compiler.values import (
    Closure,
    Flag,
    Known,
    Named,
    Record,
    Scope,
    Stream,
    Value,
    Word,
    owner_of,
)
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.memo import OPERATIONS
from zermelo.model.marks import as_written

ARITHMETIC = {
    **{ast.Add: at.ADD, ast.Sub: at.SUB, ast.Mult: at.MUL, ast.FloorDiv: at.FLOORDIV, ast.Mod: at.MOD},
    **{ast.BitAnd: at.AND, ast.BitOr: at.OR, ast.BitXor: at.XOR, ast.LShift: at.LSHIFT, ast.RShift: at.RSHIFT},
    **{ast.Pow: at.POW, ast.Div: at.TRUEDIV},
}
_COMPARISONS = {ast.Eq: at.EQ, ast.NotEq: at.NE, ast.Lt: at.LT, ast.LtE: at.LE, ast.Gt: at.GT, ast.GtE: at.GE}
_UNARY: dict[type, tuple[Any, int]] = {ast.USub: (operator.neg, 0), ast.Invert: (operator.invert, -1)}
WRITTEN = ":="  # in place of a name among the reads
_UNIQUE = bool | type | Enum | None
_MAX_INSTRUCTIONS = 60_000


class Expressions(Operations):
    """Adds the syntax of expressions to `Operations`. Subclasses supply `call` and `assign`."""

    def call(self, function: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        """Compile a call, and give its result."""
        raise NotImplementedError

    def assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        """Compile the assignment `target = value`."""
        raise NotImplementedError

    def visit(self, node: ast.expr | ast.stmt, scope: Scope) -> Any:
        """Compile a node by the method that is named after its kind."""
        if not self.out.is_reachable:
            return Word(str(at.TRAP))
        outer = self.out.place
        if scope.filename is not None:
            self.out.place = f"{scope.filename}, line {node.lineno}"
        if len(self.out.lines) > _MAX_INSTRUCTIONS:
            self.refuse("the rules, with their helpers written out, are too long to compile")
        method = getattr(self, f"on_{type(node).__name__}", None)
        if method is None:
            self.refuse(f"`{as_written(node).splitlines()[0][:60]}` is not among what compiles")
        result = method(node, scope)
        self.out.place = outer
        return result

    def test(self, node: ast.expr, scope: Scope, yes: str, no: str) -> None:
        """Jump by the truth of an expression."""
        if isinstance(node, ast.BoolOp):
            for operand in node.values[:-1]:
                onward = self.out.name()
                self.test(operand, scope, *((onward, no) if isinstance(node.op, ast.And) else (yes, onward)))
                self.out.begin(onward)
            self.test(node.values[-1], scope, yes, no)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.test(node.operand, scope, no, yes)
        else:
            self.out.branch(self.truth(self.visit(node, scope)), yes, no)

    def on_Constant(self, node: ast.Constant, scope: Scope) -> Value:
        return Known(node.value)

    def on_Name(self, node: ast.Name, scope: Scope) -> Value:
        if (owner := owner_of(node.id, scope)) is None:
            return Known(scope.outside[node.id]) if node.id in scope.outside else self.trap()
        self.reads.append((owner, node.id, owner.fixed.get(node.id)))
        if node.id in owner.slots:
            word = self.out.load(owner.slots[node.id])
            return Word(word if node.id in owner.certain else self.out.checked(word))
        return owner.fixed.get(node.id) or self.trap()

    def on_Attribute(self, node: ast.Attribute, scope: Scope) -> Value:
        return self.attribute(self.visit(node.value, scope), node.attr)

    def attribute(self, owner: Value, name: str) -> Value:
        """`owner.name`."""
        if name.startswith("__"):
            self.refuse(f"the attribute {name} is not among what compiles")
        if isinstance(owner, Record):
            found = owner.attributes.get(name) or self.refuse(f"a decision's {name} is not among what compiles")
            return found() if callable(found) else found
        if isinstance(owner, Named) and not hasattr(dict, name):
            return self.item(owner, Known(name))
        if isinstance(owner, Known):
            return self.fold(lambda: getattr(owner.value, name), [], makes_list=False) or self.trap()
        return Word(self.out.serve(at.ATTRIBUTE, self.word(owner), self.word(Known(name))))

    def on_Tuple(self, node: ast.Tuple, scope: Scope) -> Value:
        if any(isinstance(element, ast.Starred) for element in node.elts):
            return Word(self._spread(node.elts, scope, at.TUPLE))
        items = [self.visit(element, scope) for element in node.elts]
        return self.pack([Word(self.word(item)) if isinstance(item, Stream) else item for item in items])

    def on_List(self, node: ast.List, scope: Scope) -> Value:
        if any(isinstance(element, ast.Starred) for element in node.elts):
            return Word(self._spread(node.elts, scope, at.LIST))
        return Word(self.out.new_sequence(at.LIST, [self.word(self.visit(element, scope)) for element in node.elts]))

    def _spread(self, elements: list[ast.expr], scope: Scope, tag: int) -> str:
        def piece(element: ast.expr) -> tuple[Value, bool]:
            if isinstance(element, ast.Starred):
                return self.visit(element.value, scope), True
            return self.visit(element, scope), False

        return self.collect(map(piece, elements), tag)

    def on_Dict(self, node: ast.Dict, scope: Scope) -> Value:
        return self.call(Known(containers.dict_of), [self.pairs(node, scope)], {})

    def pairs(self, node: ast.Dict, scope: Scope) -> Value:
        """The keys and values of a dict display, as a tuple of pairs."""

        def piece(key: ast.expr | None, value: ast.expr) -> tuple[Value, bool]:
            if key is None:
                return self.call(Known(containers.METHODS["items"]), [self.visit(value, scope)], {}), True
            return self.pack([self.visit(key, scope), self.visit(value, scope)]), False

        pieces = map(piece, node.keys, node.values)
        return self.pack([pair for pair, _ in pieces]) if all(node.keys) else Word(self.collect(pieces, at.TUPLE))

    def on_Set(self, node: ast.Set, scope: Scope) -> Value:
        leading = list(takewhile(lambda each: not isinstance(each, ast.Starred), node.elts))
        made = self.call(Known(containers.set_of), [self.on_Tuple(ast.Tuple(leading), scope)], {})
        for element in node.elts[len(leading) :]:
            name, operand = ("update", element.value) if isinstance(element, ast.Starred) else ("add", element)
            self.call(Known(containers.METHODS[name]), [made, self.visit(operand, scope)], {})
        if len(node.elts) > 1 and _is_constant(node):  # Python builds it from a constant whose order is its own
            return Word(self.out.serve(at.LOSE_RECIPE, self.word(made)))
        return made

    def unordered(self, node: ast.expr, scope: Scope) -> Value:
        """An expression in a place where a set cannot be changed, nor its order matter."""
        if not isinstance(node, ast.Set) or not _is_constant(node):
            return self.visit(node, scope)
        return self.pure(frozenset, [self.on_Tuple(ast.Tuple(node.elts), scope)])

    def on_JoinedStr(self, node: ast.JoinedStr, scope: Scope) -> Value:
        parts = self.pack([self.visit(part, scope) for part in node.values])
        return self.fold("".join, [parts]) or Word(self.out.serve(at.JOIN, self.word(Known("")), self.word(parts)))

    def on_FormattedValue(self, node: ast.FormattedValue, scope: Scope) -> Value:
        value = self.visit(node.value, scope)
        if node.format_spec is None and node.conversion < 0:
            return self.call(Known(containers.in_f_string), [value], {})
        style = Known("") if node.format_spec is None else self.visit(node.format_spec, scope)
        return self.pure(library.formatted, [value, Known(node.conversion), style])

    def on_BinOp(self, node: ast.BinOp, scope: Scope) -> Value:
        if type(node.op) not in ARITHMETIC:
            self.refuse("`@` is not among what compiles")
        return self.arithmetic(ARITHMETIC[type(node.op)], self.visit(node.left, scope), self.visit(node.right, scope))

    def on_UnaryOp(self, node: ast.UnaryOp, scope: Scope) -> Value:
        value = self.visit(node.operand, scope)
        if isinstance(node.op, ast.Not):
            return self.flag(self.truth(value), negated=True)
        if isinstance(node.op, ast.UAdd):
            return self.pure(operator.pos, [value])
        function, minuend = _UNARY[type(node.op)]
        if folded := self.fold(function, [value]):
            return folded
        out, word = self.out, self.word(value)
        is_int = out.has_bits(word, 7, at.INT)

        def subtracted() -> str:
            return out.arithmetic(at.SUB, str(minuend << 3), out.op(f"and i64 {word}, -8"))

        return Word(out.either(is_int, subtracted, lambda: self.word(self.ask(function, [Word(word)]))))

    def on_BoolOp(self, node: ast.BoolOp, scope: Scope) -> Value:
        exits: list[tuple[str, Value]] = []
        for operand in node.values[:-1]:
            self._stop_if(self.visit(operand, scope), isinstance(node.op, ast.Or), exits)
        self.leave_with(self.visit(node.values[-1], scope), exits)
        return self.join(exits)

    def _stop_if(self, value: Value, truth: bool, exits: list[tuple[str, Value]]) -> None:
        stop, onward = self.out.name(), self.out.name()
        self.out.branch(self.truth(value), *((stop, onward) if truth else (onward, stop)))
        self.out.begin(stop)
        self.leave_with(value, exits)
        self.out.begin(onward)

    def on_IfExp(self, node: ast.IfExp, scope: Scope) -> Value:
        exits: list[tuple[str, Value]] = []
        yes, no = self.out.name(), self.out.name()
        self.test(node.test, scope, yes, no)
        for label, branch in ((yes, node.body), (no, node.orelse)):
            self.out.begin(label)
            self.leave_with(self.visit(branch, scope), exits)
        return self.join(exits)

    def on_Compare(self, node: ast.Compare, scope: Scope) -> Value:
        exits: list[tuple[str, Value]] = []
        left = self.unordered(node.left, scope)
        for index, (relation, operand) in enumerate(zip(node.ops, node.comparators, strict=True), 1):
            right = self.unordered(operand, scope)
            result = self._related(relation, left, right)
            if index < len(node.ops):
                self._stop_if(result, False, exits)
            left = right
        self.leave_with(result, exits)
        return self.join(exits)

    def _related(self, relation: ast.cmpop, left: Value, right: Value) -> Value:
        if isinstance(relation, ast.In | ast.NotIn):
            found = self.fold(operator.contains, [right, left]) or self.call(Known(library.contains), [right, left], {})
            return self.flag(self.truth(found), isinstance(relation, ast.NotIn))
        if isinstance(relation, ast.Is | ast.IsNot):
            return self.flag(self.identical(left, right), isinstance(relation, ast.IsNot))
        return self.compare(_COMPARISONS[type(relation)], left, right)

    def identical(self, left: Value, right: Value) -> str:
        """`left is right`, as a flag."""
        if not any(isinstance(each, Known) and isinstance(each.value, _UNIQUE) for each in (left, right)):
            if not any(isinstance(each, Word) for each in (left, right)):
                self.refuse("`is` between constants is not among what compiles")
            self.tests_identity = self.sees_booleans = True
            return self.out.truth(self.out.serve(at.IS_SAME, self.word(left), self.word(right)))
        if isinstance(left, Known) and isinstance(right, Known):
            return "true" if left.value is right.value else "false"
        if not all(isinstance(each, Known | Word | Flag) for each in (left, right)):
            return "false"
        self.sees_booleans |= any(isinstance(each, Known) and type(each.value) is bool for each in (left, right))
        return self.out.op(f"icmp eq i64 {self.word(left)}, {self.word(right)}")

    def on_Subscript(self, node: ast.Subscript, scope: Scope) -> Value:
        container = self.visit(node.value, scope)
        if not isinstance(node.slice, ast.Slice):
            return self.item(container, self.visit(node.slice, scope))
        parts = node.slice.lower, node.slice.upper, node.slice.step
        return self.sliced(container, [Known(None) if part is None else self.visit(part, scope) for part in parts])

    def sliced(self, container: Value, bounds: list[Value]) -> Value:
        """`container[start:stop:step]`."""
        folded = self.fold(OPERATIONS[at.SLICE], [container, self.pack(bounds)])
        return folded or Word(self.out.serve(at.SLICE, self.word(container), self.word(self.pack(bounds))))

    def on_NamedExpr(self, node: ast.NamedExpr, scope: Scope) -> Value:
        value = self.visit(node.value, scope)
        while scope.is_comprehension and scope.outer is not None:
            scope = scope.outer
        self.reads.append((scope, WRITTEN, None))
        self.out.store(scope.slots[node.target.id], self.word(value))
        return value

    def on_Lambda(self, node: ast.Lambda | ast.FunctionDef, scope: Scope) -> Value:
        arguments = node.args
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = [
            *zip(positional[len(positional) - len(arguments.defaults) :], arguments.defaults, strict=True),
            *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
        ]
        return Closure(node, scope, {name.arg: self.visit(value, scope) for name, value in defaults if value})

    def on_GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp, scope: Scope) -> Value:
        return self._comprehension(node.generators, scope, lambda inner: self.visit(node.elt, inner))

    def on_ListComp(self, node: ast.ListComp, scope: Scope) -> Value:
        return Word(self.collect([(self.on_GeneratorExp(node, scope), True)], at.LIST))

    def on_SetComp(self, node: ast.SetComp, scope: Scope) -> Value:
        return self.in_any_order("set", node, scope) or self.call(
            Known(containers.set_of), [self.on_GeneratorExp(node, scope)], {}
        )

    def is_harmless(self, node: ast.AST, scope: Scope) -> bool:
        """Whether some of the user's syntax surely uses no verb and changes nothing."""
        return self.only_reads(node, lambda name: None if owner_of(name, scope) else scope.outside.get(name))

    def in_any_order(self, name: str, node: ast.expr, scope: Scope) -> Value | None:
        """A built-in function of a comprehension, if it may be one over a frozenset whose order does not matter."""

        def is_built_in(name: str) -> bool:
            return owner_of(name, scope) is None and scope.outside.get(name) is getattr(builtins, name)

        if not (frozenset in self.field_types and scope.filename and isinstance(node, ast.GeneratorExp | ast.SetComp)):
            return None
        if name not in any_order.CONSUMERS or not is_built_in(name) or not self.is_harmless(node, scope):
            return None
        outermost: Value = self.visit(node.generators[0].iter, scope)
        is_unordered: Value = Known(False)
        if isinstance(outermost, Word):
            outermost, is_unordered = self.unpack(self.call(Known(any_order.source), [outermost], {}), 2)
        items = self._comprehension(node.generators, scope, lambda inner: self.visit(node.elt, inner), outermost)
        return self.call(Known(any_order.consume), [Known(name), items, is_unordered], {})

    def on_DictComp(self, node: ast.DictComp, scope: Scope) -> Value:
        pairs = self._comprehension(
            node.generators,
            scope,
            lambda inner: self.pack([self.visit(node.key, inner), self.visit(node.value, inner)]),
        )
        return self.call(Known(containers.dict_of), [pairs], {})

    def _comprehension(
        self,
        clauses: list[ast.comprehension],
        scope: Scope,
        element: Callable[[Scope], Value],
        first: Value | None = None,
    ) -> Stream:
        outermost = first or self.visit(clauses[0].iter, scope)
        names = [each.id for clause in clauses for each in ast.walk(clause.target) if isinstance(each, ast.Name)]
        inner = Scope(scope, scope.outside, scope.filename, set(names), is_comprehension=True)
        inner.slots = {name: self.out.slot() for name in names if names.count(name) > 1}

        def loop(depth: int, body: Body) -> None:
            if depth == len(clauses):
                body(element(inner))
                return

            def round_of(item: Value) -> None:
                skip = self.out.name()
                self.assign(clauses[depth].target, item, inner)
                for condition in clauses[depth].ifs:
                    onward = self.out.name()
                    self.test(condition, inner, onward, skip)
                    self.out.begin(onward)
                loop(depth + 1, body)
                self.out.begin(skip)
                # The next round's text comes after this one's, but may run without it.
                for each in ast.walk(clauses[depth].target):
                    inner.fixed.pop(getattr(each, "id", ""), None)

            self.each(self.visit(clauses[depth].iter, inner) if depth else outermost, round_of)

        def run(body: Body) -> None:
            for slot in inner.slots.values():
                self.out.store(slot, str(at.TRAP))
            loop(0, body)

        return Stream(run)


def _is_constant(node: ast.expr) -> bool:
    return not any(isinstance(each, ast.Name) for each in ast.walk(node))
