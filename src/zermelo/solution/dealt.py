"""Add to a solution's check the test of what was done to its shuffled cards."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from zermelo.rules.decks import Dealing
from zermelo.rules.floats import MeantRules, with_meant_floats
from zermelo.rules.game import Game

if TYPE_CHECKING:
    from zermelo.verify import Verified


def with_deals_checked(verified: Verified, game: Game) -> Verified:
    """Raise `Refuted` if the game that was solved plays unlike the one that was written, on real orders of cards."""
    if not game._decks.lie_face_down or game._written is None:
        return verified
    from zermelo.simulations.translated import translated
    from zermelo.verify.deals import check_deals

    plain = translated(game._written, [], Dealing.FOR_A_CHECK)
    deals = check_deals(with_meant_floats(plain) if isinstance(game.rules, MeantRules) else plain, game)
    caveat = f"The handling of shuffled cards was tested on {deals:,} seeded games with real cards, and not proved."
    return replace(verified, _caveat=f"{verified._caveat} {caveat}".strip())
