"""Where a strategy loses against best play.

A move costs the fall in value that it causes. Along any play the falls add up to all that is given away, so each
mistake's share is its cost times its mean visits. Play that goes round for ever by moves that cost nothing gives away
the value that it never collects, and that is charged once, to a move that keeps it going.
"""

import math
from operator import methodcaller
from typing import Any

import numpy as np
from flint import arb

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.budget import Budget
from zermelo.algebra.elimination import Rows
from zermelo.algebra.numbers import Number
from zermelo.errors import Unsupported, ZermeloError
from zermelo.model.shared_settings import shared_title
from zermelo.rules.faults import blamed
from zermelo.rules.strategies import FixedStrategies, Strategy, with_random
from zermelo.solution.advice.decisions import Shown, Side, edges_of, from_side
from zermelo.solution.advice.visits import Chain
from zermelo.solution.backend import Backend
from zermelo.solution.graphs.expectations import is_narrow
from zermelo.solution.graphs.points import variables_at, without_repeats
from zermelo.solvers.average.iteration import closed_classes
from zermelo.solvers.bounded.approximate import Unproven, to_floats
from zermelo.solvers.methods import floats_first
from zermelo.support.kernel import Array
from zermelo.support.notebook import drawn_by

_COLUMNS = ("seen", "played", "best", "cost", "visits", "loss")


class Mistakes(dict[str, list[Any]]):
    """A dict of columns, worst first: the fields and `seen`, `played`, `best`, `cost`, `visits` and `loss`.

    Where ways through a step are merged, the live variables stand in place of `seen`.
    """

    _title = _unit = ""
    _asked = ("cost", "visits", "loss")
    _total: Any = 0
    _stalls = False  # whether a row is charged for play that never ends

    def __repr__(self) -> str:
        return drawn_by("mistakes_repr", self)

    def _repr_html_(self) -> str:
        return drawn_by("mistakes_html", self)


def mistakes_of(backend: Backend, strategy: Strategy, player: int) -> Mistakes:
    """Each move of a strategy that is worse than the best, while the others play as in the solution."""
    return from_side(backend, player, "mistakes", lambda side: _mistakes(side, strategy))


def _mistakes(side: Side, strategy: Strategy) -> Mistakes:
    if type(side.worth(side.start)) is float:
        raise Unsupported("The value of best play is infinite, so no loss can be measured against it.")
    play = _Play(side, strategy)
    found = floats_first(side.solved, lambda: play.losses(None), play.losses)
    found.sort(key=lambda row: row[-1], reverse=True)
    network = side.arena.network
    states = network.source[[row[0] for row in found]] if found else np.zeros(0, np.int64)
    decisions = list(side.each_shown(states))
    table = Mistakes(_where(side, decisions) | {name: [] for name in _COLUMNS[1:]})
    for (edge, *numbers), state, shown in zip(found, states.tolist(), decisions, strict=True):
        moves = [shown.options[each - network.first[state]] for each in (edge, side.choice[state])]
        for name, cell in zip(_COLUMNS[1:], (*moves, *numbers), strict=True):
            table[name].append(cell)
    table._title, table._unit, table._stalls = shared_title(side.game), side.unit, play.stalls
    table._total = sum(table["loss"]) if side.solved.exact else math.fsum(table["loss"])
    return table


def _where(side: Side, decisions: list[Shown]) -> dict[str, list[Any]]:
    """The columns that tell decisions apart."""
    rows = [dict(zip(side.game.fields, each.position, strict=True)) for each in decisions]
    if side.points:
        rows = [row | variables_at(side.view, each.place) for row, each in zip(rows, decisions, strict=True)]
    names = dict.fromkeys([*side.game.fields, *(name for row in rows for name in row)])
    columns = {name + "_" * (name in _COLUMNS): [row.get(name) for row in rows] for name in names}
    columns = without_repeats(columns, side.game.fields)
    seen = [each.seen for each in decisions]
    return columns if side.points and not any(seen) else columns | {"seen": seen}


class _Play:
    """The chain that a strategy makes. The strategy is asked only where play can come."""

    def __init__(self, side: Side, strategy: Strategy) -> None:
        self.side, self.arena, self.network = side, side.arena, side.arena.network
        self.fixed = FixedStrategies(side.game, with_random({side.player: strategy}))
        self.mixed: dict[int, Number] = {}  # the chances of the edges where the strategy draws lots
        self.played = np.zeros(self.network.edges, np.bool_)
        self.is_rounded = self.stalls = False
        self.number = np.full(self.network.nodes, -1)  # of each state in the chain
        self.size, frontier = 0, np.array([side.start])
        while len(frontier):
            self.number[frontier] = self.size + np.arange(len(frontier))
            self.size += len(frontier)
            owner = self.arena.side[frontier]
            chance, others = edges_of(self.network.first, frontier[owner == 0]), side.others_edges(frontier[owner < 0])
            edges = np.concatenate([chance, others, self._ask(frontier[owner > 0])])
            self.played[edges] = True
            frontier = np.unique(self.network.target[edges])
            frontier = frontier[self.number[frontier] < 0]
        if self.is_rounded and side.solved.exact:
            raise Unsupported("The strategy has a weight that is no simple fraction. Solve with exact=False.")

    def _ask(self, states: Array) -> Array:
        edges, side = [], self.side
        for first, shown in zip(self.network.first[states].tolist(), side.each_shown(states), strict=True):
            try:
                indices, chances, is_rounded, *_ = self.fixed.lottery(
                    side.player, shown.options, methodcaller("__call__", side.decision(shown))
                )
            except Exception as error:
                cause = None if isinstance(error, ZermeloError) else error
                raise blamed(error, side.game, shown.position, shown.events, "strategy") from cause
            self.is_rounded |= is_rounded
            edges += [first + index for index in indices]
            if len(indices) > 1:
                self.mixed.update(zip(edges[-len(indices) :], chances, strict=True))
        return np.array(edges, np.int64)

    def losses(self, budget: Budget | None) -> list[tuple[Any, ...]]:
        """Each mistake's edge, cost, visits and loss: exactly, or with no budget in floats that may be `Unproven`."""
        side, network = self.side, self.network
        if budget is not None and not side.solved.exact and not side.solved.play.is_certain:
            raise Unsupported("Floats cannot prove these losses. Solve with exact=True (--exact).")
        block, endless = closed_classes(network, self.played)
        stays = np.isin(network.source, endless) & self.played
        # Each class that play stays in for ever counts as one state, whose visits are the chance of coming to it.
        number = self.number.copy()
        _, firsts, classes = np.unique(block[endless], return_index=True, return_inverse=True)
        number[endless] = number[endless[firsts]][classes]
        visits_at = self._visits(np.flatnonzero(self.played & ~stays), number, budget)
        is_own = self.played & side.is_own[network.source]
        precise, found = budget is not None, []
        for edge in np.flatnonzero(is_own & ~side.best & ~stays).tolist():
            visits = visits_at(number[network.source[edge]]) * RATIONALS.lift(self.mixed.get(edge, 1))
            found.append((edge, self._cost(edge, precise), visits))
        differs = is_own & stays & (side.choice[network.source] != np.arange(network.edges))
        for home in endless[firsts].tolist():
            inside = stays & (block[network.source] == block[home])
            found += self._for_ever(inside, inside & differs, visits_at(number[home]), precise)
        return [
            (
                edge,
                *map(self._shown, (cost, visits, math.inf if float in (type(cost), type(visits)) else cost * visits)),
            )
            for edge, cost, visits in found
        ]

    def _for_ever(self, inside: Array, differs: Array, chance: Any, precise: bool) -> list[tuple[Any, ...]]:
        """The mistakes in a class that play never leaves."""
        side = self.side
        if type(side.worth(self.network.source[inside.argmax()])) is float:
            return []  # the move that led here has cost all there is
        if (wrong := np.flatnonzero(differs & ~side.best)).size:
            return [(edge, self._cost(edge, precise), math.inf) for edge in wrong.tolist()]
        if not self.arena.quiet[inside].all():
            raise Unsupported("With this strategy play scores for ever, so its loss has no value.")
        if not differs.any():
            return []
        edge = int(differs.argmax())
        cost = math.inf if side.solved.goal.objective.must_finish else side.worth(self.network.source[edge], precise)
        self.stalls |= bool(cost > 0)
        return [(edge, cost, chance)] if cost > 0 else []

    def _cost(self, edge: int, precise: bool) -> Any:
        ends = self.network.source[edge], self.network.target[edge]
        before, after = (self.side.worth(int(state), precise) for state in ends)
        if type(after) is float:
            return math.inf
        return before - after - RATIONALS.lift(self.arena.rewards[self.arena.label[edge]])

    def _visits(self, edges: Array, number: Array, budget: Budget | None) -> Any:
        """A function that gives the visits to a state of the chain."""
        arena, source, target = self.arena, number[self.network.source[edges]], number[self.network.target[edges]]
        if self.number[self.side.start] != number[self.side.start]:  # play starts in a class that it never leaves
            return lambda _: RATIONALS.lift(1)
        if budget is None:
            chance = to_floats(arena.weights)[arena.label[edges]]
            drawn = np.isin(edges, list(self.mixed))
            chance[drawn] = [float(self.mixed[edge]) for edge in edges[drawn].tolist()]
            middle, radius = Chain(self.size, source, target, chance, self.side.solved.context).bounded_visits()
            return lambda state: arb(float(middle[state]), float(radius[state]))
        inflows: Rows = [{} for _ in range(self.size)]
        for edge, here, there in zip(edges.tolist(), source.tolist(), target.tolist(), strict=True):
            share = RATIONALS.lift(self.mixed.get(edge, arena.weights[arena.label[edge]]))
            inflows[there][here] = inflows[there].get(here, 0) + share
        starts = [RATIONALS.lift(int(not state)) for state in range(self.size)]
        return RATIONALS.solve(inflows, starts, budget).__getitem__

    def _shown(self, number: Any) -> Any:
        if isinstance(number, arb):
            if not is_narrow(number):
                raise Unproven
            return float(number.mid())
        if type(number) is float:
            return number
        return RATIONALS.lower(number) if self.side.solved.exact else float(number)
