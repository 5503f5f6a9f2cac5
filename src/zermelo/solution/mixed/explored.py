"""A game with secrets, explored in the form that suits who decides in it. Nothing here depends on the arithmetic."""

import math
from dataclasses import replace
from functools import cached_property, lru_cache
from time import perf_counter
from typing import Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import MixedEndings, SettingError, Unsupported, unknown
from zermelo.explore.rounding import check_no_drift
from zermelo.explore.secrets.alone import BeliefGraph
from zermelo.explore.secrets.beliefs import Beliefs
from zermelo.explore.secrets.flat import TableSearch
from zermelo.explore.secrets.leaks import check_explored_for_leaks
from zermelo.explore.secrets.rounds import unfold
from zermelo.explore.secrets.slips import slips_in
from zermelo.explore.secrets.steps import Steps
from zermelo.graph.builder import GraphBuilder
from zermelo.graph.effects import PAYS
from zermelo.graph.graph import Origin
from zermelo.graph.rounds import Round
from zermelo.model import model_of
from zermelo.model.features import Feature, Status
from zermelo.model.inputs import Inputs
from zermelo.model.model import Patience, Watch
from zermelo.model.obstacles import CannotMerge
from zermelo.model.reading.verb_calls import mentions_only_payoffs, mentions_tally
from zermelo.model.watchdog import watching_loops
from zermelo.rules.faults import mixed_endings
from zermelo.rules.game import Game, Position
from zermelo.rules.spreads import shown_tallies, spreads_among
from zermelo.rules.strategies import at_random
from zermelo.solution.plan import plan_for
from zermelo.solution.request import Request
from zermelo.solvers.mixed.induction import Rounds
from zermelo.solvers.mixed.tables import TableProfile, solve_tables
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.support.notes import gathering
from zermelo.support.progress import Report
from zermelo.support.tuning import Context

_REMEMBERED_ROUNDS = 1 << 10


class Explored:
    """One of `tables`, `rounds` and `alone` holds the game. `starts` are its first states."""

    def __init__(
        self, request: Request, starts: list[tuple[Position, int]], context: Context, keeps_steps: bool = False
    ) -> None:
        self.request, self.game, self._places, self._report = request, request.game, starts, context.report
        self.has_symbols = holds_symbol(self.game.parameters)
        self.notes: list[str] = []
        self.began = perf_counter()
        self.tables: TableProfile | None = None
        self._inputs = Inputs(self.game, request.strategies, request.tuning)
        with (
            self._inputs.running(),
            gathering(self.notes, self.game.source),
            watching_loops(self.game, request.max_positions),
        ):
            # A strategy may read the events of its step, and those are lost where ways merge.
            reads_events = any(each is not at_random for each in request.models().whole().fixed.by_player.values())
            may_merge = not (keeps_steps or reads_events or self.has_symbols or self.game.hidden)
            patience = Patience(context.tuning.mixed_merge_after_ways, context.tuning.mixed_merge_after_events, 3)
            status = self._explore(context, watch=patience if may_merge else None)
            if status is Status.CROWDED:
                self._explore_merged(context)
            elif status is Status.NEEDS_MEMORY:
                self._explore(context, remembers=True)
        if Feature.SEEING in self.steps.model.features:
            check_explored_for_leaks(self.steps, self.starts, context.tuning)
        check_no_drift(self.game, self.steps.states, context.tuning)
        self.deciders = sorted(self.steps.deciders)
        self.beliefs = Beliefs(self.steps)
        for state in self.starts:
            self.beliefs.certain(state)
        self.notes += slips_in(request.game, len(self.steps.states))
        self._read_effects(request.game)
        self._unfolded = lru_cache(_REMEMBERED_ROUNDS)(self._unfold)
        self._trees: list[Round] = []
        self.is_by_rounds = True  # and not unfolded as one
        self.size = self.steps.ways  # or that of the rounds, if it is larger

    def tree(self, number: int) -> Round:
        """The round that starts from a belief."""
        return self._trees[number] if self._trees else self._unfolded(number)

    def rounds(self, report: Report) -> Rounds:
        """Every round, for two or more who decide."""
        pending, trees = [] if self._trees else list(range(len(self.beliefs))), {}
        while pending:  # depth first, which soonest meets beliefs that grow for ever
            known, number = len(self.beliefs), pending.pop()
            trees[number] = unfold(self.beliefs, number)
            pending += range(known, len(self.beliefs))
            report(f"Exploring: {len(trees):,} rounds")
        self._trees += [trees[number] for number in range(len(trees))]
        self.size = max(self.size, sum(len(tree.nodes) for tree in trees.values()))
        return Rounds(self._trees, Origin.of(self.game), self.deciders, self.has_payoffs, self.position_of)

    def as_one_round(self) -> Round:
        """The whole game from its start, which is then the only round."""
        self._trees, self.is_by_rounds = [unfold(self.beliefs, 0, whole=True)], False
        return self._trees[0]

    @cached_property
    def alone(self) -> BeliefGraph:
        """The graph of beliefs, for at most one who decides."""
        builder = GraphBuilder(Origin.of(self.game), self.has_payoffs, self.rounded)
        return BeliefGraph(self.beliefs, builder, self._report)

    def position_of(self, number: int) -> Position:
        """A position from which a round may start."""
        return self.steps.place(self.beliefs[number][0][0])[0]

    def check_unchanged(self) -> None:
        """Refuse to run the rules again if what they read has changed."""
        if changed := self._inputs.changed():
            raise self._inputs.refusal(changed)

    def _unfold(self, number: int) -> Round:
        if self.steps.keeps_trees:
            return unfold(self.beliefs, number)
        self.check_unchanged()
        with self._inputs.running():
            return unfold(self.beliefs, number)

    def _explore_merged(self, context: Context) -> None:
        """Or step by step after all, if the rules cannot be cut at points."""
        from zermelo.explore.merging.checks import check_plays_alike
        from zermelo.model.points.public import MergedGame

        as_written = self.request, self.game, self._places
        try:
            if isinstance(self.game, MergedGame):
                raise CannotMerge("the ways are merged already")
            merged = MergedGame(self.game)
            check_plays_alike(model_of(self.game), model_of(merged), self._places[0][0])
            self.request, self.game = replace(self.request, game=merged), merged
            self._places = [((*position, None), player) for position, player in self._places]
            self._explore(context)
        except CannotMerge:
            self.request, self.game, self._places = as_written
            self._explore(context)

    def _explore(self, context: Context, remembers: bool = False, watch: Watch | None = None) -> Status:
        """A large game of moves at once is tried as flat tables, in floats, before all its trees are kept."""
        request, game = self.request, self.game
        self.steps = steps = Steps(game, request.strategies, remembers, request.max_positions)
        self.starts, steps.watch = [steps.start(*place) for place in self._places], watch
        is_plain = game.players == 2 and not (game.hidden or request.strategies or self.has_symbols or request.exact)
        status = steps.explore(context.report, context.tuning.exact_ways if is_plain else math.inf)
        if status is not Status.PAUSED:
            return status
        if len(steps.deciders) == 2 and request.objective == OWN_PAYOFF:
            steps.forget()
            search = TableSearch(steps)
            if (status := search.run(context.report)) is Status.DONE:
                self.tables = solve_tables(search.tables, context)
            if self.tables is not None or status is Status.CROWDED:
                return status
        steps.keeps_trees = True
        return steps.explore(context.report)

    def _read_effects(self, game: Game) -> None:
        effects, objective = self.steps.effects.values(), self.request.objective
        self.rounded = self.steps.model.rounded
        self.results = {result for effect in effects for result in effect.results}
        self.has_scores = any(any(effect.payoffs) for effect in effects)
        self.has_payoffs = any(effect.payoffs for effect in effects)
        counted = {name for effect in effects for name, _ in effect.counts}
        self.tallies, self.spreads = shown_tallies(counted), spreads_among(counted)
        self.turns = any(effect.mover for effect in effects)
        if self.results and self.has_payoffs:
            raise MixedEndings(f"{game.source}: {mixed_endings(game)}")
        self.has_payoffs |= not self.results and mentions_only_payoffs(game)
        plan_for(self.request, self.steps.model.features | ({Feature.FLOATS} if self.rounded else set()))
        if self.rounded and self.request.exact:
            raise Unsupported(
                f"{game.name} uses a float that is no simple fraction, so it has no exact answer. "
                "Write that number as a Fraction, or accept a bounded answer."
            )
        names: list[Any] = ["payoff", *([] if self.has_payoffs else PAYS), *self.tallies]
        if objective.name not in names and not mentions_tally(game, objective.name):
            raise unknown("objective", objective.name, names)
        if objective != OWN_PAYOFF and len(self.deciders) > 1:
            raise SettingError(
                f"maximize= and minimize= need a game in which one player decides, but in {game.name} "
                f"{len(self.deciders)} do. Fix the others' play with strategies=."
            )
        free = [player for player in range(game.players) if player not in self.steps.model.shown.players]
        self.objective = objective
        if objective != OWN_PAYOFF:
            self.objective = objective._replace(player=next(iter(self.deciders or free), 0))
