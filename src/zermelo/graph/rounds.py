"""A round: play from one moment at which nobody knows more than anyone else, up to the next.

Without hidden fields a round is a step. Its tree names the players by their own numbers, which never turn.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from zermelo.algebra.numbers import Number
from zermelo.graph.effects import Effect


class Situation:
    """Decisions that look alike to their chooser: an information set."""

    __slots__ = ("earlier", "is_free", "look", "nodes", "number", "player", "size")

    def __init__(self, player: int, size: int, is_free: bool, look: Any, earlier: tuple[Situation, int] | None) -> None:
        self.player, self.size, self.is_free = player, size, is_free
        self.look = look  # what the chooser is shown here
        self.earlier = earlier  # their last decision in this round, and the way that they took
        self.nodes: list[Node] = []
        self.number = -1


class Node:
    """One place in a round's tree. Chance has `weights`, a decision a `situation`, and a fixed strategy's has both.

    The end of a step has an `effect`. It leads to its one child, to the round `exit`, or to the end of the game.
    """

    __slots__ = ("children", "effect", "exit", "number", "parent", "part", "situation", "state", "way", "weights")

    def __init__(self, parent: Node | None, way: int, part: Any, state: int) -> None:
        self.parent, self.way = parent, way
        self.part, self.state = part, state  # the part of a step's tree that it stands for, and that step's state
        self.children: Sequence[Node] = ()
        self.weights: Sequence[Number] | None = None
        self.situation: Situation | None = None
        self.effect: Effect | None = None
        self.exit: int | None = None
        self.number = -1


class Round:
    """A round's tree, whose root draws the position to start from. Nodes and situations are numbered depth first."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.nodes: list[Node] = []
        self.situations: list[Situation] = []
        pending = [root]
        while pending:
            node = pending.pop()
            node.number = len(self.nodes)
            self.nodes.append(node)
            if (situation := node.situation) is not None and situation.number < 0:
                situation.number = len(self.situations)
                self.situations.append(situation)
            pending += node.children[::-1]
        self.exits = list(dict.fromkeys([node.exit for node in self.nodes if node.exit is not None]))

    def subgames(self) -> list[bool]:
        """For each node, whether all who have a choice below it know that play has come there."""
        count = len(self.nodes)
        low, high, last = list(range(count)), list(range(count)), list(range(count))
        for situation in self.situations:
            if situation.is_free and situation.size > 1 and len(situation.nodes) > 1:
                numbers = [node.number for node in situation.nodes]
                least, most = min(numbers), max(numbers)
                for number in numbers:
                    low[number], high[number] = least, most
        for number in range(count - 1, 0, -1):
            parent = self.nodes[number].parent.number  # type: ignore[union-attr]
            if low[number] < low[parent]:
                low[parent] = low[number]
            if high[number] > high[parent]:
                high[parent] = high[number]
            if last[number] > last[parent]:
                last[parent] = last[number]
        return [low[number] == number and high[number] <= last[number] for number in range(count)]
