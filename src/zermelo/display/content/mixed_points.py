"""A game in progress in which players keep secrets or draw lots. Nothing is told until it can no longer matter."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from zermelo.display.content.mixes import share_text
from zermelo.display.content.points import Point, Told, Way, sight_text
from zermelo.explore.secrets.steps import Fork, points_of
from zermelo.graph.graph import CHANCE
from zermelo.rules.game import described
from zermelo.rules.secrets import is_plain
from zermelo.rules.text import value_text
from zermelo.solution.queries import look_alikes, mixed_in
from zermelo.solution.solution import Solution


def point_at(solution: Solution) -> Point:
    """The point at which a solution stands."""
    return Point(solution) if mixed_in(solution) is None else MixedPoint(solution)


class MixedPoint(Point):
    """In a step with seeing=, or with hidden fields, a player is told only what the rules show them."""

    def __init__(self, solution: Solution, start: Point | None = None) -> None:
        super().__init__(solution, start)
        view = mixed_in(solution)
        assert view is not None
        self._view = view

    @property
    def place(self) -> Any:
        return self._view.played.number, self._view.node.number, self._view.state

    def place_after(self, way: Way) -> Any:
        onward = self._view.follow(way.number)
        return onward.played.number, onward.node.number, onward.state

    @cached_property
    def lots(self) -> list[tuple[Way, Any]]:
        shares = self._view.shares()
        return [(way, shares[way.number]) for way in self.ways if way.number in shares]

    @cached_property
    def played(self) -> Way:
        """One of the moves of most worth."""
        sign = -1 if self.facts.objective.minimize else 1
        shares = self._view.shares()
        return max(self.ways, key=lambda way: (sign * self._view.move_value(way.number), shares.get(way.number, 0)))

    def outlook(self, way: Way) -> str:
        share = self._view.shares().get(way.number) if len(self.lots) > 1 else None
        how_often = f", played {share_text(share if self.facts.exact else float(share))} of the time" if share else ""
        return super().outlook(way) + how_often

    @property
    def sight(self) -> str:
        fork = self._view.fork
        if fork is None or not self._has_secrets:
            return ""
        if is_plain(fork.choice.seeing):
            return f"You see: {', '.join(map(value_text, fork.before))}." if fork.before else ""
        return sight_text(self.game, fork.choice.seeing)

    @property
    def hidden_from(self) -> list[int]:
        fork = self._view.fork
        is_secret = fork is not None and (self._has_secrets or fork.together > 1)
        return [player for player in range(self.game.players) if player != self.chooser] if is_secret else []

    def disclosed(self, way: Way) -> list[Told]:
        view = self._view
        if view.fork is None:
            return self._hidden_fields() if self.settles(way) else []
        forks = [*[node.parent.point for node in view.passed if node.parent], view.fork]
        told = [
            Told(None if fork.player == CHANCE else fork.player, self.wording.text(event))
            for fork, event in zip(forks, [*view.events, way.option], strict=True)
        ]
        if self._has_secrets:
            return told + self._hidden_fields() if self.settles(way) else []
        together = view.fork.together
        return told[-together:] if together > 1 and view.fork.choice.seat == together - 1 else []

    def settles(self, way: Way) -> bool:
        ending = self.ending(way)
        return ending is not None and (ending[0].position is None or self._view.follow(way.number).is_known)

    def alike(self) -> tuple[Any, Any] | None:
        view = self._view
        if view.node.situation is None or len(view.node.situation.nodes) == 1:
            return None
        return (view.played.number, view.node.situation.number, self.picture), view.belief()

    def redrawn(self) -> list[tuple[Point, Any]]:
        return [(MixedPoint(each), chance) for each, chance in look_alikes(self.solution)] if self.alike() else []

    @cached_property
    def _has_secrets(self) -> bool:
        if self.start is not self and isinstance(self.start, MixedPoint):
            return self.start._has_secrets
        first = self._view.passed[0].parent if self._view.passed else self._view.node
        forks = (each for each in points_of(first.point) if isinstance(each, Fork))  # type: ignore[union-attr]
        return bool(self.game.hidden) or not all(is_plain(fork.choice.seeing) for fork in forks)

    def _hidden_fields(self) -> list[Told]:
        if not self.game.hidden or self._view.is_known or self.start.position == self.game.start:
            return []
        values = tuple([self.position[self.game.fields.index(name)] for name in self.game.hidden])
        return [Told(self.player, described(self.game.hidden, values), is_fields=True)]
