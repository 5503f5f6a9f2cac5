"""Compile the statements of the rules to LLVM."""

import ast

from zermelo.model.compiled.compiler import containers
from zermelo.model.compiled.compiler.expressions import ARITHMETIC, Expressions
from zermelo.model.compiled.compiler.values import Known, Scope, Stream, Value, Word
from zermelo.model.compiled.machine import layout as at
from zermelo.model.marks import as_written


class Statements(Expressions):
    """Adds statements to `Expressions`. Whatever would raise in Python leaves the step to Python, which raises it."""

    def block(self, statements: list[ast.stmt], scope: Scope) -> None:
        """Compile statements that may not run, so that what they set is not certain afterwards."""
        certain = set(scope.certain)
        for statement in statements:
            self.visit(statement, scope)
        scope.certain = certain

    def assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        if not self.out.is_reachable:
            return
        if isinstance(target, ast.Name):
            self.bind(target.id, value, scope)
        elif isinstance(target, ast.Tuple | ast.List):
            self._assign_each(target.elts, value, scope)
        elif isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
            self.set_item(self.visit(target.value, scope), self.visit(target.slice, scope), value)
        elif isinstance(target, ast.Attribute):
            self.set_attribute(self.visit(target.value, scope), target.attr, value)
        else:
            self.refuse(f"assigning to `{as_written(target)}` is not among what compiles")

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        """Compile `owner.name = value`."""
        raise NotImplementedError

    def bind(self, name: str, value: Value, scope: Scope) -> None:
        """Give a local name a value. Only our own library, which runs each once, may name an iterator."""
        if name in scope.slots:
            self.out.store(scope.slots[name], self.word(value))
            scope.certain.add(name)
        elif isinstance(value, Stream) and scope.filename is not None:
            self.word(value)
        else:
            scope.fixed[name] = value

    def _assign_each(self, targets: list[ast.expr], value: Value, scope: Scope) -> None:
        star = next((index for index, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
        if star is None:
            items = self.unpack(value, len(targets))
        else:
            values, after = Word(self.collect([(value, True)], at.LIST)), len(targets) - star - 1
            self.out.require(self.truth(self.compare(at.GE, self.length(values), Known(len(targets) - 1))))
            items = [self.item(values, Known(index)) for index in (*range(star), *range(-after, 0))]
            items.insert(star, self.sliced(values, [Known(star), Known(-after or None), Known(None)]))
        for target, item in zip(targets, items, strict=True):
            self.assign(target.value if isinstance(target, ast.Starred) else target, item, scope)

    def on_Assign(self, node: ast.Assign, scope: Scope) -> None:
        value = self.visit(node.value, scope)
        for target in node.targets:
            self.assign(target, value, scope)

    def on_AnnAssign(self, node: ast.AnnAssign, scope: Scope) -> None:
        if node.value is not None:
            self.assign(node.target, self.visit(node.value, scope), scope)

    def on_AugAssign(self, node: ast.AugAssign, scope: Scope) -> None:
        target, operation = node.target, ARITHMETIC.get(type(node.op))
        if operation is not None and isinstance(target, ast.Name):
            old = self.on_Name(target, scope)
            self.assign(target, self.arithmetic(operation + at.IN_PLACE, old, self.visit(node.value, scope)), scope)
        elif operation is not None and isinstance(target, ast.Subscript):
            container, index = self.visit(target.value, scope), self.visit(target.slice, scope)
            old = self.item(container, index)
            self.set_item(
                container, index, self.arithmetic(operation + at.IN_PLACE, old, self.visit(node.value, scope))
            )
        elif operation is not None and isinstance(target, ast.Attribute):
            old = self.attribute(owner := self.visit(target.value, scope), target.attr)
            new = self.arithmetic(operation + at.IN_PLACE, old, self.visit(node.value, scope))
            self.set_attribute(owner, target.attr, new)
        else:
            self.refuse(f"`{as_written(node)}` is not among what compiles")

    def on_Delete(self, node: ast.Delete, scope: Scope) -> None:
        for target in node.targets:
            if not isinstance(target, ast.Subscript) or isinstance(target.slice, ast.Slice):
                self.refuse(f"`{as_written(node)}` is not among what compiles")
            self.call(Known(containers.delete), [self.visit(target.value, scope), self.visit(target.slice, scope)], {})

    def on_FunctionDef(self, node: ast.FunctionDef, scope: Scope) -> None:
        if node.decorator_list:
            self.refuse("a decorated function inside the rules is not among what compiles")
        self.bind(node.name, self.on_Lambda(node, scope), scope)

    def on_Expr(self, node: ast.Expr, scope: Scope) -> None:
        if isinstance(node.value, ast.Yield) and scope.on_yield is not None:
            scope.on_yield(Known(None) if node.value.value is None else self.visit(node.value.value, scope))
        elif isinstance(node.value, ast.YieldFrom) and scope.on_yield is not None:
            self.each(self.visit(node.value.value, scope), scope.on_yield)
        else:
            self.visit(node.value, scope)

    def on_Return(self, node: ast.Return, scope: Scope) -> None:
        self.leave_with(Known(None) if node.value is None else self.visit(node.value, scope), scope.returns)

    def on_Pass(self, node: ast.Pass, scope: Scope) -> None:
        pass

    def on_Raise(self, node: ast.Raise, scope: Scope) -> None:
        self.trap()

    def on_Assert(self, node: ast.Assert, scope: Scope) -> None:
        if __debug__:
            self.out.require(self.truth(self.visit(node.test, scope)))

    def on_If(self, node: ast.If, scope: Scope) -> None:
        out = self.out
        yes, no, after = out.name(), out.name(), out.name()
        self.test(node.test, scope, yes, no)
        for label, branch in ((yes, node.body), (no, node.orelse)):
            out.begin(label)
            self.block(branch, scope)
            out.jump(after)
        out.begin(after)

    def on_Match(self, node: ast.Match, scope: Scope) -> None:
        out, subject, after = self.out, self.visit(node.subject, scope), self.out.name()
        for case in node.cases:
            certain, captured, no = set(scope.certain), list[tuple[str, Value]](), out.name()
            self._match(case.pattern, subject, scope, captured, no)
            for name, value in captured:
                self.bind(name, value, scope)
            if case.guard is not None:
                self.test(case.guard, scope, yes := out.name(), no)
                out.begin(yes)
            self.block(case.body, scope)
            scope.certain = certain
            out.jump(after)
            out.begin(no)
        out.begin(after)

    def _match(
        self, pattern: ast.pattern, subject: Value, scope: Scope, captured: list[tuple[str, Value]], no: str
    ) -> None:
        """Go on if the subject fits a pattern, and else jump to `no`."""
        out, yes = self.out, self.out.name()
        match pattern:
            case ast.MatchValue(value):
                out.branch(self.truth(self.compare(at.EQ, subject, self.visit(value, scope))), yes, no)
            case ast.MatchSingleton(value):
                out.branch(self.identical(subject, Known(value)), yes, no)
            case ast.MatchAs(None, name):
                captured += [(name, subject)] if name else []
            case ast.MatchOr(options) if not any(getattr(each, "name", None) for each in ast.walk(pattern)):
                for option in options:
                    self._match(option, subject, scope, captured, onward := out.name())
                    out.jump(yes)
                    out.begin(onward)
                out.jump(no)
            case ast.MatchSequence(parts):
                word = self.word(self.call(Known(containers.as_matched), [subject], {}))
                sized, fits = out.name(), out.name()
                out.require(out.op(f"icmp ne i64 {out.op(f'and i64 {word}, 7')}, {at.OBJECT}"))
                out.branch(out.is_sequence(word), sized, no)
                out.begin(sized)
                out.branch(self.truth(self.compare(at.EQ, self.length(Word(word)), Known(len(parts)))), fits, no)
                out.begin(fits)
                for part, item in zip(parts, self.unpack(Word(word), len(parts)), strict=True):
                    self._match(part, item, scope, captured, no)
            case _:
                self.refuse(f"the pattern `{as_written(pattern)}` is not among what compiles")
        out.begin(yes)

    def on_While(self, node: ast.While, scope: Scope) -> None:
        out = self.out
        head, inside, spent, after = out.name(), out.name(), out.name(), out.name()
        out.begin(head)
        out.count_loop()
        self.test(node.test, scope, inside, spent)
        out.begin(inside)
        self._round(node.body, scope, head, after)
        out.jump(head)
        out.begin(spent)
        self.block(node.orelse, scope)
        out.begin(after)

    def on_For(self, node: ast.For, scope: Scope) -> None:
        after = self.out.name()

        def round_of(item: Value) -> None:
            certain, onward = set(scope.certain), self.out.name()
            self.assign(node.target, item, scope)
            self._round(node.body, scope, onward, after)
            scope.certain = certain
            self.out.begin(onward)

        self.each(self.visit(node.iter, scope), round_of)
        self.block(node.orelse, scope)
        self.out.begin(after)

    def _round(self, body: list[ast.stmt], scope: Scope, onward: str, after: str) -> None:
        scope.loops.append((onward, after))
        self.block(body, scope)
        scope.loops.pop()

    def on_Continue(self, node: ast.Continue, scope: Scope) -> None:
        self.out.jump(scope.loops[-1][0])

    def on_Break(self, node: ast.Break, scope: Scope) -> None:
        self.out.jump(scope.loops[-1][1])
