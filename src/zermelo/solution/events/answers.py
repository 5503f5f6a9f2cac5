"""The chance of an event, and means and distributions given one.

The solved play is a chain of chance. Joined to what the event remembers, it is a game for one player that is won where
the event holds, and the ordinary solvers answer for that game. So the play keeps its ties and its mixes, and the answer
is of the solution's own kind: exact, a formula, or within the bound.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from zermelo.errors import TooLarge, Unsupported
from zermelo.graph.effects import PAYS, Effect, Label
from zermelo.solution.backend import Backend, Facts
from zermelo.solution.distributions.chain import Chain
from zermelo.solution.distributions.distribution import Subject
from zermelo.solution.distributions.played import SINK, START, played_chain
from zermelo.solution.drawn_totals import check_has_distribution
from zermelo.solution.events.language import Events, impossible
from zermelo.solution.events.memory import Watcher
from zermelo.solution.events.product import Product, TooManyStates, Totals, product_of
from zermelo.solution.events.solving import ROOM, as_game_of_chance, require_settled, within_budget
from zermelo.solution.events.walk import chain_with_positions
from zermelo.solution.graphs.expectations import NEGLIGIBLE, Expectations
from zermelo.solution.graphs.navigation import BaseView
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.quantities import Quantity
from zermelo.solvers.solved import Moment
from zermelo.support.progress import reporting

_TOTAL = Quantity("total")  # the product's one total
_REACHES = (16, 64, 256, 1_024, 4_096)  # how many strides a wandering counter is followed for, at each try


class EventAnswers:
    """The questions about events, for one point in play."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._facts = backend, backend.facts()

    def facts(self) -> Facts:
        return self._facts

    def chance(self, event: str, given: str | None) -> Any:
        events = self._events(*([event] if given is None else [given, event]))
        if given is None and event in PAYS:
            return self._backend.chance(event)
        if (truths := self._in_only_play(events, given)) is not None:
            return Fraction(truths[-1]) if self._facts.exact else float(truths[-1])
        return self._backend.ask_of_play(lambda view: _chance(view, events))

    def mean(self, quantity: Quantity, given: str) -> Any:
        if self._in_only_play(events := self._events(given), given):
            return self._backend.mean(quantity, None)
        return self._backend.ask_of_play(lambda view: _moment(view, events, quantity, is_variance=False))

    def variance(self, quantity: Quantity, given: str) -> Any:
        if self._in_only_play(events := self._events(given), given):
            return self._backend.variance(quantity, None)
        return self._backend.ask_of_play(lambda view: _moment(view, events, quantity, is_variance=True))

    def narrowed(self, subject: Subject) -> Subject:
        """The subject of a distribution, with the chain of the plays in which its event holds."""
        assert subject.given is not None
        if self._in_only_play(events := self._events(subject.given), subject.given):
            return subject._replace(given=None)
        return subject._replace(chain=lambda view: _kept(view, events, list(map(Quantity, subject.names))).kept())

    def _events(self, *texts: str) -> Events:
        facts = self._facts
        events = Events(texts, facts.game, facts.known_tallies, facts.has_payoffs)
        for name in events.totals:
            check_has_distribution(facts, name)
        return events

    def _in_only_play(self, events: Events, given: str | None) -> list[bool] | None:
        """Whether each event holds, in a game that has no graph and one play, of which `given` must hold."""
        if (play := self._backend.only_play()) is None:
            return None
        result = "win" if self._backend.chance("win") else "lose"
        truths = events.of_one_play(result, {"steps": len(play) - 1, "payoff": PAYS[result]}.__getitem__, play)
        if given is not None and not truths[0]:
            raise impossible(given)
        return truths


def _chance(view: BaseView, events: Events) -> Any:
    is_pair = len(events.texts) == 2
    with within_budget():
        product = _product(view, events, (), may_stray=not view.expectations.solved.exact)
        if is_pair:
            _check_possible(product.chain, events)
        game = _as_game(view, product)
        answer = game.expected(_TOTAL, "win") if is_pair else game.chance("win")
        require_settled(view, lambda: ROOM * (_least_chance(game) if is_pair else 1))
    return min(1.0, max(0.0, answer)) if isinstance(answer, float) else answer


def _moment(view: BaseView, events: Events, quantity: Quantity, is_variance: bool) -> Any:
    with within_budget():
        chain = _kept(view, events, [quantity])
        fates = {chain.kinds[index].fate for index in np.unique(chain.kind).tolist()}
        if infinities := {fate[0] for fate in fates if fate and fate[0]}:
            if len(infinities) > 1:
                raise Unsupported(f"{quantity.name!r} can be infinite in both directions, so it has no mean.")
            return math.inf if is_variance else infinities.pop()
        game = _as_game(view, Product(chain, np.zeros(chain.network.edges, np.bool_)))
        return (game.variance if is_variance else game.expected)(_TOTAL, "win")


def _kept(view: BaseView, events: Events, quantities: Sequence[Quantity]) -> Chain:
    """The chain of some totals, in which only the plays of the event have a fate."""
    product = _product(view, events, quantities, may_stray=False)
    _check_possible(product.chain, events)
    require_settled(view, lambda: NEGLIGIBLE * _least_chance(_as_game(view, product)))
    return product.chain


def _product(view: BaseView, events: Events, quantities: Sequence[Quantity], may_stray: bool) -> Product:
    """If it `may_stray`, plays may be cut off, so long as their chance is proven to fit in the bound."""
    ahead, request, players = view.expectations, view.request, view.game.players
    if events.evers and view.game._alike.fields:
        view.game._alike.check_real("ever(...)")
    played = chain_with_positions(view) if events.evers else played_chain(ahead, needs_seat=True)
    totals = Totals(quantities, players, ahead.solved.goal.base)
    watcher = Watcher(events, played, view.player, players, totals.base)
    wandering = [counter for counter, track in zip(events.counters, watcher.tracks, strict=True) if track.may_wander]
    limit = request.tuning.wandering_event_states if wandering else request.tuning.event_states
    limit = max(limit, request.max_positions or 0)
    for reach in _REACHES:
        try:
            with reporting(request.progress) as report:
                product = product_of(played, watcher, totals, reach, limit, report)
        except TooManyStates:
            break
        if not product.strayed.any() or (may_stray and _strays_little(_as_game(view, product), len(events.texts) > 1)):
            return product
    if not wandering:
        raise TooLarge(
            f"Following this event through the play takes more than {limit:,} states. Compare fewer totals, try "
            "smaller settings, or raise the limit with max_positions= (--max-positions)."
        )
    names = ", ".join(dict.fromkeys(name for counter in wandering for name, _ in counter.weights))
    floats = ", or solve with exact=False (--bounded) for a chance within 1e-9" * (
        ahead.solved.exact and not quantities
    )
    raise Unsupported(
        f"Play can go round and round while {names} keep{'s' * (',' not in names)} changing, and no total decides "
        f'this event for good. Limit the plays, as in "steps <= 50 and ..."{floats}.'
    )


def _as_game(view: BaseView, product: Product) -> Expectations:
    """The product as a game that is won in the plays that are kept, and drawn in those that have strayed."""
    (network, kind, kinds), strayed = product
    codes, label = np.unique(kind.astype(np.int64) * 3 + (network.target == SINK) + strayed, return_inverse=True)

    def label_of(index: int, ending: int) -> Label:
        weight, amounts, fate = kinds[index]
        results = () if not ending else ("draw" if ending == 2 else "lose" if fate is None else "win",)
        counts = ((str(_TOTAL.name), amounts[0]),) if amounts else ()
        return Label(weight, Effect(results=results, counts=counts, ends=bool(ending)))

    return as_game_of_chance(view, network, label, [label_of(*divmod(code, 3)) for code in codes.tolist()])


def _ball(game: Expectations, result: str) -> arb:
    """A ball around the chance of a result in a bounded game, however small that chance is."""
    try:
        return arb(game.solved.finely(Moment(Quantity(result)), START, 0, False))
    except Unproven:
        return arb(game.chance(result), ERROR_BOUND)


def _least_chance(game: Expectations) -> float:
    return float(_ball(game, "win").lower())


def _strays_little(game: Expectations, is_conditional: bool) -> bool:
    return float(_ball(game, "draw").upper()) <= ROOM * (_least_chance(game) if is_conditional else 1)


def _check_possible(chain: Chain, events: Events) -> None:
    if all(chain.kinds[index].fate is None for index in np.unique(chain.kind).tolist()):
        raise impossible(events.texts[0])
