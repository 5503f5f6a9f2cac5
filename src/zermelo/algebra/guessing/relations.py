"""Linear relations, with polynomial coefficients, among columns of numbers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from operator import le
from typing import Any

from flint import fmpq, fmpq_mat, fmpz_poly, nmod_mat

CONFIRMED = 5  # the fewest terms that a formula must predict

_PRIME = 2**61 - 1

Column = Sequence[fmpq]
Shape = tuple[int, ...]  # the degree of each column's polynomial, or -1 to leave the column out


def relations(
    places: Sequence[int], columns: Sequence[Column], shapes: Iterable[Shape], spare: int = CONFIRMED
) -> Iterator[list[fmpz_poly]]:
    """Polynomials of these shapes, the smallest first, with `sum(p(n) * column[n]) == 0` at every place n.

    Each are the only ones of their shape that fit all but the last `spare` places, which so confirm them.
    """
    fitted = len(places) - spare
    affordable = [shape for shape in shapes if fitted >= max(1, _unknowns(shape) - 1)]
    for shape in _possible(places, columns, affordable):
        rows = _rows(places, columns, shape)
        basis, nullity = fmpq_mat(rows[:fitted]).numer_denom()[0].nullspace()
        found = [basis[row, 0] for row in range(_unknowns(shape))]
        if nullity == 1 and not any((fmpq_mat(rows) * fmpq_mat([[each] for each in found])).entries()):
            content = fmpz_poly(found).content()
            bounds = pairwise(accumulate((degree + 1 for degree in shape), initial=0))
            yield [fmpz_poly([each // content for each in found[low:high]]) for low, high in bounds]


def _possible(places: Sequence[int], columns: Sequence[Column], shapes: list[Shape]) -> Iterator[Shape]:
    """Most shapes fail, and a prime shows that without the long numbers, for a shape and all within it."""
    shapes = sorted(shapes, key=_unknowns)
    if not shapes or not all(each.q % _PRIME for column in columns for each in column):
        yield from shapes
        return
    residues = [[int(each.p % _PRIME) * pow(int(each.q % _PRIME), -1, _PRIME) for each in own] for own in columns]

    def nullity(shape: Shape) -> int:
        return _unknowns(shape) - nmod_mat(_rows(places, residues, shape), _PRIME).rank()

    widest: dict[Shape, int] = {}
    for shape in reversed(shapes):
        if not any(_is_within(shape, each) for each in widest):
            widest[shape] = nullity(shape)
    failed = [shape for shape, found in widest.items() if not found]
    loose: list[Shape] = []  # these fit in several ways, and so does any shape around them
    for shape in shapes:
        if not any(_is_within(shape, each) for each in failed) and not any(_is_within(each, shape) for each in loose):
            if (found := nullity(shape)) == 1:
                yield shape
            elif found:
                loose.append(shape)


def _is_within(shape: Shape, other: Shape) -> bool:
    return all(map(le, shape, other))


def _unknowns(shape: Shape) -> int:
    return sum(shape) + len(shape)


def _rows(places: Sequence[int], columns: Sequence[Sequence[Any]], shape: Shape) -> list[list[Any]]:
    terms = [(column, power) for column, degree in zip(columns, shape, strict=True) for power in range(degree + 1)]
    return [[column[at] * n**power for column, power in terms] for at, n in enumerate(places)]


def whole_roots(polynomial: fmpz_poly) -> list[int]:
    """The whole numbers at which a polynomial is 0."""
    return [int(root) for root, _ in polynomial.roots()]
