"""Say where the time went in solving a game with secrets."""

from zermelo.explore.explain import explanation
from zermelo.graph.graph import Effort
from zermelo.rules.text import counted
from zermelo.rules.titles import has_positions
from zermelo.solution.graphs.explanation import Explanation
from zermelo.solution.mixed.solved import SolvedGame


def explanation_of(solved: SolvedGame) -> Explanation:
    """The size of the game, the time that it took, and what takes the most values."""
    explored, steps = solved.explored, solved.explored.steps
    sizes = f"{counted(len(steps.states), 'position')} and {counted(steps.ways, 'way')} through their steps"
    if not has_positions(solved.game):
        sizes = f"{counted(steps.ways, 'way')} through the game"
    elif explored.tables is None:
        sizes += f", with {counted(len(explored.beliefs), 'belief')} about the position that all players share"
    return Explanation(
        "\n".join(
            [
                f"{solved.game.name}: {sizes}.",
                f"Exploring and solving took {solved.seconds:.2f} s, {'exactly' if solved.exact else 'in floats'}. "
                "Rules with secrets run as plain Python, and their ways are not merged.",
                *explanation(Effort(), steps.states, steps.limits.values_of),
            ]
        )
    )
