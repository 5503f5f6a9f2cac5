"""One game solved over the whole range of its symbols: a graph that is explored once, and a solve for each cell."""

from collections.abc import Callable
from functools import partial
from typing import Any

from zermelo.algebra.numbers import Number, comparable, holds_symbol
from zermelo.algebra.opaque import opaque
from zermelo.algebra.sampled import Cell, Interval
from zermelo.algebra.space import Space
from zermelo.errors import RulesError, Unsupported
from zermelo.graph.graph import Graph
from zermelo.model.python.enumerator import Stepper
from zermelo.model.tree import Tree
from zermelo.rules.game import Position
from zermelo.rules.inputs import Inputs
from zermelo.rules.strategies import Decision, Strategy, at_random
from zermelo.rules.turn import Ending
from zermelo.solution.formulas.cells import Cells, check_one_symbol
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.request import Request
from zermelo.solvers.exact.values import ExactValues
from zermelo.solvers.methods import solve_graph
from zermelo.solvers.solved import Goal, Solved
from zermelo.support.progress import Report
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
        """All pieces share one tree for a step, so that their options are the same objects."""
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
    if graph.deciders:
        check_one_symbol(space)


class Partition(Cells[CellGraphs]):
    """The cells of a game with pure strategies. Their pieces share the graphs and the trees of the steps."""

    def __init__(self, request: Request, space: Space, starts: list[Position]) -> None:
        super().__init__(request, space)
        self.graphs: dict[Starts, Graph] = {}
        self.trees: dict[tuple[Position, int], tuple[Tree, bool]] = {}
        self.notes: list[str] = []
        self.inputs = Inputs(request.game, request.strategies)
        self.shared = SolvedGraphs(self.request, self.inputs)  # so that a point means the same to every piece
        self._explored: list[Starts] = [tuple((start, 0) for start in starts)]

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
