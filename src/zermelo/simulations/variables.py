"""What the rewrites of one local variable share: the uses of the variable, and new syntax from templates."""

import ast
import copy
from collections.abc import Callable

from zermelo.model.marks import MADE_UP
from zermelo.simulations import draws
from zermelo.simulations.callees import drawn
from zermelo.simulations.program import Source, bound_in, is_bound_plainly, mentions, parents_in

Part = ast.AST | str | int | Callable[..., object]  # syntax, the name of a variable, a number or a function


class Variable:
    """One local variable of a function. `stores` and `loads` are its mentions."""

    def __init__(self, source: Source, name: str) -> None:
        self.source, self.tree, self.name = source, source.tree, name
        self.parents, self.bindings = parents_in(source.tree), bound_in(source.tree)
        found = mentions(name, self.tree)
        self.loads = [each for each in found if isinstance(each.ctx, ast.Load)]
        self.stores = [each for each in found if not isinstance(each.ctx, ast.Load)]
        self.is_bound_plainly = is_bound_plainly(self.tree, name)

    def calls(self, node: ast.AST | None, *functions: object, arguments: int | None = None) -> bool:
        """Whether a node calls one of some functions, with no keyword and no star, and with so many arguments."""
        if not isinstance(node, ast.Call) or node.keywords or ast.Starred in map(type, node.args):
            return False
        return arguments in (None, len(node.args)) and any(self.source.value_of(node.func) is x for x in functions)

    def is_tested(self, node: ast.AST) -> bool:
        """Whether only the truth of an expression is used."""
        match parent := self.parents[node]:
            case ast.If(test) | ast.While(test) | ast.IfExp(test):
                return test is node
            case ast.BoolOp():
                return self.is_tested(parent)
            case ast.comprehension(ifs=tests):
                return node in tests
            case ast.GeneratorExp() | ast.ListComp():
                return self.calls(self.parents[parent], all, any)
        return self.calls(parent, bool) or (isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not))

    def statements_after(self, statement: ast.stmt) -> list[ast.stmt]:
        """The rest of a statement's block."""
        block = next(x for _, x in ast.iter_fields(self.parents[statement]) if isinstance(x, list) and statement in x)
        return block[block.index(statement) + 1 :]

    def fresh(self, label: str) -> str:
        """The name of a new local variable."""
        self.source.locals.add(name := f"{MADE_UP}{label}_of_{self.name}_{len(self.source.locals)}")
        return name

    def statements(self, template: str, **parts: Part) -> list[ast.stmt]:
        """Statements from their text, in which each name of `parts` stands for that part."""
        tree, made = ast.parse(template), dict[ast.AST, ast.AST]()
        for node in ast.walk(tree):
            for field in ("lineno", "end_lineno", "col_offset", "end_col_offset"):
                vars(node).pop(field, None)  # so that the node takes the line of what it replaces
            if isinstance(node, ast.Name):
                made[node] = self._syntax_of(parts[node.id] if node.id in parts else _BUILT_IN[node.id], node)
        return _filled(tree, made).body

    def expression(self, template: str, **parts: Part) -> ast.expr:
        """The same for one expression."""
        (statement,) = self.statements(template, **parts)
        assert isinstance(statement, ast.Expr)
        return statement.value

    def _syntax_of(self, part: Part, node: ast.Name) -> ast.AST:
        if isinstance(part, ast.AST):
            return part
        if isinstance(part, str):
            return ast.Name(part, node.ctx)
        return ast.Constant(part) if isinstance(part, int) else self.source.name_of(part)

    def items_of(self, value: ast.expr) -> tuple[ast.expr, ast.comprehension, bool] | None:
        """For a value that is made an item at a time: the item, the loop, and whether the items are joined as text."""
        match value:
            case ast.Call(ast.Attribute(ast.Constant(""), "join"), [ast.GeneratorExp(item, [loop])], []):
                return item, loop, True
            case ast.Call(ast.Attribute(ast.Constant(""), "join"), [items], []) if found := self.items_of(items):
                return None if found[2] else (found[0], found[1], True)
            case ast.Call(ast.Attribute(ast.Constant(""), "join"), [items], []):
                each = self.fresh("each")
                item = ast.Name(each, ast.Load())
                if (
                    isinstance(items, ast.Call)
                    and self.calls(items, map, arguments=2)
                    and self.source.value_of(items.args[0]) is str
                ):
                    item, items = self.expression("str(x)", x=item), items.args[1]
                if isinstance(items, ast.Name) and not self.source.program.effects.doubt:
                    return item, ast.comprehension(ast.Name(each, ast.Store()), items, [], 0), True
            case ast.ListComp(item, [loop]):
                return item, loop, False
            case ast.Call(function, arguments, keywords) if drawn(self.source, value) in _CHOOSING:
                others = [each for each in keywords if each.arg != "k"]
                given = [*arguments, *(each.value for each in others)]
                may_be_used_up = given[1:] and self.source.program.traits.kept_iterator  # as weights may be
                if len(others) < len(keywords) and not may_be_used_up and all(map(is_literal_or_name, given)):
                    size = next(each.value for each in keywords if each.arg == "k")
                    item = ast.Subscript(ast.Call(function, arguments, others), ast.Constant(0), ast.Load())
                    rounds = self.expression("range(size)", size=size)
                    return item, ast.comprehension(ast.Name(self.fresh("round"), ast.Store()), rounds, [], 0), False
        return None


_CHOOSING = draws.choices, draws.choices_weighted
_BUILT_IN: dict[str, Callable[..., object]] = {
    each.__name__: each for each in (len, min, max, sum, any, all, set, range, int, bool, str)
}


def _filled(tree: ast.Module, made: dict[ast.AST, ast.AST]) -> ast.Module:
    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return copy.deepcopy(made[node])

    return Filler().visit(tree)


def is_literal_or_name(node: ast.AST) -> bool:
    """Whether an expression is a name, a constant, or a list or tuple of sums and products of those."""
    kinds = ast.Name | ast.Constant | ast.List | ast.Tuple | ast.UnaryOp | ast.BinOp
    return all(isinstance(each, kinds) for each in ast.walk(node) if isinstance(each, ast.expr))


def renamed(node: ast.expr, names: dict[str, str]) -> ast.expr:
    """A copy of an expression, with other names for some variables."""
    made = ast.Expression(copy.deepcopy(node))
    for each in ast.walk(made):
        if isinstance(each, ast.Name):
            each.id = names.get(each.id, each.id)
    return made.body


def whole_number(node: ast.AST | None) -> int | None:
    """The value of a literal whole number, with its sign."""
    match node:
        case ast.Constant(int(value)) if type(value) is int:
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))) if type(value) is int:
            return -value
    return None
