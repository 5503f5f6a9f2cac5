"""A limit on exact work that is counted, so that it never depends on the clock."""

import math

from zermelo.support.tuning import Context


class OverBudget(Exception):
    """Exact work has passed its limit."""


class Budget:
    """The work that is left."""

    def __init__(self, context: Context, work: float = math.inf) -> None:
        self.context, self.left = context, work

    @property
    def is_counted(self) -> bool:
        """If not, the cost of work need not be worked out."""
        return self.left < math.inf

    def spend(self, work: float) -> None:
        """Count work, done or about to be done."""
        self.left -= work
        if self.left < 0:
            raise OverBudget


def cost_of_arithmetic(bits: int) -> float:
    """The work of one multiplication and addition of reduced fractions of this size."""
    return 2 + bits / 300 + (bits / 2_500) ** 1.6
