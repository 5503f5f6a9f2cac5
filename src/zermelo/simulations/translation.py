"""Rewrite the user's functions so that each draw is a verb of the turn, on the same line of the same file.

A function that draws gets up to three versions. The *open* one takes the turn as one more argument, as a helper of
ordinary rules does, so it can be written out, cut at points and compiled. The *ending* one is an open one whose result
ends the game, so that its counters can be tallies. The *plain* one keeps the signature, and finds the turn for itself:
it takes the function's place in classes and tables, for the calls that the syntax does not show.
"""

import ast
import copy
import re
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from zermelo.model.marks import MADE_UP, leave_to_python
from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET
from zermelo.simulations import draws, numpy_draws, stand_ins
from zermelo.simulations.callees import Callees, Case, drawn
from zermelo.simulations.comparisons import compared_with
from zermelo.simulations.counters import count_counters
from zermelo.simulations.draw_types import TypeGuards, reaches_numpy
from zermelo.simulations.program import (
    TURN,
    Program,
    Source,
    arguments_of,
    bound_in,
    function_of,
    load,
    parameters_of,
    parents_in,
    store,
    verb,
)
from zermelo.simulations.results import finish
from zermelo.simulations.returns import Reading, may_fall_through, may_return_numbers
from zermelo.simulations.stand_ins import MAKERS, is_seeding, member_of

_COMPARED = draws.COMPARED | numpy_draws.COMPARED
_UNIFORM = draws.uniform, numpy_draws.uniform
_DRAWING_UNSEEN = ("statistics.NormalDist", "statistics.kde_random", "numpy.matlib", "numpy.testing")


@dataclass(eq=False)
class Written:
    """New syntax for a function. It has the file, globals and cells of the function that it is `like`."""

    tree: ast.FunctionDef
    like: FunctionType
    has_defaults: bool = True


class Translation:
    """Writes the versions of a program's functions. With a `reading`, the program is a simulation, and not rules."""

    def __init__(self, program: Program, reading: Reading | None, has_counters: bool = False) -> None:
        self.program, self.reading, self.callees = program, reading, Callees(program)
        self._has_counters = has_counters
        self._versions: dict[tuple[Source, bool], Written] = {}
        self._is_uniform, self._has_numpy = self.callees.may_draw_uniformly(), reaches_numpy(program)

    def plain_versions(self) -> dict[FunctionType, Written]:
        """The plain version of each function that has to change."""
        found = {}
        for function, source in self.program.sources.items():
            tree = self._rewritten(source, copy.deepcopy(source.tree), TURN, False)
            if any(getattr(each, "id", "") == TURN for each in ast.walk(tree)):
                tree.body.insert(0, ast.Assign([store(TURN)], self.program.call(stand_ins.current_turn)))
            names = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name)}
            imports = any(
                isinstance(self.program.constants.get(name), ModuleType | FunctionType | type) for name in names
            )
            if imports or ast.dump(tree) != source.as_written:
                found[function] = Written(ast.fix_missing_locations(tree), function)
        return found

    def rules(self, source: Source) -> Written:
        """The version of `@game` rules, whose first argument is the turn."""
        tree = copy.deepcopy(source.tree)
        turn = parameters_of(tree)[0]
        if bound_in(tree)[turn] > 1:  # the name means something else in places
            tree.body.insert(0, ast.Assign([store(TURN)], load(turn)))
            turn = TURN
        return Written(self._rewritten(source, tree, turn, False), source.function)

    def simulation(self, source: Source, constants: dict[str, Any]) -> Written:
        """The rules for a simulation. Its arguments are their parameters, but for those that have `constants`."""
        tree = copy.deepcopy(source.tree)
        tree.args = arguments_of([TURN], [name for name in parameters_of(tree) if name not in constants])
        self._count_counters(source, tree)
        first = [ast.Assign([store(name)], self.program.constant(value, name)) for name, value in constants.items()]
        tree.body[:0] = [ast.copy_location(each, tree) for each in first]
        return Written(self._rewritten(source, tree, TURN, True), source.function, has_defaults=False)

    def version(self, source: Source, ends: bool) -> ast.Name:
        """The name of a function's open version, or of its ending version."""
        if (source, ends) not in self._versions:
            tree = copy.deepcopy(source.tree)
            self._versions[source, ends] = Written(tree, source.function)
            if ends:
                self._count_counters(source, tree)
            self._rewritten(source, tree, TURN, ends)
            tree.args.kwonlyargs.append(ast.copy_location(ast.arg(TURN), tree))
            tree.args.kw_defaults.append(None)
        return self.program.constant(self._versions[source, ends], source.tree.name)

    def _count_counters(self, source: Source, tree: ast.FunctionDef) -> None:
        if self.reading and self._has_counters:
            count_counters(source, tree, self.reading)

    def _rewritten(self, source: Source, tree: ast.FunctionDef, turn: str, ends: bool) -> ast.FunctionDef:
        rewriter = _Rewriter(self, source, tree, turn, ends)
        if ends and may_fall_through(tree.body):
            last = tree.body[-1].end_lineno or tree.lineno
            tree.body.append(ast.Return(None, lineno=last, end_lineno=last, col_offset=0, end_col_offset=0))
        rewriter.generic_visit(tree)
        if self._is_uniform:
            TypeGuards(source, self._has_numpy).generic_visit(tree)
        return ast.fix_missing_locations(tree)

    def finished(self, value: ast.expr) -> ast.expr:
        """The syntax that ends the game with a returned value."""
        assert self.reading is not None
        return self.program.call(finish, load(TURN), value, *map(ast.Constant, list[Any](self.reading)))


class _Rewriter(ast.NodeTransformer):
    def __init__(self, translation: Translation, source: Source, tree: ast.FunctionDef, turn: str, ends: bool) -> None:
        self.translation, self.program, self.callees = translation, translation.program, translation.callees
        self.source, self.tree, self.turn, self.ends = source, tree, turn, ends
        self.is_simulation, self.parents = translation.reading is not None, parents_in(tree)
        # A comparison is looked at before its parts are rewritten.
        calls = [each for each in ast.walk(tree) if isinstance(each, ast.Call) and self._may_be_compared(each)]
        self.compared = {each: compared_with(source, tree, each, self.parents, self.is_simulation) for each in calls}

    def _may_be_compared(self, call: ast.Call) -> bool:
        forms = [drawn(self.source, call), *(each.target for each in self.callees.cases(self.source, call))]
        return any(map(_takes_compared, forms))

    def visit(self, node: ast.AST) -> Any:
        new = super().visit(node)
        return ast.copy_location(new, node) if new is not node else node

    def _inside(self, node: ast.AST, *kinds: type) -> bool:
        while (node := self.parents.get(node, self.tree)) is not self.tree:
            if isinstance(node, kinds):
                return True
        return False

    def visit_Return(self, node: ast.Return) -> Any:
        if not self.ends or self._inside(node, ast.FunctionDef):
            return self.generic_visit(node)
        return ast.Return(self._ending(node.value or ast.Constant(None), not self._inside(node, ast.Try, ast.With)))

    def _ending(self, value: ast.expr, is_last: bool) -> ast.expr:
        if isinstance(value, ast.IfExp):
            ways = self._ending(value.body, is_last), self._ending(value.orelse, is_last)
            return ast.IfExp(self.visit(value.test), *ways)
        if is_last and (parts := self._added_to_itself(value)):
            score = verb("score", ast.BinOp(ast.Constant(0), ast.Add(), self.visit(parts[0])))
            return ast.BoolOp(ast.Or(), [score, self._ending(parts[1], is_last)])
        if is_last and isinstance(value, ast.Call):
            cases = self.callees.cases(self.source, value)
            if cases and all(
                isinstance(x.target, Source) and x.how != "class" and not x.target.is_generator for x in cases
            ):
                return ast.copy_location(self._call(value, cases, True), value)
        return self.translation.finished(self.visit(value))

    def _added_to_itself(self, value: ast.expr) -> tuple[ast.expr, ast.expr] | None:
        """The amount and the call in `return 1 + play()`, which counts as a loop with a counter does."""
        if not isinstance(value, ast.BinOp) or not isinstance(value.op, ast.Add) or not may_return_numbers(self.source):
            return None
        amount, call = (value.right, value.left) if isinstance(value.right, ast.Constant) else (value.left, value.right)
        is_own = isinstance(call, ast.Call) and self.source.value_of(call.func) is self.source.function
        return (amount, call) if is_own and self.source in self.callees.drawing else None

    def visit_While(self, node: ast.While) -> Any:
        """An event with one outcome gives a loop a place to be cut, where its draws may give none."""
        self.generic_visit(node)
        if self.is_simulation and (self.ends or self.source in self.callees.drawing) and self.callees.may_draw_unseen:
            pause = ast.Expr(verb("roll", ast.Constant(1), turn=self.turn))
            node.body.insert(0, ast.copy_location(pause, node))
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> Any:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(self.program.call(stand_ins.pass_on_refusal)), node))
        return node

    def visit_Compare(self, node: ast.Compare) -> Any:
        """A uniform draw that is compared at once is a flip."""
        sides = [node.left, *node.comparators]
        if len(sides) == 2 and isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            for is_first, (draw, other) in zip((True, False), (sides, sides[::-1]), strict=True):
                is_plain = isinstance(draw, ast.Call) and not draw.args and not draw.keywords
                if is_plain and drawn(self.source, draw) is draws.random and self.source.only_reads(other):  # type: ignore[arg-type]
                    is_below = is_first == isinstance(node.ops[0], ast.Lt | ast.LtE)
                    return self.program.call(
                        draws.below if is_below else draws.above, load(self.turn), self.visit(other)
                    )
        return self.generic_visit(node)

    def visit_MatchValue(self, node: ast.MatchValue) -> Any:
        return node

    def visit_Name(self, node: ast.Name | ast.Attribute) -> Any:
        program = self.program
        value = self.source.value_of(node) if isinstance(node.ctx, ast.Load) else UNSET
        if value is UNSET or known.is_atom(value) or isinstance(value, Written):
            return self.generic_visit(node)
        if member := member_of(value):
            return program.constant(stand_ins.stand_in(*member), member[1])
        if value is suppress or (value is print and self.is_simulation):
            return program.constant(stand_ins.silent_print if value is print else stand_ins.Suppress)
        if self.is_simulation and is_unknown(program, value):
            name = re.sub(rf"^{MADE_UP}(\w*)_\d+", r"\1", ast.unparse(node))  # as the function imported it
            return program.call(stand_ins.refuse_unknown, ast.Constant(name))
        is_in_module = isinstance(node, ast.Attribute) and isinstance(self.source.value_of(node.value), ModuleType)
        if is_in_module and isinstance(value, FunctionType | type) and program.reach.reader.is_own(value):
            return program.constant(value)
        return node

    visit_Attribute = visit_Name

    def visit_Call(self, node: ast.Call) -> Any:
        source, program = self.source, self.program
        if draw := drawn(source, node):
            return self._draw(draw, *self._arguments(node), self.compared.get(node))
        name = (member_of(source.value_of(node.func)) or (None, ""))[1]
        if name in MAKERS or is_seeding(name):
            inside = [each for each in ast.walk(node) if isinstance(each, ast.Call | ast.NamedExpr)]
            called = [source.value_of(getattr(each, "func", each)) for each in inside]
            if all(known.is_unrepeatable(x) or known.only_reads(x) or known.makes_generator(x) for x in called):
                return program.constant(MAKERS[name], "generator") if name in MAKERS else ast.Constant(None)
        if cases := self.callees.cases(source, node):
            return self._call(node, cases, False)
        return self.generic_visit(node)

    def _arguments(self, call: ast.Call) -> tuple[list[ast.expr], list[ast.keyword]]:
        return [self.visit(each) for each in call.args], [self.visit(each) for each in call.keywords]

    def _draw(self, draw: Any, given: list[ast.expr], named: list[ast.keyword], compared: Any = None) -> ast.Call:
        ends = [each.value for each in given if isinstance(each, ast.Constant) and type(each.value) is int]
        is_forward = len(ends) == len(given) == 2 and ends[0] < ends[1]
        if not named and (not given if draw is draws.random else draw in _UNIFORM and is_forward):
            return verb("uniform", *given, turn=self.turn)
        if compared and _takes_compared(draw):
            draw, named = _COMPARED[draw], [*named, ast.keyword("compared", compared)]
        elif draw is draws.choice and not self.is_simulation:
            draw = draws.choice_shown
        return ast.Call(self.program.constant(draw), [load(self.turn), *given], named)

    def _call(self, call: ast.Call, cases: list[Case], ends: bool) -> ast.Call:
        """A call that hands the turn on. Unless its callee is sure, it goes through a function that tries each case."""
        program, (given, named) = self.program, self._arguments(call)
        turn, how = ast.keyword(TURN, load(self.turn)), cases[0].how
        if how == "function":
            first = [program.constant(each) for each in cases[0].given]
            return ast.Call(self.translation.version(cases[0].target, ends), [*first, *given], [*named, turn])
        head: Any = call.func.value if how in ("method", "generator") else call.func  # type: ignore[attr-defined]
        names = [f"{MADE_UP}{at}" for at in range(1 + len(given) + len(named))]
        values = [self.visit(head), *given, *(each.value for each in named)]
        if compared := self.compared.get(call):
            names, values = [*names, MADE_UP + "compared"], [*values, compared]
        body = _Cases(self, call, names, ends).body(cases)
        chooser = Written(
            function_of(self.tree.name, arguments_of(names, [TURN]), body, call), self.source.function, False
        )
        return ast.Call(program.constant(chooser, "call"), values, [turn])


class _Cases:
    """Writes the body of a function that tries each thing that a call may run. Its first argument tells them apart."""

    def __init__(self, rewriter: _Rewriter, call: ast.Call, names: list[str], ends: bool) -> None:
        self.translation, self.program = rewriter.translation, rewriter.program
        self.call, self.names, self.ends = call, names, ends

    def _called(self, function: ast.expr, first: list[ast.expr], more: list[ast.keyword]) -> ast.Call:
        count = 1 + len(self.call.args)
        named = [
            ast.keyword(old.arg, load(new)) for old, new in zip(self.call.keywords, self.names[count:], strict=False)
        ]
        return ast.Call(function, [*first, *map(load, self.names[1:count])], named + more)

    def _open(self, source: Source, *first: ast.expr) -> ast.Call:
        return self._called(self.translation.version(source, self.ends), list(first), [ast.keyword(TURN, load(TURN))])

    def _head(self, attribute: str = "") -> ast.expr:
        return ast.Attribute(load(self.names[0]), attribute, ast.Load()) if attribute else load(self.names[0])

    def body(self, cases: list[Case]) -> list[ast.stmt]:
        program, made = self.program, MADE_UP + "made"
        if cases[0].how == "class":
            new = ast.Assign([store(made)], program.call(stand_ins.blank, self._head()))
            return [new, ast.Expr(self._open(cases[0].target, load(made))), ast.Return(load(made))]
        tried: list[ast.stmt] = [ast.If(test, [ast.Return(value)], []) for test, value in map(self._case, cases)]
        is_method = cases[0].how in ("method", "generator")
        usual = self._called(self._head(self.call.func.attr if is_method else ""), [], [])  # type: ignore[attr-defined]
        last = ast.Return(self.translation.finished(usual) if self.ends else usual)
        return [*tried, ast.Expr(program.call(leave_to_python)), last]

    def _case(self, case: Case) -> tuple[ast.expr, ast.expr]:
        """The test for one case, and its call."""
        program = self.program

        def equal(left: ast.expr, right: Any) -> ast.expr:
            return ast.Compare(left, [ast.Eq()], [program.constant(right)])

        if case.how == "picked":
            return equal(self._head(), case.target.function), self._open(case.target)
        if case.how == "bound":
            test = program.call(stand_ins.is_method, self._head(), program.constant(case.target.function))
            return test, self._open(case.target, self._head("__self__"))
        if case.how == "method":
            tests = [equal(program.call(type, self._head()), kind) for kind in case.given]
            return ast.BoolOp(ast.Or(), tests) if tests[1:] else tests[0], self._open(case.target, self._head())
        tests = [equal(program.call(type, self._head()), stand_ins.Generator), equal(self._head(), case.given[0])]
        is_compared = self.names[-1] == MADE_UP + "compared" and _takes_compared(case.target)
        more = [ast.keyword("compared", load(self.names[-1]))] * is_compared
        draw = _COMPARED[case.target] if is_compared else case.target
        return ast.BoolOp(ast.And(), tests), self._called(program.constant(draw), [load(TURN)], more)


def _takes_compared(draw: Any) -> bool:
    return draw in _COMPARED


def is_unknown(program: Program, value: Any) -> bool:
    """Whether a value is a library's, and may draw or differ from run to run."""
    if known.is_container(value) or known.only_writes_out(value) or type(value).__name__ in ("range", "ndarray"):
        return False
    return program.reach.reader.is_unknown(value) or known.library_name(value).startswith(_DRAWING_UNSEEN)
