"""The way in for a solve. The translation is loaded only for a game that draws from `random` or NumPy."""

import copy
import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from zermelo.errors import InexactDraw, MixedEndings, RulesError, TooLarge, Unsupported
from zermelo.model.reading import known
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.usage import Usage
from zermelo.model.reading.verb_calls import verb_calls
from zermelo.rules.decks import Dealing
from zermelo.rules.game import Game, Position
from zermelo.rules.strategies import Strategy, at_random
from zermelo.support.notes import is_catalogue


def with_draws_as_verbs(game: Game, starts: list[Position], strategies: Mapping[int, Strategy] | None = None) -> Game:
    """The game with each draw from a generator as a chance event; or the game itself, if it makes none."""
    dealing = dealing_under(strategies)
    if game._written and game._decks.have_kinds and dealing is Dealing.BY_CARD:
        game = game._written
    if game._written or not (game._is_simulation or _reaches_a_generator(game)):
        return game
    from zermelo.simulations.translated import translated

    return translated(game, starts, dealing)


def unshortened(game: Game) -> Game:
    """A simulation whose counters and lists will be kept whole."""
    whole = copy.copy(game._written or game)
    vars(whole)["_is_shortened"] = False
    return whole


def dealing_under(strategies: Mapping[int, Strategy] | None) -> Dealing:
    """A fixed strategy may read any part of a card, unless it is the one that moves at random."""
    fixed = strategies.values() if isinstance(strategies, Mapping) else ()
    return Dealing.BY_KIND if all(each is at_random for each in fixed) else Dealing.BY_CARD


def _reaches_a_generator(game: Game) -> bool:
    if game._lists_moves or game.is_from_file or is_catalogue(game.source):
        return False
    home = getattr(inspect.unwrap(game.rules), "__globals__", {})
    reach = Reach([("", each) for each in (game.rules, *game.parameters.values())], home)
    has_generator = any(known.is_random(each.value) for each in reach.unknown)
    if "shuffle" in reach.names and (not has_generator or any(each.verb == "shuffle" for each in verb_calls(game))):
        return True
    if not has_generator:
        return False
    usage = Usage(reach)  # a class may have a method that draws, which the rules never call
    links = (pair for key, each in reach.found.items() if known.is_random(each.value) for pair in reach.links_to[key])
    links = (pair for pair in links if pair[0] is not sys.modules)  # which lists `random` in any program
    return any((link.how not in ("part", "inner") and usage.may_run(owner)) or owner is None for owner, link in links)


@contextmanager
def offering_to_simulate(game: Game) -> Iterator[None]:
    """Add to the refusal of a simulation that its answers can still be estimated."""
    try:
        yield
    except (TooLarge, Unsupported, RulesError) as refusal:
        is_users_error = refusal.__cause__ is not None  # which `simulate` would meet too
        if not game._is_simulation or is_users_error or isinstance(refusal, InexactDraw | MixedEndings):
            raise
        text = str(refusal)
        refusal.args = (f"{text}\nTo estimate the answers from the real draws, use simulate.",)
        raise
