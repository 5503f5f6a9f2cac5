"""One game solved over the whole range of its symbols: a graph that is explored once, and a solve for each cell."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import RLock
from typing import Any

from zermelo.algebra.numbers import Number, comparable, holds_symbol
from zermelo.algebra.opaque import opaque
from zermelo.algebra.roots import Point
from zermelo.algebra.sampled import Boundary, Cell, Interval, Work
from zermelo.algebra.space import Space
from zermelo.errors import RulesError, Unsupported
from zermelo.graph.graph import Graph
from zermelo.model.python.enumerator import Stepper
from zermelo.model.tree import Tree
from zermelo.rules.game import Position
from zermelo.rules.inputs import Inputs
from zermelo.rules.strategies import Decision, Strategy, at_random
from zermelo.rules.turn import Ending
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.request import Request
from zermelo.solvers.exact.values import ExactValues
from zermelo.solvers.methods import solve_graph
from zermelo.solvers.solved import Goal, Solved
from zermelo.support.progress import Report, reporting, silent
from zermelo.support.tuning import Context

Starts = tuple[tuple[Position, int], ...]

NO_SYMBOL_IN_POSITION = (
    "A position cannot hold a symbol. Keep the symbol in a keyword-only parameter, and let the position hold what it "
    "depends on, such as a count or an index."
)


class _Guarded(Stepper):
    """Keeps opaque formulas on the rules' side, and refuses one where it would decide whether two things are alike."""

    def _finish(self, ending: Ending) -> Ending:
        if holds_symbol(ending.position):
            raise RulesError(NO_SYMBOL_IN_POSITION)
        return super()._finish(ending)

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Number, ...]) -> Any:
        shown = comparable(outcomes)
        outcome = super()._happen(shown, chances)
        return outcome if shown is outcomes else outcomes[self._last_way]

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        if holds_symbol(seeing):
            raise RulesError("seeing= cannot hold a symbol. Show the chooser a name or an index that stands for it.")
        super()._decide(comparable(options), seat, seeing)
        return options[self._last_way]

    @property
    def _last_way(self) -> int:
        return len(self._path[len(self._events) - 1].children)


def _guarded(strategy: Strategy) -> Strategy:
    """A user's strategy is shown opaque formulas too."""

    def play(decision: Decision) -> Any:
        if holds_symbol(shown := (decision.options, decision.events)):
            options, events = opaque(shown)
            decision = decision._replace(options=options, events=events)
        return comparable(strategy(decision))

    return strategy if strategy is at_random else play


class GuardedRequest(Request):
    """A request for a game whose parameters hold formulas."""

    def stepper(self) -> Stepper:
        plain = super().stepper()
        strategies = {player: _guarded(each) for player, each in plain.fixed.by_player.items()}
        return _Guarded(self.game, strategies, plain.tracks_players)


class CellGraphs(SolvedGraphs):
    """The game solved over one cell."""

    def __init__(self, partition: "Partition", cell: Cell) -> None:
        super().__init__(partition.request, partition.inputs)
        self.merger, self.tree_at = partition.shared.merger, partition.shared.tree_at
        self.partition, self.cell, self.notes = partition, cell, partition.notes

    def tree(self, position: Position, player: int) -> tuple[Tree, bool]:
        """All pieces share one, so that their options are the same objects."""
        trees = self.partition.trees
        if (position, player) not in trees:
            trees[position, player] = super().tree(position, player)
        return trees[position, player]

    def check_unchanged(self) -> None:
        """A new cell has no graph of its own yet, so the first cell's stand for it."""
        SolvedGraphs.check_unchanged(self.partition.pieces[0] if self.partition.pieces else self)

    def explore(self, starts: list[tuple[Position, int]], report: Report) -> Graph:
        graphs = self.partition.graphs
        if tuple(starts) not in graphs:
            graph = super().explore(starts, self.partition.report)
            _check_has_formula(graph, self.cell.space)
            graphs[tuple(starts)] = graph
        return graphs[tuple(starts)]

    def solve(self, graph: Graph, exact: bool | None, report: Report) -> Solved:
        cell = self.cell
        context = Context(self.request.tuning, self.partition.report)
        best_play = partial(solve_graph, graph, self.request.objective, True, context, cell)
        if isinstance(cell, Interval) and not graph.can_stall and not Goal(graph, self.request.objective).is_general:
            # Where play must end, values that no option beats are the best ones, however they were found. So only
            # those last comparisons need to hold across the cell, not the many that led to them.
            cell.shrinks = False
            try:
                solved = best_play()
            finally:
                cell.shrinks = True
            if isinstance(solved.play.values, ExactValues):
                solved.play.values.best_edges()
                return solved
        return best_play()


def _check_has_formula(graph: Graph, space: Space) -> None:
    if graph.rounded:
        raise Unsupported(
            f"{graph.origin.name} uses a float that is no simple fraction, so it has no exact formula. "
            "Write that number as a Fraction, or let a symbol of its own stand for it."
        )
    if len(space.symbols) > 1 and graph.deciders:
        raise Unsupported(
            f"Several symbols ({', '.join(map(str, space.symbols))}) need a game in which nobody decides. "
            "Give all but one a value, or fix the play with strategies=."
        )


class Partition:
    """Pieces, in order, whose cells make up the range. A question may shrink them, and the gaps are then filled."""

    def __init__(self, request: Request, space: Space, starts: list[Position]) -> None:
        self.request, self.space, self._progress = replace(request, progress=False), space, request.progress
        self.graphs: dict[Starts, Graph] = {}
        self.trees: dict[tuple[Position, int], tuple[Tree, bool]] = {}
        self.pieces: list[CellGraphs] = []
        self.notes: list[str] = []
        self.inputs = Inputs(request.game, request.strategies)
        self.shared = SolvedGraphs(self.request, self.inputs)  # so that a point means the same to every piece
        self.report: Report = silent
        self._explored: list[Starts] = [tuple((start, 0) for start in starts)]
        self._work = Work(space, math.inf if request.exact else request.tuning.formula_work)
        self._lock = RLock()

    def ask(self, question: Callable[[CellGraphs], Any]) -> list[tuple[CellGraphs, Any]]:
        """Each piece's answer. With one symbol, intervals and the boundaries between them take turns."""
        answers: dict[CellGraphs, Any] = {}
        with self._lock, reporting(self._progress) as self.report, self._work.limit():
            self._fill()
            known = len(self.graphs)
            while waiting := [piece for piece in self.pieces if piece not in answers]:
                for piece in waiting:
                    with self._placing_refusals(piece.cell):
                        answers[piece] = question(piece)
                self._fill()
            self._explored += list(self.graphs)[known:]
            return [(piece, answers[piece]) for piece in self.pieces]

    def _fill(self) -> None:
        if len(self.space.symbols) > 1:
            self.pieces = self.pieces or [self._solved(Cell(self._work))]
            return
        pieces: list[Any] = list(self.pieces)
        reached, end = map(Point, self.space.box[0])
        index = 0
        while index < len(pieces) or reached < end:
            following = pieces[index].cell if index < len(pieces) else None
            if index % 2:
                if following is None or not following.is_point or reached < following.low:
                    pieces.insert(index, self._solved(Boundary(self._work, reached)))
            elif following is None or reached < following.low:
                self.report(f"Finding the formula: {len(pieces) // 2:,} intervals, up to {reached}")
                gap = Interval(self._work, reached, end if following is None else following.low)
                pieces.insert(index, self._solved(gap))
                continue
            reached = pieces[index].cell.high
            index += 1
        self.pieces = pieces

    def _solved(self, cell: Cell) -> CellGraphs:
        """A new piece, with the same graphs as the others so that its tables have the same rows."""
        piece = CellGraphs(self, cell)
        with self._placing_refusals(cell):
            for starts in self._explored:
                piece.add(list(starts), True)
        return piece

    @contextmanager
    def _placing_refusals(self, cell: Cell) -> Iterator[None]:
        """A refusal that may hold for part of the range alone says for which."""
        try:
            yield
        except Unsupported as refusal:
            if str(cell) == str(self.space):
                raise
            raise Unsupported(f"Where {cell}: {refusal}") from None
