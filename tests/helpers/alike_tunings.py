"""Solve with the counting of labels forced on, wherever it is sound, or off."""

from dataclasses import replace

from zermelo.solution.queries import facts_of
from zermelo.support.tuning import Tuning

ALWAYS = Tuning(alike_in_rules=(0, 0), alike_in_simulations=(0, 0))
WITH_OTHER_TIES = replace(ALWAYS, alike_with_other_ties=0)
NEVER = Tuning(alike_events_tried=0)


def is_counted(solution):
    return facts_of(solution).game._alike.listed is not None


def payoffs(solution):
    return {total: chance for total, chance in solution.distribution("payoff").items() if chance}
