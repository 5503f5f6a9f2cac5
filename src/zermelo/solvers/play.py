"""What a solver hands back."""

from collections.abc import Callable
from dataclasses import dataclass

from zermelo.solvers.problem import Values
from zermelo.support.kernel import Array


@dataclass(eq=False, repr=False)
class Play:
    """One strategy for every player. All other answers are expectations under it."""

    choice: Array  # each decision's edge
    best: Array  # a mask of the best edges; where floats chose, of those not provably worse
    values: Values | None = None  # of the problem that was solved, if that yields them
    infinite: Array | None = None  # for each node, the value where it is infinite and else 0
    is_certain: bool = True  # whether `choice` is exactly best, and not only to within the bound
    is_sharp: bool = False  # if not, whether it is best to within a relative bound, however small the values
    ties_matter: Callable[[int], bool] | None = None  # in a general game, whether ties change payoffs from a node on
    may_not_be_unique: bool = False  # a stationary equilibrium of a general game with cycles
