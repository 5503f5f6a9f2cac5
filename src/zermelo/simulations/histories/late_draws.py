"""Draw each item of a list of independent draws when it is first read, and forget it once the rules have passed it.

The list may be read by index anywhere up to its *pass*: one loop or comprehension that goes through it from the front,
and runs at most once. No line may read an item after the pass.
"""

import ast
from copy import deepcopy
from itertools import groupby, pairwise
from typing import Any

from zermelo.simulations import draws
from zermelo.simulations.callees import drawn
from zermelo.simulations.histories import in_play
from zermelo.simulations.histories.independent import Independence
from zermelo.simulations.program import Source, bound_in, load, mentions, replace_nodes, store
from zermelo.simulations.unchanging import unchanging
from zermelo.simulations.variables import Part, Variable, whole_number

Pass = ast.For | ast.comprehension
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def draw_late(source: Source, name: str) -> bool:
    """Rewrite one variable, if it is such a list."""
    items = _Draws(source, name)
    if is_known := not source.program.effects.doubt and items.is_made_of_draws() and items.has_pass():
        items.rewrite()
    return is_known


class _Draws(Variable):
    def is_made_of_draws(self) -> bool:
        """Find `start`, the `rounds` and the `item`, and any loop that is the list's `filling`."""
        starts = [each for each in map(self.parents.get, self.stores) if isinstance(each, ast.Assign)]
        if not self.is_bound_plainly or len(starts) != 1 or len(starts[0].targets) != 1:
            return False
        self.start = start = starts[0]
        self.later = self.statements_after(start)
        self.filling: ast.For | None = None
        if found := self.items_of(start.value):
            self.item, loop, self.is_text = found
            target, self.rounds, is_whole = loop.target, loop.iter, not loop.ifs and len(self.stores) == 1
        elif ast.unparse(start.value) in ("[]", "''") and (filling := self._filling()):
            self.is_text, self.filling = isinstance(start.value, ast.Constant), filling
            if filling.orelse or (item := self._added_by(filling.body)) is None:
                return False
            inside = set(ast.walk(filling))
            self.loads = [each for each in self.loads if each not in inside]
            self.item, target, self.rounds = item, filling.target, filling.iter
            is_whole = len(set(self.stores) - inside) == 1 and not mentions(self.name, filling.iter)
            self.later = self.later[self.later.index(filling) + 1 :]
        else:
            return False
        self.independence = Independence(self.source)
        is_counted = self.calls(self.rounds, range) and isinstance(target, ast.Name)
        if not is_whole or not is_counted or not self.independence.holds(self.item):
            return False
        is_free = not any(mentions(each, self.item) for each in (self.name, target.id))  # type: ignore[attr-defined]
        has_draw = any(isinstance(each, ast.Call) for each in ast.walk(self.item))
        return is_free and has_draw and (not self.is_text or self._is_letter(self.item))

    def _filling(self) -> ast.For | None:
        first = next((each for each in self.later if mentions(self.name, each)), None)
        return first if isinstance(first, ast.For) and self.source.only_reads(first.iter) else None

    def _added_by(self, body: list[ast.stmt]) -> ast.expr | None:
        """The one item that some statements add, if they do nothing else."""
        match body:
            case [ast.Expr(ast.Call(ast.Attribute(ast.Name(self.name), "append"), [item], []))] if not self.is_text:
                return item
            case [ast.AugAssign(ast.Name(self.name), ast.Add(), item)] if self.is_text:
                return item
            case [ast.If(test, first, second)] if (one := self._added_by(first)) and (other := self._added_by(second)):
                return ast.IfExp(test, one, other)
        return None

    def _is_letter(self, item: ast.expr) -> bool:
        match item:
            case ast.IfExp(_, one, other):
                return self._is_letter(one) and self._is_letter(other)
            case ast.Call(_, [items, *_]) | ast.Subscript(ast.Call(_, [items, *_])):
                is_choice = drawn(self.source, getattr(item, "value", item)) in _CHOOSING  # type: ignore[arg-type]
                is_listed = isinstance(items, ast.List | ast.Tuple) and all(map(self._is_letter, items.elts))
                return is_choice and (is_listed or type(getattr(items, "value", 0)) is str)
        return isinstance(item, ast.Constant) and isinstance(item.value, str) and len(item.value) == 1

    def has_pass(self) -> bool:
        """Find the `loop` that is the pass, the `lengths`, the `reads` by index, and a round's `lowest` index."""
        after = {node for each in self.later for node in ast.walk(each)}
        self.lengths = [call for each in self.loads if self.calls(call := self.parents[each], len)]
        uses = [each for each in self.loads if self.parents[each] not in self.lengths]
        if not uses or not after.issuperset(self.loads):
            return False
        last = next(each for each in reversed(self.later) if set(uses) & set(ast.walk(each)))
        inside = [each for each in uses if each in set(ast.walk(last))]
        if (loop := self._loop_round(inside[0], last)) is None:
            return False
        self.loop: Pass = loop
        self.whole: ast.AST = loop if isinstance(loop, ast.For) else self.parents[loop]
        in_items, in_round = set(ast.walk(loop.iter)), set(ast.walk(self.whole)) - set(ast.walk(loop.iter))
        in_round -= {node for each in getattr(loop, "orelse", ()) for node in ast.walk(each)}
        self.reads: list[Any] = [self.parents[each] for each in uses if each not in in_items]
        if not (in_items | in_round).issuperset(inside) or not all(map(self._is_indexed, self.reads)):
            return False
        if in_items.intersection(uses):
            return not in_round.intersection(uses) and self._goes_through(loop.iter)
        if any(isinstance(each.slice, ast.Slice) and each.slice.upper is None for each in self.reads):
            return False  # all the rest would be drawn at once, and the items could no longer be counted as labels
        self.offsets: list[int | None] = []
        self.lowest = [self._lowest(each.slice) for each in self.reads if each in in_round]
        steps = loop.iter.args[2:] if isinstance(loop.iter, ast.Call) else []
        goes_up = self.calls(loop.iter, range) and all((whole_number(each) or 0) > 0 for each in steps)
        counter = getattr(loop.target, "id", "")
        is_own = counter in self.source.locals and bound_in(self.whole)[counter] == 1
        return goes_up and is_own and None not in self.lowest

    def _loop_round(self, node: ast.AST, top: ast.stmt) -> Pass | None:
        """The outermost loop round a node, within a statement."""
        found: Pass | ast.While | None = None
        while node is not top:
            node = self.parents[node]
            if isinstance(node, ast.For | ast.While | _COMPREHENSIONS):
                found = node.generators[0] if isinstance(node, _COMPREHENSIONS) else node
        return None if isinstance(found, ast.While) else found

    def _is_indexed(self, read: ast.AST) -> bool:
        if (
            not isinstance(read, ast.Subscript)
            or not isinstance(read.ctx, ast.Load)
            or getattr(read.slice, "step", None)
        ):
            return False
        kinds = ast.Name | ast.Constant | ast.BinOp | ast.UnaryOp | ast.Slice
        is_simple = all(isinstance(each, kinds) for each in ast.walk(read.slice) if isinstance(each, ast.expr))
        return is_simple and getattr(read.value, "id", "") == self.name and not mentions(self.name, read.slice)

    def _goes_through(self, items: Any) -> bool:
        """Whether a loop takes the items in order. Each of `offsets` is where one of its parts starts."""
        self.way = self.source.value_of(items.func) if self.calls(items, zip, enumerate, pairwise, groupby) else None
        parts = items.args if self.way else [items]
        self.offsets = [self._offset_of(each) for each in (parts if self.way is zip else parts[:1])]
        if self.way is enumerate and len(parts) == 2:
            return whole_number(parts[1]) is not None and None not in self.offsets
        is_known = self.way is zip or (len(parts) == 1 and (self.way is not groupby or self._only_measures_runs()))
        return is_known and None not in self.offsets

    def _offset_of(self, items: ast.expr) -> int | None:
        match items:
            case ast.Subscript(ast.Name(self.name), ast.Slice(ast.Constant(int(offset)), None, None)):
                return offset
        return 0 if getattr(items, "id", "") == self.name else None

    def _only_measures_runs(self) -> bool:
        """Whether a comprehension over `groupby` only takes the length of each run, which is then `run_length`."""
        match self.loop, getattr(self.whole, "generators", ()):
            case ast.comprehension(ast.Tuple([ast.Name(), ast.Name(run) as target])), [_]:
                uses = [each for each in mentions(run, self.whole) if each is not target]
                call: Any = self.parents[self.parents[uses[0]]] if len(uses) == 1 else None
                is_counted = isinstance(call, ast.GeneratorExp) and ast.unparse(call) == f"(1 for _ in {run})"
                self.run_length: Any = self.parents[call] if is_counted else call
                inner = [each for each in ast.walk(self.whole) if isinstance(each, _COMPREHENSIONS)][1:]
                if is_counted:
                    return self.calls(self.run_length, sum) and vars(self.run_length)["args"] == inner == [call]
                return self.calls(call, len) and self.calls(call.args[0], list, tuple) and not inner
        return False

    def _lowest(self, index: Any) -> ast.expr | None:
        """The least that an index can be in this round of the pass and all later ones."""
        terms = _terms(index.lower if isinstance(index, ast.Slice) else index, 1)
        counter = getattr(self.loop.target, "id", "")
        if [sign for sign, each in terms if getattr(each, "id", None) == counter] != [1]:
            return None
        lowest: ast.expr = ast.Constant(0)
        for sign, term in terms:
            if sign > 0 and self._counts_from_zero(term):
                continue
            if getattr(term, "id", None) != counter and not (term and self.source.is_stable(term, self.tree)):
                return None
            lowest = ast.BinOp(lowest, ast.Add() if sign > 0 else ast.Sub(), term)
        return lowest

    def _counts_from_zero(self, term: ast.AST | None) -> bool:
        """Whether a term is the variable of inner loops over ranges that hold no negative number."""
        if not isinstance(term, ast.Name) or mentions(term.id, self.loop.target) or term.id not in self.source.locals:
            return False
        loops = [self.parents[each] for each in mentions(term.id, self.tree) if type(each.ctx) is ast.Store]
        items = [each.iter for each in loops if isinstance(each, Pass)]
        ranges = [each.args for each in items if isinstance(each, ast.Call) and self.calls(each, range)]
        are_natural = all(len(each) == 1 or (len(each) == 2 and isinstance(each[0], ast.Constant)) for each in ranges)
        is_shadowing = term.id in self.source.function.__globals__
        return are_natural and not is_shadowing and len(ranges) == self.bindings[term.id] > 0

    def rewrite(self) -> None:
        self.size = self.fresh("size")
        first = self.statements("size = len(rounds)\nitems = []", size=self.size, rounds=self.rounds, items=self.name)
        for variable, copier in self.independence.variables.items():
            name, variable.id = variable.id, self.fresh("copy")
            first += self.statements("copy = f(variable)", copy=variable.id, variable=name, f=copier)
        made: dict[ast.AST, Any] = {each: load(self.size) for each in self.lengths}
        made |= {each: self._read(each.slice) for each in self.reads}
        if self.offsets:
            made |= self._counted_pass(first)
        else:
            self._forget(self.expression("min(each)", each=ast.List(self.lowest, ast.Load())))  # type: ignore[arg-type]
        if self.filling:
            self.filling.body = [ast.Pass()]  # the loop's variable may be read later
            made |= {self.start: ast.Pass(), self.filling: [*first, self.filling]}
        replace_nodes(self.tree, made | ({} if self.filling else {self.start: first}))

    def _read(self, index: ast.expr) -> ast.expr:
        parts: Any = {"items": self.name, "size": self.size, "item": self.item, **vars(in_play)}
        if isinstance(index, ast.Name) and not mentions(index.id, self.loop.target):
            index = self.expression("f(index)", f=unchanging, index=index)  # which may hold a slice
        if not isinstance(index, ast.Slice):
            return self.expression(_READ, at=self.expression("range(size)[index]", index=index, **parts), **parts)
        ends = {"start": index.lower or 0, "stop": index.upper or self.size, "at": self.fresh("at")}
        items = f"[{_READ} for at in range(size)[start:stop]]"
        return self.expression(f"''.join({items})" if self.is_text else items, **parts, **ends)

    def _forget(self, lowest: ast.expr) -> None:
        forgetting = self.expression("f(items, lowest)", f=in_play.forget_before, items=self.name, lowest=lowest)
        if isinstance(self.loop, ast.For):
            self.loop.body.insert(0, ast.copy_location(ast.Expr(forgetting), self.loop))
        else:
            self.loop.ifs.insert(0, forgetting)

    def _counted_pass(self, first: list[ast.stmt]) -> dict[ast.AST, Any]:
        """Make the pass a loop over indices. Adds to the `first` statements, and gives what else must be replaced."""
        loop, at, offsets = self.loop, self.fresh("index"), [each or 0 for each in self.offsets]
        offsets += [offsets[0] + 1] * (self.way is pairwise)
        values = [self._read(self.expression("at + more", at=at, more=each)) for each in offsets]
        is_read_once = len(values) == 1 and not self.reads
        values = [deepcopy(self.item)] if is_read_once else values
        if self.way is enumerate:
            values.insert(0, self.expression("at + more", at=at, more=[*loop.iter.args, 0][1]))  # type: ignore[attr-defined]
        value = ast.Tuple(values, ast.Load()) if self.way else values[0]
        items, made = self.expression("(value,)", value=value), dict[ast.AST, Any]()
        if self.way is groupby:
            run = self.fresh("run")
            parts: dict[str, Part] = {"item": values[0], "at": at, "size": self.size, "more": offsets[0]}
            items = self.expression("f(run, item, at + more == size - 1)", f=in_play.runs_ended, run=run, **parts)
            made[self.run_length] = load(loop.target.elts[1].id)  # type: ignore[attr-defined]
            first += self.statements("run = []", run=run)
        if isinstance(loop, ast.For):
            loop.body.insert(0, ast.copy_location(ast.Assign([loop.target], value), loop))
        else:
            self.whole.generators.insert(1, ast.comprehension(loop.target, items, loop.ifs, 0))  # type: ignore[attr-defined]
            loop.ifs = []
        loop.target, loop.iter = store(at), self.expression("range(size - most)", size=self.size, most=max(offsets))
        if not is_read_once:
            self._forget(self.expression("at + least", at=at, least=min(offsets)))
        return made


_READ = "(item_at(items, at) if is_drawn(items, at) else kept(items, at, item))"
_CHOOSING = draws.choice, draws.choices, draws.choices_weighted


def _terms(node: Any, sign: int) -> list[tuple[int, Any]]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        return _terms(node.left, sign) + _terms(node.right, sign if isinstance(node.op, ast.Add) else -sign)
    return [(sign, node)]
