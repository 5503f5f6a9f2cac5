"""Follow labels through loops and comprehensions, and note which of those read the order of their items."""

import ast
import math
from collections import Counter
from typing import Any, NamedTuple

from zermelo.model.reading.links import UNSET
from zermelo.simulations.alike import idioms, rounds
from zermelo.simulations.alike.liveness import names_in, read_in, stored_in
from zermelo.simulations.alike.lowering import Lowered
from zermelo.simulations.alike.reader import Access, Act, Binding, Items
from zermelo.simulations.alike.statements import Collect, Holders, Statements
from zermelo.simulations.alike.values import ITEM, KEY, ORDER, Family, Mark, Value


class Walk(NamedTuple):
    """A loop with events in it. `live` is as each round begins. `filled` is a list that gets an item in each round."""

    live: Holders
    items: Items | None = None
    filled: tuple[ast.Expr, Value] | None = None


class Loops(Statements):
    """Adds loops to `Statements`. `walks` are by the loops of the lowered function."""

    def __init__(self, lowered: Lowered) -> None:
        super().__init__(lowered)
        self.walks: dict[ast.AST, Walk] = {}
        self._fills: dict[ast.AST, ast.Expr] = {}  # by a loop, the statement that gives a new list an item each round
        self._filling: set[ast.AST] = set()  # those lists while they are empty, and the calls that fill them
        self._building: dict[ast.AST, tuple[ast.AST, str]] = {}  # by what adds to a new container, its loop and name
        self._built: dict[ast.AST, set[Value]] = {}  # by a loop, its new containers
        self._sorted: dict[ast.AST, str] = {}  # by a statement, the list that the one before has sorted
        self._searched: dict[ast.AST, Items] = {}  # for the inner loops of idioms

    def asks_if_any_repeats(self, node: ast.AST, tests: ast.GeneratorExp | ast.ListComp) -> Value | None:
        raise NotImplementedError

    def _look_over(self, statements: list[ast.stmt]) -> None:
        """Find the lists that a loop fills, and those that are searched just after they are sorted."""
        for at, node in enumerate(statements[:-1], 1):
            match node:
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "sort"), [], [])):
                    self._sorted[statements[at]] = name
                case ast.Assign([ast.Name(name)], ast.Call(function, [_], [])) if self.known(function) is sorted:
                    self._sorted[statements[at]] = name
                case ast.Assign([ast.Name(name)], ast.Call(function, [ast.Name()], []) as counts) if (
                    self.known(function) is Counter
                ):
                    self._look_for_only_use(name, counts, statements[at])
                case ast.Assign([ast.Name(name)], ast.List([]) | ast.Call(_, [], []) as empty):
                    is_new = isinstance(empty, ast.List) or self.known(empty.func) is set
                    if is_new and name not in self.frame.exposed:
                        self._look_for_building(name, empty, statements[at:])

    def _look_for_only_use(self, name: str, counts: ast.expr, following: ast.stmt) -> None:
        """Put off a `Counter` that only the next line reads, since that line may ask less of the list."""
        match following:
            case ast.Return(test) | ast.Assign(_, test) | ast.If(test) | ast.For(_, test) if (
                test and not self.lowered.has_events(test)
            ):
                uses = [each for each in names_in(self.frame.tree) if each.id == name]
                is_plain = not any(isinstance(each, ast.NamedExpr | ast.Lambda) for each in ast.walk(test))
                is_shadowed = not stored_in(test).isdisjoint(read_in(counts))
                if is_plain and not is_shadowed and len(uses) == 2 and self.frame.bound[name] == 1:
                    self.put_off |= {each: counts for each in names_in(test) if each.id == name}

    def _look_for_building(self, name: str, empty: ast.expr, later: list[ast.stmt]) -> None:
        at = next((at for at, each in enumerate(later) if name in {x.id for x in names_in(each)}), None)
        if at is None or not isinstance(loop := later[at], ast.For):
            return
        adding = [each for each in ast.walk(loop) if isinstance(each, ast.Expr) and _adds_to(each, name)]
        if len(adding) == sum(each.id == name for each in names_in(loop)):
            self._building |= {each.value: (loop, name) for each in adding}
        may_jump = any(isinstance(x, ast.Break | ast.Continue) for each in later[:at] for x in ast.walk(each))
        if isinstance(empty, ast.List) and not may_jump and loop not in self._fills and _fills(loop, adding, name):
            self._fills[loop] = adding[0]
            self._filling |= {empty, adding[0].value}

    def being_built(self, node: ast.AST, container: Value) -> Value:
        if node not in self._building:
            return container
        loop, name = self._building[node]
        built = self.at(loop, ("built", name)).be(*container.mark(Mark.VARIES).facts.kinds)
        for part in (ITEM, KEY) if container.family is Family.MAP else [ITEM]:
            built[part].join(container[part])
        self.follows(container[ORDER], built[ORDER])
        self._built.setdefault(loop, set()).add(built)
        return built

    def is_filled_later(self, node: ast.AST) -> bool:
        return node in self._filling

    def _loop(self, node: ast.For | ast.While) -> bool:
        liveness = self.frame.liveness
        is_written = node in liveness.head  # and not made up for a comprehension
        head = liveness.head[node] if is_written else frozenset(self.variables) - stored_in(node)
        has_events = is_written and self.frame is self.root and self.lowered.has_events(node)
        items = self._loop_items(node, has_events) if isinstance(node, ast.For) else None
        carried = {name: self.at(node, name) for name in sorted(head & stored_in(node))}
        for name, value in carried.items():
            self.loses_turn |= self.variables.get(name) is self.turn
            self._bind(name, Binding(value.join(*[self.variables[name].value] if name in self.variables else ())))
        at_head, mark, own = dict(self.variables), len(self.accesses), None
        walk = Walk(self._live(head), items)
        self._leaving.append(([], []))
        is_endless = isinstance(node, ast.While) and self.test(node.test) is True
        if isinstance(node, ast.For) and items:
            own = self._begin_round(node, items)
        ends = [self.variables] if self._block(node.body) else []
        breaks, continues = self._leaving.pop()
        for name, value in carried.items():
            value.join(*(each[name].value for each in (*ends, *continues) if name in each))
        self.line = getattr(node, "lineno", self.line)
        if isinstance(node, ast.For) and items:
            walk = self._judge(node, walk, carried, own, self.accesses[mark:], has_events)
        self.accesses[mark:] = [
            each for each in self.accesses[mark:] if each.container not in self._built.get(node, ())
        ]
        if has_events:
            self.walks[node] = walk
        self.variables = at_head
        spent = [self.variables] if not is_endless and self._block(node.orelse) else []
        return self._meet([*breaks, *spent], liveness.after[node] if is_written else head)

    def _loop_items(self, node: ast.For, has_events: bool) -> Items:
        if node in self._searched:
            return self._searched[node]
        if any(isinstance(each, ast.GeneratorExp) for each in _lazy_parts(node.iter)):  # it runs as the loop goes
            return self.items_of(self.value(node.iter))
        for each in ast.walk(node):
            self.stand_ins.pop(each, None)
            self._searched.pop(each, None)
        live = (
            self.frame.liveness.after.get(node, frozenset()) | read_in(ast.Module(node.orelse, [])) | self.frame.exposed
        )
        search = None
        if not has_events and not any(stored_in(x.target) & live for x in ast.walk(node) if isinstance(x, ast.For)):
            is_once = self._statement_now is node or isinstance(self._statement_now, ast.Return | ast.Assign | ast.If)
            sorted_name = self._sorted.get(self._statement_now, "") * is_once
            if (tests := idioms.as_any(node)) and (found := self.asks_if_any_repeats(node, tests)):
                self.stand_ins[tests.elt] = Binding(found)
                (order := self.at(node, "rounds")).facts.lengths.add(None)
                return Items(self.at(node, "index"), order, None, ())
            search = idioms.search_in(node, self.known, self._offset, sorted_name)
        binding = search and self.binding_of(ast.Name(search.name))
        if not search or not binding or binding.value.family is not Family.SEQUENCE:
            return self.items(node.iter)
        if not binding.value[ITEM].is_flat() or not (search.tests or binding.value[ITEM].has(Mark.DRAWN)):
            return self.items(node.iter)
        items = self.items_of(self.mention(node, binding.value), 2 if search.finds_any else 0)
        items.item.read_to(*[math.inf] * bool(search.tests))
        self.stand_ins |= dict.fromkeys(search.items, Binding(items.item))
        self.stand_ins |= {each: Binding(self.plain(each, "bool")) for each in search.tests}
        order = self.at(node, "rounds")
        order.facts.lengths.add(None)
        self.follows(order, items.order)
        items = items._replace(item=self.at(node, "index"), order=order, place=None)
        self._searched |= {search.inner: items} if search.inner else {}
        return items

    def _offset(self, node: ast.expr, name: str) -> int | None:
        match node:
            case ast.Call(function, [ast.Name(listed)], []) if listed == name and self.known(function) is len:
                return 0
            case ast.BinOp(left, ast.Sub(), ast.Constant(int(less))) if (
                offset := self._offset(left, name)
            ) is not None:
                return offset - less
            case ast.Name() | ast.Constant() | ast.Attribute() if binding := self.binding_of(ast.Name(name)):
                if isinstance(node, ast.Name) and node.id not in self.variables and self.known(node) is UNSET:
                    return None
                if binding.value.family is not Family.SEQUENCE:
                    return None
                length, number = binding.value[ORDER].length, self.value(node).constant
                return number - length if type(number) is int and length is not None else None
        return None

    def _begin_round(self, node: ast.For, items: Items) -> Binding | None:
        """Give the loop's variables their values. Returns the binding that tells this round's key from the others'."""
        self._assign(node.target, Binding(items.item))
        stand_ins = (self.stand_ins.get(each) for each in ast.walk(node) if isinstance(each, ast.Subscript))
        if items.item is self.at(node, "index"):
            return next((each for each in stand_ins if each), None)
        key = node.target.elts[0] if isinstance(node.target, ast.Tuple) and items.is_keyed else node.target
        return self.binding_of(key) if isinstance(key, ast.Name) else None

    def _judge(
        self, node: ast.For, walk: Walk, carried: Holders, own: Binding | None, accesses: list[Access], has_events: bool
    ) -> Walk:
        """Note what the rounds of a loop show of the order of its items."""
        items, targets, changed = walk.items, stored_in(node.target), rounds.changed_by(accesses)
        assert items is not None
        read = self.frame.liveness.inside.get(node, read_in(ast.Module(node.body, [])))
        is_read = not isinstance(node.target, ast.Name) or bool(targets & read.union(carried, self.frame.exposed))
        filled = None
        if line := self._fills.get(node):
            filled = line, line.made if isinstance(line, Collect) else self.value(line.value.func.value)  # type: ignore[attr-defined]
            self.aligned(filled[1], items)
            if has_events and filled[1][ITEM].facts.kinds == {"bool"}:
                filled[1][ORDER].mark(Mark.WALKED)
        for source in (each for each in items.sources if each.facts in changed):
            is_keyed = items.is_keyed or (source.family is Family.MAP and items.item.facts is source[KEY].facts)
            touching = [each for each in accesses if each.container and each.container.facts is source.facts]
            if not rounds.accesses_commute([Access(Act.READ, source, own if is_keyed else None), *touching], own):
                items.order.spoil(self.here)
                self.use(*items.sources if has_events else ())  # such a loop would go through a copy
        if has_events and any(each.family is Family.OPAQUE for each in items.sources):
            self.use(items.item, *items.sources)
        if is_read or (filled and filled[1][ORDER].has(Mark.NAMED)):  # else its rounds are all the same
            for each in (*changed.values(), *carried.values()):
                if each.family in (Family.SEQUENCE, Family.SET, Family.MAP) and not self._stays_in_place(
                    each, accesses
                ):
                    self.follows(each[ORDER], items.order)
            if not self._commutes(node, walk.live, carried, own, accesses):
                items.order.spoil(self.here)
                self.follows(items.order, items.place or items.order)
            for each in (items.item, items.order, items.place or items.order) if has_events else ():
                each.mark(Mark.WALKED)
        return walk._replace(filled=filled)

    @staticmethod
    def _stays_in_place(container: Value, accesses: list[Access]) -> bool:
        """Whether a list only has its items set, which leaves their places as they are."""
        acts = {each.act for each in accesses if each.container and each.container.facts is container.facts}
        return container.family is Family.SEQUENCE and bool(acts - {Act.READ}) and Act.APPEND not in acts

    def _commutes(
        self, node: ast.For, live: Holders, carried: Holders, own: Binding | None, accesses: list[Access]
    ) -> bool:
        if not rounds.accesses_commute(accesses, own) or stored_in(node.target) & carried.keys():
            return False
        if not all(rounds.accumulates(node, name, value, self.known) for name, value in carried.items()):
            return False
        if stored_in(node) & self.frame.exposed:
            return False
        if not (exits := rounds.exits_of(node)):
            return True
        after = self.frame.liveness.after[node]
        later = read_in(exits[0]) if isinstance(exits[0], ast.Return) else after
        seen, changed = [live[name] for name in later if name in live], rounds.changed_by(accesses)
        seen += self.frame.arguments * (self.frame is not self.root)
        is_seen = any(each.facts in changed for value in seen for each in value.reached())
        is_tallied = any(each.act is Act.TALLY for each in accesses)
        return not is_seen and not is_tallied and rounds.leaves_alike(node, exits, after, carried.keys())

    def comprehension(self, node: Any) -> Value:
        return self._comprehension(node, "")

    def generated(self, node: ast.GeneratorExp, consumer: str) -> Value:
        if self.lowered.has_events(node) and consumer in ("any", "all"):  # it stops at a draw that depends on the order
            return self.value(node)
        return self._comprehension(node, consumer)

    def _comprehension(self, node: Any, consumer: str) -> Value:
        """Follow a comprehension as the loops that it stands for."""
        kind = {ast.SetComp: "set", ast.DictComp: "map"}.get(type(node), "list")
        made = self.at(node).be(kind)
        if (node, consumer) not in self.memo:
            self.memo[node, consumer] = _as_loops(node, consumer)
        loop, collect = self.memo[node, consumer]
        if collect is not None and kind == "list" and len(node.generators) == 1 and not node.generators[0].ifs:
            self._fills[loop] = collect
        else:
            self.irregular(made)
        if collect is not None:
            collect.made, self._building[collect] = made, (loop, "")
        outer, mark = self.variables, len(self.accesses)
        self.variables = dict(outer)
        self._loop(loop)
        self.variables = outer
        if collect is None and any(
            each.act is not Act.READ for each in self.accesses[mark:]
        ):  # how far it runs would matter
            self.frame.exposed.update(each.id for each in names_in(node))
        return made


def _adds_to(line: ast.Expr, name: str) -> bool:
    match line.value:
        case ast.Call(ast.Attribute(ast.Name(listed), "append" | "add"), [_], []):
            return listed == name
    return False


def _fills(loop: ast.For, adding: list[ast.Expr], name: str) -> bool:
    """Whether a loop appends to a list once in every round, and mentions the list nowhere else."""
    if sum(each.id == name for each in names_in(loop)) != 1 or not adding or adding[0] not in loop.body:
        return False
    before = loop.body[: loop.body.index(adding[0])]
    is_skipped = any(isinstance(x, ast.Continue) for each in before for x in ast.walk(each))
    return not is_skipped and ast.Break not in map(type, rounds.exits_of(loop))


def _lazy_parts(node: ast.expr) -> list[ast.expr]:
    """An expression, and the arguments of any `zip` or the like that it is."""
    is_lazy = isinstance(node, ast.Call) and getattr(node.func, "id", "") not in ("sorted", "list", "tuple", "set")
    return [node, *(part for each in node.args for part in _lazy_parts(each))] if is_lazy else [node]  # type: ignore[attr-defined]


def _as_loops(node: Any, consumer: str) -> tuple[ast.For, Collect | None]:
    """The loops of a comprehension, and their innermost statement. Under `any` and `all` they only test the items."""
    collect: Any = None
    body: Any
    if consumer in ("any", "all"):
        body = ast.If(node.elt if consumer == "any" else ast.UnaryOp(ast.Not(), node.elt), [ast.Pass()], [])
    else:
        body = collect = Collect()
        collect.key = getattr(node, "key", None)
        collect.item = node.value if isinstance(node, ast.DictComp) else node.elt
    for clause in reversed(node.generators):
        for test in reversed(clause.ifs):
            body = ast.If(test, [body], [])
        body = ast.copy_location(ast.For(clause.target, clause.iter, [body], []), node)
    return body, collect
