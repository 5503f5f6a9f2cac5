"""Change a program's syntax so that its shuffles lay cards face down, and each line that needs a card looks at it."""

import ast
import copy
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from zermelo.model.marks import MADE_UP
from zermelo.model.reading.orders import Form
from zermelo.model.reading.traits import last_name
from zermelo.model.reading.verb_calls import is_plain_choice
from zermelo.rules import cards as rules_cards
from zermelo.rules.decks import Dealing, Decks
from zermelo.rules.game import Game
from zermelo.simulations.decks import choices, global_deck, looks, picks, verdicts, views
from zermelo.simulations.decks.flow import Flow
from zermelo.simulations.decks.forgetting import Indexed, indexed_loops
from zermelo.simulations.decks.hands import additions_to_hands, only_searched_for, uses_in
from zermelo.simulations.decks.layout import Layout
from zermelo.simulations.decks.permutations import permutations_in
from zermelo.simulations.decks.showdown import Showdown, showdowns
from zermelo.simulations.decks.values import DOWN, Untraceable, boxes_in, holds_down
from zermelo.simulations.program import TURN, Program, Source, bound_in, load, parameters_of, replace_nodes, store
from zermelo.simulations.stand_ins import member_of

_FEW_CARDS = 3  # up to so many, a sample of cards that are read whole gains nothing by waiting


def lay_face_down(program: Program, game: Game, root: Source, dealing: Dealing, may_shuffle: bool) -> Decks:
    """Rewrite the program's sources. Where the cards cannot be followed, nothing is changed."""
    for source in program.sources.values() if game._is_simulation else ():
        replace_nodes(source.tree, permutations_in(source))
    if game._is_simulation and (decks := _with_picks(program, game, root, dealing)):
        return decks
    if not may_shuffle:
        return Decks()
    if game._is_simulation and (copied := global_deck.copy_global_deck(root)):
        with suppress(Untraceable):
            layout, at_once = _followed(program, game, root)
            if global_deck.is_only_shuffled(layout.flow, copied):
                return _rewritten(layout, at_once, game, dealing)
        global_deck.take_back(root, copied)
    try:
        layout, at_once = _followed(program, game, root)
    except Untraceable as obstacle:
        return Decks((f"Each shuffle's whole order is drawn at once. {obstacle}.",), str(obstacle))
    return _rewritten(layout, at_once, game, dealing)


def _with_picks(program: Program, game: Game, root: Source, dealing: Dealing) -> Decks | None:
    """Rewrite the sources with each pick as a deal, if that is sound and lets cards be counted by kind."""
    changes = {source.tree: found for source in program.sources.values() if (found := picks.picks_in(source))}
    if not changes:
        return None
    for tree, found in changes.items():
        replace_nodes(tree, found)
    with suppress(Untraceable):
        layout, at_once = _followed(program, game, root)
        has_kinds = not _against_kinds(layout, Dealing.BY_KIND) and views.reads_a_part(layout.flow)
        if has_kinds and picks.is_order_unread(layout):
            return _rewritten(layout, at_once, game, dealing)
    for tree, found in changes.items():
        replace_nodes(tree, {new: old for old, new in found.items()})
    return None


def _rewritten(layout: Layout, at_once: dict[ast.AST, str], game: Game, dealing: Dealing) -> Decks:
    flow, obstacle, note = layout.flow, max(at_once.values(), default=""), ""
    told = [f"A shuffle's whole order is drawn at once. {why}." for why in dict.fromkeys(at_once.values()) if why]
    if not flow.shuffles:
        return Decks(tuple(told), obstacle)
    first = min(map(layout.place, flow.shuffles))
    told.append(f"{first}: Only the shuffled cards that are left are kept. Each is drawn when it is first looked at.")
    if against := _against_kinds(layout, dealing):
        told.append(f"Cards are not counted by kind. {against}.")
    else:
        parts = views.told_apart_by(flow)
        told.append(f"Cards are counted by kind, since the rules read only {parts} of a card.")
        if flow.fields:
            note = f"{first}: The rules read only {parts} of a card, so a card that is shown in a position stands for "
            note += "all the cards that are alike in that."
    judged = list(showdowns(layout)) if game._is_simulation and dealing is Dealing.BY_KIND else []
    for place in (layout.place(each.hand) for each in judged):
        told.append(f"{place}: If this hand has many orders, hands that give the same result count as one outcome.")
    _Rewriter(layout, game, views.reading_syntax(flow, not against)).rewrite(dealing, judged)
    notes, settings = (note,) * bool(note), frozenset(flow.constants.used)
    return Decks(
        tuple(told), obstacle, notes, settings, lie_face_down=True, have_kinds=not against, groups_hands=bool(judged)
    )


def _against_kinds(layout: Layout, dealing: Dealing) -> str:
    """Why no card can stand in for another; or an empty text."""
    flow = layout.flow
    if dealing is Dealing.BY_CARD:
        return "A fixed strategy may read any part of a card"
    if () in flow.observed:
        return f"{flow.observed[()]}: a whole card is read here"
    changes = [node for node in flow.changes_to_cards() if node in layout.parents]
    return f"{min(map(layout.place, changes))}: a card may be changed here" if changes else ""


def _followed(program: Program, game: Game, root: Source) -> tuple[Layout, dict[ast.AST, str]]:
    """The flow of cards, once it is settled which draws are left as they are."""
    at_once: dict[ast.AST, str] = {}
    has_choices = any(is_plain_choice(node) for each in program.sources.values() for node in ast.walk(each.tree))
    while True:
        before = len(at_once)
        flow = Flow(program, game, root, at_once)
        is_whole = () in flow.observed
        for call in (each for each, name in flow.shuffles.items() if name == "sample"):
            is_read_at_once = call in flow.reads or call in flow.used_up
            if is_whole and _is_small_sample(call) and (is_read_at_once or not has_choices):
                at_once[call] = ""
        if len(at_once) == before:
            return Layout(flow), at_once


def _is_small_sample(call: ast.Call) -> bool:
    """Whether a sample is of a few items, or of some of a range of numbers."""
    cards, count = [*call.args, *(each.value for each in call.keywords)]
    if isinstance(cards, ast.Call) and last_name(cards.func) == "range":
        return [*map(ast.dump, cards.args)] != [ast.dump(count)]
    return isinstance(count, ast.Constant) and type(count.value) is int and count.value <= _FEW_CARDS


class _Rewriter(ast.NodeTransformer):
    """First plans, for each node, what to wrap it in. Only then is any syntax changed."""

    def __init__(self, layout: Layout, game: Game, reading: ast.expr) -> None:
        self.layout, self.flow, self.program, self.reading = layout, layout.flow, layout.flow.program, reading
        self.game, self.turn, self._made_up = game, TURN, 0
        self._wraps: dict[ast.AST, list[Callable[[Any], Any]]] = defaultdict(list)  # the innermost first
        self._before: dict[ast.AST, list[Callable[[], ast.stmt]]] = defaultdict(list)
        self._source: Source

    def rewrite(self, dealing: Dealing, judged: list[Showdown]) -> None:
        flow, layout = self.flow, self.layout
        self._plan_shuffles()
        for showdown in judged:
            self._wraps[showdown.hand].append(partial(self._judged, showdown))
        if dealing is Dealing.FOR_A_CHECK:
            flow.unpacked.clear()
            flow.fields.clear()
        else:
            self._plan_uses(dealing is Dealing.BY_KIND)
        for self._source in layout.sources:
            tree, first = self._source.tree, parameters_of(self._source.tree)[:1]
            has_turn = self._source is flow.root.source and not self.game._is_simulation
            self.turn = first[0] if has_turn and bound_in(tree)[first[0]] == 1 else TURN
            self.generic_visit(tree)
            if has_turn and flow.fields:
                taken = self.program.call(rules_cards.taken_up, *map(load, self.game.fields))
                targets = ast.Tuple([*map(store, self.game.fields)], ast.Store())
                tree.body.insert(0, ast.copy_location(ast.Assign([targets], taken), tree))
            ast.fix_missing_locations(tree)

    def _with_turn(self, function: Any, *arguments: ast.expr) -> ast.Call:
        return self.program.call(function, load(self.turn), *arguments)

    def _variable(self) -> str:
        self._made_up += 1
        return f"{MADE_UP}card{self._made_up}"

    def _settled(self, dealt: choices.Dealt) -> ast.stmt:
        given = ast.Constant(dealt.may_be_hand), ast.Constant(dealt.text()), ast.Constant(dealt.may_be_face_up)
        return ast.Expr(self.program.call(looks.check_settled, load(dealt.name), *given))

    def _plan_shuffles(self) -> None:
        for node, name in self.flow.shuffles.items():
            member = member_of(self.layout.called(node))
            family = member and self.program.constant(member[0], "generator")
            self._wraps[node].append(lambda new, name=name, family=family: self._shuffle(new, name, family))  # type: ignore[misc]

    def _plan_uses(self, may_sort_hands: bool) -> None:
        self._plan_calls()
        for indexed in indexed_loops(self.layout):
            self._plan_forgetting(indexed)
        self._plan_looks()
        for node in self.layout.nodes():
            self._plan_loop(node)
            if isinstance(node, ast.AugAssign) and node in self.flow.unpacked and self.layout.may_choose(node):
                given = load(ast.unparse(node.target)), ast.Constant(choices.BESIDE_A_CHOICE)
                self._before[node].append(partial(ast.Expr, self.program.call(looks.none_face_down, *given)))
        for statement, name in additions_to_hands(self.layout) if may_sort_hands else ():
            self._before[statement].append(partial(ast.Expr, self.program.call(looks.arrange, load(name))))
        for statement, dealt in choices.dealt_before_choices(self.layout):
            self._before[statement].append(partial(self._settled, dealt))

    def _judged(self, showdown: Showdown, hand: ast.expr) -> ast.expr:
        judge, others = self.program.constant(showdown.judge, "judge"), [*map(load, showdown.others)]
        given = judge, ast.Tuple([*others], ast.Load()), self.program.constant(showdown.order)
        return self._with_turn(verdicts.judged, hand, *given, self.program.constant(self.flow.constants.reading))

    def _plan_calls(self) -> None:
        flow, call = self.flow, self.program.call
        for node in flow.fields:
            spread = lambda new: [ast.Starred(call(rules_cards.put_away, *new.args), ast.Load())]  # noqa: E731
            self._wraps[node].append(lambda new, spread=spread: ast.Call(new.func, spread(new), new.keywords))  # type: ignore[misc]
        search: Any
        for search in flow.searches:
            is_test = isinstance(search, ast.Compare)
            cards = search.comparators[0] if is_test else search.func.value
            self._guard(cards, is_test or search.func.attr == "count")
            self._guard_look(cards)
            self._wraps[search].append(self._search)

    def _shuffle(self, node: Any, name: str, family: ast.expr | None) -> ast.expr:
        generator = [] if name in ("shuffled", "picked") else [family or node.func.value]
        given = [*node.args, *(each.value for each in node.keywords)]
        return self._with_turn(getattr(looks, name), *generator, *given, copy.deepcopy(self.reading))

    def _search(self, node: Any) -> ast.expr:
        if isinstance(node, ast.Call):
            return self._with_turn(getattr(looks, node.func.attr), node.func.value, *node.args)  # type: ignore[attr-defined]
        found = self._with_turn(looks.contains, node.left, node.comparators[0])
        return found if isinstance(node.ops[0], ast.In) else ast.UnaryOp(ast.Not(), found)

    def _guard(self, cards: ast.expr, ignores_order: bool) -> None:
        if choices.shows_order(self.layout, cards):
            given = ast.Constant(ignores_order), ast.Constant(choices.THROUGH_THE_DECK)
            self._wraps[cards].append(lambda new: self.program.call(looks.not_seen_through, new, *given))

    def _guard_look(self, cards: ast.expr, may_be_moved: bool = True) -> None:
        if doubt := choices.doubt_about_look(self.layout, cards):
            self._refuse_face_down(cards, doubt)
        elif may_be_moved and choices.may_only_move(self.layout, cards):
            self._refuse_face_down(cards, choices.NOT_FOLLOWED)

    def _refuse_face_down(self, cards: ast.expr, refusal: str) -> None:
        self._wraps[cards].append(lambda new: self.program.call(looks.none_face_down, new, ast.Constant(refusal)))

    def _glance(self, test: tuple[Any, ...], doubt: str, card: ast.expr) -> ast.expr:
        return self._with_turn(
            looks.glance, card, ast.Constant(doubt), self.program.constant(test[0], "test"), *test[1:]
        )

    def _plan_looks(self) -> None:
        flow, layout = self.flow, self.layout
        node: Any
        for node in (each for each in layout.nodes() if each in flow.reads or each in flow.looks):
            if choices.is_beside_a_choice(layout, node):
                self._refuse_face_down(node, choices.BESIDE_A_CHOICE)
            if node in flow.reads:
                self._guard(node, False)
                self._guard_look(node)
                self._wraps[node].append(partial(self._with_turn, looks.look_into))
            elif test := choices.only_tested(layout, node):
                self._wraps[node].append(partial(self._glance, test, choices.doubt_about_look(layout, node)))
            else:
                self._guard_look(node, node in flow.handed or isinstance(layout.parents[node], ast.BoolOp))
                self._wraps[node].append(partial(self._with_turn, looks.look))
        for node in (each for each in layout.nodes() if each in flow.used_up and each not in flow.reads):
            user = layout.parents[node]
            self._guard_look(node, any(holds_down(each.held() - {DOWN}) for each in boxes_in(flow.values[node])))
            self._plan_passing(node, user, True, self._ignores_order(user))
            self._wraps[node].append(self._each_looked_at)
            if layout.called(user) is map:
                self._wraps[user].append(_as_generator)

    def _each_looked_at(self, cards: ast.expr) -> ast.expr:
        name = self._variable()
        clause = ast.comprehension(store(name), cards, [], 0)
        return ast.GeneratorExp(self._with_turn(looks.look_into, load(name)), [clause])

    def _plan_loop(self, node: ast.AST) -> None:
        flow, layout = self.flow, self.layout
        if not isinstance(node, ast.For | ast.comprehension) or node.iter not in flow.values:
            return
        loop: Any = node if isinstance(node, ast.For) else layout.parents[node]
        inside = layout.run_by([loop])
        has_look = any(each in found for each in inside for found in (flow.looks, flow.reads, flow.unpacked))
        may_stop = loop is node and any(isinstance(each, ast.Break | ast.Return) for each in ast.walk(loop))
        is_blind = loop is not node and len(loop.generators) == 1 and self._ignores_order(loop)
        self._plan_passing(node.iter, loop, has_look and not may_stop and not layout.may_choose(loop), is_blind)
        if sought := only_searched_for(layout, loop):
            self._wraps[loop].insert(0, partial(self._until_found, sought))

    def _until_found(self, sought: ast.expr, loop: ast.ListComp) -> ast.expr:
        """A comprehension that takes the cards in any order, once it has given what is sought."""
        cards, item, first = self._variable(), self._variable(), loop.generators[0]
        before = ast.comprehension(store(cards), ast.Tuple([first.iter], ast.Load()), [], 0)
        test = self.program.call(looks.once_found, load(cards), load(item), copy.deepcopy(sought))
        after = ast.comprehension(store(item), ast.Tuple([loop.elt], ast.Load()), [test], 0)
        first.iter = load(cards)
        return ast.ListComp(load(item), [before, *loop.generators, after])

    def _plan_passing(self, items: ast.expr, loop: ast.AST, looks_at_all: bool, ignores_order: bool) -> None:
        """Let a loop forget the cards that it has passed, and draw none where only the counts of a deck matter."""
        layout, call = self.layout, self.program.call
        for cards in (each for each in layout.lists_in(items) if holds_down(self.flow.values[each] - {DOWN})):
            is_copied = layout.runs_at_once(loop) and layout.stays(cards, [loop])
            is_blind = ignores_order and cards is items and is_copied
            if looks_at_all:
                self._guard(cards, is_blind)
            if is_blind:
                self._wraps[cards].append(lambda new: call(looks.in_any_order, new))
            if is_copied and any(each.form in ("sequence", "other") for each in boxes_in(self.flow.values[cards])):
                self._wraps[cards].append(lambda new: call(looks.passing, new))

    def _ignores_order(self, user: ast.AST) -> bool:
        """Whether a comprehension, or a call of a built-in function, gives the same for cards in any order."""
        layout, source = self.layout, self.layout.source_of(user)
        if isinstance(user, ast.Call):
            called = layout.called(user)
            if called in (sorted, min, max):
                return all(each.arg != "key" for each in user.keywords) and not self.flow.traits.has_ranked_records
            if called not in (set, frozenset, Counter):
                adds_plainly = not any(name in ("__add__", "__radd__") for name, _ in self.flow.traits.members)
                return called in (any, all) or (called is sum and adds_plainly)
        elif isinstance(user, ast.DictComp) or not source.only_reads(user):
            return False
        parent, uses = layout.parents[user], uses_in(source)
        is_set = isinstance(user, ast.SetComp | ast.Call)
        has_no_ties = isinstance(user, ast.Call) or uses.gives_no_ties(user)
        if not is_set and isinstance(parent, ast.Call) and parent.args == [user] and self._ignores_order(parent):
            return has_no_ties or layout.called(parent) in (sum, any, all) or uses.is_blind_to_ties(user, Form.MIXED)
        is_blind = uses.is_blind if has_no_ties else uses.is_blind_to_ties
        return is_blind(user, Form.SET if is_set else Form.MIXED)

    def _plan_forgetting(self, indexed: Indexed) -> None:
        name, rounds, original = self._variable(), self._variable(), copy.copy(indexed.mentions[0])
        if any(each in self._wraps for each in indexed.mentions):  # an outer loop has the list already
            return
        for mention in indexed.mentions:
            self._wraps[mention].append(lambda _: load(name))
        is_sliced = any(isinstance(each.slice, ast.Slice) for each in indexed.items)
        targets: list[ast.expr] = [store(name)]
        values: list[ast.expr] = [self.program.call(looks.own_copy, original, ast.Constant(is_sliced))]
        forget = partial(self.program.call, looks.keep_only, load(name), self._still_asked(indexed, name, rounds))
        if indexed.is_asked_once:
            self._wraps[indexed.items[0]].insert(0, forget)

        def forgetful(loop: Any) -> Any:
            if isinstance(loop, ast.While):
                loop.test = ast.BoolOp(ast.And(), [forget(), loop.test])
                return loop
            clause: Any = loop if isinstance(loop, ast.For) else loop.generators[0]
            targets.insert(0, store(rounds))
            values.insert(0, clause.iter)
            clause.iter, first = load(rounds), [] if indexed.is_asked_once else [forget()]
            if clause is loop:
                loop.body[:0] = [ast.copy_location(ast.Expr(each), loop) for each in first]
            else:
                clause.ifs[:0], once = first, ast.Tuple([ast.Tuple(values, ast.Load())], ast.Load())
                loop.generators.insert(0, ast.comprehension(ast.Tuple([*targets], ast.Store()), once, [], 0))
            return loop

        self._wraps[indexed.loop].insert(0, forgetful)
        if isinstance(indexed.loop, ast.stmt):
            self._before[indexed.loop].append(
                lambda: ast.Assign([ast.Tuple([*targets], ast.Store())], ast.Tuple([*values], ast.Load()))
            )

    def _still_asked(self, indexed: Indexed, name: str, rounds: str) -> ast.expr:
        """The syntax of the places that a loop may yet ask for in its copy `name`, or of None if that is not known."""
        call, places = self.program.call, ast.Tuple(indexed.places, ast.Load())
        for each in ast.walk(places):
            if isinstance(each, ast.Name) and each.id == indexed.mentions[0].id:
                each.id = name
        asked: ast.expr = places
        if not isinstance(indexed.loop, ast.While):
            left = call(looks.rounds_left, load(rounds), load(indexed.variable), ast.Constant(indexed.is_asked_once))
            place = self._variable()
            clauses = (store(indexed.variable), left), (store(place), places)
            asked = ast.ListComp(load(place), [ast.comprehension(target, items, [], 0) for target, items in clauses])
        return ast.IfExp(call(looks.are_whole, *map(load, indexed.numbers)), asked, ast.Constant(None))

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.comprehension):
            return self._clauses(node)
        after = self._statement_parts(node)
        new: Any = node
        self.generic_visit(node)
        if isinstance(node, ast.For):
            node.body[:0], after = after, []
        for wrap in self._wraps.get(node, ()):
            new = ast.copy_location(wrap(new), node)
        if not isinstance(node, ast.stmt):
            return new
        before = [make() for make in self._before.get(node, ())]
        if node in self.flow.unpacked and isinstance(node, ast.AugAssign):
            name = node.target.id  # type: ignore[union-attr]
            before.append(ast.Assign([store(name)], self._with_turn(looks.look_into, load(name))))
        return [*(ast.copy_location(each, node) for each in before), new, *after]

    def _statement_parts(self, node: ast.AST) -> list[ast.stmt]:
        """Rewrite the targets of a statement, and return the assignments that must follow it."""
        if isinstance(node, ast.For):
            node.target, pairs = self._target(node.target)
        elif isinstance(node, ast.Assign) and any(x in self.flow.unpacked for x in ast.walk(node)):
            done = [self._target(each) for each in node.targets]
            node.targets, pairs = [each for each, _ in done], [pair for _, found in done for pair in found]
        else:
            return []
        return [ast.copy_location(ast.Assign([target], value), node) for target, value in pairs]

    def _target(self, target: ast.expr) -> tuple[ast.expr, list[tuple[ast.expr, ast.expr]]]:
        """A target with a variable for each card that it unpacks, and each such card's own target and value."""
        pairs: list[tuple[ast.expr, ast.expr]] = []

        def split(node: Any) -> Any:
            if isinstance(node, ast.Starred):
                node.value = split(node.value)
            if not isinstance(node, ast.Tuple | ast.List):
                return node
            if is_card := node in self.flow.unpacked:
                self.flow.unpacked.remove(node)
                pairs.append((node, self._with_turn(looks.look, load(name := self._variable()))))
            node.elts = [*map(split, node.elts)]
            return store(name) if is_card else node

        return split(target), pairs

    def _clauses(self, clause: ast.comprehension) -> list[ast.comprehension]:
        self.generic_visit(clause)
        clause.target, pairs = self._target(clause.target)
        more = [ast.comprehension(target, ast.Tuple([value], ast.Load()), [], 0) for target, value in pairs]
        if more:
            more[-1].ifs, clause.ifs = clause.ifs, []
        return [clause, *more]


def _as_generator(call: ast.Call) -> ast.expr:
    """`map(f, (x for ...))` as `(f(x) for ...)`, which can be cut at each look."""
    function, items = call.args
    assert isinstance(items, ast.GeneratorExp)
    return ast.GeneratorExp(ast.Call(function, [items.elt], []), items.generators)
