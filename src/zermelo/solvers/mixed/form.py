"""The sequence form of one subgame, and best replies in it.

A sequence is a player's last move, which with perfect recall stands for all their moves; 0 is that of no move yet.
A plan gives each sequence the product of the player's own chances along it, so payoffs are linear in each plan.
"""

from collections.abc import Callable, Sequence
from typing import Any

from zermelo.algebra.arithmetic import Arithmetic, Element
from zermelo.graph.rounds import Node, Situation

Mix = tuple[Element, ...]  # the chance of each way
Strategy = list[Mix]  # for each situation of one side
Payoffs = Sequence[Element]  # for each player


class Side:
    """One player's situations, each after those that lead to it, with its `first` sequence and its `parent` one."""

    def __init__(self, player: int) -> None:
        self.player, self.sequences = player, 1
        self.situations: list[Situation] = []
        self.first: list[int] = []
        self.parent: list[int] = []
        self._firsts: dict[Situation, int] = {}

    def enter(self, situation: Situation, parent: int) -> int:
        """A situation's first sequence, adding it if it is new."""
        first = self._firsts.setdefault(situation, self.sequences)
        if first == self.sequences:
            self.situations.append(situation)
            self.first.append(first)
            self.parent.append(parent)
            self.sequences += situation.size
        return first

    def spans(self) -> list[tuple[int, range]]:
        """Each situation's parent sequence and its own."""
        triples = zip(self.parent, self.first, self.situations, strict=True)
        return [(parent, range(first, first + situation.size)) for parent, first, situation in triples]


class Form:
    """`cells` maps a sequence of each player to its chance, followed by each player's payoff times that chance."""

    def __init__(
        self,
        root: Node,
        known: Callable[[Node], Payoffs | None],
        paid: Callable[[Node], Payoffs | None],
        players: int,
        arithmetic: Arithmetic,
    ) -> None:
        """The subgame reaches down to the nodes whose payoffs are `known`. Others may have `paid` some on the way."""
        self.arithmetic, self.zero, self.one = arithmetic, arithmetic.lift(0), arithmetic.lift(1)
        self.sides = [Side(player) for player in range(players)]
        self.cells: dict[tuple[int, ...], list[Element]] = {}
        pending: list[tuple[Node, Element, tuple[int, ...], Any]] = [(root, self.one, (0,) * players, None)]
        while pending:
            node, chance, sequences, gained = pending.pop()
            if (payoffs := known(node)) is not None:
                cell = [chance, *[chance * payoff for payoff in added(gained, payoffs)]]
                old = self.cells.get(sequences)
                self.cells[sequences] = cell if old is None else list(added(old, cell))
            elif node.weights is not None:
                pairs = zip(node.children, node.weights, strict=True)
                pending += [(child, chance * arithmetic.lift(weight), sequences, gained) for child, weight in pairs]
            elif len(node.children) == 1:
                pending.append((node.children[0], chance, sequences, added(gained, paid(node))))
            else:
                assert node.situation is not None
                player = node.situation.player
                first = self.sides[player].enter(node.situation, sequences[player])
                before, after = sequences[:player], sequences[player + 1 :]
                pending += [(child, chance, (*before, first + child.way, *after), gained) for child in node.children]
        self.active = [side for side in self.sides if side.situations]

    def is_opposed(self, one: Side, other: Side) -> bool:
        """Whether the payoffs of two players always add up to the same."""
        first, second = 1 + one.player, 1 + other.player
        model = next(iter(self.cells.values()))
        total = (model[first] + model[second]) / model[0]
        return not any(cell[first] + cell[second] - total * cell[0] for cell in self.cells.values())

    def entries(self, rows: Side, columns: Side, whose: Side, sign: int = 1) -> list[tuple[int, int, Element]]:
        """A player's payoffs times `sign`, by the sequences of two sides, shifted so that the least would be 1."""
        index = 1 + whose.player
        shift = 1 - min(sign * cell[index] / cell[0] for cell in self.cells.values())
        return [
            (sequences[rows.player], sequences[columns.player], sign * cell[index] + shift * cell[0])
            for sequences, cell in self.cells.items()
        ]

    def pure(self, size: int, way: int) -> Mix:
        """The mix that always takes one way."""
        return (self.zero,) * way + (self.one,) + (self.zero,) * (size - way - 1)

    def strategy(self, side: Side, plan: Sequence[Element]) -> Strategy:
        """The chances in proportion to a plan's, of which a wrong one may have some below 0."""
        mixes = []
        for _, span in side.spans():
            weights = [plan[each] if plan[each] and plan[each] > 0 else self.zero for each in span]
            total = sum(weights, self.zero)
            mixes.append(tuple([weight / total for weight in weights]) if total else self.pure(len(span), 0))
        return mixes

    def plan(self, side: Side, strategy: Strategy, tremble: Any = None) -> list[Element]:
        """The plan of a strategy; with a `tremble`, that is added to the chance of every way."""
        plan = [self.one]
        for parent, mix in zip(side.parent, strategy, strict=True):
            reach = plan[parent]
            plan += [reach * (chance + tremble) for chance in mix] if tremble else [reach * chance for chance in mix]
        return plan

    def plans(self, strategies: Sequence[Strategy], tremble: Any = None) -> list[list[Element]]:
        """Each side's plan."""
        return [self.plan(side, strategy, tremble) for side, strategy in zip(self.sides, strategies, strict=True)]

    def weighed(self, side: Side, plans: Sequence[Sequence[Element]], index: int) -> list[Element]:
        """For each sequence of a side, the sum of one part of its cells, weighed by the others' plans."""
        totals, own = [self.zero] * side.sequences, side.player
        others = [(other.player, plans[other.player]) for other in self.active if other is not side]
        for sequences, cell in self.cells.items():
            term = cell[index]
            for player, plan in others:
                if not (weight := plan[sequences[player]]):
                    break
                term = term * weight
            else:
                totals[sequences[own]] += term
        return totals

    def best_reply(self, side: Side, plans: Sequence[Sequence[Element]]) -> tuple[Element, list[int]]:
        """The most that a side can get against the others' plans, and the first best way in each of its situations."""
        gains, ways = self.weighed(side, plans, 1 + side.player), []
        for parent, span in reversed(side.spans()):
            best = max(span, key=gains.__getitem__)
            gains[parent] += gains[best]
            ways.append(best - span.start)
        return gains[0], ways[::-1]

    def payoffs(self, plans: Sequence[Sequence[Element]]) -> list[Element]:
        """What each player gets."""
        totals: Payoffs = [self.zero] * len(self.sides)
        for sequences, cell in self.cells.items():
            weight = self.one
            for side in self.active:
                if not (share := plans[side.player][sequences[side.player]]):
                    break
                weight = weight * share
            else:
                totals = [total + weight * payoff for total, payoff in zip(totals, cell[1:], strict=True)]
        return list(totals)

    def regret(self, strategies: Sequence[Strategy]) -> tuple[Element, list[Element]]:
        """What the players could gain in all by their best replies, which is 0 just in an equilibrium; and payoffs."""
        plans = self.plans(strategies)
        payoffs = self.payoffs(plans)
        return sum((self.best_reply(side, plans)[0] - payoffs[side.player] for side in self.active), self.zero), payoffs

    def profile(self, by_side: dict[Side, Strategy]) -> list[Strategy]:
        """A strategy for every side, of which those with no choice have an empty one."""
        return [by_side.get(side, []) for side in self.sides]


def added(one: Any, other: Any) -> Any:
    """The sum of two lists of payoffs, where None is all zeros."""
    if one is None or other is None:
        return other if one is None else one
    return [left + right for left, right in zip(one, other, strict=True)]
