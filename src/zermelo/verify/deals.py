"""Test a solution's word that one card may stand in for others, and that a loop may forget the cards it has passed.

The rules with nothing rewritten but the shuffle are played on seeded orders of the real cards. The rules that were
solved are played on the same orders, with each card's stand-in. Both must offer, score and end alike. That can refute
a reduction, but is no proof of one.
"""

from collections import defaultdict
from collections.abc import Iterable
from random import Random
from typing import Any

from zermelo.algebra.numbers import Number
from zermelo.errors import ZermeloError
from zermelo.rules.card_kinds import CardReading, sorted_into_kinds
from zermelo.rules.game import Game, Position, brief
from zermelo.rules.running import run_step
from zermelo.rules.turn import CHANCE, Log, Turn
from zermelo.verify.claims import Refuted

_DEALS, _STEPS_IN_ALL = 2_000, 20_000
_LONGEST_PLAY = 100  # in steps, since rules may go on for ever


class _Dealer(Turn):
    """Plays one seeded game. `transcript` has each event but the shuffles, and each step's ending and totals."""

    def __init__(self, game: Game, seed: int, has_stand_ins: bool) -> None:
        super().__init__(game)
        self._random, self._has_stand_ins = Random(seed), has_stand_ins
        self.transcript: list[Any] = []
        self.orders: list[list[Any]] = []
        self.steps = 0

    def play(self, position: Position | None) -> None:
        while position is not None and self.steps < _LONGEST_PLAY:
            self.steps += 1
            verb, seat, position = run_step(self, position)
            self.transcript.append((verb, seat, _totals(self._log)))

    def _face_down(self, cards: Iterable[Any], count: int, reading: CardReading) -> list[Any]:
        listed = list(cards)
        if self._has_stand_ins and (found := sorted_into_kinds(listed, reading)):
            listed = [found[0].cards[kind] for kind in found[1]]
        self.orders.append(order := self._random.sample(listed, count))
        return list(order)

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Number, ...]) -> Any:
        self.transcript.append(chances)
        return self._decide(outcomes, CHANCE, None)

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        self.transcript.append((seat, len(options)))
        self._events.append(self._random.choice(options))
        return self._events[-1]


def _totals(log: Log) -> dict[Any, Any]:
    """What a step has counted, and scored for each seat."""
    totals: dict[Any, Any] = defaultdict(int)
    for name, amounts in log:
        for key, amount in enumerate(amounts) if name is None else [(name, amounts)]:
            totals[key] += amount
    return {key: total for key, total in totals.items() if total != 0}


def check_deals(plain: Game, reduced: Game) -> int:
    """Raise `Refuted` if the two games differ on some order of the cards. Returns how many games were compared."""
    compared = steps = 0
    for seed in range(_DEALS):
        one, other = _Dealer(plain, seed, False), _Dealer(reduced, seed, True)
        try:
            one.play(plain.start)
        except ZermeloError:  # the game was too long, or took a move that the solved play never reaches
            one.transcript.clear()
        if one.transcript:
            compared += 1
            _compare(one, other, reduced)
        if (steps := steps + one.steps + len(one.transcript) // 10) > _STEPS_IN_ALL:
            break
    return compared


def _compare(played: _Dealer, other: _Dealer, reduced: Game) -> None:
    try:
        other.play(reduced.start)
    except ZermeloError as error:
        other.transcript.append(error)
    if played.transcript != other.transcript:
        raise Refuted(
            f"The solution fails its check: {reduced.name} plays differently with the real cards than with the cards "
            f"that stand for them, when the shuffles give {brief(played.orders)}."
        )
