"""Write the rules out again as one function for each cut: each place just before a chance or a choice.

A cut's function takes `t` and the cut's live variables, those that the rules may still read, and runs up to the next
cut. It returns that cut's number and live variables, or 0 and the step's ending.
"""

import ast
import copy
from dataclasses import dataclass, field
from typing import Any

from zermelo.model.marks import Missing
from zermelo.model.points.cutting.flow import Block, Flow, Pop, Push, Unset, reached
from zermelo.model.points.cutting.names import TURN, is_variable, load, mentioned, store

_NEXT = "next@"  # the generated variable that says which block runs next, where several blocks lead to one


@dataclass(eq=False)
class Cut:
    """A place in the rules just before a chance or a choice, which `verb` names. Cut 0 is the start of the rules."""

    number: int
    line: int
    verb: str | None
    variables: list[str]  # the variables that the rules may still read
    onward: set[int] = field(default_factory=set)  # the cuts that can come next, with 0 for the step's end
    touched: set[str] = field(default_factory=set)  # the variables that are read or set before the next cut
    carried: int = 0  # how many of the last variables are only carried along, in a part that all positions share


def cuts_of(flow: Flow) -> dict[Block, Cut]:
    """The cuts, by the blocks that they begin."""
    blocks = [flow.entry, *(block for block in reached(flow.entry, True) if block.verb)]
    cuts = {
        block: Cut(number, block.line, block.verb, [name for name in flow.labels if name in block.live])
        for number, block in enumerate(blocks)
    }
    cuts[flow.entry].variables = flow.fields
    for start, cut in cuts.items():
        for block in reached(start, False):
            cut.onward |= {cuts[each].number for each in block.onward if each.verb}
            for node in block.syntax():
                if isinstance(node, ast.AST):
                    cut.touched |= flow.with_functions(mentioned(node))
                    cut.onward |= {0 for each in ast.walk(node) if isinstance(each, ast.Return)}
                else:
                    cut.touched |= set(node.names) if isinstance(node, Unset) else {node.frame.stack, *node.frame.owned}
    return cuts


def written(flow: Flow, cuts: dict[Block, Cut], hands: set[str]) -> list[ast.FunctionDef]:
    """The function for each cut. `hands` are the lists whose order is never read, which are kept sorted."""
    everything = [node for block in reached(flow.entry, True) for node in block.statements]
    unsure = {name for node in everything if isinstance(node, Unset) for name in node.live}
    flow.namespace["missing@"] = Missing.VALUE
    return [_Writer(flow, cuts, block, unsure, hands).function() for block in cuts]


def before_choices(cuts: list[Cut], definitions: list[ast.FunctionDef]) -> tuple[bool, ...]:
    """For each cut, whether a choice may follow in the same step. Any call that is handed `t` may make a choice."""
    found = set()
    for cut, definition in zip(cuts, definitions, strict=True):
        nodes = list(ast.walk(definition))
        others = {id(each.value) for each in nodes if isinstance(each, ast.Attribute) and each.attr != "choose"}
        if any(isinstance(each, ast.Name) and each.id == TURN and id(each) not in others for each in nodes):
            found.add(cut.number)
    while more := {cut.number for cut in cuts if cut.onward & (found - {0})} - found:
        found |= more
    return tuple(cut.number in found for cut in cuts)


def placed(node: Any, line: int) -> Any:
    """Put `node` on a line, and with it each node inside that has no line."""
    node.lineno, node.end_lineno, node.col_offset, node.end_col_offset = line, line, 0, 0
    return ast.fix_missing_locations(node)


def function_of(name: str, parameters: list[str], body: list[Any], line: int) -> ast.FunctionDef:
    """The syntax of `def name(parameters): body`."""
    node: Any = ast.parse("def f(): pass").body[0]
    node.name, node.args.args, node.body = name, [ast.arg(each) for each in parameters], body
    return placed(node, line)


class _Writer(ast.NodeTransformer):
    def __init__(self, flow: Flow, cuts: dict[Block, Cut], start: Block, unsure: set[str], hands: set[str]) -> None:
        self.hands = hands & cuts[start].touched
        self.flow, self.cuts, self.start, self.unsure = flow, cuts, start, unsure
        self.blocks = reached(start, False)
        targets = [each for block in self.blocks for each in block.onward if not each.verb]
        self.joins = [block for block in self.blocks if targets.count(block) > 1]
        self.inside = 0  # how deep in inner functions

    def function(self) -> ast.FunctionDef:
        cut, line = self.cuts[self.start], self.start.line
        names = sorted(cut.touched & self.flow.functions.keys())
        body: list[Any] = [self.visit(copy.deepcopy(self.flow.functions[name])) for name in names]
        rebound = {
            name for top in body for each in ast.walk(top) if isinstance(each, ast.Nonlocal) for name in each.names
        }
        body += [self._unset(name) for name in sorted(filter(is_variable, rebound - set(cut.variables)))]
        body += self._run(self.start)
        joined: list[Any] = [
            ast.If(ast.Compare(load(_NEXT), [ast.Eq()], [ast.Constant(number)]), self._run(block), [])
            for number, block in enumerate(self.joins)
        ]
        order = {block: index for index, block in enumerate(self.blocks)}
        if any(order[each] <= order[block] for block in self.blocks for each in block.onward if not each.verb):
            joined = [ast.While(ast.Constant(True), joined, [])]
        return function_of("rules", [TURN, *cut.variables], body + joined, line)

    def _run(self, block: Block) -> list[Any]:
        body = []
        while True:
            body += [each for node in block.statements for each in self._statements(node)]
            if block.test is not None:
                yes, no = map(self._go, block.onward)
                return [*body, ast.copy_location(ast.If(self.visit(copy.deepcopy(block.test)), yes, no), block.test)]
            if not block.onward:
                return body
            if (block := block.onward[0]).verb or block in self.joins:
                return body + self._go(block)

    def _go(self, block: Block) -> list[Any]:
        if block.verb:
            cut = self.cuts[block]
            hands = [name for name in cut.variables if name in self.hands]
            sorts = [ast.Assign([store(name)], ast.Call(load("in_order@"), [load(name)], [])) for name in hands]
            return [
                placed(each, block.line) for each in (*sorts, ast.Return(_tuple(cut.number, cut.variables, ast.Load())))
            ]
        if block in self.joins:
            return [ast.Assign([store(_NEXT)], ast.Constant(self.joins.index(block)))]
        return self._run(block)

    def _statements(self, node: Any) -> list[Any]:
        if isinstance(node, Unset):
            return [self._unset(name) for name in sorted(node.live)]
        if isinstance(node, Push):
            frame = ast.Tuple([_tuple(node.frame.number, sorted(node.frame.saved), ast.Load())], ast.Load())
            return [ast.Assign([store(node.frame.stack)], ast.BinOp(load(node.frame.stack), ast.Add(), frame))]
        if isinstance(node, Pop):
            stack, last = node.frame.stack, ast.Constant(-1)
            targets = ast.Tuple([store(name) for name in ("number@", *sorted(node.frame.saved))], ast.Store())
            return [
                ast.Assign([targets], ast.Subscript(load(stack), last, ast.Load())),
                ast.Assign([store(stack)], ast.Subscript(load(stack), ast.Slice(None, last), ast.Load())),
            ]
        return [self.visit(copy.deepcopy(node))]

    @staticmethod
    def _unset(name: str) -> ast.stmt:
        return ast.Assign([store(name)], load("missing@"))

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id not in self.unsure or not isinstance(node.ctx, ast.Load):
            return node
        return ast.copy_location(ast.Call(load("bound@"), [node, ast.Constant(self.flow.labels[node.id])], []), node)

    def visit_MatchValue(self, node: ast.MatchValue) -> Any:
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        self.inside += 1
        self.generic_visit(node)
        self.inside -= 1
        return node

    def visit_Return(self, node: ast.Return) -> Any:
        self.generic_visit(node)
        if not self.inside:
            node.value = ast.Tuple([ast.Constant(0), node.value or ast.Constant(None)], ast.Load())
        return node


def _tuple(number: int, names: list[str], context: ast.expr_context) -> ast.Tuple:
    return ast.Tuple([ast.Constant(number), *(ast.Name(name, context) for name in names)], context)
