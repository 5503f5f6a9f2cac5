"""The way in: from a game to its solution."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import SettingError, ZermeloError
from zermelo.rules.at_once import NeedsMixing
from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import Impartial
from zermelo.rules.strategies import Strategy
from zermelo.solution.backend import Backend
from zermelo.solution.graph_backend import FromViews, GraphBackend, on_one_graph
from zermelo.solution.request import Request
from zermelo.solution.root import Root
from zermelo.solution.slips import slips_in
from zermelo.solution.solution import Solution
from zermelo.solution.staged_backend import backend_for
from zermelo.solvers.quantities import Objective
from zermelo.support.files import PathLike
from zermelo.support.notes import warn_of
from zermelo.support.progress import Report
from zermelo.support.stack import with_stack_room


def solve(
    game: Game,
    *,
    exact: bool | None = None,
    strategies: Mapping[int, Strategy] | None = None,
    maximize: str | None = None,
    minimize: str | None = None,
    average: bool = False,
    compile: bool | None = None,
    max_positions: int | None = None,
    progress: bool | Report | None = None,
    threads: int | None = None,
    store: PathLike | None = None,
    executor: Any = None,
) -> Solution:
    """Find best play, and return the view from the start.

    exact: True for fractions, False for floats with a proven bound, None for fractions within a budget of work.
    strategies: a function of a decision for each player whose play is fixed; the others respond best.
    maximize, minimize: "payoff", "win", "lose" or a tally, where one player is free to decide.
    average: in a game that never ends, play for the best long-run mean a step. Values and means are then per step.
    compile: True insists on compiling the rules, False forbids it, None compiles once the game turns out large.
    max_positions: refuse a game with more; by default, as many as the memory holds.
    progress: whether to show progress on standard error (by default, on a terminal), or a function to hand it to.
    threads: how many share a large game; by default, one for each core. No answer depends on it.
    store: a folder that keeps the solution. What it holds already is opened, and not solved again.
    executor: a Dask client or another executor, whose workers share a large game. All must reach the store.
    """
    objective = objective_of(game, maximize, minimize)
    request = Request(
        game,
        objective,
        strategies,
        exact,
        compile,
        max_positions,
        progress,
        average=average,
        threads=threads,
        store=store,
        executor=executor,
    )
    try:
        return solve_from(request, [game.start])[0]
    except ZermeloError as refusal:
        # The message says where the rules are at fault; the frames on the way there are of no use to their author.
        raise refusal.with_traceback(None) from refusal.__cause__


@with_stack_room
def solve_from(request: Request, starts: list[Position]) -> list[Solution]:
    """The solution from each of several positions, which share one graph and one solve."""
    backends = _backends(request, starts) if request.store is None else [_from_store(request, request.store)]
    if isinstance(first := backends[0], FromViews) and first.facts().edges is not None:
        view = first.standing()
        view.graphs.notes += slips_in(view)
    warn_of(first.facts().notes)
    return [Solution(each, Root(request, start, each, _backend)) for each, start in zip(backends, starts, strict=True)]


def solve_on_graph(request: Request) -> Solution:
    """The solution from a graph of the whole game, whatever kind of game it is."""
    return Solution(GraphBackend(on_one_graph(request, [request.game.start])[0]))


def _from_store(request: Request, path: PathLike) -> Backend:
    from zermelo.solution.storing import from_store

    return from_store(request, path, _backend)


def _backend(request: Request) -> Backend:
    return _backends(request, [request.game.start])[0]


def _backends(request: Request, starts: list[Position]) -> Sequence[Backend]:
    if request.average:
        from zermelo.solution.average import solve_for_average

        return solve_for_average(request, starts)
    if holds_symbol(request.game.settings):
        from zermelo.solution.formulas.backend import solve_with_symbols

        return solve_with_symbols(request, starts, _mixed_formulas)
    if isinstance(request.game, Impartial):
        from zermelo.solution.impartial.backend import solve_impartial

        return solve_impartial(request, starts)
    if not request.game.hidden:
        with suppress(NeedsMixing):
            return list(map(backend_for, on_one_graph(request, starts, may_stage=True)))
    from zermelo.solution.mixed.backend import solve_with_secrets

    return solve_with_secrets(request, [(start, 0) for start in starts])


def _mixed_formulas(*arguments: Any) -> list[Backend]:
    from zermelo.solution.mixed.formulas import solve_in_cells

    return solve_in_cells(*arguments)


def objective_of(game: Game, maximize: str | None = None, minimize: str | None = None) -> Objective:
    """What is played for: what the caller names, or else what the game does."""
    if not isinstance(game, Game):
        raise SettingError(f"{game!r} is not a game. Put @game above the function that holds the rules.")
    if maximize is not None and minimize is not None:
        raise SettingError("Give maximize= or minimize=, not both.")
    if maximize is None and minimize is None:
        maximize, minimize = game.maximize, game.minimize
    if not isinstance(name := maximize if minimize is None else minimize, str | None):
        raise SettingError(f'maximize= and minimize= take a name, such as "steps", not {name!r}.')
    return Objective(maximize or "payoff") if minimize is None else Objective(minimize, minimize=True)
