"""Solve impartial games: one that never splits on its graph, and a sum from its parts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from zermelo.explore.limits import Limits
from zermelo.model.features import Feature
from zermelo.rules.game import Position
from zermelo.rules.heaps import HeapGame
from zermelo.rules.impartial import GameSum, Impartial
from zermelo.rules.pieces import Sum
from zermelo.solution import plan
from zermelo.solution.backend import Backend
from zermelo.solution.graph_backend import GraphBackend
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.impartial.parts import PartsBackend, check_normal_play
from zermelo.solution.plan import Met
from zermelo.solution.request import Request
from zermelo.solution.searching import listed_or_searched, solve_by_search
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.sums.grundy import grundy_at
from zermelo.sums.theory import Options, Theory
from zermelo.support.tuning import Tuning


def solve_unsplit(request: Request, starts: list[Position]) -> Sequence[Backend] | Met:
    """The solution from each of several positions on one graph, until a move splits the game."""
    game = request.game
    assert isinstance(game, Impartial)
    if _is_plain(request) and not all(_suits_a_graph(game, start, request.tuning) for start in starts):
        return Met({Feature.SPLITS})
    graphs = SolvedGraphs(replace(request, game=as_explored(request)))
    return listed_or_searched(graphs, starts, ImpartialBackend)


def solve_impartial_by_search(request: Request, starts: list[Position]) -> Sequence[Backend]:
    """The solution from each of several positions, by a search that takes a sum for one position."""
    assert isinstance(request.game, Impartial)
    return solve_by_search(replace(request, game=request.game._with(_may_split=True)), starts, ImpartialBackend)


def solve_sum(request: Request, starts: list[Position]) -> Sequence[Backend]:
    """The solution from each of several positions, from the values of their pieces."""
    Limits(request.game, request.max_positions)
    return _by_parts(request, starts, 0)


def as_explored(request: Request) -> Impartial:
    """The game as it is explored on one graph."""
    game = request.game
    assert isinstance(game, Impartial)
    if _is_plain(request):
        return game._with(_may_split=False)
    return game._with(_may_split=True) if request.strategies else game._as_one_graph()


def _is_plain(request: Request) -> bool:
    """Whether both players are free, and play to win."""
    return not request.strategies and request.objective == OWN_PAYOFF


def _suits_a_graph(game: Impartial, position: Position, tuning: Tuning) -> bool:
    if isinstance(game, GameSum) or Sum in map(type, position):
        return False
    if isinstance(game, HeapGame):
        heap, takes = position[0], game._takes
        moves = heap * len(takes.one_heap)
        return not takes.two_heaps and heap <= tuning.graph_heap and moves <= tuning.graph_heap_moves
    return True


def _by_parts(request: Request, starts: list[Position], player: int) -> list[PartsBackend]:
    assert isinstance(request.game, Impartial)
    options = Options(request.compile, request.max_positions, request.progress, request.tuning)
    theory = Theory(request.game._with(_may_split=True), options)
    valuation = theory.valuation(starts)
    return [PartsBackend(request, theory, valuation, start, player) for start in starts]


class ImpartialBackend(GraphBackend):
    """A graph that also knows Grundy values, and that leaves a position which splits to its parts."""

    kind = plan.IMPARTIAL

    @property
    def _game(self) -> Impartial:
        assert isinstance(self.view.game, Impartial)
        return self.view.game

    def at(self, changes: Mapping[str, Any]) -> Backend:
        request, moved = self.view.graphs.request, self._game.moved(self.view.position, changes)
        if not _is_plain(request) or (
            _suits_a_graph(self._game, moved, request.tuning) and self.view.graphs.reaches(moved, self.view.player)
        ):
            return super().at(changes)
        return _by_parts(request, [moved], self.view.player)[0]

    def grundy(self) -> int:
        view, game = self.view, self._game
        check_normal_play(game)
        if not _is_plain(view.graphs.request):
            return _by_parts(Request(game._with(canonical=None)), [view.position], 0)[0].grundy()
        return grundy_at(game, view.solved.graph, view.node)
