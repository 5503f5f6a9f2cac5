"""One answer for every position of a graph at once, read straight from a solver's arrays.

A cell is None where that cannot be done, and the view from that position must be asked.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.solution.graphs.expectations import present
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.bounded.values import BoundedValues
from zermelo.solvers.quantities import OWN_PAYOFF, PAYOFF, STEPS, Quantity
from zermelo.solvers.retrograde import GradedValues
from zermelo.solvers.solved import Moment, Solved
from zermelo.support.kernel import Array

_PAYOFF = Moment(PAYOFF)


class Columns:
    """Answers at each position, or else at some `nodes`. `seats` has the seat in the graph that each answer is for."""

    def __init__(self, solved: Solved, seats: Array, nodes: Array | None = None) -> None:
        self.solved, self.graph, self.seats = solved, solved.graph, seats
        self.nodes = self.graph.root if nodes is None else nodes

    def value(self) -> list[Any]:
        """The value of the objective at each position."""
        solved, goal, values = self.solved, self.solved.goal, self.solved.play.values
        if isinstance(values, GradedValues) and solved.arithmetic is RATIONALS:
            grades = values.grade[self.nodes] * (1 - 2 * self.seats)
            payoffs = [present(solved, RATIONALS.lower(each) + goal.base) for each in values.payoffs]
            return np.array(payoffs, object)[grades].tolist()
        if solved.exact and type(solved) is Solved and solved.arithmetic is RATIONALS:  # and not long-run means
            return list(map(self._exactly, self.nodes.tolist(), self.seats.tolist()))
        if not isinstance(values, BoundedValues):
            return self._under_play(PAYOFF) if goal.is_general and not solved.exact else self._unknown()
        if goal.objective == OWN_PAYOFF:
            return self._best(values, 1 - 2 * self.seats).tolist()
        return self._best(values, -1 if goal.objective.minimize else 1).tolist()

    def chance(self, result: str) -> list[Any]:
        """The chance of a result."""
        graph, values = self.graph, self.solved.play.values
        if self.solved.exact:
            return self._unknown()
        if result not in graph.results:
            return [0.0] * len(self.seats)
        decisive = not graph.can_stall and "draw" not in graph.results
        if decisive and self.solved.goal.is_opposed and isinstance(values, BoundedValues):
            cells = self._best(values, (1 - 2 * self.seats) * (1 if result == "win" else -1)).tolist()
        else:
            cells = self._unknown() if self.solved.is_unsettled() else self._under_play(Quantity(result))
        return [cell and min(1.0, max(0.0, cell)) for cell in cells]

    def remoteness(self) -> list[Any]:
        """The steps to the end of a game without chance. They are whole, so floats tell them exactly."""
        if (
            len(self.seats) < self.solved.context.tuning.float_column_positions
            or self.solved.arithmetic is not RATIONALS
        ):
            return self._unknown()
        floats = Solved(self.solved.goal, self.solved.play, RATIONALS, False, self.solved.budget)
        return [None if cell is None else round(cell) for cell in Columns(floats, self.seats)._under_play(STEPS)]

    def _exactly(self, node: int, seat: int) -> Any:
        solved, goal = self.solved, self.solved.goal
        value = solved.mean(_PAYOFF, node, seat) if goal.objective == OWN_PAYOFF else solved.worth(node, goal.seat)
        if type(value) is float:
            return None
        return RATIONALS.lower(value + solved.base if goal.quantity == PAYOFF else value)

    def _unknown(self) -> list[Any]:
        return [None] * len(self.seats)

    def _best(self, values: BoundedValues, sign: Any) -> Array:
        root, infinite = self.nodes, self.solved.play.infinite
        cells = self._cells(self.solved.goal.quantity, sign * values.middle[root], values.radius[root])
        if infinite is not None:
            cells[infinite[root] != 0] = None
        return cells

    def _under_play(self, quantity: Quantity) -> list[Any]:
        cells = np.full(len(self.seats), None)
        for seat in np.unique(self.seats).tolist():
            rows = self.seats == seat
            with suppress(Unproven):
                values, own = self.solved.chain_for(Moment(quantity), seat, precise=False)
                if isinstance(values, BoundedValues):
                    states, _ = values.arena.state(self.nodes[rows], own)
                    cells[rows] = self._cells(quantity, values.middle[states], values.radius[states])
        return cells.tolist()

    def _cells(self, quantity: Quantity, middle: Array, radius: Array) -> Array:
        """The floats that are within the error bound, after the rounding of the base that payoffs are counted from."""
        base = float(self.solved.goal.base) if quantity == PAYOFF else 0.0
        total = middle + base
        narrow = radius + 1e-15 * (abs(middle) + abs(base)) <= 0.99 * ERROR_BOUND * np.maximum(1, abs(total))
        cells = total.astype(object)
        cells[~(narrow & np.isfinite(total))] = None
        return cells
