"""Optimal strategies for two opposed players, from the linear program of the sequence form.

Nothing here is trusted: each function only offers candidates, cheapest first, and the caller takes the first that
exact best replies certify. A large program goes to HiGHS, whose basis is then solved exactly. If that basis is wrong,
exact pivots go on from it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from zermelo.algebra.arithmetic import RATIONALS, Arithmetic, Element
from zermelo.algebra.budget import Budget
from zermelo.solvers.mixed.form import Form, Side, Strategy
from zermelo.solvers.mixed.tableau import RIGHT, Row, Tableau, solve_sparse
from zermelo.support.tuning import Method

Solved = tuple[Sequence[Element], Sequence[Element]]  # the variables, and the price of each row


class Program(NamedTuple):
    """Maximise the sum of the variables in `goal`, all at least 0, keeping each row within its right-hand side."""

    rows: list[Row]
    variables: int
    goal: Sequence[int]


def candidates(form: Form, one: Side, other: Side, budget: Budget, roughly: bool) -> Iterator[list[Strategy]]:
    """Strategies, of which the last are optimal. If `roughly`, those of HiGHS are offered as they are."""
    entries = form.entries(one, other, one)
    is_table = len(one.situations) == len(other.situations) == 1 and all(row and column for row, column, _ in entries)
    if is_table and len(entries) == (one.sequences - 1) * (other.sequences - 1):
        table = [[form.zero] * (other.sequences - 1) for _ in range(one.sequences - 1)]
        for row, column, entry in entries:
            table[row - 1][column - 1] = entry
        for rows, columns in table_candidates(table, form.arithmetic, budget, roughly):
            plans = {one: [form.one, *rows], other: [form.one, *columns]}
            yield form.profile({side: form.strategy(side, plan) for side, plan in plans.items()})
        return
    for values, prices in _solutions(_program(form, one, other, entries), form.arithmetic, budget, roughly):
        yield form.profile({one: form.strategy(one, values), other: form.strategy(other, prices)})


def table_candidates(table: list[list[Element]], field: Arithmetic, budget: Budget, roughly: bool) -> Iterator[Solved]:
    """Weights for the rows and the columns of a table of positive payoffs to whoever picks the row."""
    zero, one = field.lift(0), field.lift(1)
    floors, ceilings = list(map(min, table)), list(map(max, zip(*table, strict=True)))
    if (floor := max(floors)) == min(ceilings):
        rows, columns = [zero] * len(floors), [zero] * len(ceilings)
        rows[floors.index(floor)] = columns[ceilings.index(floor)] = one
        yield rows, columns
    program = Program([dict(enumerate(row)) | {RIGHT: one} for row in table], len(ceilings), range(len(ceilings)))
    for values, prices in _solutions(program, field, budget, roughly):
        yield prices, values


def _program(form: Form, one: Side, other: Side, entries: list[tuple[int, int, Element]]) -> Program:
    """The variables are the plan of `one`, then what it is sure of from the start and in each situation of `other`.

    Payoffs are positive, so a plan never gains by falling short, and every equation can be an inequality.
    The first rows are the sequences of `other`, so that their prices are its plan.
    """
    unit, start = form.one, one.sequences
    rows: list[Row] = [{} for _ in range(other.sequences)]
    rows[0][start] = unit
    for variable, (parent, span) in enumerate(other.spans(), start + 1):
        rows[parent][variable] = -unit
        for sequence in span:
            rows[sequence][variable] = unit
    for own, sequence, entry in entries:
        rows[sequence][own] = -entry
    rows.append({0: unit, RIGHT: unit})
    rows += [dict.fromkeys(span, unit) | {parent: -unit} for parent, span in one.spans()]
    return Program(rows, start + 1 + len(other.situations), [start])


def _solutions(program: Program, field: Arithmetic, budget: Budget, roughly: bool) -> Iterator[Solved]:
    rows, variables, goal = program
    context, basis = budget.context, list[int]()
    if field is RATIONALS and len(rows) * variables > context.tuning.pivoted_cells:
        context.methods.add(Method.HIGHS)
        context.report(f"Solving a linear program of {len(rows):,} rows")
        rough, basis = in_floats(program)
        if rough and roughly:
            yield rough
        context.report(f"Solving {len(rows):,} rows exactly")
        if basis and (solved := _at_basis(program, basis, budget)):
            yield solved
    context.methods.add(Method.PIVOTS)
    one, slacks = field.lift(1), range(variables, variables + len(rows))
    tableau = Tableau([row | {slack: one} for row, slack in zip(rows, slacks, strict=True)], [*slacks], field, budget)
    tableau.costs.append(dict.fromkeys(goal, -one))
    tableau.maximise(basis)
    yield tableau.values(variables), [tableau.costs[0].get(slack, tableau.zero) for slack in slacks]


def in_floats(program: Program) -> tuple[Solved | None, list[int]]:
    """What HiGHS finds, if anything, and its basis. The slack of a row is numbered after the variables."""
    import highspy

    rows, variables, goal = program
    lp, starts, columns, entries = highspy.HighsLp(), [0], [], []
    for row in rows:
        columns += [column for column in row if column != RIGHT]
        entries += [entry for column, entry in row.items() if column != RIGHT]
        starts.append(len(columns))
    if max(map(abs, entries)) > 10**14:  # HiGHS takes none so large
        return None, []
    lp.num_col_, lp.num_row_, lp.sense_ = variables, len(rows), highspy.ObjSense.kMaximize
    lp.col_cost_ = [float(variable in goal) for variable in range(variables)]
    lp.col_lower_, lp.col_upper_ = [0.0] * variables, [highspy.kHighsInf] * variables
    lp.row_lower_, lp.row_upper_ = [-highspy.kHighsInf] * len(rows), [float(row.get(RIGHT, 0)) for row in rows]
    matrix = lp.a_matrix_
    matrix.format_, matrix.start_, matrix.index_ = highspy.MatrixFormat.kRowwise, starts, columns
    matrix.value_ = list(map(float, entries))
    highs = highspy.Highs()
    for name, value in _OPTIONS.items():
        highs.setOptionValue(name, value)
    highs.passModel(lp)
    highs.run()
    basis, solution = highs.getBasis(), highs.getSolution()
    if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal or not basis.valid:
        return None, []
    statuses = enumerate([*basis.col_status, *basis.row_status])
    rough = [[fmpq(*abs(each).as_integer_ratio()) for each in part] for part in (solution.col_value, solution.row_dual)]
    return (rough[0], rough[1]), [index for index, status in statuses if status == highspy.HighsBasisStatus.kBasic]


_OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "solver": "simplex",
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}


def _at_basis(program: Program, basis: list[int], budget: Budget) -> Solved | None:
    rows, variables, goal = program
    basic = set(basis)
    tight = {index: row for index, row in enumerate(rows) if variables + index not in basic}
    across: dict[int, Row] = {each: {RIGHT: fmpq(1)} if each in goal else {} for each in basis if each < variables}
    for index, row in tight.items():
        for column in row.keys() & across.keys():
            across[column][index] = row[column]
    down = [{at: entry for at, entry in row.items() if at in across or at == RIGHT} for row in tight.values()]
    if len(down) != len(across):
        return None
    values, prices = (solve_sparse(system, RATIONALS, budget) for system in (down, list(across.values())))
    if values is None or prices is None:
        return None
    zero = fmpq(0)
    return [values.get(each, zero) for each in range(variables)], [prices.get(each, zero) for each in range(len(rows))]
