"""Find a *showdown*: the end of a function in a simulation, where one hand is judged and nothing else is drawn.

A copy of those lines, with no look in it, is the *judge*. `verdicts.py` runs the judge on every hand that can be dealt,
which is a hundred times quicker than a chance event for each card, and needs to know nothing of how it judges.
"""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from zermelo.model.marks import MADE_UP
from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET
from zermelo.model.reading.orders import Form
from zermelo.model.reading.snapshot import Attributes
from zermelo.model.reading.state import StateReading
from zermelo.model.reading.traits import last_name
from zermelo.simulations.decks.hands import uses_in
from zermelo.simulations.decks.layout import Layout, names_in
from zermelo.simulations.decks.values import ANY, DOWN, Box, boxes_in, holds_down
from zermelo.simulations.decks.verdicts import Order
from zermelo.simulations.program import (
    TURN,
    Source,
    arguments_of,
    bound_in,
    function_of,
    load,
    mentions,
    replace_nodes,
    store,
)
from zermelo.simulations.translation import Written


class Showdown(NamedTuple):
    hand: ast.expr
    judge: Written  # takes the hand, and then the `others`
    others: list[str]  # the variables that are set earlier, and that it reads
    order: Order


def showdowns(layout: Layout) -> Iterator[Showdown]:
    """The showdown of each function that no face-down card can enter or leave."""
    flow = layout.flow
    for source in layout.sources if not flow.traits.catching else ():
        function = flow.functions[source.tree]
        given = set().union(*function.given.values())
        is_closed = not boxes_in(given) and not holds_down(given | function.returns)
        if is_closed and not source.is_generator and (found := _showdown_in(layout, source.tree.body)):
            yield found


def _showdown_in(layout: Layout, body: list[ast.stmt]) -> Showdown | None:
    """The earliest showdown in a function, unless a card is looked at before it."""
    flow = layout.flow
    looking = flow.looks | flow.reads | flow.used_up | flow.unpacked | flow.searches
    for at, statement in enumerate(body):
        for hand in _worked_out_first(statement):
            if found := _judging(layout, hand, body[at:]):
                is_first_look = looking.isdisjoint(layout.run_by([hand])[1:])
                is_shared = _sets_what_is_enclosed(layout.source_of(hand), body[:at], body[at:])
                is_alone = not is_shared and not _may_meet_a_change(layout, hand, body[at:])
                return found if is_first_look and is_alone else None
        if not looking.isdisjoint(layout.run_by([statement])):
            break
    return None


def _worked_out_first(node: ast.AST) -> Iterator[ast.expr]:
    """The expressions before which a statement does no more than fetch values, from the outermost in."""
    parts: list[ast.expr] = []
    match node:
        case ast.Assign(_, first) | ast.Return(ast.expr() as first) | ast.Expr(first) | ast.If(first):
            parts = [first]
        case ast.For(_, first) | ast.Attribute(first) | ast.Subscript(first) | ast.UnaryOp(_, first):
            parts = [first]
        case ast.Compare(first) | ast.IfExp(first) | ast.BoolOp(_, [first, *_]):
            parts = [first]
        case ast.ListComp(_, clauses) | ast.SetComp(_, clauses) | ast.GeneratorExp(_, clauses):
            parts = [clauses[0].iter]
        case ast.BinOp(left, _, right):
            parts = [left, right]
        case ast.Call(function, arguments):
            parts = [function, *arguments]
    for part in parts:
        yield part
        yield from _worked_out_first(part)
        if not all(
            isinstance(each, ast.Name | ast.Constant | ast.List | ast.Tuple | ast.Load) for each in ast.walk(part)
        ):
            break


def _judging(layout: Layout, hand: ast.expr, lines: list[ast.stmt]) -> Showdown | None:
    """The showdown, if some lines draw no more, and have no cards but those of a hand."""
    flow, source = layout.flow, layout.source_of(hand)
    value = flow.values.get(hand, set())
    if not value or not all(isinstance(x, Box) and x.form == "sequence" and not x.is_deck for x in value):
        return None
    name, inside = getattr(hand, "id", MADE_UP + "hand"), set(ast.walk(hand))
    earlier = layout.surely_set(hand) - {name}
    rest = [each for line in lines for each in ast.walk(line) if each not in inside]
    reads = [each for each in rest if isinstance(each, ast.Name) and each.id in earlier]
    if not any(DOWN in x.held() for x in boxes_in(value)) or any(each in flow.shuffles for each in rest):
        return None
    if any(holds_down(flow.values.get(each, ())) for each in reads):
        return None
    others = sorted({each.id for each in reads})
    body = copy.deepcopy(lines, {id(hand): load(name)})
    # Any other variable stays the judge's own, so to read one that only earlier lines set is an error.
    own = sorted(set().union(*map(names_in, body)) & source.locals - {name, *others})
    body += [ast.Return(None), *(ast.Assign([store(each)], ast.Constant(None)) for each in own)]
    tree = function_of("judge", arguments_of([name, *others]), body, lines[0])
    if not _is_self_contained(source, tree, {}):
        return None
    return Showdown(hand, Written(tree, source.function, False), others, _use_of_order(layout, hand, lines))


def _use_of_order(layout: Layout, hand: ast.expr, lines: list[ast.stmt]) -> Order:
    source = layout.source_of(hand)

    def is_sorted(cards: ast.expr) -> bool:
        user: Any = layout.parents[cards]
        named = {each.arg for each in getattr(user, "keywords", ())}
        return layout.called(user) is sorted and user.args == [cards] and named <= {"reverse"}

    def sorts(line: ast.stmt, name: str) -> bool:
        match line:
            case ast.Assign([ast.Name(target)], ast.Call(_, [ast.Name() as cards])):
                return target == cards.id == name and is_sorted(cards) and len(mentions(name, line)) == 2
        return ast.unparse(line) in (f"{name}.sort()", f"{name}.sort(reverse=True)")

    match hand, lines:
        case ast.Name(name), [first, *_]:
            is_sorted_first = sorts(first, name)
        case _, [ast.Assign([ast.Name(name)], value), second, *_] if value is hand:
            is_sorted_first = sorts(second, name)
        case _:
            is_sorted_first = is_sorted(hand)
    if is_sorted_first:
        return Order.SORTED
    uses = uses_in(source)
    is_blind = uses.ignores(hand.id, Form.MIXED) if isinstance(hand, ast.Name) else uses.is_blind(hand, Form.MIXED)
    may_tie = layout.flow.traits.has_ranked_records
    return Order.UNREAD if is_blind and not may_tie and not source.function.__closure__ else Order.READ


def _sets_what_is_enclosed(source: Source, earlier: list[ast.stmt], lines: list[ast.stmt]) -> bool:
    """Whether the judge sets a variable that an earlier function or generator may read once the judge is done."""
    nodes = (each for line in earlier for each in ast.walk(line))
    waiting = [each for each in nodes if isinstance(each, ast.FunctionDef | ast.Lambda | ast.GeneratorExp)]
    enclosed = set().union(*map(names_in, waiting)).intersection(source.function.__code__.co_cellvars)
    return any(enclosed.intersection(bound_in(function_of("line", arguments_of([]), [x], x))) for x in lines)


def _may_meet_a_change(layout: Layout, hand: ast.expr, lines: list[ast.stmt]) -> bool:
    """Whether the judge may read or set anything that can change, and that was there before the game."""
    flow, program, state = layout.flow, layout.flow.program, StateReading(layout.flow.program.reach)
    owners = [flow.values.get(each.value, {ANY}) for each in flow.constants.stores if each in layout.parents]
    if program.set_globals or program.set_cells or flow.traits.sets_any_attribute:
        return True
    if not all(each and each == {*boxes_in(each)} for each in owners):
        return True
    unasked = [each.tree for each in flow.callees.get(flow.root.tree, ())]
    nodes = Counter(layout.run_by([*lines, *unasked])) - Counter(ast.walk(hand))
    names = {last_name(each) for each in nodes}
    changing = [*state.logs, *(each.target for each in state.suspects() if not isinstance(each, Attributes))]
    # A draw makes the trial fail, and what `dataclass` keeps for itself is only read.
    pending = [id(each) for each in changing if not known.is_random(each) and type(each).__module__ != "dataclasses"]
    for key in pending:  # grows as it goes
        for owner, link in program.reach.links_to.get(key, ()):
            if link.how in ("global", "enclosed", "attribute"):
                if link.name.rpartition(".")[2] in names:
                    return True
            elif link.how != "item" and owner is not None:
                return True
            elif owner is not None and id(owner) not in pending:
                pending.append(id(owner))
    return False


def _is_self_contained(source: Source, tree: ast.FunctionDef, helpers: dict[Source, Written]) -> bool:
    """Whether a copy of some syntax can run as it is. It is made to call copies of its helpers, which have no looks."""
    program, copies = source.program, dict[ast.AST, ast.expr]()
    calls = {each.func for each in ast.walk(tree) if isinstance(each, ast.Call)}
    for node in list(ast.walk(tree)):
        if getattr(node, "id", "") == TURN or isinstance(node, ast.Global | ast.Nonlocal):
            return False
        if (value := source.value_of(node)) is UNSET:
            continue
        if (helper := program.source_of(value)) and node in calls:
            if helper not in helpers:
                helpers[helper] = Written(copy.deepcopy(helper.tree), helper.function)
                if not _is_self_contained(helper, helpers[helper].tree, helpers):
                    return False
            copies[node] = program.constant(helpers[helper], helper.tree.name)
        elif not helper and not _is_inert(source, value):
            return False
    replace_nodes(tree, copies)
    return True


def _is_inert(source: Source, value: object) -> bool:
    """Whether the translation would leave a name for this value as it is."""
    classes = source.program.reach.classes
    if any(value is each or type(value) is each for each in classes) or known.is_container(value):
        return True
    return known.is_atom(value) or known.is_self_contained(value)
