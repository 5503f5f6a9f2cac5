"""Linear recurrences with polynomial coefficients."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq, fmpz_poly

from zermelo.algebra.guessing.relations import CONFIRMED, Column, relations, whole_roots

_MOST_UNKNOWNS = 48
_HIGHEST_ORDER_WITH_POLYNOMIALS = 4


class Recurrence(NamedTuple):
    """`sum(p(n) * a(n + k) for k, p in enumerate(factors)) + extra(n) == 0`."""

    factors: list[fmpz_poly]
    extra: fmpz_poly

    @property
    def order(self) -> int:
        """How many earlier terms each term needs."""
        return len(self.factors) - 1

    def onward(self, first: int, terms: Column) -> Iterator[fmpq]:
        """The terms that come after some which start at `first`."""
        n, last = first + len(terms) - self.order, list(terms[len(terms) - self.order :])
        while True:
            total = sum((p(n) * term for p, term in zip(self.factors, last, strict=False)), fmpq(self.extra(n)))
            last = [*last[1:], -total / self.factors[-1](n)]
            yield last[-1]
            n += 1


def recurrence_of(first: int, terms: Column, constant: bool = False, spare: int = CONFIRMED) -> Recurrence | None:
    """The recurrence with the fewest unknowns; if `constant`, one with constant coefficients and nothing extra."""
    best, most = None, _MOST_UNKNOWNS
    for order in range(1, min(len(terms) // 2 + 1, _MOST_UNKNOWNS)):
        shapes = [(0, -1)]
        if not constant and order <= _HIGHEST_ORDER_WITH_POLYNOMIALS:
            shapes += [(degree, extra) for degree in range(most) for extra in (-1, degree, degree + 2)]
        count = len(terms) - order
        columns = [*(terms[shift : shift + count] for shift in range(order + 1)), [fmpq(1)] * count]
        sizes = {(*[degree] * (order + 1), extra): (order + 1) * (degree + 1) + extra + 1 for degree, extra in shapes}
        smaller = [shape for shape, size in sizes.items() if size < most]
        for *factors, extra in relations(range(first, first + count), columns, smaller, spare):
            if factors[0].is_zero() or factors[-1].is_zero():
                continue
            # At a root of its last factor a recurrence says nothing of the next term, and so fits a break in a pattern.
            if all(root < first + min(2, count - spare) for root in whole_roots(factors[-1])):
                sign = 1 if factors[-1].leading_coefficient() > 0 else -1
                best = Recurrence([each * sign for each in factors], extra * sign)
                most = (order + 1) * max(map(len, factors)) + len(extra)
                break
    return best
