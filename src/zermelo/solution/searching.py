"""When a game is searched for a proof, and not listed: because the caller insists, or a listing looks much slower."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from zermelo.errors import RulesError, Unsupported
from zermelo.explore.search import Search
from zermelo.model.obstacles import CannotSearch
from zermelo.rules.game import Position
from zermelo.rules.impartial import Impartial
from zermelo.solution import plan
from zermelo.solution.backend import Backend
from zermelo.solution.graph_backend import GraphBackend, try_one_graph
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.graphs.view import View
from zermelo.solution.request import Request
from zermelo.solvers.quantities import OWN_PAYOFF

if TYPE_CHECKING:
    from zermelo.explore.estimate import Size

BackendFor = Callable[[View], Backend]  # the backend for a view onto a listing

_CERTAIN_VERBS = {"choose", "score", "count", "say", "again", "pass_turn", "win", "lose", "draw", "end"}


def solve_by_search(
    request: Request, starts: list[Position], backend_for: BackendFor = GraphBackend
) -> Sequence[Backend]:
    """The solution from each of several positions, by a search that the caller has insisted on."""
    game = request.game
    try:
        if request.objective != OWN_PAYOFF:
            raise CannotSearch(f"it is played for {request.objective.name!r}, and not for each player's own payoff")
        return _searched(SolvedGraphs(request), starts, backend_for, merges=False, size=None)
    except CannotSearch as obstacle:
        raise Unsupported(
            f"{game.source}: {game.name} cannot be searched: {obstacle}. Leave out search=True (--search)."
        ) from None


def listed_or_searched(
    graphs: SolvedGraphs, starts: list[Position], backend_for: BackendFor
) -> Sequence[Backend] | plan.Met:
    """The solution from each of several positions: from `graphs`, unless a search takes over from their listing."""
    rival = _Rival(graphs, starts, backend_for)
    graphs.explorer.rival = rival if graphs.request.search is None and len(starts) == 1 else None
    try:
        views = try_one_graph(graphs, starts)
    finally:
        graphs.explorer.rival = None
    return rival.found or (views if isinstance(views, frozenset) else list(map(backend_for, views)))


class _Rival:
    """Searches the game if that promises to be much quicker: judged once a listing has grown, or turns out slow."""

    def __init__(self, graphs: SolvedGraphs, starts: list[Position], backend_for: BackendFor) -> None:
        self._graphs, self._starts, self._backend_for = graphs, starts, backend_for
        self.found: Sequence[Backend] = ()
        self._seen: tuple[Search, bool] | None = None

    def __call__(self, listing: Search) -> bool:
        request, tuning = self._graphs.request, self._graphs.request.tuning
        compiled = getattr(listing, "listing", None)
        is_quick = compiled is not None and not compiled.asks_often
        merges = listing.model.game is not self._graphs.game
        slowness = tuning.plain_slowness if not is_quick else tuning.point_slowness if merges else 1
        is_early = compiled and is_quick and compiled.edges < tuning.search_look_edges / slowness
        if is_early or (listing, is_quick) == self._seen:
            return False
        self._seen = listing, is_quick
        if (compiled and compiled.branching & 1) or not _may_be_searched(request):
            return False
        least = (tuning.searched_solo_edges if request.game.players == 1 else tuning.searched_edges) / slowness
        size = listing.size()
        if not (guess := size or listing.rough_size()) or guess.edges < least * (1 if size else tuning.rough_excess):
            return False
        try:
            self.found = _searched(self._graphs, self._starts, self._backend_for, merges, size)
        except CannotSearch:
            return False
        except RulesError:
            if not merges:
                raise
        return bool(self.found)


def _may_be_searched(request: Request) -> bool:
    """Whether a search takes the request, and the rules' source has nothing that it could pass by unawares.

    Chance anywhere changes the tie rule, and payoffs with no constant sum anywhere change what is best.
    """
    from zermelo.model.reading.verb_calls import verb_calls

    if request.objective != OWN_PAYOFF or not plan.declared_in(request) <= plan.IMPARTIAL_SEARCH.takes:
        return False
    calls, is_alone = verb_calls(request.game), request.game.players == 1
    return (bool(calls) or isinstance(request.game, Impartial)) and all(
        call.verb in _CERTAIN_VERBS
        and not {"seeing", None} & {*call.keywords}
        and (call.verb not in ("score", "end") or (not is_alone and call.arguments <= 1))
        for call in calls
    )


def _searched(
    graphs: SolvedGraphs, starts: list[Position], backend_for: BackendFor, merges: bool, size: Size | None
) -> Sequence[Backend]:
    from zermelo.solution.searched.backend import searched_from
    from zermelo.solution.searched.searcher import Searcher

    searcher = Searcher(graphs.request, graphs.models, graphs.inputs, merges, size)
    return searched_from(searcher, starts, backend_for)
