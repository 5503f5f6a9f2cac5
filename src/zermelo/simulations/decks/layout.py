"""Questions about the shape of a program whose cards have been followed: what a node may run, change or choose."""

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import Place
from zermelo.model.reading.traits import last_name
from zermelo.model.reading.verb_calls import is_plain_choice
from zermelo.simulations.decks.flow import Flow
from zermelo.simulations.decks.values import boxes_in
from zermelo.simulations.program import Source, own, parameters_of, parents_in

LOOPS = ast.For | ast.While | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Layout:
    """It is asked before any syntax is changed. `sources` are the functions that the game may run."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.sources = list(dict.fromkeys(each.source for each in flow.running))
        self.parents = {child: node for each in self.sources for child, node in parents_in(each.tree).items()}
        self._source_of = {node: each for each in self.sources for node in ast.walk(each.tree)}

    def source_of(self, node: ast.AST) -> Source:
        return self._source_of[node]

    def nodes(self) -> Iterator[ast.AST]:
        return iter(self._source_of)

    def place(self, node: ast.AST) -> Place:
        return Place(self.source_of(node).function.__code__.co_filename, getattr(node, "lineno", 0))

    def above(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nodes that a node is in, from the nearest out to its function."""
        while node in self.parents and not isinstance(node, ast.FunctionDef | ast.Lambda):
            yield (node := self.parents[node])

    def surely_set(self, node: ast.AST) -> set[str]:
        """The variables that have a value whenever a node is reached."""
        *around, function = list(self.above(node))
        names, targets = set(parameters_of(function)), list[ast.expr]()  # type: ignore[arg-type]
        for inner, outer in zip([node, *around], [*around, function], strict=True):
            for block in (getattr(outer, name, None) for name in ("body", "orelse")):
                if isinstance(block, list) and inner in block:
                    earlier = block[: block.index(inner)]
                    targets += [x for each in earlier if isinstance(each, ast.Assign) for x in each.targets]
                    targets += [outer.target] if isinstance(outer, ast.For) and block is outer.body else []
        stores = (each for target in targets for each in ast.walk(target) if isinstance(each, ast.Name))
        deleted = {each.id for each in own(function) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Del)}
        return (names | {each.id for each in stores if isinstance(each.ctx, ast.Store)}) - deleted

    def run_by(self, tops: Iterable[ast.AST]) -> list[ast.AST]:
        """Some syntax, and that of all the functions which it may call."""
        found, entered = [each for top in tops for each in ast.walk(top)], set[Any]()
        for node in found:  # grows as it goes
            for function in self.flow.callees.get(node, set()) - entered:
                entered.add(function)
                found += ast.walk(function.tree)
        return found

    def stays(self, cards: ast.expr, during: Iterable[ast.AST]) -> bool:
        """Whether a list surely stays as it is while some syntax runs."""
        flow = self.flow
        unasked = [each.tree for each in flow.callees.get(flow.root.tree, ())]
        boxes, nodes = set(boxes_in(flow.values[cards])), self.run_by([*during, *unasked])
        pauses = any(isinstance(each, ast.Yield | ast.YieldFrom) for top in during for each in ast.walk(top))
        return not pauses and not any(boxes & flow.changes.get(each, set()) for each in nodes)

    def called(self, node: ast.AST | None) -> Any:
        """The function from outside that a node calls, if it is such a call."""
        return self.source_of(node).value_of(node.func) if isinstance(node, ast.Call) else None

    def lists_in(self, items: ast.expr) -> list[ast.expr]:
        """What a loop goes through, under any `zip`, `enumerate` or `reversed`."""
        if isinstance(items, ast.Call) and any(self.called(items) is x for x in (zip, enumerate, reversed, pairwise)):
            given = items.args if self.called(items) is zip else items.args[:1]
            return [each for argument in given for each in self.lists_in(argument)]
        return [items] * (items in self.flow.values and not isinstance(items, ast.Starred))

    def runs_at_once(self, loop: ast.AST) -> bool:
        """Whether a loop is over before the expression or the statement that it is in."""
        if not isinstance(loop, ast.GeneratorExp) and self.called(loop) is not map:
            return True
        parent = self.parents[loop]
        return isinstance(parent, ast.Call) and last_name(parent.func) in known.USING_UP and not self._is_own(parent)

    def _is_own(self, call: ast.Call) -> bool:
        return any(last_name(call.func) == each.tree.name for each in self.sources)

    @cached_property
    def choices(self) -> set[ast.AST]:
        """The choices at which the chooser sees all that has been drawn."""
        return {each for each in self.nodes() if is_plain_choice(each)}

    def may_choose(self, node: ast.AST) -> bool:
        return not self.choices.isdisjoint(self.run_by([node]))


def start_of(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def end_of(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0) or 0, getattr(node, "end_col_offset", 0) or 0


def names_in(node: ast.AST, context: type = ast.expr_context) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)}
