"""Walk through a solved game one event at a time, and keep account of what each event brings.

A spot is any moment in play: the start of a step, or an event inside one. Its worth always splits in the same way:

    worth(spot) = gain(spot.lead) + the sum over branches of chance * (gain(branch.effect) + worth(branch.to))

where a decision gives its chances to the options that are played. Players are numbered by their first seats.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from zermelo.graph.effects import NOTHING, Effect, effect_of
from zermelo.graph.graph import CHANCE
from zermelo.model.tree import Event, Leaf, is_point
from zermelo.rules.printed import Printed
from zermelo.solution.queries import a_best_move, facts_of, following, in_play, log_behind
from zermelo.solution.solution import Solution
from zermelo.solvers.quantities import OWN_PAYOFF, Quantity

Worth = Any  # a Fraction, or a float within the solution's bound

_ROUNDING = 1e-7  # room for the error bounds of all the terms of one sum


class Spot:
    """A moment in play: a position, the player on turn, and the events of the step so far.

    in_haste: whether play from here takes whichever best move a search can name first, and not the tie rule's.
    """

    def __init__(self, view: Solution, in_haste: bool = False) -> None:
        self.view, self.facts, self.in_haste = view, facts_of(view), in_haste
        self.position, self.player, self.events = self.facts.position, self.facts.player, self.facts.events
        self.players = self.facts.game.players

    @cached_property
    def point(self) -> Event | Leaf:
        """The event that comes next, or the end of the step."""
        return in_play(self.view).point()

    @cached_property
    def key(self) -> Hashable:
        """What is equal for two spots from which play goes on alike."""
        return self.position, self.player, self.inside, in_play(self.view).history()

    @property
    def inside(self) -> Hashable:
        """Where in its step the spot lies: the point at which ways are merged, or else the events so far."""
        return self.point.place if is_point(self.point) else repr(self.events)  # type: ignore[union-attr]

    @property
    def chooser(self) -> int | None:
        """Who decides here, freely or by a fixed strategy."""
        point = self.point
        return None if isinstance(point, Leaf) or point.seat == CHANCE else (self.player + point.seat) % self.players

    @property
    def is_free(self) -> bool:
        """Whether a player decides here with no fixed strategy."""
        return isinstance(self.point, Event) and self.point.chances is None

    @property
    def has_choice(self) -> bool:
        """Whether a player decides freely here among several options."""
        return self.is_free and len(self.branches) > 1

    @property
    def is_over(self) -> bool:
        """Whether the game ends here with no further event."""
        return isinstance(self.point, Leaf) and self.point.ending.position is None

    @property
    def lead(self) -> Effect:
        """What the rules score and count before the next event, as far as the worth of this spot includes it."""
        if isinstance(self.point, Leaf):
            return NOTHING
        return effect_of(self.point.log[log_behind(self.view) :], "again", 0, False, self.players, self.player)

    @cached_property
    def branches(self) -> list[Branch]:
        """The outcomes that can happen, or the options. An option that is listed twice is one branch."""
        point = self.point
        if isinstance(point, Leaf):
            return [Branch(self, 0, None, 1)]
        if point.chances is None:
            firsts = {Printed.of(option): index for index, option in reversed(list(enumerate(point.options)))}
            return [Branch(self, index, point.options[index], None) for index in sorted(firsts.values())]
        return [Branch(self, at, point.options[at], chance) for at, chance in enumerate(point.chances) if chance]

    @cached_property
    def played(self) -> list[tuple[Branch, Worth]]:
        """The branches that the solved play takes, each with its chance."""
        if not self.is_free:
            return [(branch, branch.chance) for branch in self.branches]
        if len(self.branches) == 1:
            return [(self.branches[0], 1)]
        if self.in_haste:  # a search names no move where all of them lose
            named = [*map(repr, a_best_move(self.view))]
            return [(next(each for each in self.branches if not named or repr(each.option) in named), 1)]
        assert isinstance(self.point, Event)
        shares: dict[str, Worth] = {}
        for index, share in in_play(self.view).shares().items():
            name = repr(self.point.options[index])
            shares[name] = shares.get(name, 0) + (share if self.facts.exact or share == 1 else float(share))
        return [(branch, shares[name]) for branch in self.branches if (name := repr(branch.option)) in shares]


@dataclass(eq=False)
class Branch:
    """One way on from a spot: an outcome, a move, or the whole of a step that has no events."""

    spot: Spot
    index: int
    option: Any
    chance: Worth | None  # None where a player decides freely

    @property
    def leaf(self) -> Leaf | None:
        """The end of the step, if this branch comes to it."""
        point = self.spot.point
        child = point if isinstance(point, Leaf) else point.children[self.index]
        return child if isinstance(child, Leaf) else None

    @property
    def ends_game(self) -> bool:
        """Whether the game is over after this branch."""
        return self.leaf is not None and self.leaf.ending.position is None

    @property
    def effect(self) -> Effect:
        """What the branch scores, counts and ends in, that the worth of the next spot does not include."""
        spot, leaf = self.spot, self.leaf
        if leaf is None:
            return NOTHING
        is_event = isinstance(spot.point, Event)
        log = leaf.log[len(spot.point.log) if is_event else log_behind(spot.view) :]
        return effect_of(log, *leaf.ending[:2], is_event or not self.ends_game, spot.players, spot.player)

    @cached_property
    def to(self) -> Spot | None:
        """The next spot, or None if the game is over."""
        return None if self.ends_game else Spot(following(self.spot.view, self.index), self.spot.in_haste)


class Stake(NamedTuple):
    """What a worth measures: one player's "payoff", chance of a "win" or "lose", or mean of a tally."""

    name: str
    player: int

    def worth(self, spot: Spot) -> Worth:
        """The solution's answer for the play from a spot on."""
        facts = spot.facts
        if facts.objective != OWN_PAYOFF and self == (facts.objective.name, facts.plays_for_it):
            return spot.view.value
        if self.name == "payoff":
            return in_play(spot.view).payoff((self.player - spot.player) % spot.players)
        return spot.view.expected(self.name)

    def gain(self, effect: Effect, players: int) -> Worth:
        """What an effect adds at once."""
        return Quantity(self.name).amount(effect, self.player, players, 0)


def stake_of(spot: Spot, player: int) -> Stake:
    """What a player plays for."""
    return Stake(spot.facts.objective.name if player == spot.facts.plays_for_it else "payoff", player)


def agree(one: Worth, other: Worth) -> bool:
    """Whether two worths are equal, or as near as floats can show."""
    if isinstance(one, float) or isinstance(other, float):
        return math.isclose(one, other, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    return bool(one == other)


def likeliest(start: Spot, most: int) -> Iterator[tuple[Spot, tuple[Branch, ...], float]]:
    """Up to `most` spots of the solved play, likeliest first, each with one path to it and that path's chance."""
    order, seen = count(1), set()
    pending: list[tuple[float, int, tuple[Branch, ...]]] = [(-1.0, 0, ())]
    for _ in range(most):
        if not pending:
            return
        unlikeliness, _, path = heapq.heappop(pending)
        spot = path[-1].to if path else start
        assert spot is not None
        if spot.key in seen:
            continue
        seen.add(spot.key)
        yield spot, path, -unlikeliness
        for branch, chance in spot.played:
            if not branch.ends_game:
                heapq.heappush(pending, (unlikeliness * float(chance), next(order), (*path, branch)))


def main_line(start: Spot, most: int) -> tuple[list[Branch], str]:
    """The likeliest branch at each of up to `most` events, and whether the line then "ends", "repeats" or "goes on"."""
    line: list[Branch] = []
    seen = set()
    spot: Spot | None = start
    while spot is not None:
        if spot.key in seen:
            return line, "repeats"
        if len(line) == most:
            return line, "goes on"
        seen.add(spot.key)
        line.append(max(spot.played, key=lambda pair: pair[1])[0])
        spot = line[-1].to
    return line, "ends"
