"""An equilibrium of one round, given what the later rounds are worth.

Each subgame is solved by itself, from the last to the first, so play is best also after a mistake that all have seen.
Whatever method offers a subgame's strategies, they are kept only if exact best replies gain nothing against them.
"""

from collections.abc import Callable, Iterator
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq

from zermelo.algebra.arithmetic import Arithmetic, Element
from zermelo.algebra.budget import Budget
from zermelo.graph.effects import Effect
from zermelo.graph.rounds import Node, Round
from zermelo.solvers.mixed import general, opposed
from zermelo.solvers.mixed.form import Form, Mix, Payoffs, Strategy, added

Change = tuple[int, int, Mix]  # a player, the number of their situation, and the new play there

_NEGLIGIBLE = fmpq(1, 10**12)  # a regret that a bounded solution may take on in one subgame


class MustMix(Exception):
    """Three or more players decide in a subgame that has no pure equilibrium."""


class Equilibrium(NamedTuple):
    """Of a round. No player could gain more than `regret` by playing otherwise within it."""

    mixes: list[Mix | None]  # for each situation of a free player
    payoffs: Payoffs
    regret: Element
    is_opposed: bool  # whether, wherever anyone decides, two players' payoffs have a constant sum


class RoundSolver:
    """Once `roughly` is set, opposed players may be left a negligible regret."""

    def __init__(self, players: int, deciders: list[int], arithmetic: Arithmetic, budget: Budget) -> None:
        self.players, self.deciders, self.arithmetic, self.budget = players, deciders, arithmetic, budget
        self.roughly = False
        self.zero, self.one = arithmetic.lift(0), arithmetic.lift(1)
        self._paid: dict[int, tuple[Effect, Payoffs | None]] = {}

    def paid(self, node: Node) -> Payoffs | None:
        """What the step that ends at a node pays each player, or None for nothing."""
        if (effect := node.effect) is None:
            return None
        if id(effect) not in self._paid:
            payoffs = [self.arithmetic.lift(effect.payoff(player)) for player in range(self.players)]
            self._paid[id(effect)] = effect, payoffs if effect.ends or any(payoffs) else None
        return self._paid[id(effect)][1]

    def solve(self, tree: Round, later: Callable[[int], Payoffs]) -> Equilibrium:
        """An equilibrium, where the round after each exit pays what `later` says."""
        values: list[Any] = [None] * len(tree.nodes)
        mixes: list[Any] = [(self.one,) if each.is_free else None for each in tree.situations]
        regret, is_opposed = self.zero, len(self.deciders) == 2
        self.budget.spend(len(values))
        for node, is_subgame in zip(reversed(tree.nodes), reversed(tree.subgames()), strict=True):
            if not node.children:
                values[node.number] = self.paid(node) if node.exit is None else added(self.paid(node), later(node.exit))
            elif node.weights and None not in (below := [values[child.number] for child in node.children]):
                shares = list(map(self.arithmetic.lift, node.weights))
                values[node.number] = [sum(map(mul, shares, own)) for own in zip(*below, strict=True)]
            elif is_subgame:
                form = Form(node, lambda each: values[each.number], self.paid, self.players, self.arithmetic)
                is_opposed_here = len(self.deciders) == 2 and form.is_opposed(*[form.sides[p] for p in self.deciders])
                is_opposed &= is_opposed_here or not form.active
                strategies, gap, values[node.number] = self._certified(form, is_opposed_here)
                regret += gap
                for side in form.active:
                    for situation, mix in zip(side.situations, strategies[side.player], strict=True):
                        mixes[situation.number] = mix
        return Equilibrium(mixes, values[0], regret, is_opposed)

    def every_extreme(self, tree: Round) -> Iterator[Equilibrium]:
        """Each extreme equilibrium of a round that lasts to the end of a game of two players."""
        form = Form(tree.root, lambda node: None if node.children else self.paid(node), self.paid, 2, self.arithmetic)
        for strategies in general.extreme_equilibria(form, self.budget):
            strategies = self._sensible(form, strategies, keeps_threats=True)
            regret, payoffs = form.regret(strategies)
            assert not regret
            pairs = zip(form.sides, strategies, strict=True)
            mixes = {each: mix for side, own in pairs for each, mix in zip(side.situations, own, strict=True)}
            listed = [mixes.get(each, (self.one,)) if each.is_free else None for each in tree.situations]
            yield Equilibrium(listed, payoffs, regret, form.is_opposed(*form.sides))

    def _certified(self, form: Form, is_opposed: bool) -> tuple[list[Strategy], Element, Payoffs]:
        if len(form.active) < 2:
            strategies = form.profile({side: self._reply(form, side, []) for side in form.active})
            return strategies, self.zero, form.payoffs(form.plans(strategies))
        for strategies in self._candidates(form, is_opposed):
            regret, payoffs = form.regret(strategies)
            self.budget.spend(2 * len(form.cells) * self.arithmetic.cost(payoffs[0]))
            if not regret or (self.roughly and is_opposed and regret <= _NEGLIGIBLE):
                if any(len(side.situations) > 1 for side in form.active) and not regret:
                    strategies = self._sensible(form, strategies)
                return strategies, regret, payoffs
        assert len(form.active) > 2, "exact pivots end at an equilibrium"
        raise MustMix

    def _candidates(self, form: Form, is_opposed: bool) -> Iterator[list[Strategy]]:
        if len(form.active) > 2:
            yield from general.pure_candidates(form, self.budget)
            return
        one, other = form.active
        if is_opposed or form.is_opposed(one, other):
            yield from opposed.candidates(form, one, other, self.budget, self.roughly)
        else:
            yield general.lemke(form, one, other, self.budget)

    def _reply(self, form: Form, side: Any, plans: list[list[Element]]) -> Strategy:
        ways = form.best_reply(side, plans)[1]
        return [form.pure(situation.size, way) for situation, way in zip(side.situations, ways, strict=True)]

    def _sensible(self, form: Form, strategies: list[Strategy], keeps_threats: bool = False) -> list[Strategy]:
        """An equilibrium may fold a sure winner where play never comes. Play there as against others who slip now
        and then, as far as that leaves an equilibrium. Where only one's own slip leads, it always does."""
        doubtful = [] if keeps_threats else self._changes(form, strategies, after_own_slip=False)
        are_few = 1 < len(doubtful) <= self.budget.context.tuning.tidied_situations
        one_by_one = [[each] for each in doubtful] if are_few else []
        for changes in [doubtful, *one_by_one] if doubtful else ():
            if not form.regret(changed := _changed(strategies, changes))[0]:
                strategies = changed
                if changes is doubtful:
                    break
        return _changed(strategies, self._changes(form, strategies, after_own_slip=True))

    def _changes(self, form: Form, strategies: list[Strategy], after_own_slip: bool) -> list[Change]:
        """Best replies in the situations that a player's own play avoids, or else that only the others' play does."""
        plans, trembling, changes = form.plans(strategies), form.plans(strategies, self.one / 1024), []
        for side in form.active:
            to_slips = self._reply(form, side, trembling)
            to_play = self._reply(form, side, plans) if after_own_slip else to_slips
            met = form.weighed(side, plans, 0)
            for index, (parent, span) in reversed(list(enumerate(side.spans()))):
                is_met = any(met[sequence] for sequence in span)
                met[parent] = met[parent] or is_met
                reply = (to_play if is_met else to_slips)[index]
                is_wanted = (
                    not plans[side.player][parent] if after_own_slip else plans[side.player][parent] and not is_met
                )
                if is_wanted and reply != strategies[side.player][index]:
                    changes.append((side.player, index, reply))
        return changes


def _changed(strategies: list[Strategy], changes: list[Change]) -> list[Strategy]:
    changed = [list(strategy) for strategy in strategies]
    for player, index, mix in changes:
        changed[player][index] = mix
    return changed
