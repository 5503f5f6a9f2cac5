"""The tree of one step of a game without hidden fields, with the moves that a solution plays marked in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from flint import fmpq

from zermelo.algebra.numbers import Number
from zermelo.rules.lotteries import Lottery
from zermelo.rules.strategies import FixedStrategies, events_seen
from zermelo.rules.turn import Ending, Log
from zermelo.verify.claims import Claims, Place, Refuted, Within, position_of, rational
from zermelo.verify.rerun import Branching, Offer, Rerun

SURELY = fmpq(1)


class Way(NamedTuple):
    """The end of one way through a step."""

    state: int | None  # the number of the state where play goes on, if it does
    verb: str
    seat: int  # that the verb names
    log: Log
    is_step: bool  # whether the way adds 1 to the tally "steps"


@dataclass(eq=False, slots=True)
class Fork:
    """A chance event or a fixed strategy's draw, with `chances`; or a free decision, with the branch `played`."""

    chances: list[fmpq] | None
    seat: int
    seeing: Any
    played: int
    branches: list[Fork | Way]

    def reached(self, chance: fmpq) -> Iterator[tuple[fmpq, Fork | Way]]:
        """The branches of a fork that has `chances`, each with the chance of coming to it, given that of the fork."""
        assert self.chances is not None
        shares = self.chances if chance is SURELY else [chance * share for share in self.chances]
        return zip(shares, self.branches, strict=True)


class Steps:
    """Builds the trees of steps from the rules, and asks the claims only what is played and where ways merge."""

    def __init__(self, claims: Claims) -> None:
        self.claims, self.rerun = claims, Rerun(claims.game)
        self._fixed = FixedStrategies(claims.game, claims.strategies)
        self._fixed.live = claims.live or self._fixed.live
        # Forks share the fractions of a tuple of chances, by its id. The tuple is kept, so that the id stays its own.
        self._fractions: dict[int, tuple[tuple[Number, ...], list[fmpq]]] = {}

    def tree(self, place: Place, player: int, number_of: Callable[[Place, int], int]) -> Fork | Way:
        """The step from a place, as far as any points where ways merge. `number_of` numbers the states it leads to."""
        claims, rerun = self.claims, self.rerun
        if stop := claims.beyond and claims.beyond(place, player):
            return Way(None, stop.verb, (stop.player - player) % claims.game.players, stop.log, False)
        starts_step, skipped = (False, len(place.path)) if isinstance(place, Within) else (True, 0)

        def end(ending: Ending) -> Way:
            verb, seat, following = ending
            state = None if following is None else number_of(following, player + seat)
            return Way(state, verb, seat, rerun.log, starts_step and (state is not None or bool(rerun.events)))

        def branch(offer: Offer) -> Branching[Fork | Way]:
            path, every = tuple(rerun.taken[skipped:]), range(len(offer.options))
            if claims.point and (path or starts_step) and (name := claims.point(place, player, path)) is not None:
                point = Within(name, position_of(place), tuple(rerun.taken), claims.early(place, player, path))
                log = rerun.log[: len(rerun.log) - point.early]
                return Branching((), lambda _: Way(number_of(point, player), "again", 0, log, starts_step))
            if offer.chances is not None:
                return Branching(every, partial(Fork, self._as_fractions(offer.chances), offer.seat, offer.seeing, 0))
            if lottery := self.fixed_play(place, player, offer):
                chances = [*map(rational, lottery.chances)]
                return Branching(lottery.outcomes, partial(Fork, chances, offer.seat, offer.seeing, 0))
            if (played := claims.move(place, player, path)) not in every:
                raise Refuted(f"At {claims.describe(place)}, the move played is not an option.")
            return Branching(every, partial(Fork, None, offer.seat, offer.seeing, played))

        return rerun.tree(place, branch, end)

    def fixed_play(self, place: Place, player: int, offer: Offer) -> Lottery | None:
        """The indices of the options that are played, with their chances, if a fixed strategy answers this offer."""
        if offer.is_at_once:
            raise Refuted("The solution fails its check: the rules make moves at once, but it has no mixed play.")
        chooser = (player + offer.seat) % self.claims.game.players
        if offer.chances is not None or chooser not in self._fixed.by_player:
            return None
        seen = events_seen(self.rerun.events, self.rerun.decisions, offer.seat, offer.seeing)
        return self._fixed.ask(chooser, position_of(place), offer.options, seen, offer.seeing)

    def _as_fractions(self, chances: tuple[Number, ...]) -> list[fmpq]:
        if id(chances) not in self._fractions:
            self._fractions[id(chances)] = chances, [*map(rational, chances)]
        return self._fractions[id(chances)][1]


def nodes_of(tree: Fork | Way) -> Iterator[Fork | Way]:
    """Every fork and way of a step."""
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Fork):
            pending += node.branches


def as_played(tree: Fork | Way, chance: fmpq = SURELY) -> Iterator[tuple[fmpq, Way]]:
    """The ways that the solution's play takes through a step or a part of one, with their chances times `chance`."""
    pending = [(chance, tree)]
    while pending:
        chance, node = pending.pop()
        if isinstance(node, Way):
            yield chance, node
        elif node.chances is None:
            pending.append((chance, node.branches[node.played]))
        else:
            pending += node.reached(chance)
