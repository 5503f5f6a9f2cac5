"""A game in progress in which players keep secrets or draw lots. Nothing is told until it can no longer matter."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from zermelo.display.content.points import Point, Teller, Way, World
from zermelo.explore.secrets.steps import Fork, points_of
from zermelo.rules.secrets import is_plain
from zermelo.solution.queries import look_alikes, mixed_in
from zermelo.solution.solution import Solution


def point_at(solution: Solution) -> Point:
    """The point at which a solution stands."""
    return Point(solution) if mixed_in(solution) is None else MixedPoint(solution)


class MixedPoint(Point):
    """In a step with seeing=, or with hidden fields, a player is told only what the rules show them."""

    def __init__(self, solution: Solution, teller: Teller | None = None, start: Point | None = None) -> None:
        super().__init__(solution, teller, start)
        view = mixed_in(solution)
        assert view is not None
        self._view = view

    @property
    def place(self) -> Any:
        return self._view.played.number, self._view.node.number, self._view.state

    def place_after(self, way: Way) -> Any:
        if self.ending(way) is None:
            return None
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

    @cached_property
    def has_secrets(self) -> bool:
        if self.game.hidden or self.start is not self:
            return bool(self.game.hidden) or self.start.has_secrets
        first = self._view.passed[0].parent if self._view.passed else self._view.node
        forks = (each for each in points_of(first.point) if isinstance(each, Fork))  # type: ignore[union-attr]
        return not all(is_plain(fork.choice.seeing) for fork in forks)

    def settles(self, way: Way) -> bool:
        ending = self.ending(way)
        if ending is None:
            return not self.has_secrets
        return ending.position is None or not self.game.hidden or self._view.follow(way.number).is_known

    def _worlds(self) -> tuple[Any, Iterable[World]]:
        """Those that best play never leads to count as well, or a bet would give away the card."""
        view = self._view
        nodes = view.node.situation.nodes if view.node.situation else [view.node]
        if len(nodes) == 1:
            return None, [(self.position, self.player, view.events)]
        views = (type(view)(view.played, node, node.state) for node in nodes)
        return (view.played.number, nodes[0].number), ((each.position, each.player, each.events) for each in views)

    def alike(self) -> tuple[Any, Any] | None:
        key = self._worlds()[0]
        return None if key is None else ((key, repr(self.scene)), self._view.belief())

    def redrawn(self) -> list[tuple[Point, Any]]:
        alike = look_alikes(self.solution) if self.alike() else []
        return [(MixedPoint(each, self.teller), chance) for each, chance in alike]
