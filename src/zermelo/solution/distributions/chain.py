"""The chain of the solved play, with edges that add to some totals, and with an exit for endless play."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.errors import Unsupported
from zermelo.graph.network import Network
from zermelo.solution.distributions.played import SINK, Transition, closed_regions, network_of, played_chain
from zermelo.solution.graphs.expectations import Expectations
from zermelo.support.kernel import Array

# How a play leaves the chain: for each total 0, or the infinity that endless play takes it to.
Fate = tuple[float, ...]


class Kind(NamedTuple):
    """What taking an edge of the chain does: its chance, and its effect on the totals."""

    weight: Number
    amounts: tuple[Number, ...]
    fate: Fate | None = None  # on an edge into the sink, unless its plays are left out


class Chain(NamedTuple):
    """Every edge can be reached from START, and leads on to the sink."""

    network: Network
    kind: Array  # for each edge, its index in `kinds`
    kinds: list[Kind]

    def with_exits(self, exit_of: Callable[[list[int]], tuple[tuple[Number, ...], Fate | None]]) -> "Chain":
        """Send each region that play never leaves to the sink. `exit_of(its edges)` gives its amounts and fate."""
        network, kind, target = self.network, self.kind.copy(), self.network.target.copy()
        exits: dict[Kind, int] = {}
        for edges in closed_regions(network):
            amounts, fate = exit_of(edges)
            found = [Kind(self.kinds[index].weight, amounts, fate) for index in kind[edges]]
            kind[edges] = [exits.setdefault(each, len(self.kinds) + len(exits)) for each in found]
            target[edges] = SINK
        return Chain(Network(network.first, target), kind, [*self.kinds, *exits]) if exits else self

    def kept(self) -> "Chain":
        """The chain without the edges of the plays that are left out."""
        network = self.network
        kept = np.array([each.fate is not None for each in self.kinds])[self.kind]
        kept |= network.attract(network.every_edge(), kept)[0][network.target]
        return Chain(network_of(network.nodes, network.source[kept], network.target[kept]), self.kind[kept], self.kinds)


def chain_of(expectations: Expectations, names: tuple[str, ...], given: str | None) -> Chain:
    """The chain of the totals ahead, with only the plays that end in the `given` result."""
    played = played_chain(expectations, needs_seat="payoff" in names or given in ("win", "lose"))
    chain = Chain(played.network, played.label, [_kind(each, names, given) for each in played.transitions])
    if stalling := [branch.solved for branch in expectations.branches if branch.solved.graph.can_stall]:
        paid = tuple(stalling[0].goal.base if name == "payoff" else 0 for name in names)

        def exit_of(edges: list[int]) -> tuple[tuple[Number, ...], Fate | None]:
            if given is not None:
                return paid, None
            amounts = [chain.kinds[index].amounts for index in played.label[edges]]
            return paid, fate_of(amounts, names, lambda: played.describe(int(played.network.source[edges[0]])))

        chain = chain.with_exits(exit_of)
    return chain if given is None else chain.kept()


def fate_of(amounts: Sequence[tuple[Number, ...]], names: Sequence[str], place: Callable[[], str]) -> Fate:
    """Where endless play takes each total, over edges that add these amounts."""
    fate = []
    for index, name in enumerate(names):
        signs = {each[index] > 0 for each in amounts if each[index]}
        if len(signs) > 1:
            raise Unsupported(
                f"From {place()}, play goes on for ever while {name!r} goes up and down, so it has no total. "
                "Limit the rounds in the position, or ask with given=."
            )
        fate.append(math.inf if True in signs else -math.inf if signs else 0)
    return tuple(fate)


def is_rational(amount: Number) -> bool:
    """Whether an amount holds no symbol."""
    return isinstance(getattr(amount, "denominator", None), int)


def _kind(transition: Transition, names: tuple[str, ...], given: str | None) -> Kind:
    weight, effect, seat = transition
    amounts = tuple(effect.payoff(seat) if name == "payoff" else effect.count(name) for name in names)
    is_kept = effect.ends and (given is None or effect.results[seat : seat + 1] == (given,))
    return Kind(weight, amounts, (0,) * len(amounts) if is_kept else None)
