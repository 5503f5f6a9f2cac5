"""Rewrite the lowered rules so that they rename their labels before each draw, and in each round of a loop that draws.

    packed = pack(plan, (seen, days))
    outcome = t.chance(offer(plan, packed, ...)[0])
    seen, days = unpack(plan, packed)
    day = offer(plan, packed, ...)[1][outcome]

So only `packed` is live at the draw, and ways that differ by a renaming merge there. A loop over labels keeps the items
that it has still to go through in a variable, so that those are renamed too.
"""

import ast
import math
from typing import Any

import numpy as np

from zermelo.model.marks import MADE_UP
from zermelo.simulations.alike import packing, picks
from zermelo.simulations.alike.calls import Draw
from zermelo.simulations.alike.flow import Flow
from zermelo.simulations.alike.liveness import names_in
from zermelo.simulations.alike.loops import Walk
from zermelo.simulations.alike.plans import BAG, LABEL, ORDERED, RECORD, Chances, Plan, Shape
from zermelo.simulations.alike.shapes import Shapes
from zermelo.simulations.alike.statements import Holders, Site
from zermelo.simulations.alike.values import ORDER, Mark
from zermelo.simulations.program import load, replace_nodes, store, verb

Held = dict[str, Shape]
_ONLY_SORTED = "What this loop changes is kept as counts of the things that are alike."


class Rewriter:
    """Changes the lowered function. `counted` are the lines of the draws and loops that are now counted."""

    def __init__(self, flow: Flow, shapes: Shapes) -> None:
        self.flow, self.shapes, self.lowered = flow, shapes, flow.lowered
        self.counted: dict[int, str] = {}
        self._waiting: Held = {}  # the items that enclosing loops have still to go through, and the places they fill
        self._packs = 0
        tree = self.lowered.tree
        tree.body = self._block(tree.body)
        if any(fields := [*map(shapes.of, flow.fields)]):
            self._rename_fields(fields)
        ast.fix_missing_locations(tree)

    def _plan(self, shapes: Any) -> ast.Name:
        plan: Plan = tuple(self.shapes.sorts.values()), tuple(shapes)
        return self.lowered.constant(plan, "plan")

    def _held(self, live: Holders) -> Held:
        """Single labels come first, since a list with labels in its cells names those by what has come before."""
        held = self._waiting | {name: shape for name, value in live.items() if (shape := self.shapes.of(value))}
        return dict(sorted(held.items(), key=lambda pair: pair[1][0] != LABEL))

    def _rename_fields(self, fields: list[Shape]) -> None:
        for call in ast.walk(self.lowered.tree):
            match call:
                case ast.Call(ast.Attribute(ast.Name(self.lowered.turn), "again" | "pass_turn"), given):
                    if len(given) == len(fields) and ast.Starred not in map(type, given):
                        whole = self.lowered.call(packing.renamed, self._plan(fields), ast.Tuple(given, ast.Load()))
                        call.args = [ast.Starred(whole, ast.Load())]

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [
            ast.copy_location(new, old) if new is not old else new for old in statements for new in self._statement(old)
        ]

    def _statement(self, node: Any) -> list[ast.stmt]:
        if (site := self.flow.sites.get(node)) and self.shapes.number(site.label) is not None:
            return self._draws(node, site)
        if pick := self.flow.picks.get(node):
            held = self._held(pick.live)
            node.value.func = self.lowered.constant(picks.checked_best)
            node.value.args += [self._plan([self.shapes.of(pick.pairs.item), *held.values()]), _tuple(held, load)]
        if walk := self.flow.walks.get(node):
            return self._loop(node, walk)
        if isinstance(node, ast.If | ast.For | ast.While):
            node.body, node.orelse = self._block(node.body), self._block(node.orelse)
        return [node]

    @property
    def only_sorts(self) -> bool:
        """Whether nothing is counted but the order of some lists, with no label drawn and no loop through the items."""
        return not self.shapes.sorts and all(each is _ONLY_SORTED for each in self.counted.values())

    def _renaming(self, held: Held) -> list[ast.stmt]:
        if not held:
            return []
        self._packs += 1
        plan = self._plan(held.values())
        packed = self.lowered.call(packing.pack, plan, _tuple(held, load))
        return [ast.Assign([_tuple(held, store)], self.lowered.call(packing.unpack, plan, packed))]

    def _draws(self, node: ast.Assign, site: Site) -> list[ast.stmt]:
        lowered, draw, held = self.lowered, site.draw, self._held(site.live)
        count = len(draw.labels) or sum(map(len, self.shapes.sorts[site.label.facts]))
        self.counted[node.lineno] = f"The {count:,} labels that are drawn here are kept as their pattern of repeats."
        label, sort = lowered.fresh(MADE_UP + "label"), self.shapes.number(site.label)
        if draw.among is not None:
            among = lowered.fresh(MADE_UP + "among")
            taking = ast.Expr(ast.Call(ast.Attribute(draw.among, "remove", ast.Load()), [load(label)], []))
            drawing = self._draw(site, held | {among: (BAG, (LABEL, (sort, 0)), (0,))}, label)
            first = ast.Assign([store(among)], lowered.call(list, draw.among))
            return [first, *drawing, *[taking] * draw.is_taken, ast.Assign(node.targets, load(label))]
        if draw.how_many is None:
            made = lowered.call(np.int64, load(label)) if draw.form == "numpy" else load(label)
            return [*self._draw(site, held, label), ast.Assign(node.targets, made)]
        drawn, shape = lowered.fresh(MADE_UP + "drawn"), self.shapes.of(site.result)
        is_bag = shape and shape[0] == BAG
        held[drawn] = shape if is_bag else (ORDERED, (LABEL, (sort, 0)))
        added = ast.Expr(ast.Call(ast.Attribute(load(drawn), "append", ast.Load()), [load(label)], []))
        rounds = lowered.call(range, draw.how_many)
        made = load(drawn)
        if draw.form == "sorted":
            made = lowered.call(tuple, lowered.call(sorted, made))
        elif draw.form == "array":
            made = lowered.call(np.array, made, lowered.constant(np.int64))
        return [
            ast.Assign([store(drawn)], ast.List([], ast.Load())),
            ast.For(store(lowered.fresh(MADE_UP + "round")), rounds, [*self._draw(site, held, label), added], []),
            ast.Assign(node.targets, made),
        ]

    def _draw(self, site: Site, held: Held, label: str) -> list[ast.stmt]:
        self._packs += 1
        lowered, plan, sort = self.lowered, self._plan(held.values()), self.shapes.number(site.label)
        packed, outcome = lowered.fresh(MADE_UP + "packed"), lowered.fresh(MADE_UP + "outcome")
        chances = lowered.constant(_chances(site.draw, self.shapes.sorts[site.label.facts]), "chances")

        def offered(part: int) -> ast.expr:
            given = [plan, load(packed), ast.Constant(sort), chances, ast.Constant(site.draw.is_distinct)]
            offer = (
                lowered.call(packing.offer_among, *given[:2])
                if site.draw.among
                else lowered.call(packing.offer, *given)
            )
            return ast.Subscript(offer, ast.Constant(part), ast.Load())

        return [
            ast.Assign([store(packed)], lowered.call(packing.pack, plan, _tuple(held, load))),
            ast.Assign([store(outcome)], verb("chance", offered(0), turn=lowered.turn)),
            *[ast.Assign([_tuple(held, store)], lowered.call(packing.unpack, plan, load(packed)))] * bool(held),
            ast.Assign([store(label)], ast.Subscript(offered(1), load(outcome), ast.Load())),
        ]

    def _loop(self, node: ast.For | ast.While, walk: Walk) -> list[ast.stmt]:
        shapes, items = self.shapes, walk.items
        is_placed = walk.filled is not None and shapes.place(walk.filled[1][ORDER]) is not None
        if isinstance(node, ast.For) and items and (is_placed or any(map(shapes.of, (items.item, *items.sources)))):
            return self._walk(node, walk, is_placed)
        packs, mentioned = self._packs, {each.id for each in names_in(node)}
        node.body = self._block(node.body)
        if self._packs == packs and not mentioned.isdisjoint(held := self._held(walk.live)):
            self.counted.setdefault(node.lineno, _ONLY_SORTED)
            node.body[:0] = [ast.copy_location(each, node) for each in self._renaming(held)]
        node.orelse = self._block(node.orelse)
        return [node]

    def _walk(self, node: ast.For, walk: Walk, is_placed: bool) -> list[ast.stmt]:
        """A loop that takes its items from a list. If it `is_placed`, each round sets its own item of a new list."""
        lowered, shapes, items = self.lowered, self.shapes, walk.items
        assert items is not None
        left, source, target = lowered.fresh(MADE_UP + "left"), node.iter, node.target
        is_free = not items.order.facts.fault and (items.order.has(Mark.WALKED) or not items.order.has(Mark.NAMED))
        shape, first = shapes.of_list(items.item, is_free, True, {0}), list[ast.stmt]()
        placed: Held = {}
        if is_placed and walk.filled:
            line: Any = walk.filled[0]
            place, made = lowered.fresh(MADE_UP + "place"), line.value.func.value
            source, target = lowered.call(enumerate, source), ast.Tuple([store(place), target], ast.Store())
            blanks = ast.BinOp(ast.List([ast.Constant(None)], ast.Load()), ast.Mult(), lowered.call(len, load(left)))
            first.append(ast.Assign([store(made.id)], blanks))
            replace_nodes(node, {line: ast.Assign([ast.Subscript(made, load(place), ast.Store())], line.value.args[0])})
            placed[place] = LABEL, shapes.place(walk.filled[1][ORDER])
            pair = RECORD, placed[place], shapes.of(items.item)
            shape = (BAG, pair, (0,)) if items.item.is_flat() else (ORDERED, pair)
        if is_free:
            self.counted.setdefault(
                node.lineno, "The items that this loop goes through are alike, and are kept as counts."
            )
        backwards = ast.Subscript(lowered.call(list, source), ast.Slice(step=ast.Constant(-1)), ast.Load())
        outer, self._waiting = self._waiting, self._waiting | ({left: shape} if shape else {})
        taken = ast.Assign([target], ast.Call(ast.Attribute(load(left), "pop", ast.Load()), [], []))
        head = [ast.copy_location(each, node) for each in (*self._renaming(self._held(walk.live)), taken)]
        self._waiting = self._waiting | placed
        body, self._waiting = [*head, *self._block(node.body)], outer
        return [ast.Assign([store(left)], backwards), *first, ast.While(load(left), body, self._block(node.orelse))]


def _tuple(names: Held, form: Any) -> ast.Tuple:
    return ast.Tuple([*map(form, names)], form("").ctx)


def _chances(draw: Draw, blocks: Any) -> Chances:
    """Each block that a draw can give, with a whole weight for each of its labels."""
    if type(draw.labels) is range and draw.weights is None:
        return tuple((at, 1) for at, block in enumerate(blocks) if type(block[0]) is int and block[0] in draw.labels)
    weights: dict[Any, Any] = {}
    for label, weight in zip(draw.labels, draw.weights or [1] * len(draw.labels), strict=True):
        weights[label] = weights.get(label, 0) + weight
    scale = math.lcm(*(each.denominator for each in weights.values()))
    return tuple((at, int(weights[block[0]] * scale)) for at, block in enumerate(blocks) if block[0] in weights)
