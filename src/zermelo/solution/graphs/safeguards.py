"""Refuse a game that has been searched, if it is not the one that its author meant."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zermelo.errors import RulesError, UnlikeTies
from zermelo.explore.rounding import check_no_drift
from zermelo.explore.secrets.leaks import check_leaks, mentions_seeing
from zermelo.explore.symmetry_check import tried_symmetry
from zermelo.graph.graph import Graph, Outline
from zermelo.model.features import Feature
from zermelo.solution.graphs.branchings import has_unlike_ties
from zermelo.solution.graphs.exploring import Explorer, Places
from zermelo.solution.request import Request

if TYPE_CHECKING:
    from zermelo.rules.game import Game
    from zermelo.solvers.solved import Solved
    from zermelo.stages.job import Stages


def check_found(request: Request, explorer: Explorer, starts: Places, found: Graph | Stages, is_first: bool) -> None:
    """Look for a secret in a field and a float that has drifted. A later search also tests `canonical=` anew."""
    game, outline = request.game, found if isinstance(found, Graph) else found.goal.outline
    if Feature.SEEING in explorer.features or (outline is not found and mentions_seeing(game)):
        check_leaks(game, request.strategies, starts, request.tuning)
    _check_floats(request, explorer, outline)
    is_merged_anew = not is_first and game.canonical is not None and not request.strategies and not explorer.merges
    if is_merged_anew and (flaw := tried_symmetry(game, [position for position, _ in starts], request.tuning).flaw):
        raise RulesError(f"{game.source}: From here on, {flaw}. Mend canonical=, or leave it out.")


def check_opened(request: Request, explorer: Explorer, outline: Outline) -> None:
    """The same for a game from a store, which an earlier release may have solved without these checks."""
    if mentions_seeing(request.game):
        check_leaks(request.game, request.strategies, [(request.game.start, 0)], request.tuning)
    _check_floats(request, explorer, outline)


def check_like_ties(game: Game, solved: Solved) -> None:
    """Refuse a solution in which the order of counted labels may decide which move is played."""
    if solved.is_staged or (solved.graph.points is None and has_unlike_ties(solved.graph, solved.play.best)):
        raise UnlikeTies(
            f"{game.source}: Labels that are alike were counted, but from here on their order decides between "
            "equally good moves. Solve the game from this position."
        )


def _check_floats(request: Request, explorer: Explorer, outline: Outline) -> None:
    if outline.points is not None and explorer.models.point_game is not None:
        check_no_drift(explorer.models.point_game, outline.points.keys, request.tuning)
    else:
        check_no_drift(request.game, outline.keys, request.tuning)
