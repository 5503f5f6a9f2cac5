"""Solve a table game by trying every pure stationary strategy. It reads the table, and uses nothing of Zermelo's.

A state is (node, player on turn). A profile gives the option taken at each state where a free player decides.
"""

import itertools
import math
from fractions import Fraction
from typing import NamedTuple

from random_games import AGAIN, CHANCE, DRAW, INNER, LOSE, NOBODY, PASS, WIN

INF = math.inf


class Edge(NamedTuple):
    """What a step does lies on its last edge. Scores and results are player 0's."""

    chance: Fraction
    to: tuple | None
    mover: int
    steps: int = 0
    score: int = 0
    marks: int = 0
    result: str | None = None


class Chain:
    """Play under one profile."""

    def __init__(self, edges):
        self.edges = edges
        self.reach = {state: self._reach(state) for state in edges}
        self.recurrent = {
            state
            for state, seen in self.reach.items()
            if None not in seen and all(state in self.reach[other] for other in seen)
        }

    def _reach(self, start):
        seen, pending = {start}, [start]
        while pending:
            for edge in self.edges.get(pending.pop(), ()):
                if edge.to not in seen:
                    seen.add(edge.to)
                    pending.append(edge.to)
        return seen

    def total(self, amount, endless=0):
        """Each state's mean total, where play that never ends gets `endless` too. NaN is infinity minus infinity."""
        known, rows = {None: 0}, {}
        for state, edges in self.edges.items():
            looping = self.reach[state] & self.recurrent
            limits = [amount(edge) * INF for each in looping for edge in self.edges[each] if amount(edge)]
            if limits or (looping and abs(endless) == INF):
                known[state] = sum(limits) + endless
            elif state in self.recurrent:
                known[state] = endless
            else:
                rows[state] = edges
        return known | _solve(rows, amount, known)

    def moments(self, amount, given=None):
        """The means of the total's powers 0, 1 and 2, counting plays that do not end in `given` as 0."""
        if given is None:
            zeroth = dict.fromkeys([*self.edges, None], 1)
        else:
            zeroth = self.total(lambda edge: int(edge.result == given))

        def after(edge):
            return int(edge.result == given) if given and edge.to is None else zeroth[edge.to]

        first = self.total(lambda edge: amount(edge) * after(edge))
        finite = {state: value if math.isfinite(value) else 0 for state, value in first.items()}
        second = self.total(lambda edge: amount(edge) * (amount(edge) * after(edge) + 2 * finite[edge.to]))
        return zeroth, first, second


def _solve(edges, amount, known):
    """Gauss-Jordan elimination. The key None holds a row's constant."""
    rows = {}
    for state in edges:
        row = rows[state] = {None: 0}
        for edge in edges[state]:
            row[None] += edge.chance * (amount(edge) + known.get(edge.to, 0))
            if edge.to not in known:
                row[edge.to] = row.get(edge.to, 0) + edge.chance
    for state, row in rows.items():
        if loop := row.pop(state, 0):
            row.update({key: value / (1 - loop) for key, value in row.items()})
        for other in rows.values():
            if factor := other.pop(state, 0):
                for key, value in row.items():
                    other[key] = other.get(key, 0) + factor * value
    return {state: row[None] for state, row in rows.items()}


class BruteForce:
    """The values of a sample, as totals that `self.player` maximises and the other minimises."""

    def __init__(self, sample):
        self.sample = sample
        self.edges, self.owner, self.path = {}, {}, {}
        self._add((0, 0), (0, ()), 0, 0)
        self.player = 1 if sample.fixed == 0 else 0
        self.sign = -1 if sample.minimize else 1
        self.has_chance = any(len(edges) > 1 for state, edges in self.edges.items() if state not in self.owner)
        own = [[state for state in self.owner if self.owner[state] == player] for player in (0, 1)]
        self.own = own[self.player], own[1 - self.player]
        self.plans = [list(itertools.product(*(range(len(self.edges[s])) for s in side))) for side in self.own]
        self.chains = {pair: self._chain(*pair) for pair in itertools.product(*self.plans)}
        self.amount = lambda edge: self.sign * self.amounts(sample.objective, self.player)(edge)
        endless = -INF if sample.minimize and sample.objective not in ("win", "lose") else 0
        if sample.objective == "payoff":
            endless = endless or self.endless_pay
        self.totals = {pair: chain.total(self.amount, endless) for pair, chain in self.chains.items()}
        self.value = {None: 0} | {state: self._value(state) for state in self.edges}
        self.refused = self._scores_for_ever() or any(value != value for value in self.value.values())

    @property
    def endless_pay(self):
        return Fraction(1, 2) if self.sample.players == 2 and not self.sample.scored else 0

    def amounts(self, name, player, on_turn=None):
        """What an edge adds to a total, as `player` sees it."""

        def amount(edge):
            result = {"win": "lose", "lose": "win"}.get(edge.result, edge.result) if player else edge.result
            if on_turn not in (None, edge.mover):
                return 0
            if name == "payoff":
                return {"win": 1, "draw": Fraction(1, 2)}.get(result, 0) + (-edge.score if player else edge.score)
            return getattr(edge, name) if name in ("steps", "marks") else int(result == name)

        return amount

    def best(self, state):
        """The options that are as good as the value."""
        outcomes = [self.amount(edge) + self.value[edge.to] for edge in self.edges[state]]
        return tuple(index for index, outcome in enumerate(outcomes) if outcome == self.value[state])

    def pair(self, profile):
        """A profile as one plan for each side."""
        return tuple(tuple(profile[state] for state in side) for side in self.own)

    def shortfall(self, pair):
        """The most that either side's plan can do worse than the value, from any state and against any reply."""
        gaps = [0]
        for state in self.edges:
            value = self.value[state]
            gaps += [_gap(value, self.totals[pair[0], reply][state]) for reply in self.plans[1]]
            gaps += [_gap(self.totals[reply, pair[1]][state], value) for reply in self.plans[0] if self.own[1]]
        return max(gaps)

    def _value(self, state):
        worst = [min(self.totals[plan, reply][state] for reply in self.plans[1]) for plan in self.plans[0]]
        defined = [each for each in worst if each == each]
        best = max(defined, default=-INF)
        return math.nan if best == -INF and len(defined) < len(worst) else best

    def _scores_for_ever(self):
        """Whether play can stay in a region with no value. Closed classes that overlap make up one region."""
        regions = []
        for chain in self.chains.values():
            for state in chain.recurrent:
                states = set(chain.reach[state])
                amounts = [self.amount(edge) for each in states for edge in chain.edges[each]]
                signs = {amount > 0 for amount in amounts if amount}
                for other in [region for region in regions if region[0] & states]:
                    regions.remove(other)
                    states, signs = states | other[0], signs | other[1]
                regions.append((states, signs))
        between_players = self.sample.players == 2 and self.sample.objective == "payoff"
        return any(
            len(signs) == 2 or (signs and between_players) or (True in signs and self.sample.minimize)
            for _, signs in regions
        )

    def _chain(self, plan, reply):
        profile = dict(zip(self.own[0] + self.own[1], plan + reply, strict=True))
        return Chain({s: [edges[profile[s]]] if s in profile else edges for s, edges in self.edges.items()})

    def _add(self, state, path, score, marks):
        if state in self.edges:
            return
        node, mover = state
        who, degree, weights, branches = self.sample.table[node]
        chooser = (mover + who) % self.sample.players
        if who == CHANCE:
            ways = [(index, Fraction(weight, sum(weights))) for index, weight in enumerate(weights) if weight]
        elif who == NOBODY or chooser == self.sample.fixed:
            ways = [(degree - 1, 1)]
        else:
            ways = [(index, 1) for index in range(degree)]
            self.owner[state] = chooser
        edges = self.edges[state] = []
        self.path[state] = path
        for index, chance in ways:
            verb, target, more_score, more_marks = branches[index]
            scored, marked = score + more_score * self.sample.scored, marks + more_marks
            if verb == INNER:
                edges.append(Edge(chance, (target, mover), mover))
                self._add((target, mover), (node, (index,)), scored, marked)
                continue
            to = {AGAIN: (target, mover), PASS: (target, 1 - mover)}.get(verb)
            result = {WIN: ("win", "lose"), LOSE: ("lose", "win"), DRAW: ("draw", "draw")}.get(verb, (None, None))
            steps = int(to is not None or who != NOBODY)
            edges.append(Edge(chance, to, mover, steps, -scored if mover else scored, marked, result[mover]))
            if to:
                self._add(to, (target, ()), 0, 0)


def _gap(more, less):
    if more == less or less == INF or more == -INF:
        return 0
    return (more - less) / max(1, abs(more)) if math.isfinite(more - less) else INF
