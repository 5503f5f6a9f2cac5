"""A solved game with its shuffled cards dealt in another way: for a strategy, or for the checker."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from zermelo.rules.decks import Dealing
from zermelo.rules.floats import MeantRules, with_meant_floats
from zermelo.rules.game import Game

if TYPE_CHECKING:
    from zermelo.verify import Verified


def redealt(game: Game, dealing: Dealing) -> Game:
    """A game whose cards lie face down, translated again from the rules that were written."""
    from zermelo.simulations.translated import translated

    assert game._written is not None
    made = translated(game._written, [], dealing)
    return with_meant_floats(made) if isinstance(game.rules, MeantRules) else made


def with_deals_checked(verified: Verified, game: Game) -> Verified:
    """Raise `Refuted` if the game that was solved plays unlike the one that was written, on real orders of cards."""
    if not game._decks.lie_face_down:
        return verified
    from zermelo.verify.deals import check_deals
    from zermelo.verify.frequencies import check_same_frequencies

    plain = redealt(game, Dealing.FOR_A_CHECK)
    deals = check_deals(plain, game)
    caveat = f"The handling of shuffled cards was tested on {deals:,} seeded games with real cards, and not proved."
    if game._decks.groups_hands:  # which a replay cannot show, since only face-down hands are grouped
        plays = check_same_frequencies(plain, game)
        caveat += f" So was the grouping of hands by their result, on {plays:,} games each way."
    return replace(verified, _caveat=f"{verified._caveat} {caveat}".strip())
