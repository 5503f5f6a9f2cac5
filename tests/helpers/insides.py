"""Choose the path of a solve through its tuning, and look into the result."""

from dataclasses import replace

from zermelo.solution.queries import facts_of
from zermelo.solution.solve import solve_from
from zermelo.studies.settings import request_for
from zermelo.support.tuning import Tuning

NO_EXACT_WORK = Tuning(exact_work=0, rescue_work=0)


def tuned(game, tuning, **options):
    """`solve`, with other sizes at which one method gives way to the next."""
    return solve_from(replace(request_for(game, options), tuning=tuning), [game.start])[0]


def methods_of(solution):
    return {method.name for method in facts_of(solution).methods}


def view_of(solution):
    """The view onto the solved graph, for a test that damages it."""
    return solution._backend.whole()
