"""Every extreme equilibrium of a game of one step."""

from functools import partial

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.budget import Budget, OverBudget
from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import TooLarge, Unsupported, ZermeloError
from zermelo.explore.secrets.steps import Fork, parts_of
from zermelo.rules.game import Game
from zermelo.simulations.entry import with_draws_as_verbs
from zermelo.solution.backend import Backend
from zermelo.solution.mixed.backend import MixedBackend
from zermelo.solution.mixed.explored import Explored
from zermelo.solution.mixed.solved import SolvedGame
from zermelo.solution.mixed.view import MixedView
from zermelo.solution.request import Request
from zermelo.solution.root import Root
from zermelo.solution.solution import Solution
from zermelo.solution.solve import objective_of
from zermelo.solvers.mixed.induction import Profile
from zermelo.solvers.mixed.subgames import RoundSolver
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.support.notes import warn_of
from zermelo.support.tuning import Context, Tuning

_MOST_WORK = 15_000_000


def equilibria(game: Game) -> list[Solution]:
    """A solution for each extreme equilibrium of a game of one step and two players.

    Every other equilibrium mixes some of these. Threats that would not be carried out count too.
    """
    try:
        return _equilibria(game)
    except ZermeloError as refusal:
        raise refusal.with_traceback(None) from refusal.__cause__


def _equilibria(game: Game) -> list[Solution]:
    if objective_of(game) != OWN_PAYOFF or game.players != 2 or holds_symbol(game.settings):
        raise Unsupported(
            "equilibria is for two players who each play for their own payoff, with no symbol. Use solve."
        )
    game = with_draws_as_verbs(game, [game.start])
    request = Request(game, tuning=Tuning(exact_ways=2**62))
    explored = Explored(request, [(game.start, 0)], Context(request.tuning), keeps_steps=True)
    steps = explored.steps
    later = (part for state in range(1, len(steps.states)) for part in parts_of(steps.tree(state)))
    comes_back = any(getattr(part, "target", None) == 0 for part in parts_of(steps.tree(0)))
    if not game.hidden and (comes_back or any(type(part) is Fork for part in later)):
        raise Unsupported(
            f"equilibria is for games of one step, but {game.name} has more. solve finds one equilibrium."
        )
    warn_of(explored.notes)
    steps.deciders |= {0, 1}
    explored.deciders = [0, 1]
    solver = RoundSolver(2, explored.deciders, RATIONALS, Budget(Context(), _MOST_WORK))
    try:
        found = list(solver.every_extreme(explored.as_one_round()))
    except OverBudget:
        raise TooLarge(f"{game.name} has too many strategies to list its equilibria. solve finds one.") from None
    profiles = [Profile({0: each.mixes}, {0: each.payoffs}, {0: 0.0}, is_opposed=each.is_opposed) for each in found]
    games = [SolvedGame(explored, Context(), profile=profile) for profile in profiles]
    backends = [MixedBackend(MixedView.from_state(solved, 0)) for solved in games]
    return [
        Solution(each, Root(request, game.start, each, partial(_numbered, at), False))
        for at, each in enumerate(backends)
    ]


def _numbered(number: int, request: Request) -> Backend:
    return equilibria(request.game)[number]._backend
