"""What every kind of view shares. A view is a point in the play of a solved game, which can be asked and moved on."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Protocol, Self

from zermelo.algebra.numbers import meant_by, read_number
from zermelo.errors import SettingError, unknown
from zermelo.graph.graph import CHANCE
from zermelo.model.tree import Event, Tree
from zermelo.rules.card_kinds import Alike
from zermelo.rules.game import Game, Position, as_key, brief
from zermelo.rules.lotteries import sorted_dice
from zermelo.rules.printed import Printed, index_among
from zermelo.solution.graphs.expectations import Expectations
from zermelo.solution.request import Request

_LONGEST_RUN_WITHOUT_EVENTS = 100_000


class Answers(Protocol):
    """The questions about one point in play that a view answers, and that a backend hands on to its views."""

    def value(self) -> Any:
        """The mean of what is played for."""

    def payoff(self, seat: int) -> Any:
        """A seat's expected payoff."""

    def outcomes(self) -> dict[Any, Any]:
        """Each outcome's chance, at a chance event or a fixed strategy's decision."""

    def moves(self) -> dict[Any, Any]:
        """Each option's value to the chooser."""

    def move_value(self, index: int) -> Any:
        """The value to the chooser of the option numbered `index`."""

    def best(self) -> tuple[Any, ...]:
        """The best options."""

    def move(self) -> Any:
        """The option that is played; None where nobody decides or lots are drawn."""

    def ties_matter(self) -> bool:
        """Whether another of someone's best options would change someone else's payoff."""


class BaseView(Answers):
    """A real position, the player on turn, and a point within that position's step."""

    game: Game
    request: Request
    position: Position
    player: int

    @property
    @abstractmethod
    def point(self) -> Tree:
        """The event that comes next, or the end of the step."""

    @abstractmethod
    def follow(self, index: int) -> Self:
        """The view after the next event goes the way numbered `index`, or after a step that has no events."""

    def value_if_known(self, index: int, seat: int) -> Any:
        """What the option numbered `index` brings a seat at this very decision, not on average over its look-alikes."""
        raise AssertionError("only a kind of solution that takes secrets is asked this")

    @property
    @abstractmethod
    def expectations(self) -> Expectations:
        """The means of what lies ahead. At a decision with secrets they are what the chooser should expect."""

    def value(self) -> Any:
        return self.expectations.value()

    def payoff(self, seat: int) -> Any:
        return self.expectations.payoff(seat)

    def after(self, event: Any) -> Self:
        """The view after one more outcome or move, which is given by name. Steps with no events are passed over."""
        view = self
        for _ in range(_LONGEST_RUN_WITHOUT_EVENTS):
            if isinstance(view.point, Event):
                return view.follow(_index_of(event, view.point))
            if view.point.ending.position is None:
                raise SettingError(f"The game is over before {brief(event)} can happen.")
            view = view.follow(0)
        raise SettingError(f"Play goes on with no chance or choice, so {brief(event)} cannot happen.")

    def _describe(self) -> str:
        return self.game.describe(self.position)


def by_move(values: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """A dict of options and their values. Equal options of different worth, as 0 and False may be, go by their text."""
    pairs = [(as_key(option), value) for option, value in values]
    if len(found := dict(pairs)) == len(pairs):
        return found
    clashing = {key for key, value in pairs if value != found[key]}
    forms = {key: {Printed.of(each) for each, _ in pairs if each == key} for key in clashing}
    return {Printed.of(key) if len(forms.get(key, ())) > 1 else key: value for key, value in pairs}


def _readings(wanted: Any, event: Event) -> Iterator[Any]:
    """An event as given, and then as it may be meant: a float as its fraction, and dice and cards in their order."""
    yield wanted
    yield from (each for each in event.options if type(each) is Alike and each.is_named_by(wanted))
    if isinstance(wanted, float) and math.isfinite(wanted):
        yield (meant := read_number(wanted, "An event")[0])
        floats = (each for each in event.options if isinstance(each, float) and math.isfinite(each))
        yield from (each for each in floats if meant_by(float(each)) == meant)
    if type(wanted) is tuple and (event.is_sorted or _is_throw(event)):
        yield from (each for each in event.options if Counter(each) == Counter(wanted))


def _is_throw(event: Event) -> bool:
    """Whether an event's outcomes are all the throws of some dice, each sorted."""
    highest = event.options[-1]
    if event.seat != CHANCE or type(highest) is not tuple or {*map(type, highest)} != {int} or highest[0] < 1:
        return False
    count, sides = len(highest), highest[0]
    return (
        len(event.options) == math.comb(count + sides - 1, count)
        and event.options == sorted_dice(count, sides).outcomes
    )


def _index_of(wanted: Any, event: Event) -> int:
    keys = [as_key(option) for option in event.options]
    for candidate in _readings(as_key(wanted), event):
        if candidate in keys:
            return index_among(keys, candidate)
    kind, key = "outcome" if event.seat == CHANCE else "move", as_key(wanted)
    for each in keys:
        if type(each) is type(key) is tuple and Counter(each) == Counter(key):
            raise SettingError(f"There is no {kind} {brief(wanted)}. Did you mean {brief(each)}, in that order?")
    raise unknown(kind, wanted, map(repr, dict.fromkeys(keys)))
