"""A problem's values at every state as facts and arrays, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.budget import Budget
from zermelo.solvers.bounded.values import BoundedValues
from zermelo.solvers.exact.layered import LayeredValues
from zermelo.solvers.exact.long_values import LongValues
from zermelo.solvers.exact.values import ExactValues
from zermelo.solvers.problem import Problem, Values
from zermelo.solvers.retrograde import GradedValues
from zermelo.store.numbers import Fractions, over_denominators, packed_fractions
from zermelo.support.kernel import Array

_LIMITS = (("high", "high_margin"), ("low", "low_margin"))


def values_data(values: Values | None) -> tuple[dict[str, Any], dict[str, Array]] | None:
    """None for values that take no work. Of exact ones, only those that have been worked out are written."""
    if isinstance(values, GradedValues):
        return {"kind": "grades"}, {"grade": values.grade}
    if isinstance(values, BoundedValues):
        arrays = {"middle": values.middle, "radius": values.radius}
        for names, limit in zip(_LIMITS, values._limits or (), strict=False):
            arrays |= dict(zip(names, limit, strict=True))
        return {"kind": "floats", "copies": values.arena.copies}, arrays
    if isinstance(values, LayeredValues):
        copies = values._arena.copies
        order = np.arange(len(values._layer)).reshape(copies, -1).T.reshape(-1)
        arrays = over_denominators("value", values._numerators[order], values._layer[order], values._denominators)
        return {"kind": "fractions", "copies": copies}, arrays
    if isinstance(values, ExactValues):
        known, is_folded = values._known, values.problem.opposed and values.problem.seats == 2
        every = known.every() if isinstance(known, _Known) else known
        states = sorted(state for state in every if not (is_folded and state & 1))
        arrays = packed_fractions("value", map(known.__getitem__, states))
        facts = {"kind": "fractions", "copies": 1 if is_folded else values.problem.seats}
        return facts, arrays | {"states": np.array(states, np.int64) >> int(is_folded)}
    return None


def values_from(facts: Mapping[str, Any], arrays: Mapping[str, Array], problem: Problem, budget: Budget) -> Values:
    """The values that `values_data` was given. Exact ones that are missing are worked out from `problem`."""
    if facts["kind"] == "grades":
        return GradedValues(problem.graph, arrays["grade"], RATIONALS)
    if facts["kind"] == "floats":
        limits: Any = [(arrays[level], arrays[margin]) for level, margin in _LIMITS if level in arrays]
        return BoundedValues(problem.arena(facts["copies"] == 1), arrays["middle"], arrays["radius"], limits or None)
    values, table = ExactValues(problem, RATIONALS, budget), Fractions("value", arrays)
    values._known = _Known(table, arrays.get("states"), problem.seats > facts["copies"])
    values._long, values._has_infinities = LongValues(problem, values._known), table.has_infinities
    return values


class _Known(dict[int, Any]):
    """Values by state, read from a table as they are asked for. A folded one has those of seat 0 alone."""

    def __init__(self, table: Fractions, states: Array | None, is_folded: bool) -> None:
        self._table, self._states, self._shift = table, states, int(is_folded)

    def every(self) -> set[int]:
        """The states that have a value, at least for seat 0."""
        states = np.arange(len(self._table)) if self._states is None else self._states
        return {*(states << self._shift).tolist(), *self}

    def __contains__(self, state: Any) -> bool:
        return super().__contains__(state) or self._row(state) is not None

    def __missing__(self, state: int) -> Any:
        if (row := self._row(state)) is None:
            raise KeyError(state)
        self[state] = value = -self._table[row] if state & self._shift else self._table[row]
        return value

    def _row(self, state: int) -> int | None:
        state >>= self._shift
        if self._states is None:
            return state
        row = int(self._states.searchsorted(state))
        return row if row < len(self._states) and self._states[row] == state else None
