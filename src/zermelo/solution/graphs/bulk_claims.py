"""A solution's moves and numbers for the checker, read straight from the graph instead of through a view of each."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from flint import fmpq

from zermelo.graph.effects import PAYS
from zermelo.graph.keys import is_reordered
from zermelo.rules.game import Position
from zermelo.solution.graphs.view import View
from zermelo.solvers.bounded.values import BoundedValues
from zermelo.solvers.exact.layered import LayeredValues
from zermelo.solvers.exact.values import ExactValues
from zermelo.solvers.problem import Values
from zermelo.solvers.quantities import PAYOFF, Quantity
from zermelo.solvers.retrograde import GradedValues
from zermelo.solvers.solved import Moment, Nothing
from zermelo.support.kernel import Array
from zermelo.verify import Claims, Replay
from zermelo.verify.bulk import UNIT_BITS, Column, in_units
from zermelo.verify.flat import Fractions, numbers
from zermelo.verify.replay import rational

_COMPARED = 20


class NotInBulk(Exception):
    """Only views can say what the solution claims."""


class BulkClaims:
    """`claims` are those of the views, with which a sample of each column is compared."""

    def __init__(self, view: View, claims: Claims, view_at: Callable[[Position, int], View]) -> None:
        self.view, self.solved, self.graph, self.claims = view, view.solved, view.solved.graph, claims
        self._view_at, self._column = view_at, cache(self._read)
        self._roots: dict[Any, tuple[Any, int]] = {}
        self._is_direct = self.graph.points is None and not view.graphs.uses_symmetry and view.graphs.opened is None
        if self._is_direct:
            self._roots = {
                key: (key, root) for key, root in zip(self.graph.keys, self.graph.root.tolist(), strict=True)
            }
        network = self.graph.network
        self._first, self._target, self._choice = network.first.data, network.target.data, self.solved.play.choice.data

    def move(self, position: Position, player: int, path: tuple[int, ...]) -> int:
        """What is played, if the step has no secrets."""
        held, node = self._roots.get(position, (None, 0))
        if held is None or is_reordered(held, position):  # also where keys hold the player, for fixed strategies
            return self.claims.move(position, player, path)
        try:
            for way in path:
                node = self._target[self._first[node] + way]
        except IndexError:
            raise NotInBulk from None
        return self._choice[node] - self._first[node]

    def place(self, replay: Replay) -> None:
        """Find each state's node, and the graph's seat for its seat 0."""
        self._states, tracks = replay.states, self.graph.tracks_players
        places = []
        for position, player in replay.states:
            _, node = self._roots.get((*position, player) if tracks else position, (None, 0))
            if not node:
                if (view := self._view_at(position, player)).solved is not self.solved:
                    raise NotInBulk
                node = view.node
            places.append((node, player if tracks else 0))
        self._nodes, self._seats = np.array(places).T

    def column(self, seat: int, name: str | None) -> Column | Fractions:
        """One of the totals for a seat, or with None the objective's value."""
        graph, objective = self.graph, self.solved.goal.objective.name
        if name in ("win", "lose") and graph.players == 2 and "draw" not in graph.results:
            found = self._column(seat if name == "win" else 1 - seat, "payoff", False)
        elif name == "endless" or (name in PAYS and name not in graph.results):
            zeros = np.zeros(len(self._nodes), object)
            found = Fractions(zeros, zeros + 1) if self.solved.exact else Column(zeros, zeros, zeros)
        else:
            found = self._column(seat, name or objective, name is None and not self.solved.exact)
        slack = rational(self.claims.error_bound / 1000)
        for row in range(0, len(self._states), 1 + len(self._states) // _COMPARED):
            place = *self._states[row], seat
            told = rational((self.claims.figure(*place, name) if name else self.claims.value(*place)).reported)
            read = fmpq(found[0][row], found.below[row] if isinstance(found, Fractions) else 1 << UNIT_BITS)
            if type(told) is float or abs(told - read) > slack * max(1, abs(told)):
                raise NotInBulk
        return found

    def _read(self, seat: int, name: str, is_best: bool) -> Column | Fractions:
        solved, moment = self.solved, Moment(Quantity(name))
        base = solved.arithmetic.lift(solved.goal.base if moment.quantity == PAYOFF else 0)
        column = np.empty((2 if solved.exact else 3, len(self._nodes)), object)
        for own in set(self._seats.tolist()):
            rows, viewer = np.flatnonzero(self._seats == own), (own + seat) % self.graph.players
            read = self._exactly if solved.exact else partial(self._in_floats, is_best=is_best)
            for array, part in zip(column, read(moment, self._nodes[rows], viewer, base), strict=True):
                array[rows] = part
        return Fractions(*column) if solved.exact else Column(*column)

    def _exactly(self, moment: Moment, nodes: Array, seat: int, base: fmpq) -> list[Array]:
        values, own, is_negated = self.solved.source_of(moment, seat)
        above, below = _fractions(values, own, nodes)
        above = -above if is_negated else above
        return [above * int(base.q) + below * int(base.p), below * int(base.q)] if base else [above, below]

    def _in_floats(self, moment: Moment, nodes: Array, seat: int, base: fmpq, is_best: bool) -> list[Array]:
        """The ranges are those under the play or, if it `is_best`, those that nothing can beat."""
        solved = self.solved
        told = _balls(*solved.source_of(moment, seat), nodes)
        middle, radius = told if is_best else _balls(*solved.chain_for(moment, seat, False), False, nodes)
        middle, radius = _units(middle), _units(radius)
        low, high = middle - radius + in_units(base, -1), middle + radius + in_units(base, 1)
        return [_units(told[0] + float(base)), low, high]


def _fractions(values: Values, seat: int, nodes: Array) -> tuple[Array, Array]:
    """The numerator and the denominator at each node."""
    if isinstance(values, Nothing):
        return np.zeros(len(nodes), object), np.ones(len(nodes), object)
    if isinstance(values, LayeredValues):
        return values.fractions(nodes, seat)
    if isinstance(values, ExactValues):
        means = values.at_each(nodes.tolist(), seat)
    else:
        means = [values.at(node, seat) for node in nodes.tolist()]
    if set(map(type, means)) != {fmpq}:
        raise NotInBulk
    return numbers([*map(fmpq.numer, means)]), numbers([*map(fmpq.denom, means)])


def _balls(values: Values, seat: int, is_negated: bool, nodes: Array) -> tuple[Array, Array]:
    """The middle and the radius at each node."""
    if isinstance(values, Nothing):
        return np.zeros(len(nodes)), np.zeros(len(nodes))
    if isinstance(values, GradedValues):  # which floats hold exactly
        middle = np.array([float(values.at(node, seat)) for node in nodes.tolist()])
        return -middle if is_negated else middle, np.zeros(len(nodes))
    if not isinstance(values, BoundedValues):
        raise NotInBulk
    states, sign = values.arena.state(nodes, seat)
    middle, radius = (-sign if is_negated else sign) * values.middle[states], values.radius[states]
    if not (np.isfinite(middle) & np.isfinite(radius)).all():
        raise NotInBulk
    return middle, radius


def _units(floats: Array) -> Array:
    fraction, exponent = np.frexp(floats)
    return np.ldexp(fraction, 53).astype(np.int64).astype(object) << (exponent + UNIT_BITS - 53).astype(object)
