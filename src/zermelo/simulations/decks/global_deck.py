"""Give a simulation its own copy of a global deck that it shuffles in place, and otherwise only reads.

The order that one game leaves behind cannot matter to the next, since the next begins by shuffling.
"""

import ast

from zermelo.simulations.decks.flow import Flow
from zermelo.simulations.decks.values import boxes_in
from zermelo.simulations.program import Source, store
from zermelo.simulations.stand_ins import member_of


def copy_global_deck(root: Source) -> ast.Assign | None:
    """Put `DECK = list(DECK)` before a first `shuffle(DECK)`, if nothing else leads to the deck. Returns that line."""
    program = root.program
    for index, statement in enumerate(root.tree.body):
        match statement:
            case ast.Expr(ast.Call(function, [ast.Name(name) as deck], [])):
                member, cards = member_of(root.value_of(function)), root.value_of(deck)
                if not member or member[1] != "shuffle" or type(cards) is not list:
                    continue
                links = program.reach.links_to.get(id(cards), ())
                is_alone = all(x is root.function and (link.how, link.name) == ("global", name) for x, link in links)
                earlier = (each for top in root.tree.body[:index] for each in ast.walk(top))
                is_called = len(program.reach.links_to.get(id(root.function), ())) > 1
                if links and is_alone and not is_called and all(getattr(x, "id", "") != name for x in earlier):
                    copied = ast.Assign([store(name)], program.call(list, program.constant(cards, name)))
                    root.tree.body.insert(index, ast.fix_missing_locations(ast.copy_location(copied, statement)))
                    root.locals.add(name)
                    return copied
    return None


def is_only_shuffled(flow: Flow, copied: ast.Assign) -> bool:
    boxes = set(boxes_in(flow.values[copied.value]))
    return all(node in flow.shuffles or boxes.isdisjoint(changed) for node, changed in flow.changes.items())


def take_back(root: Source, copied: ast.Assign) -> None:
    root.tree.body.remove(copied)
    root.locals.remove(ast.unparse(copied.targets[0]))
