"""The mean number of visits to each state of a chain that ends, in floats."""

import numpy as np

from zermelo.solvers.average.iteration import Solve, float_solver
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.support.kernel import Array
from zermelo.support.tuning import Context

_MOST_STEPS = 3_000


class Chain:
    """From `source` to `target` with `chance`. Play starts at state 0."""

    def __init__(self, size: int, source: Array, target: Array, chance: Array, context: Context) -> None:
        self.size, self.source, self.target, self.chance, self.context = size, source, target, chance, context
        self._factors: Solve | None = None
        self._start = (np.arange(size) == 0).astype(np.float64)

    def visits(self, tolerance: float) -> Array:
        """The visits, with no proof."""
        return self._solve(self._start, tolerance)

    def bounded_visits(self) -> tuple[Array, Array]:
        """The visits and their errors: x is within w of the truth if `w >= |residual of x| + inflow(w)`."""
        middle = self.visits(1e-17)
        roundings = (np.bincount(self.target, minlength=self.size) + 10) * 2.0**-52
        residual = abs(self._start + self._inflow(middle) - middle) + roundings * (2 * abs(middle) + self._start)
        floor = residual.mean() * 1e-3
        radius = self._solve(2 * (residual + floor), floor / 4)
        if not (radius * (1 - roundings) >= residual + self._inflow(radius) * (1 + roundings)).all():
            raise Unproven
        return middle, radius

    def _inflow(self, amounts: Array) -> Array:
        return np.bincount(self.target, self.chance * amounts[self.source], self.size)

    def _solve(self, constants: Array, tolerance: float) -> Array:
        if self._factors is None and self.size > self.context.tuning.factorised_visit_states:
            from scipy.sparse import csr_array

            matrix = csr_array((self.chance, (self.target, self.source)), (self.size, self.size))
            total, moving = constants.copy(), constants
            for _ in range(_MOST_STEPS):
                moving = matrix @ moving
                total += moving
                if moving.max() < tolerance:
                    return total
        self._factors = self._factors or float_solver(self.size, self.target, self.source, self.chance, self.context)
        return self._factors(constants)
