"""Answers for games with secrets that last, or with moves made at once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from zermelo.errors import Unsupported
from zermelo.graph.keys import Keys, ListedKeys
from zermelo.model.tree import Tree
from zermelo.rules.game import Position
from zermelo.solution import plan
from zermelo.solution.backend import Backend, Columns, Facts, Policy
from zermelo.solution.graphs.explanation import offer_text
from zermelo.solution.graphs.view import View
from zermelo.solution.knowledge import LookAlikes, SeenDecision
from zermelo.solution.mixed import tables
from zermelo.solution.mixed.explanation import explanation_of
from zermelo.solution.mixed.explored import Explored
from zermelo.solution.mixed.solved import SolvedGame
from zermelo.solution.mixed.view import MixedView
from zermelo.solution.request import Request
from zermelo.solvers.quantities import Quantity
from zermelo.support.progress import reporting
from zermelo.support.tuning import Context

if TYPE_CHECKING:
    from zermelo.solution.distributions.distribution import Distribution, Subject
    from zermelo.verify import Verified


def solve_with_secrets(request: Request, starts: list[Position], player: int = 0) -> list[MixedBackend]:
    """The solution from each of several positions that all players know, with `player` on turn."""
    with reporting(request.progress) as report:
        context = Context(request.tuning, report)
        solved = SolvedGame(Explored(request, [(start, player) for start in starts], context), context)
    return [MixedBackend(MixedView.from_state(solved, state)) for state in solved.explored.starts]


class MixedBackend(Backend[MixedView]):
    """Answers from one view. `verify` checks from `origin`: the last view on the way whose position all knew."""

    kind = plan.MIXED

    def __init__(self, view: MixedView, origin: MixedView | None = None) -> None:
        self.view, self.origin = view, view if origin is None or view.is_known else origin
        offer_text(view.solved.explored.size, partial(explanation_of, view.solved))

    def ask(self, question: Callable[[MixedView], Any]) -> Any:
        return question(self.view)

    def facts(self) -> Facts:
        view, solved = self.view, self.view.solved
        explored, alone, profile = solved.explored, solved.alone, solved.profile
        is_general = alone.goal.is_general if alone else not profile.is_opposed
        return Facts(
            view.game,
            view.position,
            view.player,
            solved.exact,
            len(explored.steps.states),
            "plain",
            events=view.events,
            edges=max(explored.size, alone.graph.network.edges if alone else 0),
            objective=explored.objective,
            plays_for_it=explored.objective.player,
            fixed=explored.steps.model.shown.players,
            deciders=explored.deciders,
            tallies=explored.tallies,
            known_tallies=explored.tallies,
            spreads=explored.spreads,
            results=explored.results,
            has_payoffs=explored.has_payoffs,
            has_scores=explored.has_scores,
            has_chance=True,  # to a player, a secret is as good as chance
            has_cycles=not alone.graph.network.is_acyclic if alone else profile.has_cycles,
            can_stall=alone.graph.can_stall if alone else profile.can_stall,
            turns=explored.turns,
            rounded=explored.rounded,
            is_general=is_general,
            may_not_be_unique=is_general and not alone,
            is_certain=alone.play.is_certain if alone else profile.is_exact,
            methods=solved.context.methods,
            notes=explored.notes,
            is_mixed=True,
            is_known=view.is_known,
        )

    def explain(self) -> str:
        return explanation_of(self.view.solved)

    def _require_settled(self) -> None:
        """Refuse what depends on a lone decider's moves, if floats could not find the best of them everywhere."""
        if (alone := self.view.solved.alone) is not None and alone.is_unsettled():
            raise alone.unsettled_error()

    def ask_of_play(self, question: Callable[[MixedView], Any]) -> Any:
        self._require_settled()
        return self.ask(question)

    def mean(self, quantity: Quantity, given: str | None) -> Any:
        if given or (alone := self.view.solved.alone) is None or not alone.goal.is_measured_by(quantity):
            self._require_settled()
        return super().mean(quantity, given)

    def variance(self, quantity: Quantity, given: str | None) -> Any:
        self._require_settled()
        return super().variance(quantity, given)

    def move(self) -> Any:
        if len(self.best()) > 1:
            self._require_settled()
        return super().move()

    def distribution(self, subject: Subject, limits: tuple[Any, ...]) -> Distribution:
        from zermelo.solution.distributions.totals import distribution_of

        self._require_settled()
        return distribution_of(self.view, subject, limits)

    def long_run(self, field: str) -> dict[Any, Any]:
        from zermelo.solution.graphs.long_run import long_run

        return long_run(self.drawn(), field)

    def point(self) -> Tree:
        return self.view.point

    def shares(self) -> dict[int, Any]:
        return self.view.shares()

    def mix(self) -> dict[Any, Any]:
        return self.view.mix()

    def _ties_matter(self, view: MixedView) -> bool:
        """Whether a tie matters at some decision that play comes to, in the view's round or later."""
        ahead = (each for each, _ in tables.decisions(view, on_path=True))
        return self.facts().is_general and any(each.ties_matter() for each in chain([view], ahead))

    def has_secrets(self) -> bool:
        return self.view.has_secrets()

    def look_alikes(self) -> LookAlikes | None:
        return self.view.look_alikes()

    def believed(self) -> list[tuple[Backend, Any]]:
        return [(MixedBackend(view), float(chance)) for view, chance in self.view.believed()]

    def cases(self) -> list[tuple[Backend, Any]]:
        return [(MixedBackend(view), self.view.present(chance)) for view, chance in self.view.believed()]

    def log_behind(self) -> int:
        return self.view.log_behind

    def history(self, index: int | None = None) -> Hashable:
        view = self.view if index is None else self.view.follow(index)
        return view.played.number, view.node.number, view.state

    def decisions_ahead(self) -> Iterator[SeenDecision]:
        for view, sights in tables.decisions(self.view, on_path=True):
            assert view.fork is not None
            has_choice = len(view.node.children) > 1
            yield SeenDecision(view.position, view.player, view.fork.player, sights, has_choice, view.mix())

    def _moved(self, move: Callable[[MixedView], MixedView]) -> Backend:
        return MixedBackend(move(self.view), self.origin)

    def at(self, changes: Mapping[str, Any]) -> Backend:
        """All players would know the new position, so it may hold no secret."""
        game, position = self.view.game, self.view.game.moved(self.view.position, changes)
        if game.hidden and (not self.view.is_known or changes.keys() & set(game.hidden)):
            raise Unsupported(
                f"at() would show everyone {', '.join(game.hidden)}: what players believe of a hidden field depends "
                "on how play came there. Use after() with the outcomes and moves."
            )
        return self._at(position)

    def _at(self, position: Position) -> Backend:
        view, solved = self.view, self.view.solved
        state = solved.explored.steps.states.find((*position, view.player, ()))
        if state is not None and not view.game.hidden and solved.explored.is_by_rounds:
            return MixedBackend(MixedView.from_state(solved, state))
        solved.explored.check_unchanged()
        return solve_with_secrets(solved.request, [position], view.player)[0]

    def table(self) -> Columns:
        return self.ask(lambda view: tables.as_columns(tables.table_rows(self.first(view)), view))

    def policy(self) -> Columns:
        return tables.as_columns(self.rows(by_position=False), self.view)

    def rows(self, by_position: bool) -> Iterator[dict[str, Any]]:
        return (tables.table_rows if by_position else tables.policy_rows)(self.first(self.view))

    def keys(self) -> Keys:
        if self.view.game.hidden:
            raise Unsupported(f"In {self.view.game.name} play goes by beliefs, so a position has no value of its own.")
        return ListedKeys(key[:-1] for key in self.view.solved.explored.steps.states)

    def player(self) -> Policy:
        raise Unsupported("Under mixed play a move depends on more than the step. Follow the solution with after().")

    def mixed_policy(self) -> MixedView:
        return self.view

    def whole(self) -> View:
        raise Unsupported("This is not answered for games with hidden fields or moves made at once.")

    def drawn(self) -> View:
        from zermelo.solution.mixed.as_played import as_played

        if (key := ("drawn", self.view.node)) not in self.view.played.known:
            self.view.played.known[key] = as_played(self.view)
        return self.view.played.known[key]

    def verify(self) -> Verified:
        from zermelo.solution.mixed.claims import verify

        return verify(self.origin)

    @staticmethod
    def first(view: MixedView) -> MixedView:
        """The view from the position at which the solve began."""
        return MixedView.from_state(view.solved, view.solved.explored.starts[0])
