"""List a game breadth first, a step at a time, through any model."""

import math
from collections.abc import Callable

import numpy as np

from zermelo.errors import TooLarge
from zermelo.explore.limits import Limits
from zermelo.graph.graph import Graph, Origin
from zermelo.graph.keys import Key, ListedKeys
from zermelo.graph.network import Network
from zermelo.graph.twins import without_twins
from zermelo.model.features import Status
from zermelo.model.model import Model, Watch
from zermelo.model.moves import Moves
from zermelo.rules.titles import exploring_text
from zermelo.support.tuning import Context

_EDGES_BETWEEN_CHECKS = 4_096
_ALWAYS_LOOKED_AT, _BETWEEN_LOOKS = 256, 16  # positions, for a guess at the size of the game


class PlainListing:
    """A breadth-first listing of a game's positions that can pause, so that a compiled listing may take over."""

    def __init__(
        self, model: Model, starts: list[Key], limits: Limits, context: Context, watch: Watch | None = None
    ) -> None:
        self._model, self._limits, self._context, self._watch = model, limits, context, watch
        self.moves = Moves(starts)
        self._depth, self._depth_end = 0, len(self.moves.keys)

    def run(self, edges: float = math.inf, looks_ahead: bool = False) -> Status:
        """Go on until every position has its step or the horizon is reached, or pause past so many `edges`.

        If it `looks_ahead`, it also pauses once the positions already found are on course to have that many.
        """
        try:
            return self._run(edges, looks_ahead)
        except TooLarge as refusal:
            if self._limits.horizon == math.inf or not self.moves.root:
                raise
            self._limits.effort.limit_met = str(refusal)  # a search with a horizon ends there instead
            return Status.DONE

    def _run(self, edges: float, looks_ahead: bool) -> Status:
        moves, keys, next_check = self.moves, self.moves.keys, 0
        while (number := len(moves.root)) < len(keys) and len(moves.target) <= edges:
            looks = looks_ahead and number and (number < _ALWAYS_LOOKED_AT or not number % _BETWEEN_LOOKS)
            if looks and self._looks_large(edges):
                break
            if number and self._limits.is_past_horizon(number, len(moves.target), moves.labels.table, is_plain=True):
                return Status.DONE
            if number == self._depth_end:
                self._depth, self._depth_end = self._depth + 1, len(keys)
            self._limits.check_growth(keys[number])
            if (status := self._model.extend(moves, self._watch)) is not Status.DONE:
                return status
            if len(moves.target) >= next_check:
                next_check = len(moves.target) + _EDGES_BETWEEN_CHECKS
                self._check_limits()
                self._context.report(exploring_text(self._model.game, len(keys)))
        self._check_limits()
        return Status.DONE if len(moves.root) == len(keys) else Status.PAUSED

    def _check_limits(self) -> None:
        moves = self.moves
        self._limits.check("plain", moves.keys, moves.labels.table, len(moves.target), self._depth)
        self._limits.check_pace("plain", moves.keys, len(moves.root), len(moves.target))

    def _looks_large(self, edges: float) -> bool:
        """Whether the game is on course for so many `edges`. New chances at every step count, as they make it slow."""
        found, explored, known = len(self.moves.target), len(self.moves.root), len(self.moves.keys)
        on_course = found * min(explored, 50) > edges / 20 and 50 * found > edges < found * known / explored
        return on_course or (len(self.moves.labels.table) > edges / 20 and known > explored + 20)

    def graph(self) -> Graph:
        """The finished graph."""
        moves, keys = self.moves, self.moves.keys
        frontier = len(moves.chooser) if len(moves.root) < len(keys) else None
        while len(moves.root) < len(keys):
            moves.add_stub()
        graph = _graph_of(self._model, moves, frontier)
        if not (twins := keys.twins()):
            return graph
        first_met = np.array([twins.get(number, number) for number in range(len(keys))])
        return without_twins(graph, self._model.game, keys, first_met, ListedKeys(keys))


def one_step(model: Model, start: Key, is_point: Callable[[Key], bool] = lambda _: False) -> Graph:
    """The graph of the step at `start`, going on through each key that `is_point`. At any other key the game ends."""
    moves = model.expand([start])
    while len(moves.root) < len(moves.keys):
        if not is_point(moves.keys[len(moves.root)]):
            moves.add_stub()
        elif model.extend(moves) is not Status.DONE:
            raise model.refusal()
    return _graph_of(model, moves)


def _graph_of(model: Model, moves: Moves, frontier: int | None = None) -> Graph:
    root, target = np.array(moves.root, np.int32), np.array(moves.target, np.int32)
    onward = target < 0
    target[onward] = root[~target[onward]]
    return Graph(
        origin=Origin.of(model.game),
        network=Network(np.array(moves.first, np.int32), target),
        chooser=np.array(moves.chooser, np.int16),
        label=np.array(moves.label, np.int32),
        labels=moves.labels.table,
        keys=moves.keys,
        root=root,
        tracks_players=model.tracks_players,
        rounded=model.rounded,
        has_payoffs=model.ends_in_payoffs(moves.labels.table, moves.keys),
        engine="plain",
        frontier=frontier,
    )
