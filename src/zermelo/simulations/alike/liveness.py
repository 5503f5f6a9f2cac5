"""Find the variables that a function may still read, at each of its statements."""

import ast
from collections.abc import Iterator

Names = frozenset[str]
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def names_in(*nodes: ast.AST | None) -> Iterator[ast.Name]:
    """Every mention of a name in some syntax."""
    return (each for node in nodes if node for each in ast.walk(node) if isinstance(each, ast.Name))


def stored_in(*nodes: ast.AST) -> Names:
    return frozenset(each.id for each in names_in(*nodes) if not isinstance(each.ctx, ast.Load))


def read_in(node: ast.AST | None) -> Names:
    """The names that some syntax may read from the scope around it."""
    if node is None:
        return frozenset()
    if isinstance(node, ast.Name):
        return frozenset([node.id] * (not isinstance(node.ctx, ast.Store)))
    if isinstance(node, Comprehension):
        found = frozenset().union(*map(read_in, [node.key, node.value] if type(node) is ast.DictComp else [node.elt]))  # type: ignore[union-attr]
        for clause in reversed(node.generators):
            found = found.union(*map(read_in, clause.ifs), read_in(clause.target)) - stored_in(clause.target)
            found |= read_in(clause.iter)
        return found
    return frozenset().union(*map(read_in, ast.iter_child_nodes(node)))


class Liveness:
    """The live names `after` each statement, at the `head` of each loop's round, and at the function's `entry`."""

    def __init__(self, body: list[ast.stmt]) -> None:
        self.after: dict[ast.AST, Names] = {}
        self.head: dict[ast.AST, Names] = {}
        self.inside: dict[ast.AST, Names] = {}  # at the first statement of a loop's body
        self._loops: list[ast.AST] = []
        self.entry = self._block(body, frozenset())

    def _block(self, statements: list[ast.stmt], live: Names) -> Names:
        for statement in reversed(statements):
            self.after[statement] = live
            live = self._before(statement, live)
        return live

    def _before(self, node: ast.stmt, live: Names) -> Names:
        match node:
            case ast.Assign(targets):
                return live - _replaced(*targets) | read_in(node)
            case ast.AugAssign(target):
                return live | read_in(node) | stored_in(target)
            case ast.Return() | ast.Raise():
                return read_in(node)
            case ast.Break():
                return self.after[self._loops[-1]]
            case ast.Continue():
                return self.head[self._loops[-1]]
            case ast.If(test, yes, no):
                return read_in(test) | self._block(yes, live) | self._block(no, live)
            case ast.While(test, body, spent):
                is_endless = isinstance(test, ast.Constant) and bool(test.value)
                leaving = frozenset() if is_endless else self._block(spent, live)
                return self._loop(node, body, leaving | read_in(test), frozenset())
            case ast.For(target, items, body, spent):
                leaving = self._block(spent, live) | read_in(target)
                return self._loop(node, body, leaving, _replaced(target)) | read_in(items)
        return live | read_in(node)

    def _loop(self, loop: ast.AST, body: list[ast.stmt], live: Names, replaced: Names) -> Names:
        self._loops.append(loop)
        while True:
            self.head[loop] = live
            self.inside[loop] = self._block(body, live)
            if (more := self.inside[loop] - replaced) <= live:
                self._loops.pop()
                return live
            live |= more


def _replaced(*targets: ast.expr) -> Names:
    """The variables that an assignment surely sets."""
    inner = [each.elts for each in targets if isinstance(each, ast.Tuple | ast.List)]
    inner += [[each.value] for each in targets if isinstance(each, ast.Starred)]
    names = frozenset(each.id for each in targets if isinstance(each, ast.Name))
    return names.union(*(_replaced(*each) for each in inner))
