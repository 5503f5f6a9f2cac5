"""Each seat's chance of winning under the solved play, and how often the winner comes from behind.

A seat's *share* is its chance of winning, plus an equal part of the plays that nobody wins. For a lone player it is the
chance of winning, plus half that of a draw.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from zermelo.algebra.budget import OverBudget
from zermelo.algebra.numbers import Number
from zermelo.errors import Unsupported
from zermelo.graph.effects import Effect, Label
from zermelo.graph.network import Network
from zermelo.solution.distributions.played import SINK, START, PlayedChain, played_chain
from zermelo.solution.events.solving import ROOM, as_game_of_chance, require_settled, within_budget
from zermelo.solution.events.walk import walked_chain
from zermelo.solution.graphs.expectations import Expectations, is_narrow, present
from zermelo.solution.graphs.navigation import BaseView
from zermelo.solution.graphs.view import View
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.methods import floats_first
from zermelo.solvers.quantities import Quantity
from zermelo.solvers.solved import Moment, Solved
from zermelo.support.kernel import Array


def fair_share(players: int) -> Fraction:
    """What each seat has in a fair game. A lone player plays against chance."""
    return Fraction(1, max(2, players))


def wins_and_shares(view: BaseView) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """Each seat's chance of winning, and each seat's share."""
    require_settled(view, lambda: ROOM)
    chain, seats = played_chain(view.expectations, needs_seat=True), range(view.game.players)
    game, offset = _as_game(view, chain, chain.network, _labels(chain, len(seats))), _offset(len(seats))
    with within_budget():
        wins = tuple(game.expected(_win(seat), None) for seat in seats)
        return wins, tuple(game.expected(_lead(seat), None) + offset for seat in seats)


def comebacks(view: BaseView, levels: tuple[Fraction, ...]) -> dict[Fraction, Any]:
    """For each level, the part of the games with a winner in which that seat's share was under it as some step began.

    A level is left out if floats cannot tell which shares are under it.
    """
    chain = played_chain(view.expectations, needs_seat=True) if isinstance(view, View) else walked_chain(view)
    seats, labels = range(view.game.players), _labels(chain, view.game.players)
    solved = _as_game(view, chain, chain.network, labels).solved
    if not any(
        effect.count(str(_win(seat).name))
        for seat in seats
        for _, effect in map(labels.__getitem__, np.unique(chain.label))
    ):
        raise Unsupported("Nobody ever wins.")
    starts, found = [each.state for each in chain.step_starts()], {}

    def wins(games: list[Solved], precise: bool) -> Any:
        return sum(game.under_play(Moment(_win(seat)), START, 0, precise) for seat, game in enumerate(games))

    def from_behind(masks: list[Array]) -> Callable[[bool], Any]:
        """The plays that come to a state in a seat's mask are cut off there, and what that seat still wins is left."""
        targets = [np.where(mask[chain.network.target], SINK, chain.network.target) for mask in masks]
        networks = [Network(chain.network.first, target.astype(np.int32)) for target in targets]
        games = [_as_game(view, chain, network, labels).solved for network in networks]
        return lambda precise: 1 - wins(games, precise) / wins([solved] * len(seats), precise)

    with within_budget():
        leads = [[solved.under_play(Moment(_lead(seat)), state, 0, False) for state in starts] for seat in seats]
        require_settled(view, lambda: ROOM * float(arb(wins([solved] * len(seats), False)).lower()))
        for level in levels:
            lead = level - _offset(len(seats))
            sure, doubted = zip(*[_under(solved, seat, starts, leads[seat], lead) for seat in seats], strict=True)
            if not any(mask.any() for mask in doubted):
                found[level] = _presented(solved, from_behind(list(sure)))
                continue
            least, most = from_behind(list(sure)), from_behind([a | b for a, b in zip(sure, doubted, strict=True)])
            if is_narrow(ball := arb(least(False)).union(arb(most(False)))):
                found[level] = min(1.0, max(0.0, float(ball.mid())))
    return found


def _win(seat: int) -> Quantity:
    return Quantity(f"win {seat}")


def _lead(seat: int) -> Quantity:
    """A seat's share less `_offset`, so that a play which nobody wins adds nothing, even if it never ends."""
    return Quantity(f"lead {seat}")


def _offset(players: int) -> Number:
    return 0 if players == 1 else fair_share(players)


def _labels(chain: PlayedChain, players: int) -> list[Label]:
    def counted(effect: Effect, viewer: int) -> Effect:
        wins = [int(effect.results[(viewer + seat) % players] == "win") for seat in range(players)]
        leads = [effect.payoff(0)] if players == 1 else [win - fair_share(players) * any(wins) for win in wins]
        names = [str(of(seat).name) for of in (_win, _lead) for seat in range(players)]
        return Effect(counts=tuple(zip(names, [*wins, *leads], strict=True)), ends=True)

    return [
        Label(weight, counted(effect, seat) if effect.results else Effect())
        for weight, effect, seat in chain.transitions
    ]


def _as_game(view: BaseView, chain: PlayedChain, network: Network, labels: list[Label]) -> Expectations:
    return as_game_of_chance(view, network, chain.label, labels)


def _under(solved: Solved, seat: int, states: list[int], leads: list[Any], level: Number) -> tuple[Array, Array]:
    """Masks of the states at which a seat's lead is under a level, and of those at which that cannot be told."""
    sure, doubted = np.zeros((2, solved.graph.network.nodes), np.bool_)
    edge, can_afford = solved.arithmetic.lift(level), True
    for state, lead in zip(states, leads, strict=True):
        if can_afford and not (lead < edge or lead >= edge):
            try:
                lead = solved.under_play(Moment(_lead(seat)), state, 0, True)
            except OverBudget:
                can_afford = False
        sure[state], doubted[state] = lead < edge, not (lead < edge or lead >= edge)
    return sure, doubted


def _presented(solved: Solved, compute: Callable[[bool], Any]) -> Any:
    def in_floats() -> float:
        if not is_narrow(ball := arb(compute(False))):
            raise Unproven
        return min(1.0, max(0.0, float(ball.mid())))

    return floats_first(solved, in_floats, lambda _: present(solved, solved.arithmetic.lower(compute(True))))
