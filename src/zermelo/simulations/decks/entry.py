"""The way in for a translation. The rest of this folder is loaded only for code that may shuffle."""

import ast

from zermelo.errors import Unsupported
from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET, Place
from zermelo.model.reading.verb_calls import is_plain_choice
from zermelo.rules.decks import Dealing, Decks
from zermelo.rules.game import Game
from zermelo.simulations.program import Program, Source
from zermelo.simulations.stand_ins import member_of

_SHUFFLING = ("shuffle", "sample", "permutation")
_PICKING = (("choice", "remove"), ("randrange", "pop"), ("randint", "pop"))
_NAMED = ("global", "enclosed", "import")  # links that the syntax shows


def may_shuffle(program: Program) -> bool:
    members = (member_of(link.value) for link in program.reach.found.values())
    return not program.reach.names.isdisjoint(_SHUFFLING) or any(each and each[1] in _SHUFFLING for each in members)


def with_decks(program: Program, game: Game, root: Source | None, dealing: Dealing) -> Decks:
    """Rewrite any shuffles so that their cards lie face down."""
    shuffles, may_pick = (
        may_shuffle(program),
        game._is_simulation and any(map(program.reach.names.issuperset, _PICKING)),
    )
    if dealing is Dealing.AT_ONCE or not (shuffles or may_pick):
        return Decks()
    from zermelo.simulations.decks.rewriting import lay_face_down

    if root is None:
        return Decks(obstacle=f"{game.source}: the source of the rules cannot be read")
    return lay_face_down(program, game, root, dealing, shuffles)


def check_no_shuffle_is_seen(program: Program, obstacle: str) -> None:
    """Refuse rules in which a chooser would see the order of a deck that is drawn at once, as it sees every event."""
    nodes = (node for source in program.sources.values() for node in ast.walk(source.tree))
    may_choose = program.traits.unread and not program.reach.names.isdisjoint(("choose", "simultaneous"))
    if not may_choose and not any(map(is_plain_choice, nodes)):
        return
    for place, name in _left_as_written(program, bool(obstacle)):
        if name in ("shuffle", "permutation"):
            raise Unsupported(
                f"{obstacle or place}: The whole order that {name} gives must be drawn at once here, and a chooser "
                "would see it. Keep the cards in a plain list, made by t.shuffle(cards), or say what each chooser "
                "sees with seeing=."
            )


def _left_as_written(program: Program, has_obstacle: bool) -> list[tuple[Place | None, str]]:
    """The place and name of each member of a generator, or of the turn, that the rewritten rules may still call."""
    found: list[tuple[Place | None, str]] = []
    for owner, link in (pair for pairs in program.reach.links_to.values() for pair in pairs):
        if (member := member_of(link.value)) and link.how not in _NAMED and not known.is_random(owner):
            found.append((link.place, member[1]))
    for source in program.sources.values():
        for node in ast.walk(source.tree):
            place = Place(source.function.__code__.co_filename, getattr(node, "lineno", 0))
            if member := member_of(value := source.value_of(node)):
                found.append((place, member[1]))
            elif isinstance(node, ast.Attribute) and value is UNSET:
                found += [(place, node.attr)] * (has_obstacle or not program.methods(node.attr))
    unread = program.reach.names & {"shuffle", "permutation"} if program.traits.unread else ()
    return found + [(None, name) for name in sorted(unread)]
