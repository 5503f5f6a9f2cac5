"""A game solved in stages, as views read it: a value for each position, and one step's graph when it is asked for."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np
from flint import arb

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.budget import Budget
from zermelo.algebra.numbers import Number
from zermelo.graph.graph import END, Graph
from zermelo.graph.keys import Key
from zermelo.model.obstacles import CannotStage
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.false_ties import on_plateau, tied_decisions
from zermelo.solvers.play import Play
from zermelo.solvers.problem import Total, Values
from zermelo.solvers.quantities import Quantity
from zermelo.solvers.solved import Goal, Moment, Nothing, Solved
from zermelo.stages.job import Stages
from zermelo.stages.one_step import StepSolver
from zermelo.stages.values import Floats
from zermelo.support.kernel import Array
from zermelo.support.progress import Report
from zermelo.support.tuning import Context, Method

_REMEMBERED_EDGES, _OVERHEAD_IN_EDGES = 400_000, 200
_SURE_EDGES = 3


class _InStages(Solved):
    """What a staged game and its steps share. A question that stages cannot prove raises `CannotStage`."""

    def worth(self, node: int, seat: int, precise: bool = False) -> Any:
        self._refuse_if(precise)
        return super().worth(node, seat)

    def finely(self, moment: Moment, node: int, seat: int, precise: bool) -> Any:
        raise Unproven

    def under_play(self, moment: Moment, node: int, seat: int, precise: bool) -> Any:
        if self.outline.has_chance:
            self._refuse_if(precise)
            return super().under_play(moment, node, seat, precise)
        solved: Solved = self
        total, share = 0, int(node != END)
        while node != END:  # along the one play that there is
            solved, node = solved.around(node)
            edge = solved.play.choice[node]
            effect, node = solved.graph.labels[solved.graph.label[edge]].effect, int(solved.graph.network.target[edge])
            total += self.goal.amount(moment.quantity, effect, seat)
            if effect.ends and moment.given is not None:
                share = self.goal.amount(Quantity(moment.given), effect, seat)
            seat = (seat - effect.turn) % self.outline.players
        return self.arithmetic.lift(total**moment.power * share)

    def _solve(self, total: Total, exactly: bool, least: float = 1.0) -> Values:
        raise CannotStage("this question is not one that stages answer")

    def sway(self, moment: Moment | None, node: int, seat: int) -> float:
        """The error of each total covers the ties past its node already."""
        return 0.0

    def unsettled_error(self) -> Exception:
        return CannotStage("floats cannot tell which move is best")

    def _refuse_if(self, precise: bool) -> None:
        if precise and self.outline.has_chance:
            raise CannotStage("floats cannot prove this answer")


class StagedSolved(_InStages):
    """The whole game. `around` gives the solution of one step, whose graph `step_graph` explores when it is needed.

    Any further pass over the game runs inside the context `working()`, which gives where to report progress.
    """

    def __init__(
        self,
        stages: Stages,
        exact: bool | None,
        context: Context,
        step_graph: Callable[[Key], Graph],
        working: Callable[[], AbstractContextManager[Report]],
    ) -> None:
        outline, none = stages.goal.outline, np.zeros(0, np.int32)
        play = Play(none, none, stages.values, is_certain=not (outline.has_chance and outline.deciders))
        is_exact = not (outline.has_chance or outline.rounded) and exact is not False
        super().__init__(stages.goal, play, RATIONALS, is_exact, Budget(context))
        context.methods.add(Method.STAGES)
        self.stages, self._step_graph, self._working = stages, step_graph, working
        self._keys = outline.table
        edges_per_step = _OVERHEAD_IN_EDGES + outline.size // len(self._keys)
        self._step = lru_cache(2 + _REMEMBERED_EDGES // edges_per_step)(self._solve_step)

    @property
    def graph(self) -> Graph:
        raise CannotStage("stages keep no edges")

    def around(self, node: int, key: Key | None = None) -> tuple[Solved, int]:
        held = self._keys[node - 1]
        key = key if key == held else held
        step = self._step(node, key, repr(key))  # equal frozensets may have other orders
        return step, step.graph.root_of(0)

    def _solve_step(self, node: int, key: Key, _: str) -> Solved:
        graph = replace(self._step_graph(key), part_of=self.outline, has_payoffs=self.outline.has_payoffs)
        numbers = [node - 1, *(self._keys.find(graph.keys[at]) for at in range(1, len(graph.keys)))]
        if None in numbers:
            raise CannotStage("a step leads to a position that the search did not meet")
        return _StepSolved(self, graph, np.array(numbers) + 1)

    def _solve(self, total: Total, exactly: bool, least: float = 1.0) -> Values:
        self._refuse_if(exactly)
        if total.is_zero:
            return Nothing(self.arithmetic.lift(0))
        with self._working() as report:
            return self.stages.total(total, report)


class _StepSolved(_InStages):
    """One step of a staged game. `nodes` has, for each position of `graph`, its node in the `outer` outline."""

    def __init__(self, outer: StagedSolved, graph: Graph, nodes: Array) -> None:
        goal = Goal(graph, outer.goal.objective)
        self._outer, self._solver = outer, StepSolver(graph, nodes, goal.is_opposed)
        self._exits = dict(zip(graph.root[1:].tolist(), nodes[1:].tolist(), strict=True))
        super().__init__(goal, self._solver.play(outer.stages.values), RATIONALS, outer.exact, outer.budget)
        self.with_digits = outer.with_digits

    @property
    def outer(self) -> Solved:
        return self._outer

    def around(self, node: int, key: Key | None = None) -> tuple[Solved, int]:
        return self._outer.around(self._exits[node], key) if node in self._exits else (self, node)

    def is_unsettled(self, node: int | None = None) -> bool:
        values = self.play.values
        if self.play.is_certain or node is None or not isinstance(values, Floats) or not self._tied[node]:
            return False
        if not on_plateau(values.held[[node], 0], cast(Floats, self._outer.stages.values).doubted)[0]:
            return False
        edges = range(*self.graph.network.first[node : node + 2])
        totals = {self._sure_total(edge) for edge in edges if self.play.best[edge]}
        return None in totals or len(totals) > 1

    def _sure_total(self, edge: int) -> Number | None:
        """What an edge leads to for its chooser, exactly, if the game then ends at once, with no more events."""
        solved: Solved = self
        total, seat = 0, int(self.graph.chooser[self.graph.network.source[edge]])
        for _ in range(_SURE_EDGES):
            graph = solved.graph
            effect, node = graph.labels[graph.label[edge]].effect, int(graph.network.target[edge])
            total += self.goal.amount(self.goal.quantity, effect, seat)
            if node == END:
                return total
            seat, (solved, node) = (seat - effect.turn) % graph.players, solved.around(node)
            edge, last = solved.graph.network.first[node : node + 2]
            if last - edge > 1:
                break
        return None

    def sway(self, moment: Moment | None, node: int, seat: int) -> float:
        if not self.is_unsettled(node) or (moment is not None and self._is_goal(moment, seat)):
            return 0.0
        total = None if moment is None else self.under_play(moment, node, seat, False)
        return 1.0 if total is None else 2 * float(total.rad()) if isinstance(total, arb) else 0.0

    @cached_property
    def _tied(self) -> Array:
        return tied_decisions(self.graph, self.play.best, self.goal.rewards()[0])

    def _chain(self, moment: Moment, seat: int | None, precise: bool) -> Values:
        key, whole = (moment, seat, False), self._outer._chain(moment, seat, False)
        if key not in self._values and isinstance(whole, Floats):
            self._values[key] = self._solver.total(whole)
        return self._values.get(key, whole)
