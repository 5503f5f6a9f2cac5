"""Refuse at once rules that can leave too many different sets of cards in a deck, as snap does with 13 ranks.

Whatever the rules do, play comes to a given set of cards with no more than the chance h that so many cards are dealt as
those. So the sum of 1/h over the sets that one random play comes to is, on average, at most the number of such sets.
"""

import math
import statistics
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any

from zermelo.algebra.numbers import Number, holds_symbol
from zermelo.errors import RulesError, TooLarge
from zermelo.explore.limits import MAX_PLAIN_POSITIONS
from zermelo.model.points.model import Place, PointModel
from zermelo.rules.following import Guide
from zermelo.support.tuning import Tuning

Counts = tuple[int, ...]  # of each kind of card
_EVENTS_IN_A_PLAY = 150
_GROUPS, _PLAYS_IN_A_GROUP = 3, 10  # the middle group's mean is taken, since one freak play can lift a mean


class _AtRandom(Guide):
    def __init__(self) -> None:
        self._random, self.events = Random(0), 0
        self.chances: list[Number] = []  # of the outcomes since the last point

    def pick(self, options: tuple[Any, ...], chances: tuple[Number, ...] | None, seat: int, seeing: Any) -> int | None:
        self.events += 1
        if self.events > _EVENTS_IN_A_PLAY:
            return None
        (way,) = self._random.choices(range(len(options)), chances and [*map(float, chances)])
        self.chances += [chances[way]] if chances else []
        return way


def refusal_of_piles(model: PointModel, start: Place, tuning: Tuning) -> TooLarge | None:
    """The error for a game whose first step can leave far more sets of cards than can be listed; else None."""
    real, guide = model.game.real, _AtRandom()
    if not real._decks.lie_face_down or model.fixed.by_player or holds_symbol(real.settings):
        return None
    most = tuning.most_simulated_piles if real._is_simulation else MAX_PLAIN_POSITIONS
    means = []
    for _ in range(_GROUPS):
        total = 0
        for _ in range(_PLAYS_IN_A_GROUP):
            piles = _piles_in_a_play(model, start, guide)
            if all(math.prod(count + 1 for count in full) <= most for full in piles.values()):
                return None
            total += sum(_rarity(full, left) for (_, left), full in piles.items())
        means.append(total // _PLAYS_IN_A_GROUP)
    if statistics.median(means) <= most:
        return None
    return TooLarge(
        f"{real.source}: By random play, {real.name} can leave more than {most:,.0f} different sets of cards in a "
        "deck. Read less of each card, look at fewer cards, or raise the limit with max_positions= (--max-positions). "
        "If cards are only compared for equality, shuffle a plain list of the ranks, and take them in turn with pop()."
    )


def _rarity(full: Counts, left: Counts) -> int:
    """One in how many deals of so many cards leave these."""
    return math.comb(sum(full), sum(left)) // math.prod(map(math.comb, full, left))


def _piles_in_a_play(model: PointModel, place: Place, guide: _AtRandom) -> dict[tuple[Any, Counts], Counts]:
    """For each pile that a play comes to, the counts from which it was dealt down, a card at a time.

    A pile that is smaller for any other reason, as when fewer cards are shuffled, is not rare, and starts afresh.
    """
    piles, guide.events = dict[tuple[Any, Counts], Counts](), 0
    with suppress(RulesError):  # the listing will meet it, and say where
        while (ending := model.follow(place, guide).ending) and (place := ending.position or (None,))[-1] is not None:
            for kinds, left in model.game.piles_in(place[-1]):
                dealt = [at for at, count in enumerate(left) if Fraction(count + 1, sum(left) + 1) in guide.chances]
                before = ((kinds, (*left[:at], left[at] + 1, *left[at + 1 :])) for at in dealt)
                piles.setdefault((kinds, left), next((piles[each] for each in before if each in piles), left))
            guide.chances.clear()
    return piles
