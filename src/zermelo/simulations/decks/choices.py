"""Find where a chooser might see more or less of the cards than the author of the rules meant.

A chooser sees the cards that the rules have looked at. That can mislead in two ways. Rules that go through a whole
deck, peek into it as a host does, or check a card in an `assert` would show too much, and are refused. And a card that
is dealt before a choice, but first read after it, stays unseen, as a dealer's hole card should. Its author may have
meant it face up, as in higher-or-lower, and so gets a note, or a refusal where the rules give a sign of that.
"""

import ast
import copy
import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from zermelo.model.reading.traits import last_name
from zermelo.simulations.decks.layout import LOOPS, Layout, end_of, names_in, start_of
from zermelo.simulations.decks.values import DOWN, Box, Outside, boxes_in, holds_down, within
from zermelo.simulations.program import own, paired, parameters_of
from zermelo.simulations.stand_ins import member_of

THROUGH_THE_DECK = (
    "This line looks at every card that is left in a shuffled deck, so a later chooser would know their order. To "
    "count what is left, use sorted(deck) or deck.count(card) while no other card is face down, or keep the counts in "
    "variables. To deal a hand, give both ends of its slice. If only a host looks, use seeing=."
)
NOT_FOLLOWED = (
    "Zermelo cannot tell whether this line looks at the face-down cards that it is handed, and a later chooser would "
    "see them if it did. Move cards with list methods and slices, and show a card with t.say(card)."
)
BESIDE_A_CHOICE = (
    "This expression uses a face-down card and then makes a choice, so the rules do not say whether the chooser sees "
    "the card. Put the choice on a line of its own, before this one. To show the card, put t.say(card) before that."
)
IN_AN_ASSERT = (
    "This assert looks at a face-down card, so a later chooser would see the card. Check the cards before they are "
    "shuffled, or show the card first with t.say(card)."
)
BY_A_HOST = (
    "This line looks at a card that is still in the shuffled deck, so a later chooser would see it. If only a host "
    "looks, say what each chooser sees with seeing=. If the chooser looks too, show the card first with t.say."
)
_SHOWING = ("say", "print", "str", "repr", "format")
_MOVING = (filter, map, dict, list, tuple, zip, enumerate, type, id, isinstance)
_READING_METHODS = ("sort", "join", "count", "index", "remove", "add")
_LOOKING_UP = ("get", "pop", "discard", "startswith", "endswith", "find")
_PASSING_ON = (ast.keyword, ast.Starred, ast.Tuple, ast.List, ast.ListComp, ast.GeneratorExp)
_EQUALITIES = {ast.Is: operator.is_, ast.IsNot: operator.is_, ast.Eq: operator.eq, ast.NotEq: operator.eq}
_READING_MODULES = ("builtins", "math", "statistics", "numpy", "_heapq", "heapq", "_bisect", "_operator")


class Dealt(NamedTuple):
    """A variable that may hold face-down cards just before a statement that makes a choice."""

    name: str
    may_be_hand: bool  # whether a list in it counts as a hand, and not as a pile to draw from
    may_be_face_up: bool  # whether there is a sign that it is meant so

    def text(self) -> str:
        dealt = f"{self.name} is dealt before this choice, but nothing looks at it until afterwards"
        show = f"To show it, put t.say({self.name}) before the choice."
        if not self.may_be_face_up:
            return f"{dealt}, so the chooser does not see it. {show}"
        return (
            f"{dealt}, so the rules do not say whether the chooser sees it. {show} To keep it unseen, deal it after "
            "the choice."
        )


def shows_order(layout: Layout, cards: ast.expr) -> bool:
    """Whether an expression may give a deck with face-down cards, and a choice may come after it."""
    flow = layout.flow
    held = within(flow.values[cards]) if cards in flow.reads else flow.values[cards]
    is_deck = any(each.is_deck and holds_down([each]) for each in boxes_in(held))
    return is_deck and bool(layout.choices) and _is_before_a_choice(layout, cards, set())


def doubt_about_look(layout: Layout, cards: ast.expr) -> str:
    """The refusal for a look before a choice that the chooser is not plainly meant to share; or an empty text."""
    if not layout.choices:
        return ""
    is_checked = any(isinstance(each, ast.Assert) for each in layout.above(cards))
    doubt = IN_AN_ASSERT if is_checked else BY_A_HOST if _is_a_peek(layout, cards) else ""
    return doubt if doubt and _is_before_a_choice(layout, cards, set()) else ""


def _is_a_peek(layout: Layout, card: ast.expr) -> bool:
    """Whether a card is looked at by its place in a deck, as a host would, from which a chooser may then pick."""
    chain = [card, *layout.above(card)]
    loop = next((each for each in chain if isinstance(each, LOOPS)), None)
    is_searching, decks = loop is not None and not layout.may_choose(loop), _decks_indexed(layout, card)
    for each in ast.walk(loop) if loop and is_searching and isinstance(card, ast.Name) else ():
        if isinstance(each, ast.Assign) and ast.unparse(each.targets[0]) == ast.unparse(card):  # prize = doors[d]
            decks |= _decks_indexed(layout, each.value)
    if not decks or _is_shown(_used_by(layout, card)[1]):
        return False
    if any(inner in getattr(outer, "ifs", ()) for inner, outer in pairwise(chain)):
        return True
    tests = [outer for inner, outer in pairwise(chain) if inner is getattr(outer, "test", None)]
    goes_on = any(not isinstance(each, ast.If) or not isinstance(each.body[-1], ast.Return) for each in tests)
    if not goes_on and not is_searching:
        return False
    picks = (x for x in layout.nodes() if x is not card and decks & _decks_indexed(layout, x) and _is_picked(layout, x))
    return any(_may_choose_between(layout, card, each) for each in picks)


def _decks_indexed(layout: Layout, node: ast.AST) -> set[Box]:
    if not isinstance(node, ast.Subscript) or isinstance(node.slice, ast.Slice):
        return set()
    return {each for each in boxes_in(layout.flow.values.get(node.value, ())) if each.is_deck}


def _is_picked(layout: Layout, card: Any) -> bool:
    """Whether an index may be a player's pick, and is not a constant or a counter by which cards are dealt."""
    function = list(layout.above(card))[-1]
    names = set(parameters_of(function) if function is not layout.flow.root.tree else ())  # type: ignore[arg-type]
    for each in (each for each in own(function) if isinstance(each, ast.Assign)):
        if names_in(each.value) - (targets := set().union(*map(names_in, each.targets))):
            names |= targets
    names -= {ast.unparse(each.target) for each in own(function) if isinstance(each, ast.AugAssign)}
    return any(getattr(each, "id", "") in names or each in layout.choices for each in ast.walk(card.slice))


def _may_choose_between(layout: Layout, first: ast.AST, second: ast.AST) -> bool:
    if (function := list(layout.above(first))[-1]) is not list(layout.above(second))[-1]:
        return True
    calls = (each for each in own(function) if isinstance(each, ast.Call) and _chooses(layout, each))
    return any(end_of(first) <= end_of(each) <= end_of(second) for each in calls)


def _is_shown(user: ast.AST) -> bool:
    return isinstance(user, ast.FormattedValue) or (isinstance(user, ast.Call) and last_name(user.func) in _SHOWING)


def may_only_move(layout: Layout, cards: ast.expr) -> bool:
    """Whether an expression that counts as read may only be moved, as by `copy`, and a choice may come after it."""
    is_unclear = bool(layout.choices) and not _is_surely_read(layout, cards)
    is_default = isinstance(_used_by(layout, cards)[1], ast.arguments)  # it is worked out before its function runs
    return is_unclear and (is_default or _is_before_a_choice(layout, cards, set()))


def is_beside_a_choice(layout: Layout, cards: ast.expr) -> bool:
    """Whether an operand is worked out before a choice and used only after it, as in `card == t.choose(...)`."""
    node, user = _used_by(layout, cards)
    if isinstance(user, ast.Attribute) and getattr(layout.parents[user], "func", None) is user:
        node, user = user, layout.parents[user]
    others = ast.iter_child_nodes(user) if isinstance(user, ast.Compare | ast.BinOp | ast.Call | ast.Subscript) else ()
    return bool(layout.choices) and any(start_of(x) >= end_of(node) and layout.may_choose(x) for x in others)


def _used_by(layout: Layout, cards: ast.expr) -> tuple[ast.AST, ast.AST]:
    """An expression with any lists or tuples that are written round it, and the syntax that uses the whole."""
    node: ast.AST = cards
    while isinstance(user := layout.parents[node], _PASSING_ON):
        node = user
    return node, user


def _is_surely_read(layout: Layout, cards: ast.expr) -> bool:
    held = [each for each in boxes_in(within(layout.flow.values[cards])) if holds_down([each])]
    node, user = _used_by(layout, cards)
    if not held and _reads_a_card(layout, user, node, node is cards):
        return True
    if _is_shown(user):
        return True
    if any(each.is_object for each in held):  # whose comparison or order may owe nothing to its cards
        return False
    match user:
        case ast.Call(function, _, keywords) if callable(called := layout.called(user)) and node is not function:
            is_reader = str(getattr(called, "__module__", "")).partition(".")[0] in _READING_MODULES
            has_rows = node is not cards or any(holds_down(each.held() - {DOWN}) for each in held)
            is_ranked_by_key = has_rows and any(each.arg == "key" for each in keywords)
            return (is_reader or called is Counter) and called not in _MOVING and not is_ranked_by_key
        case ast.Call(ast.Attribute(owner, name)):
            return name in _READING_METHODS or layout.flow.values.get(owner) == {Outside.TURN}
        case ast.Attribute(_, name):
            return name in _READING_METHODS
        case ast.Compare(left, tests, others):
            is_searched = isinstance(tests[0], ast.In | ast.NotIn)
            return is_searched or {ast.Is, ast.IsNot, ast.Constant}.isdisjoint(map(type, (left, *tests, *others)))
    return isinstance(user, ast.Return | ast.Match | ast.Subscript | ast.Set | ast.SetComp)


def _reads_a_card(layout: Layout, user: ast.AST, operand: ast.AST, is_bare: bool) -> bool:
    """Whether some syntax surely reads a single card, beyond the ways in which it would read a hand."""
    match user:
        case ast.Call(function, arguments):
            called, is_key = layout.called(user), last_name(function) in _LOOKING_UP and operand in arguments[:1]
            is_number = is_bare and (called is Fraction or member_of(called) is not None)
            return is_key or is_number
        case ast.BinOp() | ast.AugAssign():
            return is_bare
        case ast.Dict(keys):
            return operand in keys
        case ast.BoolOp(ast.Or()):  # as in `card or default`
            return False
    return not isinstance(user, ast.arguments | ast.Yield)


def only_tested(layout: Layout, card: ast.AST) -> tuple[Any, ...]:
    """The test that is all the use of an expression, if it may learn nothing: a function, and its other arguments."""
    match parent := layout.parents[card]:
        case ast.Compare(left, [test], [ast.Constant(None)]) if left is card and type(test) in _EQUALITIES:
            return _EQUALITIES[type(test)], ast.Constant(None)
        case ast.Call(_, [first], []) if first is card and layout.called(parent) in (type, bool):
            return (layout.called(parent),)
        case ast.Call(_, [first, kinds], []) if first is card and layout.called(parent) is isinstance:
            return (isinstance, copy.deepcopy(kinds)) if _is_fixed(layout, kinds) else ()
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Assert(test) | ast.UnaryOp(ast.Not(), test):
            return (bool,) * (test is card)
        case ast.comprehension(ifs=tests):
            return (bool,) * (card in tests)
        case ast.BoolOp():
            return (bool,) * (only_tested(layout, parent) == (bool,))
    return ()


def _is_fixed(layout: Layout, kinds: ast.expr) -> bool:
    """Whether an expression only names some classes."""
    if isinstance(kinds, ast.Tuple | ast.BinOp):
        return all(_is_fixed(layout, each) for each in ast.iter_child_nodes(kinds) if isinstance(each, ast.expr))
    return isinstance(layout.source_of(kinds).value_of(kinds), type)


def _is_before_a_choice(layout: Layout, node: ast.AST, met: set[ast.AST]) -> bool:
    *around, function = list(layout.above(node))
    last = next((each for each in around if isinstance(each, ast.Return)), None)
    loops = [] if last else [each for each in around if isinstance(each, LOOPS)]
    for call in (each for each in own(last or function) if isinstance(each, ast.Call) and each is not node):
        is_later = end_of(call) >= end_of(node) or any(each in loops for each in layout.above(call))
        if is_later and (layout.may_choose(call) or last_name(call.func) in ("again", "pass_turn")):
            return True
    met.add(function)
    callers = [call for call, found in layout.flow.callees.items() if any(each.tree is function for each in found)]
    if layout.flow.root.tree in callers:  # it is called by code that is not followed
        return True
    callers = [each for each in callers if each in layout.parents and list(layout.above(each))[-1] not in met]
    return any(_is_before_a_choice(layout, each, met) for each in callers)


def dealt_before_choices(layout: Layout) -> Iterator[tuple[ast.stmt, Dealt]]:
    """Each statement that may make a choice, with each variable that is dealt before it and may be read after it."""
    for statement in (each for each in layout.nodes() if isinstance(each, ast.stmt) and layout.choices):
        header = [each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.expr)]
        calls = [x for top in header for x in ast.walk(top) if isinstance(x, ast.Call) and _chooses(layout, x)]
        if calls and not isinstance(statement, ast.FunctionDef):
            yield from ((statement, each) for each in _dealt(layout, statement, min(calls, key=end_of)))


def _chooses(layout: Layout, call: ast.Call) -> bool:
    return call in layout.choices or any(layout.may_choose(each.tree) for each in layout.flow.callees.get(call, ()))


def _dealt(layout: Layout, statement: ast.stmt, choice: ast.Call) -> Iterator[Dealt]:
    flow, (*around, function) = layout.flow, list(layout.above(statement))
    loops = [each for each in (statement, *around) if isinstance(each, LOOPS)]
    names = [each for each in ast.walk(function) if isinstance(each, ast.Name)]
    loads = [each for each in names if each in flow.values and layout.called(layout.parents[each]) is not len]
    handed = _handed_over(layout, names, loops)
    is_sampled = set(flow.shuffles.values()) == {"sample"}  # a chooser sees what the other draws of `random` give
    for name in sorted(layout.surely_set(statement)):
        mentions = [each for each in loads if each.id == name]
        inside = [each for each in mentions if start_of(statement) <= start_of(each) < end_of(choice)]
        if any(not _is_picked_from(layout, each, choice) for each in inside):
            continue
        later = [x for x in mentions if end_of(x) > start_of(statement) or not set(loops).isdisjoint(layout.above(x))]
        value = set().union(*(flow.values[each] for each in later))
        boxes = [each for each in boxes_in(value) if DOWN in each.held() and not each.is_object]
        may_be_hand = bool(boxes) and not any(each.is_deck or each.is_drawn_from for each in boxes)
        if (DOWN in value or may_be_hand) and (name in handed or name not in handed.values()):
            yield Dealt(name, may_be_hand, name in handed or is_sampled)


def _is_picked_from(layout: Layout, name: ast.Name, choice: ast.Call) -> bool:
    """Whether a name is the list in `hand[t.choose(...)]` or `hand.pop(t.choose(...))`."""
    parent = layout.parents[name]
    whole = layout.parents[parent] if isinstance(parent, ast.Attribute) and parent.attr == "pop" else parent
    return (whole is not parent or isinstance(parent, ast.Subscript)) and whole in layout.above(choice)


def _handed_over(layout: Layout, names: list[ast.Name], loops: Sequence[ast.AST]) -> dict[str, str]:
    """The variables that a loop gives a card which has been looked at, as in `card = following`, each with the giver.

    Such a variable holds a face-up card in every later round, and so may be meant to in the first. The giver is not.
    """
    looked_at, found = {each.id for each in names if each in layout.flow.looks}, {}
    for target in (each for each in names if isinstance(each.ctx, ast.Store)):
        parent = layout.parents[target]
        value = paired(layout.parents[parent], parent, target) if isinstance(parent, ast.Tuple) else None
        value = parent.value if isinstance(parent, ast.Assign) else value
        if isinstance(value, ast.Name) and value.id in looked_at and not set(loops).isdisjoint(layout.above(target)):
            found[target.id] = value.id
    return found
