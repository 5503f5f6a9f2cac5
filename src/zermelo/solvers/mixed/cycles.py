"""Rounds that can lead back to each other.

Values there may be irrational, and strategies that look best at the right values may stall for ever. So the search
is only a guide. What is trusted is each side's best reply to the other's strategy, a game of one player that the
ordinary solvers answer exactly or within proven bounds. The truth lies between the two.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from zermelo.algebra.arithmetic import RATIONALS, Element
from zermelo.graph.builder import Edge, GraphBuilder
from zermelo.graph.effects import NOTHING, Effect
from zermelo.graph.graph import CHANCE, END, Origin
from zermelo.graph.rounds import Node, Round
from zermelo.rules.game import Position
from zermelo.solvers.methods import solve_graph
from zermelo.solvers.mixed.form import Payoffs, added
from zermelo.solvers.mixed.subgames import RoundSolver
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.support.tuning import Context, Method

Mixes = dict[int, list[Any]]  # by round
Values = dict[int, Element]

_CLOSE, _CLOSE_ENOUGH = fmpq(1, 10**14), fmpq(1, 10**11)
_MOST_TRIES, _MOST_TRIES_WITHOUT_GAIN = 150, 6


def on_grid(number: fmpq, bits: int = 80) -> fmpq:
    """The nearest multiple of 2**-bits."""
    return fmpq((number * (1 << bits) + fmpq(1, 2)).floor(), 1 << bits)


class Guarantee(NamedTuple):
    """One player's strategy, and what it makes sure of from each round."""

    mixes: Mixes
    floor: Values


class Block:
    """Some rounds, with the `later` ones solved. Endless play pays each player `endless`."""

    def __init__(
        self,
        trees: dict[int, Round],
        later: Callable[[int], Payoffs],
        solver: RoundSolver,
        endless: Element,
        origin: Origin,
        position_of: Callable[[int], Position],
    ) -> None:
        self.trees, self.later, self.solver, self.endless = trees, later, solver, endless
        self.origin, self.position_of = origin._replace(players=1), position_of
        self.arithmetic, self.context = solver.arithmetic, solver.budget.context
        self.context.methods.add(Method.REPLIES)
        # Of a guess. Where play nearly stalls, a step gains only the square of what is left to gain.
        self._bits = 120 if len(trees) <= self.context.tuning.exact_reply_rounds else 60

    def constant_sum(self, can_stall: bool) -> Element | None:
        """What the payoffs of the two who decide add up to from every round here, if that is one number."""
        if len(self.solver.deciders) != 2:
            return None
        totals = [2 * self.endless] if can_stall else []
        for node in (node for tree in self.trees.values() for node in tree.nodes if node.effect is not None):
            stays = bool(node.children) or node.exit in self.trees
            paid = added(self.solver.paid(node), None if stays or node.exit is None else self.later(node.exit))
            both = sum(paid[player] for player in self.solver.deciders) if paid else self.solver.zero
            if stays and both:
                return None
            totals += [] if stays else [both]
        return None if any(total - totals[0] for total in totals) else totals[0]

    def exact_equilibrium(self) -> tuple[Mixes, dict[int, Payoffs]] | None:
        """One that a few turns of playing best for the last strategies' payoffs come to, with its payoffs."""
        players = range(self.solver.players)
        payoffs: dict[int, Payoffs] = dict.fromkeys(self.trees, [self.endless] * len(players))
        for _ in range(self.context.tuning.exact_reply_tries):
            mixes = self._best_for(payoffs)
            if (payoffs := self.payoffs(mixes, True)) and all(
                not best - payoffs[number][player]
                for player in self.solver.deciders
                for number, best in self._solve(mixes, player, player, True).items()
            ):
                return mixes, payoffs
            if max(self.arithmetic.cost(each[0]) for each in payoffs.values()) > self.context.tuning.exact_reply_cost:
                break
        return None

    def payoffs(self, mixes: Mixes, exactly: bool) -> dict[int, Payoffs]:
        """What each player gets from each round."""
        each = [self._solve(mixes, player, None, exactly) for player in range(self.solver.players)]
        return {number: [values[number] for values in each] for number in self.trees}

    def bounded(self, total: fmpq, tries_exactly: bool) -> tuple[Mixes, Values, Values]:
        """Strategies for two opposed players, and the least and most that the first of them gets from each round."""
        first, second = self.solver.deciders
        exactly = len(self.trees) <= self.context.tuning.exact_reply_rounds
        guess, best = dict.fromkeys(self.trees, total / 2), dict[int, Guarantee]()
        gaps: list[fmpq] = []
        while True:
            mixes = self._best_at(guess, total)
            for player in (first, second):
                self._offer(best, player, mixes, total, exactly)
                if len(gaps) > 1 and 2 * gaps[-1] > gaps[-2]:
                    self._offer(best, player, self._improved(best[player], player, total), total, exactly)
            low, high = best[first].floor, {number: total - floor for number, floor in best[second].floor.items()}
            gaps.append(max(high[number] - low[number] for number in low))
            self.context.report(f"Narrowing {len(low):,} values to within {float(gaps[-1]):.0e}")
            is_stuck = len(gaps) > _MOST_TRIES_WITHOUT_GAIN and gaps[-1] > gaps[-_MOST_TRIES_WITHOUT_GAIN] * fmpq(9, 10)
            if gaps[-1] <= (_CLOSE if exactly else _CLOSE_ENOUGH) or is_stuck or len(gaps) == _MOST_TRIES:
                break
            # Newton's method, kept within the bounds; or their middle, when that has just gained nothing.
            played = self._solve(mixes, first, None, exactly)
            if len(gaps) > 1 and gaps[-1] == gaps[-2]:
                played = {number: (low[number] + high[number]) / 2 for number in low}
            guess = {number: on_grid(min(max(played[number], low[number]), high[number]), self._bits) for number in low}
        if gaps[-1] and tries_exactly:
            simple = self._best_at({number: _simplest(low[number], high[number]) for number in low}, total)
            floors = [self._floor(simple, player, total, True) for player in (first, second)]
            if all(floors[0][number] + floors[1][number] == total for number in low):
                return simple, floors[0], floors[0]
        joined = {
            number: [
                best[first if situation.player == first else second].mixes[number][situation.number]
                for situation in tree.situations
            ]
            for number, tree in self.trees.items()
        }
        return joined, low, high

    def _best_for(self, payoffs: dict[int, Payoffs]) -> Mixes:
        def worth(number: int) -> Payoffs:
            return payoffs[number] if number in payoffs else self.later(number)

        return {number: self.solver.solve(tree, worth).mixes for number, tree in self.trees.items()}

    def _shared(self, value: fmpq, total: fmpq) -> Payoffs:
        first, second = self.solver.deciders
        return [{first: value, second: total - value}.get(player, fmpq(0)) for player in range(self.solver.players)]

    def _best_at(self, values: Values, total: fmpq) -> Mixes:
        return self._best_for({number: self._shared(value, total) for number, value in values.items()})

    def _improved(self, old: Guarantee, player: int, total: fmpq) -> Mixes:
        """A player's strategy, changed only where that is a true gain on its own floor, so that it cannot stall."""
        is_first = player == self.solver.deciders[0]
        floors = {number: on_grid(floor, self._bits) for number, floor in old.floor.items()}
        payoffs = {number: self._shared(each if is_first else total - each, total) for number, each in floors.items()}
        mixes = dict(old.mixes)
        for number, tree in self.trees.items():
            found = self.solver.solve(tree, lambda each: payoffs[each] if each in payoffs else self.later(each))
            if found.payoffs[player] > floors[number] + fmpq(1, 1 << self._bits - 12):
                mixes[number] = found.mixes
        return mixes

    def _offer(self, best: dict[int, Guarantee], player: int, mixes: Mixes, total: fmpq, exactly: bool) -> None:
        """Keep a strategy in the rounds where it makes sure of more than the best so far."""
        floor, old = self._floor(mixes, player, total, exactly), best.get(player)
        if old is not None:
            if not any(floor[number] > old.floor[number] for number in floor):
                return
            if any(floor[number] < old.floor[number] - _CLOSE_ENOUGH / 10 for number in floor):
                mixes = {each: (mixes if floor[each] > old.floor[each] else old.mixes)[each] for each in floor}
                floor = self._floor(mixes, player, total, exactly)
        if old is None or sum(floor.values()) > sum(old.floor.values()):
            best[player] = Guarantee(mixes, floor)

    def _floor(self, mixes: Mixes, player: int, total: fmpq, exactly: bool) -> Values:
        (rival,) = set(self.solver.deciders) - {player}
        return {number: total - most for number, most in self._solve(mixes, rival, rival, exactly).items()}

    def _solve(self, mixes: Mixes, whose: int, free: int | None, exactly: bool) -> Values:
        """A player's payoff from each round, while one may be `free` to reply best. Floats give a bound above it."""
        builder = GraphBuilder(self.origin, has_payoffs=True, merges=False)
        steps = {number: step for step, number in enumerate(self.trees)}
        for number, tree in self.trees.items():
            self._lay_out(builder, builder.step(self.position_of(number)), tree, mixes[number], whose, free, steps)
        solved = solve_graph(builder.graph(), OWN_PAYOFF, exactly, Context(self.context.tuning), self.arithmetic)
        roots = dict(zip(self.trees, builder.roots, strict=True))
        if exactly:
            return {number: solved.worth(root, 0) + self.endless for number, root in roots.items()}
        return {number: solved.range_of_best(root, 0, False)[1] + self.endless for number, root in roots.items()}

    def _lay_out(
        self,
        builder: GraphBuilder,
        root: int,
        tree: Round,
        mixes: list[Any],
        whose: int,
        free: int | None,
        steps: dict[int, int],
    ) -> None:
        """After each move of the free player, chance leads to their next decision or out of the round."""
        lift, lower, zero = self.arithmetic.lift, self.arithmetic.lower, self.solver.zero
        onward: dict[Any, dict[Any, list[Element]]] = {}  # by last move and what is next: its chance, and the payoff
        pending: list[tuple[Node, Element, Any, Element]] = [(tree.root, self.solver.one, None, zero)]
        while pending:
            node, chance, last, gained = pending.pop()
            situation, paid = node.situation, self.solver.paid(node)
            gained = gained + paid[whose] if paid else gained
            if not node.children or (situation is not None and situation.player == free):
                following: Any = situation if node.children else ~steps[node.exit] if node.exit in steps else END
                if following == END:
                    gained += (zero if node.exit is None else self.later(node.exit)[whose]) - self.endless
                sums = onward.setdefault(last, {}).setdefault(following, [zero, zero])
                sums[0] += chance
                sums[1] += zero if node.children else chance * gained
                pending += [(child, chance, (situation, child.way), gained) for child in node.children]
                continue
            shares = map(lift, node.weights or (1,)) if node.weights or not situation else mixes[situation.number]
            pairs = zip(node.children, shares, strict=True)
            pending += [(child, chance * share, last, gained) for child, share in pairs if share]
        moves: list[tuple[int, Any]] = [(root, None)]
        for node_number, last in moves:  # grows as it goes
            total, edges = sum((chance for chance, _ in onward[last].values()), zero), list[Edge]()
            for following, (chance, gained) in onward[last].items():
                if isinstance(following, int):
                    effect = Effect(payoffs=(lower(gained / chance),), ends=following == END)
                    edges.append((lower(chance / total), effect, following))
                    continue
                decision, after = builder.node(), [builder.node() for _ in range(following.size)]
                builder.fill(decision, 0, [(1, NOTHING, each) for each in after])
                moves += [(each, (following, way)) for way, each in enumerate(after)]
                edges.append((lower(chance / total), NOTHING, decision))
            builder.fill(node_number, CHANCE, edges)


def _simplest(low: fmpq, high: fmpq) -> fmpq:
    middle: Fraction = RATIONALS.lower((low + high) / 2)
    return RATIONALS.lift(middle.limit_denominator(10**6))
