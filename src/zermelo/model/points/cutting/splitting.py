"""Split the code that follows a shared part in two, at a place where its ways merge though no verb is there.

In Yahtzee the shared part ends with the dice, and then a box is chosen. The *opening* makes that choice and works out
what the dice score in the box. Of the variables that the part carries, it reads only which boxes are free. The *rest*
adds the score to the card, and no longer reads the dice. So an opening is the same at many positions, and its 1,600
ways come to 100 *cases*: the values with which the rest begins.

An opening uses `t` for its one event only, and sets no carried variable. If the rest still reads the dice in
expressions that change nothing, those are moved to the end of the opening. There they run ahead of any test that guards
them, so they must be brief whatever the dice are.
"""

import ast
import copy
from collections.abc import Callable
from typing import Any, NamedTuple

from zermelo.model.points.cutting.cuts import Cut, function_of, placed
from zermelo.model.points.cutting.flow import Flow
from zermelo.model.points.cutting.names import TURN, Comprehension, Function, load, mentioned, reads_and_sets, store


class Split(NamedTuple):
    """New cuts for the exits of one shared part. An opening takes the variables of its exit, and returns a case."""

    read: tuple[int, ...]  # the carried variables that the openings read, as indices into the part's first state
    needs_constants: bool  # whether the split holds only if nothing in those variables can change
    openings: dict[int, int]  # the cut of each opening, by that of its exit
    cuts: list[Cut]
    definitions: list[ast.FunctionDef]


def split_exits(
    flow: Flow, entry: Cut, exits: list[tuple[Cut, ast.FunctionDef]], first_number: int, most_rests: int
) -> Split | None:
    """The split that leaves the fewest variables of the exits to the rest, and then reads the fewest carried ones."""
    nodes = [node for _, definition in exits for statement in definition.body for node in ast.walk(statement)]
    if flow.turn_attributes or any(isinstance(node, ast.FunctionDef) for node in nodes):
        return None
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    carried = sorted(entry.variables, key=lambda name: [*names, name].index(name))
    best, fewest = None, 1.0
    for count in range(len(carried)):
        splitter = _Splitter(flow, entry.variables, set(carried[:count]), first_number, most_rests)
        openings = {cut.number: splitter.opening(cut, definition) for cut, definition in exits}
        if all(openings.values()) and splitter.share_left < fewest:
            read = tuple(index for index, name in enumerate(entry.variables, 1) if name in splitter.read)
            best = Split(read, splitter.needs_constants, openings, splitter.cuts, splitter.definitions)
            fewest = splitter.share_left
    return best


class _Splitter:
    """Writes openings that may `read` some `carried` variables. A variable is *rolled* if it depends on an exit."""

    def __init__(self, flow: Flow, carried: list[str], read: set[str], first_number: int, most_rests: int) -> None:
        self.flow, self.carried, self.read, self._first_number = flow, carried, read, first_number
        self.cuts: list[Cut] = []
        self.definitions: list[ast.FunctionDef] = []
        self.needs_constants = False
        self._exit_variables: set[str] = set()
        self._sharing: set[str] = set()  # the variables of an exit that may hold part of one that is read
        self._left = self._in_all = 0
        self._rests_left = most_rests

    @property
    def share_left(self) -> float:
        """The share of the exits' own variables that the rests still read."""
        return self._left / self._in_all if self._in_all else 1.0

    def opening(self, cut: Cut, definition: ast.FunctionDef) -> int:
        """Add the opening of an exit, and its rests. Gives the opening's cut, or 0 if there can be no opening."""
        match copy.deepcopy(definition.body):
            case [ast.Assign(value=ast.Call() as verb) as event, *later] if hasattr(verb, "is_cut"):
                arguments = ast.Tuple([*verb.args, *(each.value for each in verb.keywords)], ast.Load())
            case _:
                return 0
        if not self._may_open(ast.Assign(event.targets, arguments)):
            return 0
        self.needs_constants |= not self._only_reads(arguments)
        self._sharing = set(self.read)
        for statement in (event, *later):
            self._sharing |= _set_by(statement) if mentioned(statement) & self._sharing else set()
        own = self._exit_variables = set(cut.variables) - set(self.carried)
        body = [event, *self._until_rest(later, own | _set_by(event), own)]
        return self._add_cut(cut.line, cut.verb, cut.variables, body) if self._rests_left >= 0 else 0

    def _add_cut(self, line: int, verb: str | None, variables: list[str], body: list[ast.stmt]) -> int:
        self.cuts.append(Cut(self._first_number + len(self.cuts), line, verb, variables, carried=len(self.carried)))
        self.definitions.append(function_of("rules", [TURN, *variables], body, line))
        return self.cuts[-1].number

    def _only_reads(self, node: ast.AST) -> bool:
        return self.flow.effects.only_reads(node, self.flow.namespace.get)

    def _may_open(self, node: ast.AST) -> bool:
        """Whether some syntax may be in an opening. A name with `@` that is no constant is `t`, or steers the jumps."""
        names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
        return not (
            mentioned(node) & (set(self.carried) - self.read)
            or _set_by(node) & self.read
            or any(each.id == TURN or ("@" in each.id and isinstance(each.ctx, ast.Store)) for each in names)
            or any(isinstance(each, ast.Return) for each in ast.walk(node))
        )

    def _until_rest(self, statements: list[Any], known: set[str], rolled: set[str]) -> list[ast.stmt]:
        """The end of an opening: as many statements as help, and a return. `known` variables may have a value."""
        count = 0
        for index, statement in enumerate(statements):
            is_rolled = bool(mentioned(statement) & rolled)
            if not self._may_open(statement):
                if isinstance(statement, ast.If) and is_rolled and self._may_open(statement.test):
                    return self._branched(statements[:index], statement, statements[index + 1 :], known, rolled)
                break
            rolled = rolled | _set_by(statement) if is_rolled else rolled
            if is_rolled or (count == index and not mentioned(statement) & self.read):
                count = index + 1  # any other would only make the cases differ from table to table
        kept, rest = statements[:count], statements[count:]
        self.needs_constants |= not all(map(self._only_reads, kept))
        return [*kept, *self._to_rest(rest, known | _set_by(*kept))]

    def _branched(
        self, kept: list[Any], fork: ast.If, later: list[Any], known: set[str], rolled: set[str]
    ) -> list[Any]:
        if self._rests_left < 0:
            return []  # the split will be dropped
        self.needs_constants |= not all(map(self._only_reads, [*kept, fork.test]))
        known, rolled = known | _set_by(*kept, fork.test), rolled | _set_by(fork.test)
        yes, no = (self._until_rest(copy.deepcopy(each + later), known, rolled) for each in (fork.body, fork.orelse))
        return [*kept, ast.copy_location(ast.If(fork.test, yes, no), fork)]

    def _to_rest(self, rest: list[Any], known: set[str]) -> list[ast.stmt]:
        """Add a cut for a rest. Gives the statements by which an opening returns a case of it."""
        line, steady = rest[0].lineno if rest else 0, (known | self.read) - _set_by(*rest)
        own = self._exit_variables
        mover = _Mover(lambda node: mentioned(node) <= steady and bool(mentioned(node) & own) and self._may_move(node))
        moved = [mover.visit(each) for each in copy.deepcopy(rest)]
        left, left_if_moved = (reads_and_sets(each)[0] & known for each in (rest, moved))
        early: list[ast.stmt] = []
        if left_if_moved & own < left & own:
            rest, left = moved, left_if_moved | mover.values.keys()
            # The rest may change a carried list before the place that a value is moved from, but nothing in a case.
            self.needs_constants |= any(mentioned(each) & (self._sharing - left) for each in mover.values.values())
            early = [placed(ast.Assign([store(name)], value), value.lineno) for name, value in mover.values.items()]
        self._left, self._in_all = self._left + len(left & own), self._in_all + len(own)
        self._rests_left -= 1
        number = self._add_cut(line, None, [*sorted(left), *self.carried], rest or [ast.Pass()])
        case = [ast.Constant(number), *map(load, sorted(left)), *[ast.Constant(None) for _ in self.carried]]
        return [*early, placed(ast.Return(ast.Tuple(case, ast.Load())), line)]

    def _may_move(self, node: ast.expr) -> bool:
        flow = self.flow
        return self._may_open(node) and self._only_reads(node) and flow.effects.is_brief(node, flow.namespace.get)


class _Mover(ast.NodeTransformer):
    """Puts a new variable in place of each largest expression that passes a test, and keeps the expressions."""

    def __init__(self, may_move: Callable[[ast.expr], bool]) -> None:
        self._may_move, self.values = may_move, dict[str, ast.expr]()

    def visit(self, node: Any) -> Any:
        is_value = isinstance(node, ast.Call | ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.Compare | ast.IfExp)
        if (is_value or (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load))) and self._may_move(node):
            self.values[name := f"#moved{len(self.values)}"] = node
            return ast.copy_location(load(name), node)
        return node if isinstance(node, Function | Comprehension | ast.Try | ast.With) else self.generic_visit(node)


def _set_by(*nodes: ast.AST) -> set[str]:
    """The variables that some syntax may set."""
    inside = [each for node in nodes for each in ast.walk(node)]
    named = {each.id for each in inside if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)}
    binders = ast.ExceptHandler | ast.pattern | ast.alias
    return {name for name in named if "#" in name}.union(
        *(mentioned(each) for each in inside if isinstance(each, binders))
    )
