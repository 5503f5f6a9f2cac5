"""Solve a large sparse system exactly over the rationals.

Unknowns that cost nothing to eliminate go first. A small core is then solved densely by FLINT. A large one is solved
in floats again and again, each round adding bits to an integer approximation from an exact residual, until fractions
can be read off that satisfy every equation exactly.
"""

import math
from fractions import Fraction
from functools import reduce

import numpy as np
from flint import fmpq, fmpq_mat, fmpz

from zermelo.algebra.budget import Budget, cost_of_arithmetic
from zermelo.algebra.elimination import Elimination, Rows
from zermelo.support.kernel import Array
from zermelo.support.tuning import Method

_BITS_PER_ROUND = 48


def solve_rational(rows: Rows, constants: list[fmpq], budget: Budget) -> list[fmpq]:
    """The one x with `x[i] = constants[i] + sum(weight * x[j] for j, weight in rows[i].items())`."""
    if not any(constants):
        return constants
    tuning = budget.context.tuning
    may_scale = len(rows) >= tuning.scaled_unknowns and not budget.is_counted
    denominators = [each.denominator for each in constants] if may_scale else []
    if max(denominators, default=1).bit_length() < tuning.scaled_bits:
        return _solved(rows, constants, budget)
    # With the long denominators taken out, each unknown costs one long gcd instead of several for each entry.
    common = fmpq(reduce(fmpz.lcm, denominators, fmpz(1)))
    return [each / common for each in _solved(rows, [each * common for each in constants], budget)]


def _solved(rows: Rows, constants: list[fmpq], budget: Budget) -> list[fmpq]:
    system = Elimination(rows, constants, lambda value: cost_of_arithmetic(value.height_bits()), budget)
    tuning = budget.context.tuning
    system.run(most_fill=tuning.most_fill)
    core = system.remaining()
    place = {unknown: index for index, unknown in enumerate(core)}
    rows = [{place[column]: weight for column, weight in system.rows[unknown].items()} for unknown in core]
    constants = [system.constants[unknown] for unknown in core]
    solved = (_dense if len(core) <= tuning.dense_unknowns else _refined)(rows, constants, budget)
    if solved is None:
        system.run()
        return system.finish({})
    return system.finish(dict(zip(core, solved, strict=True)))


def _dense(rows: Rows, constants: list[fmpq], budget: Budget) -> list[fmpq]:
    size = len(rows)
    if not size:
        return []
    matrix = fmpq_mat(size, size)
    bits = max(constant.height_bits() for constant in constants)
    for index, row in enumerate(rows):
        matrix[index, index] = 1
        for column, weight in row.items():
            matrix[index, column] -= weight
        bits += max((weight.height_bits() for weight in row.values()), default=0)
    budget.spend(size**3 / 200 + size**2 * bits / 2_000 + size * cost_of_arithmetic(bits))
    return list(matrix.solve(fmpq_mat(size, 1, constants)).entries())


class _IntegerSystem:
    """The system as `matrix @ x = constants / denominator`, each row scaled to whole numbers."""

    def __init__(self, rows: Rows, constants: list[fmpq]) -> None:
        entries: list[int] = []
        columns: list[int] = []
        starts, scales, scaled = [], [], []
        for index, (row, constant) in enumerate(zip(rows, constants, strict=True)):
            if index in row:
                leaving = 1 - row[index]
                row = {column: weight / leaving for column, weight in row.items() if column != index}
                constant = constant / leaving
            terms = [(int(weight.p), int(weight.q)) for weight in row.values()]
            scales.append(scale := math.lcm(*[denom for _, denom in terms]))
            starts.append(len(entries))
            entries += [*(-numer * (scale // denom) for numer, denom in terms), scale]
            columns += [*row, index]
            scaled.append(constant * scale)
        self.denominator = math.lcm(*{int(constant.q) for constant in scaled})
        self.constants = np.array([int((constant * self.denominator).p) for constant in scaled], object)
        self.entries, self.scales = np.array(entries, object), np.array(scales, object)
        self.columns, self.starts = np.array(columns), np.array(starts)

    def times(self, vector: Array) -> Array:
        return np.add.reduceat(self.entries * vector[self.columns], self.starts)


def _refined(rows: Rows, constants: list[fmpq], budget: Budget) -> list[fmpq] | None:
    """The solution, or None where the system is too ill-conditioned for floats to gain on it."""
    from scipy.sparse import csr_array

    from zermelo.algebra.factor import factorise

    budget.context.methods.add(Method.REFINED)
    system = _IntegerSystem(rows, constants)
    bounds = np.append(system.starts, len(system.entries))
    normalised = (system.entries / np.repeat(system.scales, np.diff(bounds))).astype(float)
    budget.spend(10 * len(normalised))
    try:
        solve = factorise(csr_array((normalised, system.columns, bounds)), budget.context.tuning)
    except RuntimeError:
        return None
    # The invariant: matrix @ approximation + residual == constants * 2**bits.
    approximation, residual = np.zeros(len(rows), object), system.constants
    bits, next_try, last_size = 0, 64, math.inf
    while residual.any():
        coarse = max(0, int(abs(residual // system.scales).max()).bit_length() - 500)
        correction = solve((residual / (system.scales << coarse)).astype(float))
        largest = abs(correction).max()
        size = math.frexp(largest)[1] + coarse
        if not 0 < largest < math.inf or size - bits > last_size - 2:
            return None
        last_size = size - bits
        shift = max(0, _BITS_PER_ROUND - size)
        step = np.ldexp(correction, _BITS_PER_ROUND - size + coarse).round().astype(np.int64).astype(object)
        step <<= max(0, size - _BITS_PER_ROUND)
        approximation = (approximation << shift) + step
        residual = (residual << shift) - system.times(step)
        bits += shift
        budget.spend(len(normalised) / 4 + len(rows) * (1 + bits / 5_000))
        budget.context.report(f"Solving exactly: {len(rows):,} unknowns to {bits:,} bits")
        if -last_size >= next_try:
            next_try = -last_size * 3 // 2
            if found := _reconstructed(system, approximation, bits, -int(last_size)):
                budget.spend(len(rows) * cost_of_arithmetic(bits))
                return found
    return [fmpq(each, system.denominator << bits) for each in approximation]


def _reconstructed(system: _IntegerSystem, approximation: Array, bits: int, correct: int) -> list[fmpq] | None:
    """The fractions that an approximation with `correct` good bits after the point stands for, if they check."""
    denominator, most = 1, 1 << (correct - 4) // 2
    for value in approximation:
        rest = value * denominator % (1 << bits)
        if min(rest, (1 << bits) - rest) > denominator << bits - correct + 2:
            factor = Fraction(rest, 1 << bits).limit_denominator(max(1, most // denominator)).denominator
            if factor == 1:
                return None
            denominator *= factor
    numerators = (approximation * denominator + (1 << bits >> 1)) >> bits
    if (system.times(numerators) != system.constants * denominator).any():
        return None
    return [fmpq(each, denominator * system.denominator) for each in numerators]
