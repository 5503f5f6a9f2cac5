"""Equilibria without a constant sum: one for two players, all the extreme ones, and pure ones for more players."""

from collections.abc import Iterator
from itertools import cycle, islice, product

from zermelo.algebra.arithmetic import Element
from zermelo.algebra.budget import Budget
from zermelo.solvers.mixed.form import Form, Side, Strategy
from zermelo.solvers.mixed.tableau import RIGHT, Row, Tableau
from zermelo.support.tuning import Method

Pure = tuple[int, ...]  # the sequences that a pure strategy plays
Vertex = tuple[tuple[Element, ...], int, int]  # its weights, and as bits those that are 0 and the rows that are tight


def lemke(form: Form, one: Side, other: Side, budget: Budget) -> list[Strategy]:
    """An equilibrium, by Lemke's method on the sequence form (Koller, Megiddo and von Stengel, 1996).

    It always ends at one, as payoffs are turned into positive costs and ties are broken lexicographically.
    """
    budget.context.methods.add(Method.LEMKE)
    unit, start = form.one, {one: 0, other: one.sequences}
    # Each row is `slack - (its linear form) - artificial = its constant`, for the variable with the row's number.
    rows: list[Row] = [{} for _ in range(one.sequences + other.sequences)]
    for side, rival in ((one, other), (other, one)):
        for own, theirs, cost in form.entries(side, rival, side, sign=-1):
            rows[start[side] + own][start[rival] + theirs] = -cost
        equations = [{0: unit}, *[dict.fromkeys(span, unit) | {parent: -unit} for parent, span in side.spans()]]
        for (number, equation), sign in product(enumerate(equations), (1, -1)):
            for sequence, entry in equation.items():
                rows[start[side] + sequence][len(rows)] = sign * entry
            rows.append({start[side] + sequence: -sign * entry for sequence, entry in equation.items()})
            if not number:
                rows[-1][RIGHT] = -sign * unit
    size = len(rows)
    slacks, artificial = range(size, 2 * size), 2 * size
    for row, slack in zip(rows, slacks, strict=True):
        row |= {slack: unit, artificial: -unit}
    tableau = Tableau(rows, list(slacks), form.arithmetic, budget)
    left = tableau.pivot(max(index for index, row in enumerate(rows) if RIGHT in row and row[RIGHT] < 0), artificial)
    while left != artificial:
        column = (left + size) % (2 * size)
        index = tableau.leaving(column, slacks)
        assert index is not None
        left = tableau.pivot(index, column)
    values = tableau.values(one.sequences + other.sequences)
    return form.profile({side: form.strategy(side, values[first:]) for side, first in start.items()})


def pure_candidates(form: Form, budget: Budget) -> Iterator[list[Strategy]]:
    """Every pure equilibrium, in order."""
    for pures in product(*[_pures(side, budget) for side in form.sides]):
        budget.spend(len(form.cells) + 10)
        plans = [_plan(form, side, {pure: form.one}) for side, pure in zip(form.sides, pures, strict=True)]
        payoffs = form.payoffs(plans)
        if not any(form.best_reply(side, plans)[0] > payoffs[side.player] for side in form.active):
            yield [form.strategy(side, plan) for side, plan in zip(form.sides, plans, strict=True)]


def extreme_equilibria(form: Form, budget: Budget) -> list[list[Strategy]]:
    """Those of the reduced normal form of two players: the pairs of vertices, one of each player's polytope of best
    replies, at which every pure strategy is unplayed or best. No two of those returned play alike."""
    one, other = form.sides
    pures = {side: _pures(side, budget) for side in form.sides}
    budget.spend(len(pures[one]) * len(pures[other]) * len(form.cells) / 2)
    paid: dict[Side, dict[Pure, dict[Pure, Element]]] = {}  # by a side's own pure strategy, then by the other's
    for side, rival in ((one, other), (other, one)):
        entries = form.entries(side, rival, side)
        paid[side] = {
            pure: {
                reply: sum((entry for own, theirs, entry in entries if own in pure and theirs in reply), form.zero)
                for reply in pures[rival]
            }
            for pure in pures[side]
        }
    # What always does worse than something else is in no equilibrium.
    for side, rival in islice(cycle(((one, other), (other, one))), 2 * min(map(len, pures.values())) + 2):
        table, replies = paid[side], pures[rival]
        budget.spend(len(pures[side]) ** 2)
        pures[side] = [
            pure
            for pure in pures[side]
            if not any(all(table[pure][each] < table[better][each] for each in replies) for better in pures[side])
        ]
    vertices = [
        _vertices(form, [dict(enumerate(map(paid[rival][reply].get, pures[side]))) for reply in pures[rival]], budget)
        for side, rival in ((one, other), (other, one))
    ]
    every_row, every_column = ((1 << len(pures[side])) - 1 for side in form.sides)
    budget.spend(len(vertices[0]) * len(vertices[1]) / 10)
    found: dict[tuple[tuple[Element, ...], ...], None] = {}
    for rows_played, rows_unplayed, best_columns in vertices[0]:
        for columns_played, columns_unplayed, best_rows in vertices[1]:
            if rows_unplayed | best_rows == every_row and columns_unplayed | best_columns == every_column:
                played = zip(form.sides, (rows_played, columns_played), strict=True)
                plans = (_plan(form, side, dict(zip(pures[side], weights, strict=True))) for side, weights in played)
                found[tuple(map(tuple, plans))] = None
    return [list(map(form.strategy, form.sides, plans)) for plans in sorted(found, reverse=True)]


def _pures(side: Side, budget: Budget) -> list[Pure]:
    """Each pure strategy, leaving out the situations that it rules out itself."""
    pures: list[Pure] = [(0,)]
    for parent, span in side.spans():
        budget.spend(10 * len(pures) * len(span))
        pures = [new for pure in pures for new in ([(*pure, each) for each in span] if parent in pure else [pure])]
    return pures


def _plan(form: Form, side: Side, chances: dict[Pure, Element]) -> list[Element]:
    plan = [form.zero] * side.sequences
    for pure, chance in chances.items():
        for sequence in pure:
            plan[sequence] += chance
    return plan


def _vertices(form: Form, rows: list[Row], budget: Budget) -> list[Vertex]:
    """Those of `rows @ weights <= 1` other than 0, with weights scaled to sum to 1. Lexicographic pivots meet all."""
    count = len(rows[0])
    slacks = range(count, count + len(rows))
    rows = [row | {slack: form.one, RIGHT: form.one} for row, slack in zip(rows, slacks, strict=True)]
    pending, bases = [Tableau(rows, list(slacks), form.arithmetic, budget)], {frozenset(slacks)}
    found: dict[int, Vertex] = {}
    while pending:
        tableau = pending.pop()
        values, basis = tableau.values(slacks.stop), frozenset(tableau.basis)
        if total := sum(values[:count], form.zero):
            zeros = sum(1 << variable for variable, value in enumerate(values) if not value)
            found[zeros] = tuple([value / total for value in values[:count]]), zeros % (1 << count), zeros >> count
        budget.spend(2 * count * len(rows))
        for column in set(range(slacks.stop)) - basis:
            index = tableau.leaving(column, slacks)
            if index is not None and (following := basis ^ {tableau.basis[index], column}) not in bases:
                bases.add(following)
                pending.append(tableau.copy())
                pending[-1].pivot(index, column)
    return list(found.values())
