"""Check that a player can do no better against the others' play, whatever they do with what they see.

A floor is the low end of the range offered for a value, and a ceiling is the high end. Ceilings bound every strategy
if no step can beat them and endless play cannot either: one step never shows the gain of staying put for ever, nor the
way out of a region that is said to be hopeless.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

from flint import fmpq

from zermelo.rules.turn import EVERYTHING
from zermelo.verify.steps import SURELY, Fork, Way, as_played
from zermelo.verify.totals import Mismatch, Nodes, Total, at_most, average, shown

# The points of a step that a chooser cannot tell apart, each with the chance of coming to it.
Doubt = list[tuple[fmpq, Any]]
Worth = Callable[[Way], Any]


class Replies:
    """The best replies to the solution's play, at the nodes of free players."""

    def __init__(self, total: Total, nodes: Nodes, seat_at: Callable[[int], int]) -> None:
        self.total, self.nodes, self.seat_at = total, nodes, seat_at

    def improvements(self, floors: list[Any], ceilings: list[Any], slack: fmpq) -> Iterator[Mismatch]:
        """The nodes where a ceiling can be beaten, or a move falls short by more than a relative `slack`."""
        for node in sorted(self.nodes):
            ceiling = _Best(self.seat_at(node), self._worth(node, ceilings))
            most = ceiling.of([(SURELY, self.total.replay.steps[node // self.total.seats])])
            if not at_most(most, ceilings[node]):
                yield Mismatch(node, f"can be made {shown(most * self.total.sign)} by another move")
            yield from self._poor_decisions(node, floors, ceiling, slack)
        if nodes := self._stalling(ceilings):
            yield Mismatch(min(nodes), "can be bettered by stalling for ever")
        if nodes := self._escaping(ceilings):
            yield Mismatch(min(nodes), "can be kept finite")

    def _worth(self, node: int, values: list[Any]) -> Worth:
        seat = self.seat_at(node)
        return lambda way: self.total.outcome(way, seat, values)

    def _best(self, node: int, worth: Worth) -> Any:
        return _Best(self.seat_at(node), worth).of([(SURELY, self.total.replay.steps[node // self.total.seats])])

    def _poor_decisions(self, node: int, floors: list[Any], ceiling: "_Best", slack: fmpq) -> Iterator[Mismatch]:
        """Each move must be best, even one that play never comes to: no threat may be empty."""
        seat, floor = ceiling.seat, self._worth(node, floors)
        for doubt in decisions([(SURELY, self.total.replay.steps[node // self.total.seats])], seat):
            if len({fork.played for _, fork in doubt}) > 1:
                yield Mismatch(node, "rests on different moves at decisions that look alike")
            got = average([(share, floor(way)) for chance, fork in doubt for share, way in as_played(fork, chance)])
            if type(got) is not float and slack:
                got += slack * max(abs(got), sum(chance for chance, _ in doubt))
            if not at_most(ceiling.at_decision(doubt), got):
                yield Mismatch(node, "rests on a move that is not best")

    def _stalling(self, ceilings: list[Any]) -> Nodes:
        """The nodes said to be worth less than endless play, among which the player can stay and add nothing."""
        total = self.total
        behind = {node for node in self.nodes if not at_most(total.endless, ceilings[node])}

        def must_leave(node: int, left: Nodes) -> bool:
            seat = self.seat_at(node)

            def stays(way: Way) -> bool:
                onward = total.onward(way, seat)
                return onward in behind and onward not in left and not total.amount(way, seat)

            return node in behind and not at_most(1, self._best(node, lambda way: int(stays(way))))

        return behind - total.grow([node for node in behind if must_leave(node, set())], must_leave)

    def _escaping(self, ceilings: list[Any]) -> Nodes:
        """The nodes said to be worth minus infinity, from which the player can surely come to a better one."""
        total = self.total
        hopeless = {node for node in self.nodes if at_most(ceilings[node], -math.inf)}
        doomed: Nodes = set()

        def has_a_chance(node: int, hopeful: Nodes) -> bool:
            def worth(way: Way) -> Any:
                onward = total.onward(way, self.seat_at(node))
                return -math.inf if onward in doomed else int(onward not in hopeless or onward in hopeful)

            return node in hopeless and node not in doomed and not at_most(self._best(node, worth), 0)

        while True:
            hopeful = total.grow([node for node in hopeless if has_a_chance(node, set())], has_a_chance)
            if hopeless - hopeful == doomed:
                return hopeful
            doomed = hopeless - hopeful


class _Best:
    """The most that a seat can expect from the rest of one step, times the chance of being there."""

    def __init__(self, seat: int, worth: Worth) -> None:
        self.seat, self._worth = seat, worth
        self._known: dict[tuple[Fork, ...], Any] = {}  # a fork has one way to it, and so one chance

    def of(self, doubt: Doubt) -> Any:
        """From any points."""
        ways, looks = _until_choice(doubt, self.seat, every_option=False)
        terms = [(chance, self._worth(way)) for chance, way in ways]
        return average(terms + [(SURELY, self.at_decision(alike)) for alike in looks])

    def at_decision(self, alike: Doubt) -> Any:
        """From a decision of the seat's own, given as the points that it may be."""
        forks = tuple([fork for _, fork in alike])
        if forks not in self._known:
            most = -math.inf
            for option in range(len(forks[0].branches)):
                outcome = self.of([(chance, fork.branches[option]) for chance, fork in alike])
                most = outcome if at_most(most, outcome) else most
            self._known[forks] = most
        return self._known[forks]


def decisions(doubt: Doubt, seat: int) -> Iterator[Doubt]:
    """Each decision of a seat in the rest of a step, as the points that it may be."""
    pending = [doubt]
    while pending:
        for alike in _until_choice(pending.pop(), seat, every_option=True)[1]:
            yield alike
            for option in range(len(alike[0][1].branches)):
                pending.append([(chance, fork.branches[option]) for chance, fork in alike])


def _until_choice(doubt: Doubt, seat: int, every_option: bool) -> tuple[Doubt, list[Doubt]]:
    """Where chance and the others take play: the ends of the step, and the seat's next decisions by how they look."""
    ways, pending = [], list(doubt)
    looks: dict[Any, Doubt] = {}
    while pending:
        chance, point = pending.pop()
        if not isinstance(point, Fork):
            ways.append((chance, point))
        elif point.chances is not None:
            pending += point.reached(chance)
        elif point.seat == seat:
            looks.setdefault(point if point.seeing is EVERYTHING else point.seeing, []).append((chance, point))
        else:
            pending += [(chance, each) for each in (point.branches if every_option else [point.branches[point.played]])]
    return ways, list(looks.values())
