"""Explore a large game of two opposed players, whose only secrets are moves made at once, straight into arrays."""

from array import array
from typing import Any

import numpy as np

from zermelo.explore.secrets.runner import Branching
from zermelo.explore.secrets.steps import Steps
from zermelo.graph.graph import CHANCE, END
from zermelo.graph.keys import signature
from zermelo.graph.network import Network
from zermelo.graph.tables import AT_ONCE, Tables
from zermelo.rules.secrets import is_plain
from zermelo.rules.turn import Ending, Log
from zermelo.support.progress import Report


class _OtherKind(Exception):
    """The game has other secrets, or its steps show no constant sum."""


def explore_tables(steps: Steps, report: Report) -> Tables | None:
    """The whole game, or None if it is of another kind."""
    try:
        return _Search(steps).run(report)
    except _OtherKind:
        return None


class _Search:
    def __init__(self, steps: Steps) -> None:
        self.steps, self.mover = steps, 0
        self.kind, self.rows = array("b", [CHANCE]), array("i", [0])
        self.first, self.first_share = array("i", [0, 0]), array("i", [0])
        self.target, self.reward, self.shares = array("i"), array("d"), array("d")
        self.rewards: tuple[dict[Any, float], ...] = ({}, {})  # by the player on turn
        self.total: Any = None
        self.numbers: dict[bytes, int] = {}

    def run(self, report: Report) -> Tables:
        steps, roots = self.steps, array("i")
        depth, layer_end = 0, 1
        while (state := len(roots)) < len(steps.states):
            if state == layer_end:
                depth, layer_end = depth + 1, len(steps.states)
                steps.check_depth(state, depth)
            place = steps.place(state)
            self.mover = place[1]
            top = steps.runner.tree(place, self._end, self._join)
            roots.append(top[0] if top[0] > END else self._node(CHANCE, 1, [top], [1.0])[0])
            if not state % 256:
                steps.limits.check("plain", steps.states, [], len(self.target), depth)
                report(f"Exploring: {len(steps.states):,} positions")
        steps.limits.check("plain", steps.states, [], len(self.target), depth)
        steps.ways = len(self.target)
        root, target = np.array(roots, np.int32), np.array(self.target, np.int32)
        target[target < 0] = root[~target[target < 0]]
        arrays = map(np.array, (self.kind, self.rows, self.reward, self.first_share, self.shares))
        return Tables(Network(np.array(self.first, np.int32), target), root, self.total or 0, *arrays)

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
                raise _OtherKind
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

    def _join(self, at: Branching) -> tuple[int, float]:
        choice, last = at.choices[0], at.choices[-1]
        if not is_plain(choice.seeing):
            raise _OtherKind
        if choice.weights is not None:
            return self._node(CHANCE, len(at.done), at.done, list(map(float, choice.weights)))
        self.steps.deciders.update(self.mover ^ each.seat for each in at.choices if len(each.ways) > 1)
        if choice is last:
            return self._node(self.mover ^ choice.seat, len(at.done), at.done, [0.0] * len(at.done))
        return self._node(AT_ONCE + self.mover, len(choice.ways), at.done, [0.0] * (len(choice.ways) + len(last.ways)))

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
