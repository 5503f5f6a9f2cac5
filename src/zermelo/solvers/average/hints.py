"""Say so when an infinite total hides the question that the rules were meant to ask."""

from zermelo.graph.graph import END
from zermelo.solvers.solved import Solved
from zermelo.support.notes import remark


def remark_on_infinite_total(solved: Solved) -> None:
    """Note a start from which every plan worth comparing has the same infinite total."""
    graph, infinite = solved.graph, solved.play.infinite
    if infinite is None or not graph.deciders or not (value := infinite[graph.root[0]]):
        return
    mean = "play for the best mean a step with average=True (--average)"
    if not (graph.network.target == END).any():
        plans = "every plan that gains for ever ties" if value > 0 else "every plan ties"
        remark(mean, lambda: f"The total is infinite, so {plans}, and the one shown may be poor. Instead, {mean}.")
    elif value > 0:
        remark(
            mean,
            lambda: (
                "The total is infinite, so every plan that gains for ever ties, and the one shown may be poor. "
                f"Limit the rounds, or take out the endings and {mean}."
            ),
        )
