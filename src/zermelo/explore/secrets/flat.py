"""Explore a large game of two opposed players, whose only secrets are moves made at once, straight into arrays."""

from array import array
from typing import Any

import numpy as np

from zermelo.explore.secrets.steps import Steps
from zermelo.graph.graph import CHANCE, END
from zermelo.graph.keys import signature
from zermelo.graph.network import Network
from zermelo.graph.tables import AT_ONCE, Tables
from zermelo.model.features import Feature, Status
from zermelo.model.tree import Event, Leaf, Tree
from zermelo.rules.turn import Ending, Log
from zermelo.support.progress import Report


class TableSearch:
    """Fills `tables` with the game. Stops with `NEW_FEATURE` at other secrets, or payoffs with no constant sum."""

    tables: Tables

    def __init__(self, steps: Steps) -> None:
        self.steps, self.mover = steps, 0
        self.kind, self.rows = array("b", [CHANCE]), array("i", [0])
        self.first, self.first_share = array("i", [0, 0]), array("i", [0])
        self.target, self.reward, self.shares = array("i"), array("d"), array("d")
        self.rewards: tuple[dict[Any, float], ...] = ({}, {})  # by the player on turn
        self.total: Any = None  # of the two payoffs
        self._has_constant_sum = True
        self.numbers: dict[bytes, int] = {}

    def run(self, report: Report) -> Status:
        """Go through every state."""
        steps, roots = self.steps, array("i")
        depth, layer_end = 0, 1
        while (state := len(roots)) < len(steps.states):
            if state == layer_end:
                depth, layer_end = depth + 1, len(steps.states)
                steps.check_depth(state, depth)
            self.mover = steps.place(state)[1]
            if isinstance(tree := steps.try_step(state), Status):
                return tree
            top = self._lay_out(tree)
            if not self._has_constant_sum or Feature.SEEING in steps.model.features:
                return Status.NEW_FEATURE
            roots.append(top[0] if top[0] > END else self._node(CHANCE, 1, [top], [1.0])[0])
            if not state % 256:
                steps.limits.check("plain", steps.states, [], len(self.target), depth)
                report(f"Exploring: {len(steps.states):,} positions")
        steps.limits.check("plain", steps.states, [], len(self.target), depth)
        steps.ways = len(self.target)
        root, target = np.array(roots, np.int32), np.array(self.target, np.int32)
        target[target < 0] = root[~target[target < 0]]
        arrays = map(np.array, (self.kind, self.rows, self.reward, self.first_share, self.shares))
        self.tables = Tables(Network(np.array(self.first, np.int32), target), root, self.total or 0, *arrays)
        return Status.DONE

    def _lay_out(self, tree: Tree) -> tuple[int, float]:
        """Add a node for each event, after the nodes below it. Gives the target and reward of an edge to the root."""
        if isinstance(tree, Leaf):
            return self._end(*tree, False)
        path = [(tree, iter(_following(tree)), list[tuple[int, float]]())]
        while True:
            event, children, edges = path[-1]
            for child in children:
                if isinstance(child, Event):
                    path.append((child, iter(_following(child)), []))
                    break
                edges.append(self._end(*child, True))
            else:
                path.pop()
                if not path:
                    return self._join(event, edges)
                path[-1][2].append(self._join(event, edges))

    def _end(self, ending: Ending, log: Log, had_events: bool) -> tuple[int, float]:
        verb, seat, position = ending
        rewards = self.rewards[self.mover]
        reward = rewards.get(key := (log, verb, seat))
        if reward is None:
            effect = self.steps.effect(ending, log, had_events, self.mover)
            both = effect.payoff(0) + effect.payoff(1)
            if effect.ends and self.total is None:
                self.total = both
            if both != (self.total if effect.ends else 0) or abs(effect.payoff(0)) > 1e100:
                self._has_constant_sum = False
                return END, 0.0
            reward = rewards[key] = float(effect.payoff(0))
        if position is None:
            return END, reward
        # Most ways lead to a known state, and its bytes find it with one comparison, types and all.
        number = self.numbers.get(form := signature(state := (*position, self.mover ^ seat, ())))
        if number is None:
            number = self.steps.states.add(state)
            if type(form) is bytes:
                self.numbers[form] = number
        return ~number, reward

    def _join(self, event: Event, edges: list[tuple[int, float]]) -> tuple[int, float]:
        if event.weights is not None:
            return self._node(CHANCE, len(edges), edges, list(map(float, event.weights)))
        rows = len(event.ways)
        sizes = (rows, len(edges) // rows) if event.is_at_once else (rows,)
        self.steps.deciders.update(self.mover ^ seat for seat, size in enumerate(sizes, event.seat) if size > 1)
        return self._node(
            AT_ONCE + self.mover if event.is_at_once else self.mover ^ event.seat, rows, edges, [0.0] * sum(sizes)
        )

    def _node(self, kind: int, rows: int, edges: list[tuple[int, float]], shares: list[float]) -> tuple[int, float]:
        targets, rewards = zip(*edges, strict=True)
        self.kind.append(kind)
        self.rows.append(rows)
        self.target.extend(targets)
        self.reward.extend(rewards)
        self.first.append(len(self.target))
        self.first_share.append(len(self.shares))
        self.shares.extend(shares)
        return len(self.kind) - 1, 0.0


def _following(event: Event) -> list[Tree]:
    """What follows each way of an event; for two moves made at once, each pair of moves, row by row."""
    children = [child for child in event.children if child]
    if not event.is_at_once:
        return children
    return [cell for row in children if isinstance(row, Event) for cell in row.children if cell]
