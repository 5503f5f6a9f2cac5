"""Estimate a game's answers by playing it."""

import secrets
import warnings
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from typing import Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import CutOffWarning, SettingError, Unsupported
from zermelo.explore.rounding import without_rounding
from zermelo.explore.secrets.leaks import check_leaks, mentions_seeing
from zermelo.explore.set_orders import check_set_orders, order_readers
from zermelo.model.inputs import Inputs
from zermelo.model.watchdog import watching_loops
from zermelo.rules.game import Game
from zermelo.rules.strategies import FixedStrategies, Strategies
from zermelo.simulations.entry import with_draws_as_verbs
from zermelo.simulations.game import Simulated
from zermelo.solution.events.language import Events
from zermelo.solution.request import Request
from zermelo.solution.solution import Solution
from zermelo.studies.estimates import Simulation
from zermelo.studies.playouts import Batch, Playouts, Record
from zermelo.studies.settings import request_for
from zermelo.support.executors import run_jobs
from zermelo.support.notes import gathering, warn_of
from zermelo.support.progress import reporting

MAX_STEPS = 100_000

_SMALLEST_BATCH = 100
_MOST_BATCHES = 256


def simulate(
    game: Game,
    n: int,
    *,
    seed: int | None = None,
    strategies: Strategies | None = None,
    executor: Any = None,
    max_steps: int | None = None,
    **options: Any,
) -> Simulation:
    """Play the plain rules `n` times. The game is solved only if a player without a strategy has a choice to make.

    A game from `from_simulation` is played by its own function, with the real generators.

    seed: the same seed gives the same result, with any executor or none.
    executor: a `concurrent.futures.Executor` or a Dask `Client` to share out the games.
    max_steps: a game is cut off, and reported, after this many steps; by default 100,000.
    options: as for `solve`.
    """
    game = getattr(game, "_written", None) or game
    request = request_for(game, options | {"strategies": strategies})
    n = _count(n, "The number of games")
    if not isinstance(seed, Integral | None):
        raise SettingError(f"The seed is a whole number, not {seed!r}.")
    if holds_symbol(game.settings):
        raise Unsupported("A game with a symbol cannot be played. Give a number in its place.")
    if request.average:
        raise Unsupported("simulate plays whole games, so it cannot estimate a mean a step. Leave out average=True.")
    FixedStrategies(game, request.strategies)  # refuses bad ones before any worker starts
    if not isinstance(game, Simulated):
        game = with_draws_as_verbs(game, [game.start], request.strategies)
        request = replace(request, game=without_rounding(game, [game.start], request.tuning))
        if mentions_seeing(game):
            check_leaks(request.game, request.strategies, [(game.start, 0)], request.tuning)
    seed = secrets.randbits(32) if seed is None else int(seed)
    limit = MAX_STEPS if max_steps is None else _count(max_steps, "max_steps")
    # The batches depend on n alone, and each has a stream of its own, so it does not matter who plays which.
    size = max(_SMALLEST_BATCH, -(-n // _MOST_BATCHES))
    batches = [Batch(f"{seed}/{first}", min(size, n - first)) for first in range(0, n, size)]
    work: Any
    job: Any
    if isinstance(game, Simulated):
        from zermelo.studies.trials import Trials

        work = job = Trials(game)
    else:
        work = Playouts(request if executor is None else replace(request, progress=False), limit, max_steps is None)
        job = work if executor is None else partial(_play_on_worker, work)
    record = Record()
    notes: list[str] = []
    with (
        Inputs(game, request.strategies, request.tuning).running() if isinstance(work, Playouts) else nullcontext(),
        reporting(request.progress) as report,
        gathering(notes, game.source),
        watching_loops(game, request.max_positions),
    ):
        if isinstance(work, Playouts) and (flow := order_readers(request.game, [game.start], request.strategies)):
            check_set_orders(request.game, [request.game.start], request.strategies, flow, request.tuning, solves=False)
        for part in run_jobs(executor, job, batches):
            record.add(part)
            report(f"Playing: {record.endings.total():,} of {n:,} games")
    warn_of(notes)
    simulation = Simulation(request, record, seed, limit, work.solution, partial(_replayed, request, limit, batches))
    if simulation.cut_off:
        message = f"{simulation.cut_off:,} of {n:,} games were cut off after {limit:,} steps."
        warnings.warn(message, CutOffWarning, stacklevel=2)
    return simulation


def _replayed(request: Request, limit: int, batches: list[Batch], solution: Solution | None, event: Events) -> Record:
    """The record of the games in which an event holds. A record keeps no whole games, so they are played again."""
    work: Any
    if isinstance(request.game, Simulated):
        from zermelo.studies.trials import Trials

        work = Trials(request.game, event)
    else:
        work = Playouts(request, limit, False, event)
    work.solution, record = solution, Record()
    with (
        Inputs(request.game, request.strategies, request.tuning).running()
        if isinstance(work, Playouts)
        else nullcontext()
    ):
        for batch in batches:
            record.add(work(batch))
    return record


def _play_on_worker(work: Playouts, batch: Batch) -> Record:
    """A worker may have its own copy of what the rules read, so it looks for state itself."""
    with Inputs(work.request.game, work.request.strategies, work.request.tuning).running():
        return work(batch)


def _count(value: Any, what: str) -> int:
    if not isinstance(value, Real) or not 1 <= value < float("inf") or value % 1:  # type: ignore[operator]
        raise SettingError(f"{what} must be a whole number, at least 1, not {value!r}.")
    return int(value)  # type: ignore[call-overload]
