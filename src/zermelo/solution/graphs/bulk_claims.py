"""A solution's moves and numbers for the checker, read straight from the graph instead of through a view of each."""

from collections.abc import Callable
from functools import cache
from typing import Any

from flint import fmpq

from zermelo.graph.effects import PAYS
from zermelo.graph.keys import is_reordered
from zermelo.rules.game import Position
from zermelo.solution.graphs.view import View
from zermelo.solvers.quantities import PAYOFF, Quantity
from zermelo.solvers.solved import Moment
from zermelo.verify import Claims, Replay
from zermelo.verify.bulk import Column, numbers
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
        self._places = []
        for position, player in replay.states:
            _, node = self._roots.get((*position, player) if tracks else position, (None, 0))
            if not node:
                if (view := self._view_at(position, player)).solved is not self.solved:
                    raise NotInBulk
                node = view.node
            self._places.append((node, player if tracks else 0))

    def column(self, seat: int, name: str | None) -> Column:
        """One of the totals for a seat, or with None the objective's value."""
        graph, objective = self.graph, self.solved.goal.objective.name
        if name in ("win", "lose") and graph.players == 2 and "draw" not in graph.results:
            found = self._column(seat if name == "win" else 1 - seat, "payoff", False)
        elif name == "endless" or (name in PAYS and name not in graph.results):
            found = Column(*[numbers([fmpq()] * len(self._places))] * 3)
        else:
            found = self._column(seat, name or objective, name is None and not self.solved.exact)
        slack = rational(self.claims.error_bound / 1000)
        for row in range(0, len(self._states), 1 + len(self._states) // _COMPARED):
            place = *self._states[row], seat
            told = rational((self.claims.figure(*place, name) if name else self.claims.value(*place)).reported)
            if type(told) is float or abs(told - found.reported[row]) > slack * max(1, abs(told)):
                raise NotInBulk
        return found

    def _read(self, seat: int, name: str, is_best: bool) -> Column:
        solved, players, moment = self.solved, self.graph.players, Moment(Quantity(name))
        places = [(node, (own + seat) % players) for node, own in self._places]
        base = solved.arithmetic.lift(solved.goal.base if moment.quantity == PAYOFF else 0)
        if is_best:
            reported = self._column(seat, name, False).reported
            ranges = [solved.range_of_best(node, own, False) for node, own in places]
        else:
            means = numbers([solved.mean(moment, node, own) for node, own in places])
            if float in set(map(type, means)):
                raise NotInBulk
            if solved.exact:
                return Column(*[means + base if base else means] * 3)
            offset = float(base)
            reported = numbers([fmpq(*(float(mean) + offset).as_integer_ratio()) for mean in means])
            ranges = [solved.range_under_play(moment.quantity, node, own, False) for node, own in places]
        return Column(
            reported, *(numbers(each) + base if base else numbers(each) for each in zip(*ranges, strict=True))
        )
