"""A strategy that is short enough to learn.

First comes a search for cases that play a best move at every decision that matters. Failing that, cases are fitted to
what each move loses, weighted by how often it comes up; the rule is tried against its best reply, and fitted again.
Whatever is found, its value comes from solving the game with its own source as a fixed strategy.
"""

import hashlib
import linecache
from collections.abc import Callable
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from zermelo.algebra.conjecture import Conjecture
from zermelo.errors import SettingError, TooLarge, Unsupported
from zermelo.model.obstacles import CannotMerge
from zermelo.model.shared_settings import shared_title
from zermelo.rules.impartial import Impartial
from zermelo.rules.strategies import Decision, Strategy
from zermelo.solution.advice.decisions import Side, edges_of, from_side
from zermelo.solution.advice.fitting import Case, Fit, cases_played
from zermelo.solution.advice.trials import Trial, allowed_by, reached, tried
from zermelo.solution.advice.vocabulary import Features, check_features, features_of, identifier, moves_of
from zermelo.solution.advice.writing import in_python, in_words, is_readable
from zermelo.solution.backend import Backend
from zermelo.support.kernel import Array
from zermelo.support.notebook import drawn_by
from zermelo.support.progress import Report, reporting

MAX_SIZE = 64

_ROUNDS = 8
_OFF_PATH = 1e-4  # the share of the weight that decisions get though play never comes to them
_CLOSE = 0.05  # the share of what is at stake that a rule may give up, and still be offered as advice
_PRICE = 3e-4  # the share of a one-case rule's regret that a test must save


class Rule:
    """A strategy of a few cases, made by `Solution.rule`. `str` gives it in words.

    source: Python that defines the same strategy, as a function called `rule`.
    value: what it gets against the best reply.
    cost: how much worse that is than best play.
    """

    _title = _unit = ""
    _has_rivals = False
    _flaw = ""  # why it is not offered as advice, if it is not: the rest of a sentence that begins with "It"

    def __init__(self, clauses: list[str], source: str, features: Features) -> None:
        self.source = source
        self.value: Any = None
        self.cost: Any = None
        self._clauses, self._features = clauses, {identifier(name): function for name, function in features.items()}

    @cached_property
    def _function(self) -> Strategy:
        namespace: dict[str, Any] = dict(self._features)
        name = f"<rule {hashlib.sha256(self.source.encode()).hexdigest()}>"  # so that its source can be read
        linecache.cache[name] = len(self.source), None, self.source.splitlines(keepends=True), name
        exec(compile(self.source, name, "exec"), namespace)
        return namespace["rule"]

    def __call__(self, decision: Decision) -> Any:
        return self._function(decision)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_function"}

    def __str__(self) -> str:
        return "\n".join(f"{clause[0].upper()}{clause[1:]}." for clause in self._clauses)

    def __repr__(self) -> str:
        return drawn_by("rule_repr", self)

    def _repr_html_(self) -> str:
        return drawn_by("rule_html", self)


def rule_of(backend: Backend, size: int, player: int, features: Features | None) -> Rule:
    """The best rule that is found with at most `size` cases."""
    if not isinstance(size, Integral) or not 1 <= size <= MAX_SIZE:
        raise SettingError(f"size= is the most cases, a whole number from 1 to {MAX_SIZE}, not {size!r}.")
    check_features(features)
    endless: Any = backend if backend.facts().is_endless else None
    return from_side(
        endless.nearby(may_grow=True) if endless else backend,
        player,
        "rule",
        lambda side: _rule(side, size, features or {}, endless and endless.values_with),
        (*(features or {}).values(),),
    )


def _rule(side: Side, size: int, features: Features, values_with: Callable[[Strategy, int], Any] | None) -> Rule:
    """If the side holds only a part of the game, `values_with` gives the values of best play and of the rule."""
    player, best = side.player, side.value_in(side.view)
    if abs(best) == float("inf"):
        raise Unsupported("The value of best play is infinite, so no rule can be measured against it.")
    with reporting(side.view.graphs.request.progress) as report:
        report("Listing the decisions")
        search = _RuleSearch(side, features)
        if not len(search.states):
            raise Unsupported(f"Player {player} never has a choice to make in {side.game.name}, so needs no rule.")
        rule = search.written(search.best_play(size) or search.fitted(size, report))
    strategies = {**(side.view.graphs.request.strategies or {}), player: rule._function}
    if values_with:
        best, rule.value = values_with(rule._function, player)
    else:
        rule.value = side.value_in(side.solve_again(side.view, strategies=strategies))
    rule.cost = side.sign * (best - rule.value)
    if not side.solved.exact and abs(rule.cost) < 1e-12 * max(1, abs(best)):
        rule.cost = Conjecture(0, rule.cost.low, rule.cost.high) if isinstance(rule.cost, Conjecture) else 0.0
    if not _is_close(side, float(rule.cost), float(best)):
        rule._flaw = "is far from best play"
    rule._title, rule._unit, rule._has_rivals = shared_title(side.game), side.unit, side.game.players > len(strategies)
    return rule


def _is_close(side: Side, cost: float, best: float) -> bool:
    """Whether a cost is small beside the best value, and beside what always taking the first or last option loses.

    The second test is for scores that are all large, where even thoughtless play gets most of the best value.
    """
    if not 0 < cost <= _CLOSE * abs(best):
        return cost <= 0
    first, target = side.arena.network.first, tried(side, side.choice).value
    thoughtless = (np.where(side.is_own, edges, side.choice) for edges in (first[:-1], first[1:] - 1))
    return any(cost <= _CLOSE * (target - tried(side, choice).value) for choice in thoughtless)


def whole_strategy(backend: Backend, size: int) -> list[str]:
    """The clauses of a rule that is best at every decision, if one seat decides and a quick search finds one."""
    if "rule" in backend.kind.lacks and not backend.facts().is_average:
        return []
    if backend.facts().is_endless:
        backend = backend.nearby(may_grow=False)  # type: ignore[attr-defined]
    facts, solved = backend.facts(), backend.whole().solved
    if len(facts.deciders) != 1 or solved.play.infinite is not None or facts.game._decks.have_kinds:
        return []
    seat, tracks_players = facts.deciders[0], solved.graph.tracks_players
    player = seat if tracks_players else (facts.player + seat) % facts.game.players
    try:
        search = _RuleSearch(Side(backend, player, None), {})
    except (CannotMerge, TooLarge):
        return []
    rows = search.mattering(search.states)
    cases = search.without_regret(rows, size, most_tests=2) if len(search.states) > 1 and len(rows) else None
    return search.written(cases, is_best=True)._clauses if cases and is_readable(cases, search.features) else []


class _RuleSearch:
    def __init__(self, side: Side, given: Features) -> None:
        self.side, self.given, network = side, given, side.arena.network
        self.states = np.flatnonzero(side.is_own & (np.diff(network.first) > 1) & side.is_steady)
        self.tuning = side.solved.context.tuning
        if len(self.states):
            shown = list(side.each_shown(self.states))
            self.first, self.rows = network.first[self.states], np.arange(len(self.states))
            self.features = features_of(side, shown, given)
            self.moves = moves_of(shown, side.choice[self.states] - self.first, self.features, given)
            self.indices = np.array([move.indices for move in self.moves], np.int32)
            self.most_rows = max(2_000, self.tuning.fitted_cells // max(1, len(self.features)))

    def written(self, cases: list[Case], is_best: bool = False) -> Rule:
        """A rule. If it `is_best` everywhere, its words may pass over the decisions at which every move is."""
        verb = "move to" if isinstance(self.side.game, Impartial) else "choose"
        source = in_python(cases, self.features, self.moves, self.given)
        rows = self.mattering(self.states) if is_best else self.rows
        rule = Rule(in_words(cases, self.features, self.moves, rows, verb), source, self.given)
        rule._flaw = "" if is_readable(cases, self.features) else "is hard to follow"
        return rule

    def mattering(self, states: Array) -> Array:
        """The rows of those of some states at which a move can be wrong."""
        side = self.side
        can_err = side.arena.network.any_edge(~side.best) | (
            side.graph.can_stall and not side.view.graphs.request.average
        )
        return np.flatnonzero(np.isin(self.states, states) & can_err[self.states])

    def best_play(self, size: int) -> list[Case] | None:
        """Cases that are best everywhere, or else wherever best play can be led."""
        everywhere = self.mattering(self.states)
        on_path = self.mattering(reached(self.side, allowed_by(self.side, self.side.choice)))
        found = self.without_regret(everywhere, size)
        return found or (self.without_regret(on_path, size) if len(on_path) < len(everywhere) else None)

    def without_regret(self, rows: Array, size: int, most_tests: int = 3) -> list[Case] | None:
        """Cases that are best at these rows. Where play can stall, best moves alone may go round for ever."""
        side = self.side
        for right in (side.best, side.played(side.choice))[: 1 + side.graph.can_stall]:
            sample = rows[:: len(rows) // self.most_rows + 1]
            for _ in range(_ROUNDS):
                regret = self._by_move(~right, sample).astype(np.float64)
                cases = Fit(self.features, self.moves, sample, regret, 1e-3, self.tuning, most_tests).without_regret(
                    size
                )
                if cases is None:
                    break
                choice = self._choice(cases)
                wrong = rows[~right[choice[self.states[rows]]]]
                if not len(wrong):
                    if right is not side.best or not self._may_stall(choice, rows):
                        return cases
                    break
                sample = np.union1d(sample, wrong[:: 4 * len(wrong) // self.most_rows + 1])
        return None

    def fitted(self, size: int, report: Report) -> list[Case]:
        """The cases that did best in a few rounds of fitting and trying."""
        side, network = self.side, self.side.arena.network
        trial = tried(side, side.choice)
        target, shortfall = trial.value, self._shortfall(trial)
        source = network.source
        visits = trial.visits + _OFF_PATH * trial.visits[self.states].sum() / len(self.states) + 1e-300
        regret = visits[source] * shortfall
        cases: list[Case] = []
        found: dict[tuple[Case, ...], float] = {}
        for number in range(_ROUNDS * (1 if side.graph.has_chance else 3)):
            report(f"Fitting a rule: round {number + 1}")
            fit = self._fit(regret, visits[self.states], number)
            starts = [cases] * bool(cases) + ([fit.fresh(size)] if number < 2 else [])
            if fit.is_small and number < 2:
                starts = [fit.improved(each, size) for each in (*starts, fit.plainest(size))]
            cases = fit.improved(min(starts, key=fit.loss), size)
            if tuple(cases) not in found:
                trial = tried(side, self._choice(cases))
                found[tuple(cases)] = trial.value
            elif side.graph.has_chance:
                break
            if trial.value >= target - 1e-13:
                break
            # Without chance a lost game is lost everywhere, and only best play's values show the way.
            is_telling = trial.ahead is not None and side.graph.has_chance
            regret = 0.7 * regret + trial.visits[source] * (self._shortfall(trial) if is_telling else shortfall)
            visits = 0.7 * visits + trial.visits
        return list(max(found, key=lambda cases: (round(found[cases], 12), -len(cases))))

    def _shortfall(self, trial: Trial) -> Array:
        """How much each of the player's edges is worse than the best beside it."""
        side, network = self.side, self.side.arena.network
        if trial.ahead is None:
            return 1.0 * ~side.best
        edges, shortfall = edges_of(network.first, self.states), np.zeros(network.edges)
        degree = np.diff(network.first)[self.states]
        tops = np.maximum.reduceat(trial.ahead[edges], np.cumsum(degree) - degree)
        shortfall[edges] = np.repeat(tops, degree) - trial.ahead[edges]
        if side.graph.can_stall:  # a move that only waits costs nothing once, and all in the end
            shortfall += 1e-3 * (shortfall.max() or 1) * ~side.played(side.choice)
        return shortfall

    def _fit(self, regret: Array, visits: Array, seed: int) -> Fit:
        """A fit to all the decisions, or to a sample drawn in proportion to their visits."""
        rows, share = self.rows, np.ones(len(self.rows))
        if len(rows) > self.most_rows:
            share = np.minimum(1, visits * (self.most_rows / visits.sum()))
            rows = np.flatnonzero(np.random.default_rng(seed).random(len(share)) < share)
        by_move = self._by_move(regret, rows) / share[rows]
        one_case = min(by_move[number].sum() for number, move in enumerate(self.moves) if move.indices.min() >= 0)
        return Fit(self.features, self.moves, rows, by_move, _PRICE * one_case + 1e-300, self.tuning)

    def _by_move(self, by_edge: Array, rows: Array) -> Array:
        return by_edge[self.first[rows] + np.maximum(self.indices[:, rows], 0)]

    def _choice(self, cases: list[Case]) -> Array:
        played = np.array([case.move for case in cases])[cases_played(cases, self.features, self.moves, self.rows)]
        choice = self.side.choice.copy()
        choice[self.states] = self.first + self.indices[played, self.rows]
        return choice

    def _may_stall(self, choice: Array, rows: Array) -> bool:
        """Whether play can go round for ever through one of these decisions at which it departs from the solution."""
        side, network = self.side, self.side.arena.network
        if not side.graph.can_stall or side.view.graphs.request.average:  # for a mean, best moves are enough
            return False
        inside, _ = network.end_components(allowed_by(side, choice), side.arena.decides)
        states = self.states[rows]
        return bool(inside[choice[states][choice[states] != side.choice[states]]].any())
