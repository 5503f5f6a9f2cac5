"""Unfold a step whose ways merge at points into a tree. The tree may be endless, so it is built as it is read."""

from collections.abc import Callable
from typing import Any

from zermelo.model.points.model import Place
from zermelo.model.tree import Event, Leaf, Tree
from zermelo.rules.turn import Ending, Log

TreeAt = Callable[[Place], Tree]  # the ways from a position or a point to the next position or point


class PointEvent(Event):
    """The event at a point, as reached by one way. `before` is what that way has written in the step's log."""

    __slots__ = ("_tree_at", "before", "place")
    is_point = True

    def __init__(self, place: Place, before: Log, tree_at: TreeAt) -> None:
        self.place, self.before, self._tree_at = place, before, tree_at

    def __getattr__(self, name: str) -> Any:
        if name not in Event.__slots__:
            raise AttributeError(name)
        event = unfolded(self._tree_at(self.place), self._tree_at, self.before, 1)
        for each in Event.__slots__:
            setattr(self, each, getattr(event, each))
        return getattr(self, name)


def unfolded(tree: Any, tree_at: TreeAt, before: Log = (), marks: int = 0) -> Any:
    """A tree of the cut rules, as the real rules have it. `before` replaces the first `marks` entries of each log."""

    def real(part: Any) -> Any:
        log = before + part.log[marks:]
        if isinstance(part, Event):
            pending.append((part, event := part.without_children()))
            event.log = log
            return event
        verb, seat, place = part.ending
        if place is not None and place[-1] is not None:
            return PointEvent(place, log, tree_at)
        return Leaf(Ending(verb, seat, place and place[:-1]), log)

    pending: list[tuple[Event, Event]] = []
    whole = real(tree)
    for part, event in pending:
        event.children = [child and real(child) for child in part.children]
    return whole
