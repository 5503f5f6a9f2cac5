"""Equilibrium play for three or more players, or for payoffs with no constant sum.

Either exact backward induction settles every decision, or floats go first and settle each that they can prove. A close
call, which may move another player's payoff by any amount, is always left to exact arithmetic.
"""

from zermelo.algebra.arithmetic import Arithmetic
from zermelo.algebra.budget import Budget
from zermelo.graph.graph import Graph
from zermelo.solvers.equilibria.induction import Induction
from zermelo.solvers.equilibria.screening import screen
from zermelo.solvers.equilibria.tie_effects import TieEffects
from zermelo.solvers.play import Play
from zermelo.support.tuning import Method


def by_induction(graph: Graph, arithmetic: Arithmetic, budget: Budget) -> Play:
    """The equilibrium, in exact arithmetic. Raises `OverBudget` if it takes too much."""
    budget.context.methods.add(Method.INDUCTION)
    induction = Induction(graph, arithmetic, budget)
    induction.solve(range(graph.network.nodes))
    return _play(induction, True)


def screened(graph: Graph, arithmetic: Arithmetic, budget: Budget, strict: bool) -> Play:
    """The equilibrium if `strict`, and else play whose payoffs are within the bound of it. May raise `Unproven`."""
    budget.context.methods.add(Method.SCREENED)
    induction = Induction(graph, arithmetic, budget)
    return _play(induction, screen(induction, strict))


def _play(induction: Induction, is_certain: bool) -> Play:
    graph = induction.graph
    return Play(
        induction.choice.copy(),
        induction.best.copy(),
        is_certain=is_certain,
        ties_matter=TieEffects(induction),
        may_not_be_unique=induction.decides_on_cycles() and len(graph.deciders) + graph.turns > 1,
    )
