"""An equilibrium of a whole game of rounds, from the last round to the first.

Between opposed players, a value moves by no more than those of the later rounds do. So once exact work has passed its
budget, each round's value is rounded before it is passed back, and these errors and any regrets just add up.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from flint import arb, fmpq

from zermelo.algebra.arithmetic import RATIONALS, Arithmetic, Element
from zermelo.algebra.budget import Budget, OverBudget
from zermelo.errors import TooLarge, Unsupported
from zermelo.graph.builder import GraphBuilder
from zermelo.graph.effects import NOTHING
from zermelo.graph.graph import CHANCE, END, Graph, Origin
from zermelo.graph.network import Network
from zermelo.graph.rounds import Round
from zermelo.rules.game import Position, described
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.endless import refuse_endless_scoring
from zermelo.solvers.mixed.cycles import Block, on_grid
from zermelo.solvers.mixed.form import Payoffs
from zermelo.solvers.mixed.subgames import Equilibrium, MustMix, RoundSolver
from zermelo.support.tuning import Context

MOST_ERROR = ERROR_BOUND / 4  # so that two answers that are compared are still within the bound


@dataclass
class Rounds:
    """A whole game. Play starts with the first round."""

    trees: Sequence[Round]
    origin: Origin
    deciders: list[int]
    has_payoffs: bool
    position_of: Callable[[int], Position]  # one from which a round may start


@dataclass
class Profile:
    """A strategy for each free player, and what they get from each round, to within its `error`."""

    mixes: dict[int, list[Any]] = field(default_factory=dict)
    payoffs: dict[int, Payoffs] = field(default_factory=dict)
    error: dict[int, float] = field(default_factory=dict)
    is_exact: bool = True
    is_opposed: bool = True
    has_cycles: bool = False
    can_stall: bool = False

    def mixes_in(self, number: int, tree: Round) -> list[Any]:
        """The chance of each way, in each situation of a round that has a free player."""
        return self.mixes[number]

    def worth(self, number: int, player: int) -> Any:
        """What a player gets from a round, exactly or as a ball."""
        payoff, error = self.payoffs[number][player], self.error[number]
        return payoff + arb(0, error) if error else payoff


def solve_rounds(game: Rounds, exact: bool | None, arithmetic: Arithmetic, context: Context) -> Profile:
    """An equilibrium. It is exact if that is asked or the players are not opposed, and else while that is cheap."""
    try:
        return _Induction(game, exact, arithmetic, context).solve()
    except OverBudget:
        raise TooLarge(
            f"{game.origin.source}: Finding an equilibrium of {game.origin.name} is a long job. Try smaller settings, "
            "or solve with exact=True (--exact) to wait for it."
        ) from None


class _Induction:
    def __init__(self, game: Rounds, exact: bool | None, arithmetic: Arithmetic, context: Context) -> None:
        self.game, self.exact, self.arithmetic, self.context = game, exact, arithmetic, context
        self.allowance = context.tuning.mixed_work_per_node * sum(len(tree.nodes) for tree in game.trees)
        self.profile = Profile()
        self.solver = RoundSolver(game.origin.players, game.deciders, arithmetic, Budget(context))

    def solve(self) -> Profile:
        tuning, trees = self.context.tuning, self.game.trees
        first = np.cumsum([0, 0, *[len(tree.exits) for tree in trees]]).astype(np.int32)
        network = Network(first, np.array([1 + each for tree in trees for each in tree.exits], np.int32))
        order, bounds = network.blocks.order.tolist(), network.blocks.bounds.tolist()
        blocks = [[each - 1 for each in order[low:high]] for low, high in pairwise(bounds)]
        blocks.remove([-1])
        if not network.is_acyclic:
            shape = self._shape()
            refuse_endless_scoring(shape)
            self.profile.has_cycles, self.profile.can_stall = True, shape.can_stall
        if self.exact:
            self._solve_blocks(blocks, math.inf)
            return self.profile
        try:
            self._solve_blocks(blocks, tuning.exact_work + self.allowance)
        except OverBudget:
            self.solver.roughly = self.profile.is_opposed and self.game.origin.players == 2
            self._solve_blocks(blocks, tuning.rescue_work + 10 * self.allowance)
        return self.profile

    def _solve_blocks(self, blocks: list[list[int]], work: float) -> None:
        self.solver.budget.left = work
        profile, trees = self.profile, self.game.trees
        for block in blocks:
            if (number := block[0]) in profile.mixes:
                continue
            self.context.report(f"Solving: {len(profile.mixes):,} of {len(trees):,} rounds")
            error = max([profile.error.get(each, 0.0) for own in block for each in trees[own].exits], default=0.0)
            try:
                if len(block) > 1 or number in trees[number].exits:
                    self._solve_cycles(block, error)
                else:
                    self._keep(number, self.solver.solve(trees[number], profile.payoffs.__getitem__), error)
            except MustMix:
                raise Unsupported(
                    f"{self._place(number)}, three or more players must mix, and their chances need not even be "
                    "fractions. Fix the play of all but two with strategies=."
                ) from None

    def _keep(self, number: int, found: Equilibrium, error: float) -> None:
        profile, payoffs = self.profile, found.payoffs
        profile.is_opposed &= found.is_opposed
        if not profile.is_opposed:
            self.solver.roughly = False
            if error or found.regret:
                raise self._inexact(number)
        elif self.solver.roughly:
            payoffs = [own := on_grid(payoffs[0]), payoffs[0] + payoffs[1] - own]
            error += 2 * float(found.regret + abs(own - found.payoffs[0]))
            error = max(error, 2.0**-200) if own != found.payoffs[0] or found.regret else error
        profile.mixes[number], profile.payoffs[number], profile.error[number] = found.mixes, payoffs, error
        profile.is_exact &= not error
        if error > MOST_ERROR:
            raise self._unproven(number, payoffs[0], payoffs[0], error)

    def _solve_cycles(self, numbers: list[int], error: float) -> None:
        game, profile, solver = self.game, self.profile, self.solver
        endless = solver.one / 2 if game.origin.players == 2 and not game.has_payoffs else solver.zero
        trees = {number: game.trees[number] for number in sorted(numbers)}
        block = Block(trees, profile.payoffs.__getitem__, solver, endless, game.origin, game.position_of)
        total = block.constant_sum(profile.can_stall)
        profile.is_opposed &= total is not None
        if total is None or self.arithmetic is not RATIONALS or game.origin.players > 2:
            if error or (found := block.exact_equilibrium()) is None:
                raise self._inexact(min(numbers))
            mixes, payoffs = found
            profile.mixes |= mixes
            profile.payoffs |= payoffs
            profile.error |= dict.fromkeys(numbers, 0.0)
            return
        # The search rounds its own guesses, so its numbers stay small and its work needs no watching.
        left, solver.budget.left = solver.budget.left, math.inf
        tries_exactly = not error and (bool(self.exact) or len(numbers) <= self.context.tuning.guessed_rounds)
        mixes, low, high = block.bounded(total, tries_exactly)
        solver.budget.left = left
        for number in trees:
            gap = high[number] - low[number]
            if gap + fmpq(*error.as_integer_ratio()) > fmpq(*MOST_ERROR.as_integer_ratio()) or (gap and self.exact):
                raise self._unproven(number, low[number], high[number], error)
        for number in trees:
            gap, value = high[number] - low[number], (low[number] + high[number]) / 2
            solver.roughly |= bool(gap)
            found_here = Equilibrium(mixes[number], [value, total - value], gap / 2, True)
            self._keep(number, found_here, error)

    def _shape(self) -> Graph:
        """The game as if nothing were secret, to see whether play can go on for ever."""
        game = self.game
        builder = GraphBuilder(game.origin, game.has_payoffs, merges=False)
        for number, tree in enumerate(game.trees):
            inner = [node for node in tree.nodes[1:] if node.children]
            nodes = {tree.root: builder.step(game.position_of(number))} | {node: builder.node() for node in inner}
            for node, own in nodes.items():
                player = node.situation.player if node.situation and node.situation.is_free else CHANCE
                targets = [nodes.get(each, END if each.exit is None else ~each.exit) for each in node.children]
                pairs = zip(node.children, targets, strict=True)
                builder.fill(own, player, [(1, child.effect or NOTHING, target) for child, target in pairs])
        return builder.graph()

    def _place(self, number: int) -> str:
        origin = self.game.origin
        return f"{origin.source}: From {described(origin.fields, self.game.position_of(number))}"

    def _inexact(self, number: int) -> Unsupported:
        return Unsupported(
            f"{self._place(number)}, no exact equilibrium was found, and only between two opposed players with no "
            "symbol can one be bounded. Limit the rounds in the position, or try exact=True (--exact)."
        )

    def _unproven(self, number: int, low: Element, high: Element, error: float) -> Unsupported:
        least, most = math.floor((float(low) - error) * 1e12) / 1e12, math.ceil((float(high) + error) * 1e12) / 1e12
        what, mend = "could be proven no closer than that", "Limit the rounds in the position."
        if self.exact:
            what, mend = "may be no fraction", "Solve without exact=True (--exact), or limit the rounds."
        return Unsupported(
            f"{self._place(number)}, the first player's value lies between {least!r} and {most!r}, but {what}, "
            f"as play can come back there. {mend}"
        )
