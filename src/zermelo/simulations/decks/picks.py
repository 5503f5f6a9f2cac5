"""Find *picks*: draws that take a card from a random place in a list, as `deck.pop(randrange(len(deck)))` does.

If nothing reads the order of that list, a pick is the same as taking the top card after a shuffle. The cards can then
lie face down, and be counted by kind.
"""

import ast
from collections.abc import Iterator
from typing import Any

from zermelo.simulations.decks import looks
from zermelo.simulations.decks.choices import only_tested
from zermelo.simulations.decks.layout import Layout
from zermelo.simulations.decks.values import boxes_in, holds_down, within
from zermelo.simulations.program import Program, Source, mentions
from zermelo.simulations.stand_ins import Generator, member_of

Changes = dict[ast.AST, ast.AST]


def picks_in(source: Source) -> Changes:
    """What to put in place of some nodes, so that each pick is one call of `looks.picked`."""
    program, found = source.program, Changes()
    for node in ast.walk(source.tree) if not program.traits.catching else ():  # the errors for an empty list differ
        match node:
            case ast.Call(ast.Attribute(cards, "pop"), [place], []) if _is_any_place(source, place, cards):
                found[node] = program.call(looks.picked, cards)
        for block in (getattr(node, name, None) for name in ("body", "orelse")):
            for at in range(len(block)) if isinstance(block, list) else ():
                found.update(_in_two_lines(source, block[at], block[at + 1 :]))  # type: ignore[index]
    return found


def _in_two_lines(source: Source, first: ast.stmt, later: list[ast.stmt]) -> Iterator[tuple[ast.AST, ast.AST]]:
    call = source.program.call
    match first:
        case ast.Assign([ast.Name(card)], ast.Call(_, [cards], []) as choice) if _is_draw(source, choice, "choice"):
            removal = next((each for each in later if not _only_keeps(each, card)), ast.Pass())
            is_removed = _is_path(cards) and ast.unparse(removal) == f"{ast.unparse(cards)}.remove({card})"
            if is_removed and not mentions(card, cards) and _are_equal_cards_alike(source.program):
                yield from ((choice, call(looks.picked, cards)), (removal, ast.Pass()))
        case ast.Assign([ast.Name(name)], place) if later and name in source.locals:
            match taking := getattr(later[0], "value", None):
                case ast.Call(ast.Attribute(cards, "pop"), [ast.Name(index)], []) if index == name:
                    if len(mentions(name, source.tree)) == 2 and _is_any_place(source, place, cards):
                        yield from ((taking, call(looks.picked, cards)), (first, ast.Pass()))


def _only_keeps(statement: ast.stmt, card: str) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(), "append"), [ast.Name(name)], [])):
            return name == card
    return False


def _are_equal_cards_alike(program: Program) -> bool:
    """Whether it cannot matter which of some equal cards `remove` takes. `looks.picked` rules out 1 beside True."""
    fields = (each for kind in program.reach.classes for each in getattr(kind, "__dataclass_fields__", {}).values())
    return not program.traits.defines("__eq__", "append") and all(each.compare for each in fields)


def _is_any_place(source: Source, place: ast.expr, cards: ast.expr) -> bool:
    length = f"len({ast.unparse(cards)})"
    if not isinstance(place, ast.Call) or place.keywords or not _is_path(cards):
        return False
    ends = [*map(ast.unparse, place.args)]
    is_whole = ends in ([length], ["0", length]) and _is_draw(source, place, "randrange")
    is_whole |= ends == ["0", f"{length} - 1"] and _is_draw(source, place, "randint")
    return is_whole and source.value_of(mentions("len", place)[0]) is len


def _is_draw(source: Source, call: ast.Call, name: str) -> bool:
    return member_of(source.value_of(call.func)) == (Generator.PYTHON, name)


def _is_path(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and _is_path(node.value))


def is_order_unread(layout: Layout) -> bool:
    """Whether the lists that are picked from are only counted, handed on, and given cards that no draw has given."""
    flow = layout.flow
    lists = set().union(*(flow.values[call.args[0]] for call, name in flow.shuffles.items() if name == "picked"))
    boxes = {each for each in boxes_in(lists) if each.form in ("sequence", "other") and not holds_down(each.items)}
    is_read = not boxes.isdisjoint(within(each for node in flow.reads for each in flow.values[node]))
    if not boxes or boxes != lists or is_read or not boxes.isdisjoint(flow.gone_through):
        return False
    uses = (each for each in layout.nodes() if not boxes.isdisjoint(flow.values.get(each, ())))
    return all(_ignores_order(layout, each) for each in uses)


def _ignores_order(layout: Layout, cards: Any) -> bool:
    match user := layout.parents[cards]:
        case ast.Attribute(_, name):
            return name in ("append", "extend")
        case ast.Call():
            called = layout.called(user)
            is_own = user in layout.flow.callees or any(called is each for each in layout.flow.program.reach.classes)
            return is_own or called is len or called is looks.picked
    return isinstance(user, ast.Assign | ast.Return | ast.Tuple) or only_tested(layout, cards) == (bool,)
