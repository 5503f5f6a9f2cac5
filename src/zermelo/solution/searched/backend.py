"""Answers from a search. A question that needs every position lists the game from the position that it is asked at."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from zermelo.errors import RulesError, TooLarge
from zermelo.explore.symmetry_check import tried_symmetry
from zermelo.graph.effects import PAYS, Effect, for_effects
from zermelo.model.marks import unmarked_effect
from zermelo.model.obstacles import CannotSearch
from zermelo.model.reading.verb_calls import verb_calls
from zermelo.model.tree import Tree
from zermelo.rules.game import Position
from zermelo.rules.impartial import Impartial
from zermelo.rules.printed import index_printed
from zermelo.rules.text import counted
from zermelo.search.layout import FAR
from zermelo.solution import plan
from zermelo.solution.backend import Backend, Columns, Facts, Policy
from zermelo.solution.graphs.explanation import Explanation, offer_text
from zermelo.solution.graphs.points import variables_of
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.graphs.view import View
from zermelo.solution.searched.searcher import OverAllowance, Searcher
from zermelo.solution.searched.view import SearchView
from zermelo.solvers.quantities import STEPS, Quantity
from zermelo.support.tuning import Method

if TYPE_CHECKING:
    from zermelo.solution.distributions.distribution import Distribution, Subject
    from zermelo.verify import Verified

_REMEMBERED_VIEWS = 1 << 12
_RESULTS = {1: "win", 0: "draw", -1: "lose"}


def searched_from(searcher: Searcher, starts: list[Position], backend_for: Callable[[View], Backend]) -> list[Backend]:
    """The solution from each of several positions, whose values are proven now. May raise `CannotSearch`.

    A game that is too large to list gets only a first try, since the caller may want just a later position of it.
    `backend_for` takes the view onto a listing, where a later question needs every position.
    """
    shared = _Shared(searcher, backend_for)
    views = [SearchView(searcher, shared.view, start, 0) for start in starts]
    for view in views:
        with suppress(OverAllowance), searcher.limited_to(searcher.tuning.hopeless_after_ways):
            searcher.answer(view.rough_score)
            continue
        if (
            searcher.request.max_positions
            or not (size := searcher.size)
            or size.positions < searcher.tuning.listed_positions
        ):
            searcher.answer(view.rough_score)
    backends = [SearchBackend(view, shared) for view in views]
    offer_text(searcher.ways, backends[0].explain)
    return [*backends]


class _Shared:
    """What all the views of one search have in common: the listings that questions have called for."""

    def __init__(self, searcher: Searcher, backend_for: Callable[[View], Backend]) -> None:
        self._searcher, self.backend_for = searcher, backend_for

    @cached_property
    def _graphs(self) -> SolvedGraphs:
        game = self._searcher.game
        game = game._as_one_graph() if isinstance(game, Impartial) and game._may_split else game
        return SolvedGraphs(replace(self._searcher.request, game=game, search=False), self._searcher.inputs)

    def view(self, position: Position, player: int) -> View:
        """The view from a position onto a graph of all that can follow it."""
        self.check_listable(position)
        return View(self._graphs, *self._graphs.find(position, player), position, player)

    def check_listable(self, position: Position) -> None:
        """Refuse at once a listing that looks hopeless, or that nobody has insisted on."""
        searcher, game = self._searcher, self._searcher.game
        if searcher.most_work < math.inf:
            raise OverAllowance("That needs every position.")
        if searcher.request.max_positions is None and (size := searcher.unlistable_size(position)):
            raise TooLarge(
                f"{game.source}: This needs every position of {game.name}, and it looks to have about {size}. Ask at a "
                "later position or with smaller settings, or list them regardless with search=False (--no-search)."
            )

    @cached_property
    def mentioned(self) -> tuple[set[str], set[str]]:
        """The results and the tallies in the rules' source, which the search may not have come to."""
        calls = verb_calls(self._searcher.game)
        tallies = {call.first for call in calls if call.verb == "count" and isinstance(call.first, str)}
        return {call.verb for call in calls if call.verb in PAYS}, tallies


class SearchBackend(Backend[SearchView]):
    """Where a search cannot give the very answer that a listing would, the listing is asked."""

    def __init__(self, view: SearchView, shared: _Shared) -> None:
        self.view, self.searcher, self._shared = view, view.searcher, shared
        self.kind = plan.IMPARTIAL_SEARCH if isinstance(view.game, Impartial) else plan.SEARCH

    def listed(self) -> Backend:
        """The backend for the same point, from a listing."""
        return self._shared.backend_for(self.view.listed())

    def _either(self, searched: Callable[[], Any], listed: Callable[[Backend], Any]) -> Any:
        try:
            return self.searcher.answer(searched)
        except CannotSearch:
            return listed(self.listed())

    def ask(self, question: Callable[[Any], Any]) -> Any:
        return self._either(lambda: question(self.view), lambda listed: listed.ask(question))

    def ask_of_play(self, question: Callable[[Any], Any]) -> Any:
        return self.listed().ask_of_play(question)

    def _number(self, searched: Callable[[], Any], listed: Callable[[Backend], Any]) -> Any:
        number = self._either(searched, listed)
        return float(number) if self.searcher.request.exact is False else number

    def facts(self) -> Facts:
        view, searcher, (results, tallies) = self.view, self.searcher, self._shared.mentioned
        effects = for_effects(unmarked_effect, searcher.labels())
        names = [*sorted(tallies.union(name for each in effects for name, _ in each.counts) - {"steps"}), "steps"]
        results = results.union(*(each.results for each in effects))
        results |= {"win", "lose"} if view.game.players == 2 and results - {"draw"} else set()
        has_payoffs, turns = searcher.scoring.has_payoffs, any(each.turn for each in effects)
        return Facts(
            view.game,
            view.position,
            view.player,
            searcher.request.exact is not False,
            searcher.positions,
            searcher.engine,
            events=view.events,
            deciders=tuple(range(view.game.players)),
            tallies=names,
            known_tallies=names,
            results=() if has_payoffs else results,
            has_payoffs=has_payoffs,
            has_scores=has_payoffs,
            has_cycles=searcher.saw_cycles(),
            can_stall=searcher.saw_cycles(),
            turns=turns,
            methods={Method.SEARCH},
        )

    def value(self) -> Any:
        return self.payoff(0)

    def payoff(self, seat: int) -> Any:
        return self._number(lambda: self.view.payoff(seat), lambda listed: listed.payoff(seat))

    def move_value(self, index: int) -> Any:
        return self._number(lambda: self.view.move_value(index), lambda listed: listed.move_value(index))

    def moves(self) -> dict[Any, Any]:
        moves = super().moves()
        return {move: float(each) for move, each in moves.items()} if self.searcher.request.exact is False else moves

    def _result(self) -> str | None:
        """How play ends for seat 0: in a result, or "end" with payoffs."""
        score, scoring = self.view.rough_score(), self.searcher.scoring
        may_stall = self.searcher.saw_cycles() and (scoring.has_payoffs or score == scoring.endless)
        if may_stall:
            self.view.check_ends()
        return "end" if scoring.has_payoffs else _RESULTS[score]

    def chance(self, result: str | None) -> Any:
        def searched() -> Fraction:
            is_ruled_out = result in PAYS and result != _RESULTS[self.view.rough_score()]
            return Fraction(not is_ruled_out and self._result() == result)

        return self._number(searched, lambda listed: listed.chance(result))

    def _steps(self) -> list[tuple[Effect, int]]:
        """What each step of the play does, and this view's seat in that step."""
        players = self.view.game.players
        return [(effect, (self.view.player - player) % players) for player, effect in self.view.steps()]

    def _total(self, quantity: Quantity, given: str | None) -> Fraction:
        if given is not None and self._result() != given:
            raise CannotSearch("the result that is given never happens")
        if quantity == STEPS:
            return Fraction(self._remoteness())
        players = self.view.game.players
        return Fraction(sum(quantity.amount(effect, seat, players, 0) for effect, seat in self._steps()))

    def mean(self, quantity: Quantity, given: str | None) -> Any:
        if quantity == Quantity("payoff") and given is None:
            return self.value()
        return self._number(lambda: self._total(quantity, given), lambda listed: listed.mean(quantity, given))

    def variance(self, quantity: Quantity, given: str | None) -> Any:
        return self._number(lambda: 0 * self._total(quantity, given), lambda listed: listed.variance(quantity, given))

    def _remoteness(self) -> int:
        scoring = self.searcher.scoring
        if not scoring.has_payoffs and abs(score := scoring.exact_score(self.view.test)) > 1:
            return FAR - abs(score)
        return int(sum(effect.count("steps") for effect, _ in self._steps()))

    def remoteness(self) -> int | float:
        return self._either(self._remoteness, lambda listed: listed.remoteness())

    def grundy(self) -> int:
        return self.listed().grundy()

    def distribution(self, subject: Subject, limits: tuple[Any, ...]) -> Distribution:
        return self.listed().distribution(subject, limits)

    def long_run(self, field: str) -> dict[Any, Any]:
        return self.listed().long_run(field)

    def point(self) -> Tree:
        return self._either(lambda: self.view.point, lambda listed: listed.point())

    def variables_at(self, place: Any) -> dict[str, Any]:
        return variables_of(self.searcher.models, place)

    def a_best_move(self) -> tuple[Any, ...]:
        """The best option that takes the least search to name, or none if every option loses."""

        def searched() -> tuple[Any, ...]:
            way, decision = self.view.a_best_way(), self.view.decision
            return () if way is None or decision is None else (decision.options[way],)

        return self._either(searched, lambda listed: listed.best()[:1])

    def shares(self) -> dict[int, Any]:
        """The move that a listing plays; or another best move, where the tie rule is slow or needs a listing."""

        def searched() -> dict[int, Any]:
            view, searcher = self.view, self.searcher
            view.rough_score()
            if searcher.scoring.has_payoffs and searcher.saw_cycles():
                return {view.played(): 1}
            try:
                with self.allowance(is_promised=True):
                    return {view.first_best() if searcher.scoring.has_payoffs else view.played(): 1}
            except (CannotSearch, OverAllowance) as obstacle:
                if isinstance(obstacle, CannotSearch) and (not searcher.saw_cycles() or searcher.scoring.has_payoffs):
                    raise
            return {view.longest_defence() if (way := view.a_best_way()) is None else way: 1}

        return self._either(searched, lambda listed: listed.shares())

    def look_alikes(self) -> None:
        return None

    def believed(self) -> list[tuple[Backend, Any]]:
        return []

    def _moved(self, move: Callable[[Any], Any]) -> Backend:
        return self._either(lambda: SearchBackend(move(self.view), self._shared), lambda listed: listed._moved(move))

    def at(self, changes: Mapping[str, Any]) -> Backend:
        view, searcher, game = self.view, self.searcher, self.view.game
        if searcher.merges and changes.keys() - game.settings.keys():  # variables, which only a listing finds
            return self._shared.backend_for(self._shared.view(view.position, view.player)).at(changes)
        position = game.moved(view.position, changes)
        if position != view.position and searcher.model.uses_symmetry and not searcher.merges:  # noqa: SIM102
            if flaw := tried_symmetry(game, [position], searcher.tuning).flaw:
                raise RulesError(f"{game.source}: From here on, {flaw}. Mend canonical=, or leave it out.")
        return SearchBackend(view.at_position(position, view.player), self._shared)

    def player(self) -> Policy:
        @lru_cache(_REMEMBERED_VIEWS)
        def backend_at(position: Position, player: int, ways: tuple[int, ...]) -> Backend:
            if ways:
                return backend_at(position, player, ways[:-1]).follow(ways[-1])
            return SearchBackend(self.view.at_position(position, player), self._shared)

        @lru_cache(_REMEMBERED_VIEWS)
        def played(position: Position, player: int, ways: tuple[int, ...]) -> int:
            backend: Any = backend_at(position, player, ways)
            index = index_printed(backend.point().options, backend.move())
            assert index is not None
            return index

        return played

    def table(self) -> Columns:
        return self.listed().table()

    def policy(self) -> Columns:
        return self.listed().policy()

    def whole(self) -> View:
        return self.listed().whole()

    def explain(self) -> str:
        searcher = self.searcher
        how = "compiled" if searcher.engine == "compiled" else "in plain Python"
        lines = [
            f"{searcher.game.name}: searched for a proof, through {counted(searcher.positions, 'position')}"
            f"{' and points' * searcher.merges} and {searcher.ways:,} moves, of which only bounds are kept.",
            f"Searching took {searcher.seconds:.2f} s, {how}.",
            *([f"Not compiled: {searcher.not_compiled}"] if searcher.not_compiled else []),
            "Try: search=False (--no-search), to list every position.",
        ]
        return Explanation("\n".join(lines))

    def verify(self) -> Verified:
        from zermelo.solution.searched.claims import verify_proof

        return self._either(lambda: verify_proof(self.view), lambda listed: listed.verify())

    def allowance(self, is_promised: bool) -> AbstractContextManager[None]:
        """There is no limit in a small game; nor on what `is_promised`, in a game that a listing might finish."""
        searcher, tuning = self.searcher, self.searcher.tuning
        if not searcher.looks_to_have(tuning.listed_positions if is_promised else tuning.fully_shown_positions):
            return nullcontext()
        share = min(searcher.work * tuning.later_search_share, tuning.most_later_ways)
        return searcher.limited_to(max(tuning.free_search_ways, share))
