"""Shared parts: stretches of a step that are the same at every position, such as the rolling and keeping in Yahtzee.

A shared part neither reads nor sets the variables that are live where it begins. It only carries them along, so it is
listed once, with zeros in their place.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from zermelo.errors import ZermeloError
from zermelo.graph.effects import Label
from zermelo.graph.graph import END
from zermelo.model.features import Status
from zermelo.model.moves import Moves
from zermelo.support.kernel import Array

if TYPE_CHECKING:
    from zermelo.model.points.cutting.states import State
    from zermelo.model.points.model import PointModel


class Part(NamedTuple):
    """A shared part as arrays. A target numbers one of the part's nodes or, past the last node, one of its exits."""

    cuts: set[int]
    carried: int
    chooser: Array
    first: Array
    target: Array
    label: Array
    labels: list[Label]
    nodes: dict[State, int]  # the node of each point, by the point's state without the carried variables
    exits: tuple[State, ...]
    rounded: bool

    @property
    def branching(self) -> int:
        """A bit mask of who has an event with several ways in the part: bit 0 for chance, then a bit for each seat."""
        return sum({1 << min(62, seat + 1) for seat in self.chooser[np.diff(self.first) > 1].tolist()})


def shared_part(model: PointModel, entry: int, most_edges: int) -> Part | None:
    """The shared part that begins at a cut, unless it is too large or its exits hold something that can change."""
    game = model.game
    cuts, carried = game.shared[entry], game.cuts[entry].carried
    moves = Moves([(*game.blank, (entry, *[0] * carried))])
    states: list[State] = []
    try:
        for key in moves.keys:  # grows as it goes
            states.append(key[-1][:-carried])  # type: ignore[index]
            if states[-1][0] not in cuts:
                moves.root.append(END)
            elif model.extend(moves) is not Status.DONE or len(moves.target) > most_edges:
                return None
    except ZermeloError:  # play may never come to it
        return None
    nodes = {state: root - 1 for state, root in zip(states, moves.root, strict=True) if root != END}
    exits = tuple(state for state in states if state not in nodes)
    if not exits or any(game.states.thaw(state)[1] for state in exits):
        return None
    places = nodes | {state: len(moves.chooser) - 1 + index for index, state in enumerate(exits)}
    target = np.array([each - 1 if each > 0 else places[states[~each]] for each in moves.target], np.int32)
    shape = np.array(moves.chooser[1:], np.int16), np.array(moves.first[1:], np.int32), target, np.array(moves.label)
    return Part(cuts, carried, *shape, moves.labels.table, nodes, exits, model.rounded)
