"""Solve a game with the things that its rules cannot tell apart counted, where nothing else that is asked sees them."""

from __future__ import annotations

import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import NotAlike, TooLarge, UnlikeTies, Unsupported
from zermelo.rules.alike import Alike
from zermelo.rules.game import Game, Position
from zermelo.simulations.alike.entry import with_alike_counted
from zermelo.solution.request import Request
from zermelo.store.folder import Store, WrongFolder
from zermelo.support.notes import warn_of

if TYPE_CHECKING:
    from zermelo.verify import Verified

Answer = TypeVar("Answer")
_OTHER_TIES = (
    "Of equally good options, the one that is played need not be the first listed, since the game is too large to "
    "list. The value does not depend on that. Every other answer is for the moves that this solution plays."
)


def as_listed(game: Game) -> Game:
    """The game as it was before anything was counted."""
    if game._alike.listed is not None or game._alike == Alike():
        return game._alike.listed or game
    game = copy.copy(game)
    game._alike = Alike()
    return game


def solved_by_counting(
    solve: Callable[[Request, list[Position]], Answer], request: Request, starts: list[Position]
) -> Answer:
    """What `solve` gives for the request, with the game's labels counted if they can be."""
    if request.strategies or request.onlookers or request.compile or request.search:  # the first two may read labels
        return solve(request, starts)
    game = with_alike_counted(request.game, starts, request.tuning)
    in_order = None
    if game._alike.is_held_back_by_ties:
        free = with_alike_counted(request.game, starts, replace(request.tuning, alike_with_other_ties=0))
        game, in_order = (free, game) if free._alike.needs_like_ties else (game, None)
    if not game._alike.needs_like_ties:
        return _solved_or_counted_anyway(game, solve, request, starts)
    # The order of options is given up if that changes no answer, or else as a last resort. A store may hold either.
    if not holds_symbol(game.settings):  # or else options tie wherever the best move changes
        with suppress(UnlikeTies, WrongFolder):
            return _solved_as(game, solve, replace(request, search=False), starts)
    if in_order is not None:
        with suppress(TooLarge, WrongFolder):
            return _solved_as(in_order, solve, request, starts)
    game, alike = copy.copy(game), game._alike
    told, note = (*alike.told, f"{game.source}: {_OTHER_TIES}"), f"{alike.note} {_OTHER_TIES}"
    game._alike = alike._replace(told=told, note=note, needs_like_ties=False)
    return _solved_as(game, solve, request, starts)


def _solved_or_counted_anyway(
    game: Game, solve: Callable[[Request, list[Position]], Answer], request: Request, starts: list[Position]
) -> Answer:
    """Counting that did not seem to pay is tried if the game is refused without it. A store may hold that solve."""
    try:
        return _solved_as(game, solve, request, starts)
    except (TooLarge, WrongFolder):
        if game._alike.listed is not None or request.max_positions is not None:
            raise
        eager = replace(request.tuning, alike_in_rules=request.tuning.alike_after_refusal)
        game = with_alike_counted(request.game, starts, eager)
        if game._alike.listed is None or game._alike.needs_like_ties:
            raise
    return _solved_as(game, solve, request, starts)


def _solved_as(
    game: Game, solve: Callable[[Request, list[Position]], Answer], request: Request, starts: list[Position]
) -> Answer:
    alike, is_stored = game._alike, request.store is not None and Store.identity_at(request.store) is not None
    if alike.listed is not None:
        tuning = replace(request.tuning, merge_after_ways=0) if alike.has_stand_ins else request.tuning
        counted = replace(request, game=game, compile=False, tuning=tuning)
    else:
        counted = request if game is request.game else replace(request, game=game)
    try:
        answer = solve(counted, starts)
    except NotAlike:
        return solve(request, starts)
    except TooLarge as refusal:
        refusal.args = ("\n".join([str(refusal), *alike.told, *request.game._decks.told]),)
        raise
    except (WrongFolder, Unsupported) as refusal:
        if alike.listed is None or not is_stored or isinstance(refusal, UnlikeTies):
            raise
        return solve(request, starts)  # the store may hold the game with every label listed
    warn_of(filter(None, [alike.note]))
    return answer


def with_counting_checked(verified: Verified, game: Game) -> Verified:
    """Raise `Refuted` if the rules with stand-ins for labels play unlike those that were written."""
    if not game._alike.has_stand_ins or game._alike.listed is None:
        return verified
    from zermelo.verify.frequencies import check_same_frequencies

    plays = check_same_frequencies(game._alike.listed, game)
    caveat = f"The counting of things that are alike was tested on {plays:,} seeded games each way, and not proved."
    return replace(verified, _caveat=f"{verified._caveat} {caveat}".strip())
