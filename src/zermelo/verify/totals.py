"""Check the mean of a total under the solution's play.

A range that holds its own one-step average holds the truth, if play from there surely ends or comes to rest. So the
states where it does not, and those where it has, are found first from the shape of the play alone.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from zermelo.verify.claims import Figure, rational
from zermelo.verify.replay import Replay
from zermelo.verify.steps import SURELY, Way

# A node is a state and a seat there, numbered `state * seats + seat`.
Nodes = set[int]

PAYS = {"win": fmpq(1), "draw": fmpq(1, 2), "lose": fmpq(0)}
OPPOSITE = {"win": "lose", "lose": "win", "draw": "draw"}


class Mismatch(NamedTuple):
    """A node whose reported number is not proven."""

    node: int
    fault: str  # completes "The number is reported as 3, but ..."


def amount_of(name: str, way: Way, seat: int) -> Any:
    """What one way through a step adds to a total, for a seat."""
    amount: Any = 0
    if name == "steps":
        amount = int(way.is_step)
    elif way.verb in PAYS and (name == "payoff" or name in PAYS):
        result = way.verb if seat == way.seat else OPPOSITE[way.verb]
        amount = PAYS[result] if name == "payoff" else int(result == name)
    elif way.log and name == "payoff":
        amount = rational(sum(payoffs[seat] for tally, payoffs in way.log if tally is None))
    elif way.log:
        amount = rational(sum(count for tally, count in way.log if tally == name))
    return amount


@dataclass(frozen=True)
class Total:
    """What is added up along a play, for one seat."""

    replay: Replay
    name: str
    endless: Any = 0  # what is added if play never ends
    sign: int = 1

    @cached_property
    def seats(self) -> int:
        """How many nodes each state has."""
        return self.replay.players if self.name in ("payoff", "win", "lose") else 1

    def amount(self, way: Way, seat: int) -> Any:
        """What one way through a step adds."""
        amount = amount_of(self.name, way, seat)
        return amount if self.sign > 0 else -amount

    def onward(self, way: Way, seat: int) -> int | None:
        """The node that a way leads to."""
        return None if way.state is None else way.state * self.seats + (seat - way.seat) % self.seats

    def outcome(self, way: Way, seat: int, values: list[Any]) -> Any:
        """What a way adds, plus the value where it leads."""
        rest = 0
        if way.state is not None:
            rest = values[way.state * self.seats + (seat - way.seat) % self.seats]
            if not way.log and self.name != "steps":
                return rest
        amount = self.amount(way, seat)
        return rest if type(rest) is float or not amount else rest + amount

    def step(self, node: int) -> tuple[Any, list[tuple[fmpq, list[int]]]]:
        """The mean that one step of play adds at a node, and the nodes it leads to, in runs that have one chance."""
        seats, counts_steps = self.seats, self.name == "steps"
        state, seat = divmod(node, seats)
        added: Any = 0
        onward: list[tuple[fmpq, list[int]]] = []
        for chance, way in self.replay.played[state]:
            if (way.log or way.state is None or counts_steps) and (amount := self.amount(way, seat)):
                added += chance * amount
            if way.state is not None:
                if not onward or chance != onward[-1][0]:
                    onward.append((chance, []))
                onward[-1][1].append(way.state * seats + (seat - way.seat) % seats)
        return added, onward

    def grow(self, nodes: Iterable[int], joins: Callable[[int, Nodes], bool]) -> Nodes:
        """The least set that holds `nodes`, and each node that `joins` it given what is in it already."""
        seats, found = self.seats, set(nodes)
        pending = list(found)
        while pending:
            for source in self.replay.sources[pending.pop() // seats]:
                for node in range(source * seats, (source + 1) * seats):
                    if node not in found and joins(node, found):
                        found.add(node)
                        pending.append(node)
        return found


def unproven_means(total: Total, figures: list[Figure], nodes: Nodes) -> Iterator[Mismatch]:
    """A mismatch for each of `nodes` at which the mean is not shown to lie in its figure's range."""
    lows, highs = [figure.low for figure in figures], [figure.high for figure in figures]
    limits, is_exact = _limits(total), lows == highs
    for node in sorted(nodes):
        least = most = limits.get(node)
        if least is None:
            added, onward = total.step(node)
            least = most = _mean(added, onward, lows)
            if not is_exact:
                most = _mean(added, onward, highs)
            if type(lows[node]) is float or type(highs[node]) is float:
                yield Mismatch(node, "is finite")
        if not (at_most(lows[node], least) and at_most(most, highs[node])):
            yield Mismatch(node, f"comes to {shown(least * total.sign)}" + " in endless play" * (node in limits))


def _mean(added: Any, onward: list[tuple[fmpq, list[int]]], values: list[Any]) -> Any:
    """What a step adds, plus the mean of `values` over the nodes that it leads to."""
    infinite = 0.0
    for chance, nodes in onward:
        finite = None
        for node in nodes:
            if type(value := values[node]) is float:
                infinite += value
            else:
                finite = value if finite is None else finite + value
        if finite:
            added = chance * finite + added if added else chance * finite
    return infinite or added


def _limits(total: Total) -> dict[int, Any]:
    """The totals that one step cannot tell: infinite ones, and those where play never ends or adds anything again."""
    if not (stuck := total.replay.stuck):
        return {}
    seats, played = total.seats, total.replay.played
    never_ends = {state * seats + seat for state in stuck for seat in range(seats)}

    def reaching(nodes: Iterable[int]) -> Nodes:
        return total.grow(
            nodes, lambda node, found: any(total.onward(way, node % seats) in found for _, way in played[node // seats])
        )

    limits: dict[int, Any] = {}
    resting = never_ends
    for sign in (1, -1):
        adding = reaching(
            node
            for node in never_ends
            if any(sign * total.amount(way, node % seats) > 0 for _, way in played[node // seats])
        )
        resting = resting - adding
        # Play adds without limit once it can no longer come to a node from which it would add nothing more.
        for node in reaching(never_ends - reaching(never_ends - adding)):
            limits[node] = limits.get(node, 0) + sign * math.inf
    if type(total.endless) is float:
        return {node: limits.get(node, 0) + total.endless for node in reaching(never_ends)}
    return limits | dict.fromkeys(resting, total.endless)


def average(terms: list[tuple[fmpq, Any]]) -> Any:
    """The sum of chances times numbers that may be infinite."""
    finite: Any = 0
    infinite = 0.0
    for chance, number in terms:
        if type(number) is float:
            infinite += number
        elif number:
            term = number if chance is SURELY else chance * number
            finite = finite + term if finite else term
    return infinite or finite


def at_most(low: Any, high: Any) -> bool:
    """Compare fractions and infinities. NaN, for infinity minus infinity, matches only itself."""
    if type(low) is not float and type(high) is not float:
        return low <= high
    low, high = (each if type(each) is float else 0 for each in (low, high))
    return low <= high or (math.isnan(low) and math.isnan(high))


def shown(number: Any) -> str:
    """A number for a message."""
    return str(number) if not isinstance(number, fmpq) or number.height_bits() < 40 else f"about {float(number):.15g}"
