"""Play steps as a plain simulation would: the sets in the fields are handed on as they are, each in its own order.

The order of a set follows from all that was ever done to it, and no copy keeps that. So a position that holds a set
which can change is known by its history, and is built again for each run.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.errors import RulesError, ZermeloError
from zermelo.graph.keys import contents_of
from zermelo.model.obstacles import CannotMerge
from zermelo.model.points.cutting.layouts import layout_of
from zermelo.model.tree import across_runs
from zermelo.rules.following import Guide, Offer, Ways
from zermelo.rules.frozen import frozen, sets_in, thawed, with_items
from zermelo.rules.game import Game, Position, is_hashable, key_of
from zermelo.rules.lookout import LOOKOUT
from zermelo.rules.running import follow
from zermelo.rules.strategies import FixedStrategies, Strategy, at_random
from zermelo.rules.turn import CHANCE, EVERYTHING, Ending, added_up

_MOST_EVENTS = 200  # on one way, past which a step counts as too long to list
_LEEWAY = 10  # by which the widths of the events on one way may overstate how many ways there are

Indices = tuple[int, ...]
Picker = Callable[
    [int, Offer], int | None
]  # given how many events came before: the index of an option, or None to stop
# What a step does, whatever the order of its options: the chance of each ending or decision that comes first.
Form = dict[Any, Number]


class History(NamedTuple):
    """A position with its sets in one order: that which `ways` through some steps give, from what `begin` makes."""

    position: Position
    player: int
    begin: Callable[[], Position]
    ways: tuple[Indices, ...]
    orders: tuple[Any, ...]  # all that the order of each set depends on
    is_as_solved: bool = False

    @classmethod
    def as_solved(cls, position: Position, player: int) -> "History":
        """The position as a solve hands it to the rules."""
        return cls(position, player, lambda: position, (), orders_in(thawed(position)), True)

    @classmethod
    def at_start(cls, game: Game) -> "History":
        begin = partial(_copied, game._given_start())
        return cls(game.start, 0, begin, (), orders_in(begin()))


class Way(NamedTuple):
    """One run of the rules. `result` is None if it was stopped, and `following` is the next position, not frozen."""

    offers: list[Offer]  # with only the options that a fixed strategy plays
    picked: list[int]  # among those
    indices: Indices  # among all the options
    result: Any
    following: Position | None
    seat: int


class _Steering(Guide):
    """Asks the fixed strategies, and leaves the rest to a picker. Keeps the ending as the rules made it."""

    def __init__(self, fixed: FixedStrategies, at: History, picker: Picker) -> None:
        self._fixed, self._at, self._picker, self._events = fixed, at, picker, list[Any]()
        self.offers, self.picked, self.indices = list[Offer](), list[int](), list[int]()
        self.following: Position | None = None

    def pick(self, options: tuple[Any, ...], chances: tuple[Number, ...] | None, seat: int, seeing: Any) -> int | None:
        fixed, offer = self._fixed, Offer(options, chances, seat, seeing)
        player, played = (self._at.player + seat) % fixed.game.players, tuple(range(len(options)))
        if seat != CHANCE and player in fixed.by_player and seeing is EVERYTHING and not fixed.game.hidden:
            played, chances, _ = fixed.ask(player, self._at.position, options, tuple(self._events), seeing)
            offer = Offer(tuple([options[each] for each in played]), chances, CHANCE, seeing)
        if len(self.offers) == _MOST_EVENTS or (picked := self._picker(len(self.offers), offer)) is None:
            return None
        self.offers.append(offer)
        self.picked.append(picked)
        self.indices.append(index := played[picked])
        self._events.append(options[index])
        return index

    def ends(self, ending: Ending, final: Any) -> None:
        self.following = ending.position


class _Replaying(Ways):
    following: Any = None

    def ends(self, ending: Ending, final: Any) -> None:
        self.following = ending.position


class Player:
    """Runs the rules from histories, and counts the runs."""

    def __init__(self, game: Game, strategies: Mapping[int, Strategy] | None) -> None:
        self.game, self.fixed, self.runs = game, FixedStrategies(game, strategies), 0

    def built(self, at: History) -> Position:
        """The fields at a history, for one run to use up."""
        fields = at.begin()
        for indices in at.ways:
            self._follow(fields, guide := _Replaying(indices))
            fields = guide.following
        return fields

    def way(self, at: History, picker: Picker, fields: Position | None = None) -> Way:
        """One way through a step. A fault in the rules is a result like any other, which a solve will report."""
        guide, seat = _Steering(self.fixed, at, picker), 0
        try:
            ending, log, _ = self._follow(self.built(at) if fields is None else fields, guide)
            result, seat = (
                ending and (ending[:2], contents_of(ending.position), frozenset(added_up(log))),
                ending.seat if ending else 0,
            )
        except ZermeloError:
            result, guide.following = RulesError, None
        return Way(guide.offers, guide.picked, tuple(guide.indices), result, guide.following, seat)

    def _follow(self, fields: Position, guide: Guide) -> Any:
        """The lookout is for positions, so it is not shown fields that the rules are free to change."""
        self.runs += 1
        token = LOOKOUT.set(LOOKOUT.get() if is_hashable(fields) else None)
        try:
            return follow(self.game, fields, guide)
        finally:
            LOOKOUT.reset(token)

    def after(self, at: History, way: Way) -> History | None:
        """The history that a way leads to, unless the game ends."""
        if way.following is None or way.result is None:
            return None
        position, player = (
            frozen(way.following),
            (at.player + way.seat) % self.game.players * bool(self.fixed.by_player),
        )
        solved = History.as_solved(position, player)
        if is_hashable(way.following) or (orders := orders_in(way.following)) == solved.orders:
            return solved
        return History(position, player, at.begin, (*at.ways, way.indices), orders)

    def form(self, at: History, most_runs: int, ways: list[Way], prefix: Indices = ()) -> Form | None:
        """The form of a step after some picks, unless that takes `runs` past `most_runs`. Adds each way to `ways`."""
        if self.runs >= most_runs:
            return None
        way = self.way(at, lambda depth, _: prefix[depth] if depth < len(prefix) else 0)
        on_course = math.prod([len(each.options) for each in way.offers[len(prefix) :]])
        if way.result is None or on_course > _LEEWAY * (most_runs - self.runs + 1):
            return None
        ways.append(way)
        form: Form = {way.result: 1}
        for depth in reversed(range(len(prefix), len(way.offers))):
            forms = [form]
            for index in range(1, len(way.offers[depth].options)):
                if (other := self.form(at, most_runs, ways, (*way.picked[:depth], index))) is None:
                    return None
                forms.append(other)
            form = self._joined(at, way.offers[depth], forms)
        return form

    def _joined(self, at: History, offer: Offer, forms: list[Form]) -> Form:
        """The form of an event, from that after each of its options."""
        if offer.chances is not None:
            joined: Form = {}
            for chance, form in zip(offer.chances, forms, strict=True):
                for first, weight in form.items():
                    joined[first] = joined.get(first, 0) + chance * weight
            return joined
        choices: Any = [frozenset(each.items()) for each in forms]
        if offer.seeing is EVERYTHING and not self.game.hidden:
            return forms[0] if len(distinct := frozenset(choices)) == 1 else {(offer.seat, distinct): 1}
        named = tuple(zip(map(_name, offer.options), choices, strict=True))  # as decisions that look alike are matched
        is_asked = self.fixed.by_player.get((at.player + offer.seat) % self.game.players, at_random) is not at_random
        return {(offer.seat, _name(offer.seeing), named if is_asked else frozenset(named)): 1}


def orders_in(fields: Position) -> tuple[Any, ...]:
    """What two equal positions share if no rules could tell their sets apart."""
    return tuple([_order_of(each) for _, each in sets_in(fields)])


def _order_of(members: set[Any] | frozenset[Any]) -> Any:
    try:
        finger, slots = layout_of(members)
    except CannotMerge:
        finger, slots = 0, []
    return tuple(members), finger, tuple(slots)


def _name(value: Any) -> Any:
    return key_of(frozen(across_runs(value)))


def _copied(value: Any) -> Any:
    return with_items(value, _copied)
