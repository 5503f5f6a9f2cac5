"""Seeded plays that tend to go deep into a game, by which to judge its size."""

from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number, holds_symbol
from zermelo.model import model_of
from zermelo.rules.following import Guide
from zermelo.rules.game import Game, Position

_LONGEST_STEP = 250


class Step(NamedTuple):
    position: Position
    is_first: bool  # of its play
    widths: list[int]  # the number of options of each event


class _Player(Guide):
    """With a `habit`, it takes that option at every choice, so that some plays never choose to stop."""

    def __init__(self) -> None:
        self.random, self.widths = Random(0), list[int]()
        self.habit: int | None = None

    def pick(self, options: tuple[Any, ...], chances: tuple[Number, ...] | None, seat: int, seeing: Any) -> int | None:
        if len(self.widths) == _LONGEST_STEP:
            return None
        self.widths.append(count := len(options))
        if chances is None and self.habit is not None and count <= 3:
            return self.habit % count
        if chances is None or count > 100:
            return self.random.randrange(count)
        return self.random.choices(range(count), [float(each) + 0.05 / count for each in chances])[0]


def seeded_steps(game: Game, starts: list[Position], events: int) -> Iterator[Step]:
    """The steps of one play after another, until they have had so many events. Any symbol is a third."""
    symbols = {name: Fraction(1, 3) for name, value in game.parameters.items() if holds_symbol(value)}
    model, player, position = model_of(game(**symbols) if symbols else game), _Player(), None
    while events > 0:
        if is_first := position is None:
            position, player.habit = player.random.choice(starts), player.random.choice((0, 1, 2, None))
        assert position is not None
        player.widths = []
        ending = model.follow(position, player).ending
        yield Step(position, is_first, player.widths)
        position, events = ending and ending.position, events - 1 - len(player.widths)
