"""Find bags: lists of which a simulation only asks whether they are empty, or hold something, or what passes a test.

Neither the order nor the repeats of a bag's items can be seen, so each is kept once, in order. Where only one test is
ever made of the items, as in `[ball for ball in cup if ball == number]`, only the result of that test is kept. A bag
is a local variable, or one of the rows of a local list that never change places.
"""

import ast
import copy
from typing import Any

from zermelo.model.marks import MADE_UP
from zermelo.simulations.program import Source, bound_in, load, mentions, parameters_of, replace_nodes, store
from zermelo.simulations.unchanging import unchanging
from zermelo.simulations.variables import Variable

_ITEM, _ROW = MADE_UP + "item", MADE_UP + "row"


def keep_once(bag: list[Any], item: Any) -> None:
    """Stands for `bag.append(item)`. Items other than whole numbers may be equal and yet differ, so all stay."""
    if type(item) is not int or not all(type(each) is int for each in bag):
        bag.append(item)
    elif item not in bag:
        bag.append(item)
        bag.sort()


def shrink_bags(source: Source) -> None:
    """Change a function's syntax so that its bags hold as little as they can."""
    tree = source.tree
    if any(isinstance(each, ast.FunctionDef | ast.Lambda | ast.Nonlocal) for each in list(ast.walk(tree))[1:]):
        return
    for name in sorted(source.locals - set(parameters_of(tree))):
        for has_rows in (False, True):
            if (bag := _Bag(source, name, has_rows)).is_bag() and bag.appends:
                bag.shrink()
                break


class _Bag(Variable):
    """The uses of one variable. A row is given as the expression for its index, or None where that is not known."""

    def __init__(self, source: Source, name: str, has_rows: bool) -> None:
        super().__init__(source, name)
        self.has_rows = has_rows
        self.appends: list[tuple[ast.Expr, ast.expr | None]] = []
        self.filters: list[tuple[ast.comprehension, ast.expr | None]] = []
        self.is_searched = False  # by `in`
        self._made: set[ast.AST] = set()  # the filters whose results go back into the same row

    def is_bag(self) -> bool:
        if not self.is_bound_plainly or not all(map(self._is_made, self.stores)):
            return False
        return all(self._reads_rows(each) if self.has_rows else self._reads_bag(each, None) for each in self.loads)

    def _is_made(self, target: ast.Name) -> bool:
        statement = self.parents[target]
        if not isinstance(statement, ast.Assign) or statement.targets != [target]:
            return False
        match statement.value:
            case value if not self.has_rows:
                return self._is_refilled(value, self.name)
            case ast.List(rows):
                return all(self._is_refilled(each, "") for each in rows)
            case ast.ListComp(row, [ast.comprehension(each, items, [])]):
                if self.calls(items, enumerate, arguments=1) and isinstance(each, ast.Tuple):
                    each, items = each.elts[-1], items.args[0]  # type: ignore[attr-defined]
                if self.calls(items, range, arguments=1):
                    return self._is_refilled(row, f"{self.name}[{ast.unparse(each)}]")
                return self._is_refilled(row, ast.unparse(each) if ast.unparse(items) == self.name else "")
        return False

    def _is_refilled(self, value: ast.expr, old: str) -> bool:
        """Whether a value is an empty list, or some of the items of the bag whose source text is `old`."""
        match value:
            case ast.ListComp(ast.Name(item), [ast.comprehension(ast.Name(each), items, [test]) as clause]):
                if item == each and ast.unparse(items) == old and self.source.only_reads(test):
                    self._made.add(clause)
                    return True
        return isinstance(value, ast.List) and not value.elts

    def _reads_rows(self, use: ast.Name) -> bool:
        parent = self.parents[use]
        if self.calls(parent, all, any, len):
            return True
        if isinstance(parent, ast.Subscript) and parent.value is use and not isinstance(parent.slice, ast.Slice):
            if isinstance(parent.ctx, ast.Load):
                return self._reads_bag(parent, parent.slice)
            statement = self.parents[parent]
            if not isinstance(statement, ast.Assign) or statement.targets != [parent]:
                return False
            return isinstance(parent.slice, ast.Name) and self._is_refilled(statement.value, ast.unparse(parent))
        items, loop = (parent, self.parents[parent]) if self.calls(parent, enumerate, arguments=1) else (use, parent)
        if not isinstance(loop, ast.comprehension) or loop.iter is not items:
            return False
        names: Any = [loop.target] if items is use else getattr(loop.target, "elts", [])
        whole = self.parents[loop]
        if not names or not all(isinstance(each, ast.Name) and bound_in(whole)[each.id] == 1 for each in names):
            return False
        loads = [each for each in mentions(names[-1].id, whole) if isinstance(each.ctx, ast.Load)]
        return all(self._reads_bag(each, names[0] if names[1:] else None) for each in loads)

    def _reads_bag(self, use: ast.expr, row: ast.expr | None) -> bool:
        parent = self.parents[use]
        above = self.parents.get(parent)
        match parent, above:
            case ast.Attribute(_, "append"), ast.Call(function, [item], []) if function is parent:
                line = self.parents[above]
                is_alone = isinstance(line, ast.Expr) and not isinstance(item, ast.Starred)
                self.appends += [(line, row)] * is_alone  # type: ignore[list-item]
                return is_alone
            case ast.Attribute(_, "clear"), ast.Call():
                return True
            case ast.comprehension(_, items), _ if items is use:
                self.filters.append((parent, row))
                return parent in self._made or self._is_stored_back(parent)
            case ast.Compare(_, [ast.In() | ast.NotIn()], [last]), _ if last is use:
                self.is_searched = True
                return True
            case _, ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.Gt()], [ast.Constant(0)]) if left is parent:
                return self.calls(parent, len)
        return self.is_tested(use)

    def _is_stored_back(self, clause: ast.comprehension) -> bool:
        statement = self.parents[self.parents[clause]]
        target = statement.targets[0] if isinstance(statement, ast.Assign) else None
        is_row = isinstance(target, ast.Subscript) and ast.unparse(target.value) == self.name
        return is_row and self._is_refilled(statement.value, ast.unparse(target))  # type: ignore[attr-defined,arg-type]

    def _only_test(self) -> ast.expr | None:
        """The one test that is made of the items, in terms of the item and its row; None if there may be more."""
        tests = {}
        for clause, row in self.filters:
            names = {getattr(row, "id", ""): _ROW, clause.target.id: _ITEM}  # type: ignore[attr-defined]
            test = copy.deepcopy(clause.ifs[0])
            for node in ast.walk(test):
                if isinstance(node, ast.Name) and node.id in names:
                    node.id = names[node.id]
                elif isinstance(node, ast.expr) and not isinstance(node, _TESTING) and not self._is_stable(node):
                    return None
            # A row that is indexed by a variable may be counted from the end, and the test would then see that.
            if mentions(_ROW, test) and isinstance(clause.iter, ast.Subscript) and not self._counts_up(row):
                return None
            tests[ast.dump(test)] = test
        if self.is_searched or len(tests) > 1:
            return None
        return next(iter(tests.values()), ast.Constant(True))

    def _is_stable(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Constant | ast.Name) and self.source.is_stable(node, self.tree)

    def _counts_up(self, row: ast.expr | None) -> bool:
        counter = Variable(self.source, getattr(row, "id", ""))
        loops = [getattr(counter.parents[each], "iter", None) for each in counter.stores]
        return counter.is_bound_plainly and all(self.calls(each, range, arguments=1) for each in loops)

    def shrink(self) -> None:
        program, test, replacements = self.source.program, self._only_test(), dict[ast.AST, Any]()
        for line, row in self.appends:
            call: Any = line.value
            bag, item, first = call.func.value, call.args[0], list[ast.stmt]()
            if test is not None:
                if isinstance(bag, ast.Subscript):
                    first.append(ast.Assign([store(_ROW)], row))  # type: ignore[arg-type]
                    bag = ast.Subscript(load(self.name), load(_ROW), ast.Load())
                first.append(ast.Assign([store(_ITEM)], program.call(unchanging, item) if self.filters else item))
                counted = ast.BinOp(load(_ROW), ast.Mod(), program.call(len, load(self.name)))
                made = ast.Expression(copy.deepcopy(test))
                given = [each for name in parameters_of(self.tree) for each in mentions(name, made)]
                replace_nodes(made, {each: program.call(unchanging, each) for each in given})
                replace_nodes(made, {each: copy.deepcopy(counted) for each in mentions(_ROW, made)})
                item = ast.IfExp(made.body, ast.Constant(1), ast.Constant(0))
                for node in ast.walk(item):
                    ast.copy_location(node, line)
            replacements[line] = [*first, ast.Expr(program.call(keep_once, bag, item))]
        for clause, _ in self.filters if test is not None else ():
            replacements[clause.ifs[0]] = load(clause.target.id)  # type: ignore[attr-defined]
        replace_nodes(self.tree, replacements)
        self.source.locals |= {_ITEM, _ROW}


_TESTING = (ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp)
