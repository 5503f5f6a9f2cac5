"""The way in for a solve. The reading of labels is loaded only for a game that looks large enough to need it."""

import math
from contextlib import suppress
from types import FunctionType

from zermelo.errors import ZermeloError
from zermelo.model.reading import known
from zermelo.model.reading.links import codes_in, instructions
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.state import StateReading
from zermelo.model.watchdog import watching_loops
from zermelo.rules.decks import Dealing
from zermelo.rules.game import Game, Position
from zermelo.simulations.alike.plays import seeded_steps
from zermelo.support.notes import is_catalogue, is_users
from zermelo.support.tuning import Tuning

_DRAWING = {"roll", "chance", "dice", "deal", "flip", "flips"}
_GATHERING = {"set", "frozenset", "list", "tuple", "dict", "sorted", "Counter", "defaultdict", "dice", "deal"}
_BUILDING = {"BUILD_LIST", "BUILD_SET", "BUILD_MAP"}
_EVENTS_IN_A_GLANCE = 300


def with_alike_counted(game: Game, starts: list[Position], tuning: Tuning) -> Game:
    """The game with its labels counted, if that is sound and pays. Else the game, with any lines that prevent it."""
    if game.canonical or game.stage or game.hidden or game._lists_moves or game.is_from_file:
        return game
    is_plain = type(game.rules) is FunctionType and not hasattr(game.rules, "__wrapped__")
    if not is_plain or is_catalogue(game.source) or not is_users(game.source):
        return game
    reach = Reach.of(game)
    if not game._is_simulation and not _may_gather_draws(game, reach, starts):
        return game
    if not all(known.only_writes_out(each.value) for each in reach.unknown):
        return game
    may_change = bool(StateReading(reach).suspects())  # if so, only the search may run the rules, since it watches them
    least = (tuning.alike_in_simulations if game._is_simulation else tuning.alike_in_rules)[0]
    if not may_change and not _may_reach(game, starts, least):
        return game
    from zermelo.simulations.alike.counted import counted

    if not game._decks.lie_face_down:
        return counted(game, starts, tuning, may_change)
    written = game._written
    if written is None or not written._is_simulation or written._written:
        return game
    from zermelo.simulations.translated import translated

    shuffles = not Reach.of(written).names.isdisjoint(("shuffle", "permutation"))
    if shuffles and game._decks.have_kinds:
        return game
    made = counted(translated(written, starts, Dealing.AT_ONCE), starts, tuning, may_change)  # cards may be labels
    return game if made._alike.listed is None or (shuffles and _lists_cards(made)) else made


def _lists_cards(game: Game) -> bool:
    """Whether counted rules still shuffle, or take from a shuffled list what is no label."""
    from zermelo.simulations.alike.shuffles import LISTING

    return any(link.value is each for link in Reach.of(game).found.values() for each in LISTING)


def _may_gather_draws(game: Game, reach: Reach, starts: list[Position]) -> bool:
    """Whether some rules both draw and have containers."""
    if not game._written and reach.names.isdisjoint(_DRAWING):
        return False
    steps = (step for each in reach.functions for code in codes_in(each.__code__) for step in instructions(code))
    has_fields = any(isinstance(each, tuple | list | set | frozenset | dict) for each in starts[0])
    return has_fields or not reach.names.isdisjoint(_GATHERING) or any(each.opname in _BUILDING for each in steps)


def _may_reach(game: Game, starts: list[Position], states: float) -> bool:
    """Whether some seeded play is one of so many, counting only the steps from positions that are new to it."""
    ways, seen = 1.0, set[str]()
    with suppress(ZermeloError), watching_loops(game, None):
        for position, is_first, widths in seeded_steps(game, starts, _EVENTS_IN_A_GLANCE):
            ways, seen = (1.0, set()) if is_first else (ways, seen)
            ways *= 1 if repr(position) in seen else math.prod(map(float, widths))
            seen.add(repr(position))
            if ways >= states:
                return True
        return False
    return game._is_simulation  # as where a draw has too many outcomes to list
