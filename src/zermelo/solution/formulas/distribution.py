"""A distribution whose chances are formulas. Its sums are taken within each piece of the symbol's range."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, NoReturn

from zermelo.errors import TooLarge, Unsupported
from zermelo.solution.distributions.distribution import Distribution, Subject
from zermelo.solution.distributions.totals import Found
from zermelo.solution.graphs.navigation import BaseView

_MAX_PRODUCTS = 200_000


class FormulaDistribution(Distribution):
    """Lists each value that can happen in some piece."""

    def __init__(
        self, subject: Subject, ask: Callable[[Callable[[BaseView], Any]], Any], find: Callable[[BaseView], Found]
    ) -> None:
        self._ask, self._find = ask, cache(find)
        pieces: list[Found] = []
        ask(lambda view: pieces.append(self._find(view)))
        values = sorted({value for piece in pieces for value in piece.chances})
        cut = min((piece.cut for piece in pieces if piece.cut), key=lambda cut: cut.beyond, default=None)
        super().__init__(subject, values, [], 1, cut, None)

    def quantile(self, q: Any) -> NoReturn:
        raise Unsupported("A quantile depends on the symbol's value. Solve with a number in its place.")

    def repeated(self, n: int) -> Distribution:
        cut = self._cut_of_copies(n)
        if n * len(self) * (n + len(self)) > _MAX_PRODUCTS:
            raise TooLarge(f"The sum of {n:,} copies is too large as formulas. Solve with a number for the symbol.")
        is_joint = self._subject.is_joint

        def find(view: BaseView) -> Found:
            zero, one = map(view.expectations.solved.arithmetic.lift, (0, 1))
            sums: dict[Any, Any] = {(0,) * len(self._names) if is_joint else 0: one}
            for _ in range(n):
                earlier, sums = sums, {}
                if len(earlier) * len(self) > _MAX_PRODUCTS:
                    raise TooLarge(f"The sum of {n:,} copies has too many values for formulas.")
                for old, chance in earlier.items():
                    for new, factor in self._find(view).chances.items():
                        value = tuple(map(operator.add, old, new)) if is_joint else old + new
                        sums[value] = sums.get(value, zero) + chance * factor
            if cut and not is_joint:
                sums = {value: chance for value, chance in sums.items() if value < cut.beyond}
            return Found(sums, one - sum(sums.values(), zero), cut, None)

        total = FormulaDistribution(self._subject_of_copies(n), self._ask, find)
        total._one = self._one
        return total

    def __getstate__(self) -> NoReturn:
        raise Unsupported("A distribution of formulas cannot be copied or sent to another process. Send dict(it).")

    @cached_property
    def _means(self) -> list[tuple[Any, float]]:
        return [self._mean_from_solution(name) for name in self._names]

    def _chance(self, low: int, high: int) -> Any:
        def total(view: BaseView) -> Any:
            found, arithmetic = self._find(view), view.expectations.solved.arithmetic
            parts = [found.chances[value] for value in self._values[low:high] if value in found.chances]
            return arithmetic.lower(sum(parts, found.rest if high > len(self) else arithmetic.lift(0)))

        return self._ask(total)

    def _floats(self) -> NoReturn:
        raise Unsupported("These chances are formulas. Solve with a number in the symbol's place.")
