"""The played chain joined to what some events remember, so that each play leaves it knowing whether they hold.

A state of the product is a state of the chain with a memory. The first event picks the plays that are kept. If there is
a second, the product's one total is 1 where that holds. Otherwise its totals are the quantities asked for.
"""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.graph.network import Network
from zermelo.solution.distributions.chain import Chain, Fate, Kind, fate_of
from zermelo.solution.distributions.played import SINK, START, PlayedChain
from zermelo.solution.events.memory import Memory, Watcher
from zermelo.solvers.quantities import PAYOFF, Quantity
from zermelo.support.kernel import Array
from zermelo.support.progress import Report

_GOES_ON, _LEFT_OUT, _KEPT, _KEPT_AND_HOLDS, _STRAYED = range(5)  # what becomes of the plays along an edge


class TooManyStates(Exception):
    """The product has passed its limit."""


class Product(NamedTuple):
    chain: Chain
    strayed: Array  # a mask of the edges on which plays are left out only because a counter went too far


class Totals(NamedTuple):
    """The quantities to add up, with what `Quantity.amount` needs to know of the game."""

    quantities: Sequence[Quantity]
    players: int
    base: Number  # what endless play pays


def product_of(
    played: PlayedChain, watcher: Watcher, totals: Totals, reach: int, limit: float, report: Report
) -> Product:
    """The product, with at most `limit` states. A play is cut off once a counter has strayed past `reach`."""
    joined = _Joined(played, watcher, bool(totals.quantities), reach)
    network, edge, outcome = joined.explore(limit, report)
    is_pair = len(watcher.events.texts) == 2

    def kind_of(label: int, outcome: int) -> Kind:
        weight, effect, seat = played.transitions[label]
        amounts = tuple(quantity.amount(effect, seat, totals.players, 0) for quantity in totals.quantities)
        amounts += (int(outcome == _KEPT_AND_HOLDS),) * is_pair
        return Kind(weight, amounts, (0,) * len(amounts) if outcome in (_KEPT, _KEPT_AND_HOLDS) else None)

    codes, kind = np.unique(played.label[edge].astype(np.int64) * 5 + outcome, return_inverse=True)
    chain = Chain(network, kind, [kind_of(*divmod(code, 5)) for code in codes.tolist()])

    def exit_of(edges: list[int]) -> tuple[tuple[Number, ...], Fate | None]:
        state, memory = joined.state(int(network.source[edges[0]]))
        place = played.describe(state)
        is_kept, *holds = watcher.for_ever(memory, edge[edges].tolist(), place)
        paid = (
            *(totals.base if each == PAYOFF else 0 for each in totals.quantities),
            *(int(bool(each)) for each in holds),
        )
        if not is_kept:
            return paid, None
        names = [str(each.name) for each in totals.quantities] + ["event"] * is_pair
        return paid, fate_of([chain.kinds[index].amounts for index in kind[edges]], names, lambda: place)

    return Product(chain if played.network.is_acyclic else chain.with_exits(exit_of), outcome == _STRAYED)


class _Joined:
    """The search for the product's states. Each has a code: its memory's number, then its state in the chain."""

    def __init__(self, played: PlayedChain, watcher: Watcher, has_totals: bool, reach: int) -> None:
        self._network, self._watcher, self._has_totals, self._reach = played.network, watcher, has_totals, reach
        self._memories = [watcher.first]
        self._numbers = {watcher.first: 0}
        self._codes = [SINK, START]

    def state(self, number: int) -> tuple[int, Memory]:
        """The state of the chain and the memory that make up a state of the product."""
        memory, state = divmod(self._codes[number], self._network.nodes)
        return state, self._memories[memory]

    def explore(self, limit: float, report: Report) -> tuple[Network, Array, Array]:
        """The product's network, and for each of its edges the chain's edge and what becomes of the plays on it."""
        nodes, codes, numbers = self._network.nodes, self._codes, dict[int, int]()
        first, target, symbols = (
            np.ascontiguousarray(each).data
            for each in (self._network.first, self._network.target, self._watcher.symbols)
        )
        firsts, targets, edges = array("i", [0]), array("i"), array("i")
        steps: dict[tuple[int, int], int] = {}
        for done, code in enumerate(codes):  # grows as it goes
            memory, state = divmod(code, nodes)
            for edge in range(first[state], first[state + 1]):
                if (step := steps.get(key := (memory, symbols[edge]))) is None:
                    step = steps[key] = self._step(memory, edge)
                if step >= 0:
                    onward = step * nodes + target[edge]
                    if (step := numbers.setdefault(onward, len(codes))) == len(codes):
                        codes.append(onward)
                targets.append(step)
                edges.append(edge)
            firsts.append(len(edges))
            if not done & 0xFFF and done:
                if len(codes) + len(steps) // 2 > limit:
                    raise TooManyStates
                report(f"Following the event: {len(codes):,} states")
        found = np.array(targets, np.int32)
        return (
            Network(np.array(firsts, np.int32), np.maximum(found, SINK)),
            np.array(edges),
            np.maximum(-found, _GOES_ON),
        )

    def _step(self, number: int, edge: int) -> int:
        """The number of the memory after an edge; or, negated, how the plays on it leave the product."""
        memory = self._watcher.after(self._memories[number], edge)
        if memory.events[0] is False:
            return -_LEFT_OUT
        if None not in memory.events and (self._network.target[edge] == SINK or not self._has_totals):
            return -_KEPT_AND_HOLDS if memory.events[1:] == (True,) else -_KEPT
        if self._watcher.has_strayed(memory, self._reach):
            return -_STRAYED
        if (found := self._numbers.setdefault(memory, len(self._memories))) == len(self._memories):
            self._memories.append(memory)
        return found
