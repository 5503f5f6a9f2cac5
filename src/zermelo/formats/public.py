"""`zermelo.export`."""

from zermelo.errors import SettingError
from zermelo.formats import export as writer
from zermelo.rules.game import brief
from zermelo.solution.queries import facts_of
from zermelo.solution.solution import Solution
from zermelo.support.files import PathLike, output_path


def export(solution: Solution, path: PathLike, *, positions: bool = False) -> str:
    """Write the strategy, the graph or the game, as the extension says. Returns what the file holds.

    positions: in a table, a row for each position's value, and not for each decision.
    """
    path = output_path(path, writer.SUFFIXES)
    if not isinstance(solution, Solution):
        raise SettingError(f"export takes a solution, as in export(solve(game), path), not {brief(solution)}.")
    facts = facts_of(solution)
    writer.check_fits(facts.game, path, positions, bool(facts.fixed))
    return writer.export(solution, path, positions)
