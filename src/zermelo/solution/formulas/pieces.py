"""One game solved over the whole range of its symbols: a graph that is explored once, and a solve for each cell."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from zermelo.algebra.sampled import Cell, Interval
from zermelo.algebra.space import Space
from zermelo.graph.graph import Graph
from zermelo.model.inputs import Inputs
from zermelo.model.tree import Tree
from zermelo.rules.game import Position
from zermelo.solution.formulas.cells import Cells, check_one_symbol
from zermelo.solution.graphs.solved_graphs import Places, SolvedGraphs
from zermelo.solution.plan import Met
from zermelo.solution.request import Request
from zermelo.solvers.exact.values import ExactValues
from zermelo.solvers.methods import solve_graph
from zermelo.solvers.solved import Goal, Solved
from zermelo.support.progress import Report, reporting
from zermelo.support.tuning import Context

if TYPE_CHECKING:
    from zermelo.stages.job import Stages

Starts = tuple[tuple[Position, int], ...]


class CellGraphs(SolvedGraphs):
    """The game solved over one cell."""

    def __init__(self, partition: Partition, cell: Cell) -> None:
        super().__init__(partition.request, partition.inputs)
        self.explorer, self.model, self.tree_at = (
            partition.shared.explorer,
            partition.shared.model,
            partition.shared.tree_at,
        )
        self.partition, self.cell, self.notes = partition, cell, partition.shared.notes

    def tree(self, position: Position, player: int) -> Tree:
        """All pieces share one tree for a step, so that their options are the same objects."""
        trees = self.partition.trees
        if (position, player) not in trees:
            trees[position, player] = super().tree(position, player)
        return trees[position, player]

    def check_unchanged(self) -> None:
        """A new cell has no graph of its own yet, so the first cell's stand for it."""
        SolvedGraphs.check_unchanged(self.partition.pieces[0] if self.partition.pieces else self)

    def explore(self, starts: Places, exact: bool | None, point: Any, report: Report) -> Graph | Stages | Met:
        graphs = self.partition.graphs
        if point is not None or tuple(starts) not in graphs:
            graph = super().explore(starts, exact, point, self.partition.report)
            if point is not None or not isinstance(graph, Graph):
                return graph
            if graph.deciders:
                check_one_symbol(self.cell.space)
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


class Partition(Cells[CellGraphs]):
    """The cells of a game with pure strategies. Their pieces share the graphs and the trees of the steps."""

    def __init__(self, request: Request, space: Space, starts: list[Position]) -> None:
        super().__init__(request, space)
        self.graphs: dict[Starts, Graph] = {}
        self.trees: dict[tuple[Position, int], Tree] = {}
        self.inputs = Inputs(request.game, request.strategies, request.tuning)
        self.shared = SolvedGraphs(self.request, self.inputs)  # so that a point means the same to every piece
        self._explored: list[Starts] = [tuple((start, 0) for start in starts)]

    def explore_first(self) -> Met | None:
        """Explore from the starts, before any cell is solved. Gives the features that stop that, if any do."""
        with reporting(self._progress) as report:
            graph = self.shared.explore(list(self._explored[0]), True, None, report)
        if not isinstance(graph, Graph):
            return Met(self.shared.model.features)
        if graph.deciders:
            check_one_symbol(self.space)
        self.graphs[self._explored[0]] = graph
        return None

    def _answers(self, question: Callable[[CellGraphs], Any]) -> list[tuple[CellGraphs, Any]]:
        known, answers = len(self.graphs), super()._answers(question)
        self._explored += list(self.graphs)[known:]
        return answers

    def _solve_over(self, cell: Cell) -> CellGraphs:
        """A new piece, with the same graphs as the others so that its tables have the same rows."""
        piece = CellGraphs(self, cell)
        for starts in self._explored:
            piece.add(list(starts), True)
        return piece
