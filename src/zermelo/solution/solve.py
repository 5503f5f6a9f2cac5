"""The way in: from a game to its solution."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from zermelo.errors import SettingError, StillGrowing, TooLarge, ZermeloError
from zermelo.model.features import Feature
from zermelo.model.reading.watching import watching
from zermelo.rules.game import Game, Position
from zermelo.rules.strategies import Strategies, with_random
from zermelo.solution import plan
from zermelo.solution.as_meant import solved_as_meant
from zermelo.solution.backend import Backend
from zermelo.solution.graph_backend import FromViews, GraphBackend, try_one_graph
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.plan import Met
from zermelo.solution.request import Request
from zermelo.solution.root import Root
from zermelo.solution.slips import slips_in
from zermelo.solution.solution import Solution
from zermelo.solvers.quantities import Objective
from zermelo.support.files import PathLike
from zermelo.support.notes import warn_of
from zermelo.support.progress import Report
from zermelo.support.stack import with_stack_room

# For each kind of solution, the module and the function that find it. Only the one that is needed is loaded.
_SOLVERS = {
    plan.GRAPH.name: ("staged_backend", "solve_pure"),
    plan.IMPARTIAL.name: ("impartial.backend", "solve_unsplit"),
    plan.SEARCH.name: ("searching", "solve_by_search"),
    plan.IMPARTIAL_SEARCH.name: ("impartial.backend", "solve_impartial_by_search"),
    plan.SUM.name: ("impartial.backend", "solve_sum"),
    plan.AVERAGE.name: ("average", "solve_for_average"),
    plan.MIXED.name: ("mixed.backend", "solve_with_secrets"),
    plan.FORMULAS.name: ("formulas.backend", "solve_with_symbols"),
    plan.FRONTIER.name: ("frontier.backend", "solve_to_frontier"),
    plan.MIXED_FORMULAS.name: ("mixed.formulas", "solve_mixed_with_symbols"),
}


def solve(
    game: Game,
    *,
    exact: bool | None = None,
    strategies: Strategies | None = None,
    maximize: str | None = None,
    minimize: str | None = None,
    average: bool = False,
    compile: bool | None = None,
    max_positions: int | None = None,
    progress: bool | Report | None = None,
    threads: int | None = None,
    store: PathLike | None = None,
    executor: Any = None,
    search: bool | None = None,
) -> Solution:
    """Find best play, and return the view from the start.

    exact: True for fractions, False for floats with a proven bound, None for fractions within a budget of work.
    strategies: for each player whose play is fixed, a function of a decision or "random"; the others respond best.
    maximize, minimize: "payoff", "win", "lose" or a tally, where one player is free to decide.
    average: in a game that never ends, play for the best long-run mean a step. Values and means are then per step.
    compile: True insists on compiling the rules, False forbids it, None compiles once the game turns out large.
    max_positions: refuse a game with more; by default, as many as the memory holds.
    progress: whether to show progress on standard error (by default, on a terminal), or a function to hand it to.
    threads: how many share a large game; by default, one for each core. No answer depends on it.
    store: a folder that keeps the solution. What it holds already is opened, and not solved again.
    executor: a Dask client or another executor, whose workers share a large game. All must reach the store.
    search: True insists on proving the value without listing every position, False forbids it, None does if quicker.
    """
    objective = objective_of(game, maximize, minimize)
    request = Request(
        game,
        objective,
        with_random(strategies),
        exact,
        compile,
        max_positions,
        progress,
        average=average,
        threads=threads,
        store=store,
        executor=executor,
        search=search,
    )
    try:
        return solve_from(request, [game.start])[0]
    except ZermeloError as refusal:
        # The message says where the rules are at fault; the frames on the way there are of no use to their author.
        raise refusal.with_traceback(None) from refusal.__cause__


@with_stack_room
def solve_from(request: Request, starts: list[Position]) -> list[Solution]:
    """The solution from each of several positions, which share one graph and one solve."""
    with watching():  # so that no output replaces a file that the rules read
        return solved_as_meant(request, starts, _solutions)


def _solutions(request: Request, starts: list[Position]) -> list[Solution]:
    backends = _backends(request, starts) if request.store is None else [_from_store(request, request.store)]
    if isinstance(first := backends[0], FromViews) and first.facts().edges is not None:
        view = first.standing()
        view.graphs.notes += slips_in(view)
    warn_of(first.facts().notes)
    return [Solution(each, Root(request, start, each, _backend)) for each, start in zip(backends, starts, strict=True)]


def solve_on_graph(request: Request) -> Solution | None:
    """The solution from a graph of the whole game, even a sum; None if the game has features that no graph takes."""
    return solved_as_meant(request, [request.game.start], _on_graph)


def _on_graph(request: Request, starts: list[Position]) -> Solution | None:
    views = try_one_graph(SolvedGraphs(request), starts) if not request.game.hidden else Met()
    return None if isinstance(views, frozenset) else Solution(GraphBackend(views[0]))


def _from_store(request: Request, path: PathLike) -> Backend:
    from zermelo.solution.storing import from_store

    return from_store(request, path, _backend)


def _backend(request: Request) -> Backend:
    return _backends(request, [request.game.start])[0]


def _backends(request: Request, starts: list[Position]) -> Sequence[Backend]:
    """Follow the planner's plan, and ask for another whenever the solve hands back features that it has met."""
    met = Met()
    while True:
        module, function = _SOLVERS[plan.plan_for(request, met).name]
        try:
            found = getattr(import_module(f"zermelo.solution.{module}"), function)(request, starts)
        except StillGrowing as refusal:
            found = Met({Feature.ENDLESS})
            if found <= met or request.max_positions or plan.refusal_for(plan.declared_in(request) | met | found):
                raise
            if request.exact:
                mend = "It has no exact answer. Leave out exact=True (--exact) for one within a proven bound."
                raise TooLarge(f"{refusal}\n{mend}") from None
        if not isinstance(found, frozenset):
            return found
        assert not found <= met, "a kind of solution has stopped at a feature that it takes"
        met |= found


def objective_of(game: Game, maximize: str | None = None, minimize: str | None = None) -> Objective:
    """What is played for: what the caller names, or else what the game does."""
    if not isinstance(game, Game):
        raise SettingError(f"{game!r} is not a game. Put @game above the function that holds the rules.")
    if maximize is not None and minimize is not None:
        raise SettingError("Give maximize= or minimize=, not both.")
    if maximize is None and minimize is None:
        maximize, minimize = game.maximize, game.minimize
    else:
        maximize, minimize = (game._objective_called(x) if isinstance(x, str) else x for x in (maximize, minimize))
    if not isinstance(name := maximize if minimize is None else minimize, str | None):
        raise SettingError(f'maximize= and minimize= take a name, such as "steps", not {name!r}.')
    return Objective(maximize or "payoff") if minimize is None else Objective(minimize, minimize=True)
