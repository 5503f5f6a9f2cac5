"""Check a proof of the value of a game without chance, against the plain rules.

A proof has two halves. In the first, seat 0 gets at least its payoff, by one given move at each of its turns, whatever
the other seat does. In the second the other seat does likewise; or, where there is one player, no play gets them more.
Every line of each half is played out, and nothing is trusted but the rules.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple, Protocol

from zermelo.rules.game import Game
from zermelo.rules.turn import EVERYTHING, Ending
from zermelo.verify.claims import Place, Refuted, Verified, position_of
from zermelo.verify.rerun import Branching, Offer, Rerun

_SAMPLED_LINES, _LONGEST_LINE, _LONGEST_STEP = 100, 1_000, 250  # in lines, steps and events


class Guide(Protocol):
    """One side's way of playing from a point in play on."""

    @property
    def aim(self) -> Hashable:
        """Guides at one position whose aims are equal play alike."""

    def move(self) -> int | None:
        """The index of the option to play, at a turn of that side."""

    def after(self, index: int) -> Guide:
        """The guide after the next event goes the way numbered `index`, or after a step that has no events."""


class Proof(NamedTuple):
    """What a search claims: each seat's payoff from a place, and a guide for each half of the proof."""

    game: Game
    start: Place
    payoffs: Sequence[Fraction]
    has_payoffs: bool  # whether the game ends in payoffs, not results
    guides: Sequence[Guide]


class _Duty(NamedTuple):
    """From `place` on, the payoff of `seat`, times the half's sign, must come to at least `needed`."""

    place: Place
    seat: int
    needed: Fraction
    guide: Guide

    @property
    def name(self) -> Hashable:
        return self.place, self.seat, self.needed, self.guide.aim


class GoesRound(Refuted):
    """The proof's moves let play go on for ever, where that falls short of the value."""


class _TooLong(Exception):
    """The proof is too large to play out whole."""


def check_proof(proof: Proof, most_ways: float, report: Callable[[str], None]) -> Verified:
    """Raise `Refuted` at the first line of play that breaks the proof. Past `most_ways`, seeded lines are played."""
    is_alone, halves = proof.game.players == 1, []
    for index, guide in enumerate(proof.guides):
        seat, sign = (0, -1) if index and is_alone else (index, 1)
        duty = _Duty(proof.start, seat, sign * proof.payoffs[seat], guide)
        if proof.has_payoffs or duty.needed > min(0, sign):  # no result pays less than 0, or more than 1
            halves.append((_Half(proof, sign, most_ways, report), duty))
    try:
        positions = sum(half.play_out(duty) for half, duty in halves)
    except _TooLong:
        random = Random(0)
        positions = sum(half.play_a_line(duty, random) for half, duty in halves for _ in range(_SAMPLED_LINES))
        sentence = (
            f"Checked against the rules along {_SAMPLED_LINES * len(halves)} seeded lines of play, in each of which "
            "the proof's moves achieve the value against random replies. The whole proof is too large to check."
        )
        return Verified(sentence, positions, _sampled=True)
    sentence = (
        f"Verified against the rules: a proof through {positions:,} position{'s' * (positions != 1)}, with one move at "
        "each turn of the side that achieves the value and every move of the other, gives the value exactly."
    )
    return Verified(sentence, positions)


class _Half:
    def __init__(self, proof: Proof, sign: int, most_ways: float, report: Callable[[str], None]) -> None:
        self._proof, self._sign, self._ways_left, self._report = proof, sign, most_ways, report
        self._rerun, self._players = Rerun(proof.game), proof.game.players

    def play_out(self, first: _Duty) -> int:
        """Play every line, depth first. Gives how many positions they come to."""
        path, is_open = [(first, self._onward(first))], {first.name: True}
        while path:
            onward = path[-1][1]
            if not onward:
                is_open[path.pop()[0].name] = False
            elif (name := (following := onward.pop()).name) not in is_open:
                is_open[name] = True
                path.append((following, self._onward(following)))
                self._report(f"Checking: {len(is_open):,} positions of the proof")
            elif is_open[name]:
                self._check_endless(following)
        return len(is_open)

    def play_a_line(self, duty: _Duty, random: Random) -> int:
        """Play against random replies. Gives how many positions that comes to."""
        met = set[Hashable]()
        while duty.name not in met and len(met) < _LONGEST_LINE:
            met.add(duty.name)
            if not (onward := self._onward(duty, random)):
                return len(met)
            duty = onward[0]
        if duty.name in met:
            self._check_endless(duty)
        return len(met)

    def _check_endless(self, duty: _Duty) -> None:
        paid = Fraction(1, 2) if self._players == 2 and not self._proof.has_payoffs else 0
        if self._sign * paid < duty.needed:
            raise GoesRound(*self._refuted(duty, "play can go round for ever").args)

    def _onward(self, duty: _Duty, random: Random | None = None) -> list[_Duty]:
        """Check the ways through a step that end the game, and give the duties that the other ways lead to."""
        rerun, guides, onward = self._rerun, {(): duty.guide}, list[_Duty]()
        skipped, errors = len(getattr(duty.place, "path", ())), list[Exception]()

        def guide_here() -> Guide:
            if (path := tuple(rerun.taken[skipped:])) not in guides:
                guides[path] = guides[path[:-1]].after(path[-1])  # type: ignore[index]
            return guides[path]  # type: ignore[index]

        def branch(offer: Offer) -> Branching[None]:
            try:
                return Branching(() if errors else taken_at(offer), lambda _: None)
            except Exception as error:  # raised from inside the rules, it would be taken for theirs
                errors.append(error)
                return Branching((), lambda _: None)

        def taken_at(offer: Offer) -> Sequence[int]:
            indices: Sequence[Any] = range(len(offer.options))
            if offer.is_at_once or offer.seeing is not EVERYTHING or (offer.chances and len(indices) > 1):
                raise self._refuted(duty, "the rules have chance or secrets here")
            guide = guide_here()
            if len(rerun.taken) >= _LONGEST_STEP:
                if random is None:
                    raise _TooLong
                indices = ()
            elif offer.seat == duty.seat and self._sign > 0:
                if (move := guide.move()) not in indices:
                    raise self._refuted(duty, "the proof has no move")
                indices = (move,)
            elif random is not None:
                indices = (random.choice(indices),)
            return indices

        def end(ending: Ending) -> None:
            self._ways_left -= 1
            if self._ways_left < 0 and random is None:
                raise _TooLong
            verb, seat, position = ending
            paid: Any = sum(amounts[duty.seat] for name, amounts in rerun.log if name is None)
            paid += {"win": seat == duty.seat, "lose": seat != duty.seat, "draw": Fraction(1, 2)}.get(verb, 0)
            if (needed := duty.needed - self._sign * paid) > 0 and position is None:
                raise self._refuted(duty, f"the moves {rerun.events} end the game {needed} off the value")
            if position is not None:
                guide = guide_here() if rerun.taken[skipped:] else duty.guide.after(0)
                onward.append(_Duty(position, (duty.seat - seat) % self._players, needed, guide))

        rerun.tree(duty.place, branch, end)
        if errors:
            raise errors[0]
        return onward

    def _refuted(self, duty: _Duty, fault: str) -> Refuted:
        place = self._proof.game.describe(position_of(duty.place))
        return Refuted(f"The solution fails its check at {place}: {fault}.")
