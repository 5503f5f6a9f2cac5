"""Solve the game that its author meant: with draws as chance events, and with no false `canonical=` or rounding."""

import copy
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar
from warnings import catch_warnings

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import CrowdedStep, Drifted, RulesError, TooLarge, Unforeseen, Unsupported, ZermeloError
from zermelo.explore.rounding import may_steer_by_rounding, without_rounding
from zermelo.explore.set_orders import check_set_orders, order_readers
from zermelo.explore.symmetry_check import SymmetryTest, tried_symmetry
from zermelo.model import model_of
from zermelo.model.features import Status
from zermelo.model.inputs import Inputs
from zermelo.model.model import Patience
from zermelo.model.reading.reach import Reach
from zermelo.model.watchdog import watching_loops
from zermelo.rules.floats import MEND, MeantRules, with_meant_floats
from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.simulations.entry import offering_to_simulate, unshortened, with_draws_as_verbs
from zermelo.solution.counting import as_listed, solved_by_counting
from zermelo.solution.plan import plan_for
from zermelo.solution.request import Request
from zermelo.store.folder import Store, WrongFolder, is_released
from zermelo.support.notes import warn_of
from zermelo.support.tuning import Tuning

Answer = TypeVar("Answer")
Solve = Callable[[Request, list[Position]], Answer]
SomeGame = TypeVar("SomeGame", bound=Game)


def solved_as_meant(request: Request, starts: list[Position], solve: Solve[Answer]) -> Answer:
    """What `solve` gives for the request, once its game has been mended where it needs that."""
    plan_for(request)  # what is refused is refused before any rules are run
    request, solve = replace(request, game=as_listed(request.game)), partial(solved_by_counting, solve)
    with offering_to_simulate(request.game):
        game = with_draws_as_verbs(request.game, starts, request.strategies)
        warn_of(game._decks.notes)
        with suppress(Unforeseen):
            return _solved_as_mended(request, game, starts, solve)
        game = with_draws_as_verbs(unshortened(request.game), starts, request.strategies)
        return _solved_as_mended(request, game, starts, solve)


def _solved_as_mended(request: Request, game: Game, starts: list[Position], solve: Solve[Answer]) -> Answer:
    written, game, flaw = game, without_rounding(game, starts, request.tuning), ""
    if not request.strategies and not game.hidden:
        game, flaw = with_true_symmetry(game, starts, request.tuning)
    _check_set_orders(replace(request, game=game), starts)
    needs_guards = not _has_guarded_store(request) and may_steer_by_rounding(written, starts)

    def guarded(request: Request) -> Answer:
        if needs_guards:
            _try_with_guards(request, written, starts, solve)
        return solve(request, starts)

    try:
        return _solved_without_drift(request if game is request.game else replace(request, game=game), guarded)
    except TooLarge as refusal:
        if not flaw:
            raise
        raise RulesError(f"{game.source}: {flaw}. Mend canonical=, since without it: {refusal}") from None


def _check_set_orders(request: Request, starts: list[Position]) -> None:
    game = request.game
    if (flow := order_readers(game, starts, request.strategies)) is None:
        return
    if holds_symbol(game.settings):
        from zermelo.solution.formulas.cells import with_formulas  # which loads SymPy

        game = with_formulas(Request(game), starts)[0].game
    with Inputs(game, request.strategies, request.tuning).running(), watching_loops(game, request.max_positions):
        check_set_orders(game, starts, request.strategies, flow, request.tuning)


def _has_guarded_store(request: Request) -> bool:
    """Whether the store shows that rounding does not steer play. One of 0.1.0 does so only for Zermelo's games."""
    if request.store is None or (parts := Store.identity_at(request.store)) is None:
        return False
    if not is_released(parts):
        return True
    from zermelo.store.doubts import users_functions

    return not users_functions(Reach.of(request.game))


def with_true_symmetry(game: SomeGame, starts: list[Position], tuning: Tuning) -> tuple[SomeGame, str]:
    """The game without its `canonical=` if that fails its test, and then the flaw. The user gets a note of it."""
    test = _tried_in_parts(game, starts, tuning) if isinstance(game, GameSum) else _tried(game, starts, tuning)
    if test.flaw:
        warn_of([f"{game.source}: {test.flaw}. So canonical= is not used, which takes longer."])
        return _without_symmetry(game), test.flaw
    if test.sampled != game._symmetry_sample:
        game = copy.copy(game)
        game._symmetry_sample = test.sampled
    return game, ""


def _tried(game: Game, starts: list[Position], tuning: Tuning) -> SymmetryTest:
    if game.canonical is None:
        return SymmetryTest()
    if holds_symbol(game.settings):
        from zermelo.solution.formulas.cells import with_formulas  # which loads SymPy

        game = with_formulas(Request(game), starts)[0].game
    with Inputs(game, tuning=tuning).running():
        return tried_symmetry(game, starts, tuning)


def _tried_in_parts(game: GameSum, starts: list[Position], tuning: Tuning) -> SymmetryTest:
    """Parts with the same rules are tested together."""
    families: dict[Impartial, list[Position]] = {}
    for part, own in (each for start in starts for each in game._parts(start)):
        families.setdefault(next(filter(part._plays_like, families), part), []).append(own)
    tests = [_tried(family, owns, tuning) for family, owns in families.items()]
    return SymmetryTest(max(each.flaw for each in tests), sum(each.sampled for each in tests))


def _without_symmetry(game: SomeGame) -> SomeGame:
    if isinstance(game, GameSum):
        return type(game)(tuple(part._with(canonical=None) for part in game._games))
    game = copy.copy(game)
    game.canonical, game._symmetry_sample = None, 0
    return game


def _try_with_guards(request: Request, written: Game, starts: list[Position], solve: Solve[Answer]) -> None:
    """Raise `Drifted` if rounding steers play. The guarded copy has classes of its own, so its answer is dropped."""
    from zermelo.simulations.translated import with_guards

    is_meant = isinstance(request.game.rules, MeantRules)
    try:
        game, starts = with_guards(written, starts, written._decks.dealing)
    except Unsupported:
        if is_meant:
            return
        raise Drifted(f"{written.source}: Rounding may change {written.name}. {MEND}") from None
    game.canonical = request.game.canonical
    game = with_meant_floats(game) if is_meant else game
    try:
        with catch_warnings(action="ignore"):
            solve(replace(request, game=game, compile=None, store=None, executor=None), starts)
    except (Drifted, TooLarge):
        raise
    except ZermeloError:
        return  # the solve of the rules as they were written will meet the same


def _solved_without_drift(request: Request, solve: Callable[[Request], Answer]) -> Answer:
    game = request.game
    if not isinstance(game.rules, MeantRules):
        try:
            return solve(request)
        except Drifted:
            if game._lists_moves or request.compile:
                raise
        except WrongFolder:
            # The store may be of a solve that met the drift only midway, and began again without rounding.
            with suppress(ZermeloError):
                if not game._lists_moves and not request.compile:
                    return solve(replace(request, game=with_meant_floats(game)))
            raise
        request = replace(request, game=with_meant_floats(game))
    cause = f"{game.source}: The rounding of floats changes {game.name}, and rules that compute without it"
    if request.compile:
        raise RulesError(f"{cause} cannot be compiled. {MEND}")
    too_long = RulesError(f"{cause} cannot merge the ways through a long step. {MEND}")
    model, events = model_of(request.game), request.tuning.unmerged_float_events
    is_long = False
    with suppress(ZermeloError):  # which the search reports, if play comes to it
        is_long = model.try_step(model.start, Patience(math.inf, events), most_ways=10 * events) is Status.CROWDED
    if is_long:
        raise too_long
    try:
        return solve(request)
    except CrowdedStep:
        raise too_long from None
