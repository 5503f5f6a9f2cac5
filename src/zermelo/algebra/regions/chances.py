"""What a linear form does at a point that is drawn uniformly from a region: its sign, whole part, mean and variance."""

from fractions import Fraction
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from flint import fmpq

from zermelo.algebra.regions.forms import Form, Integrals, Region, TooIntricate
from zermelo.algebra.regions.polytopes import over_polytope
from zermelo.algebra.regions.slabs import as_slab, over_slab

_MOST_WHOLE_PARTS = 100_000
# A region with more than so many coordinates and forms is one of very many, as where nine draws are sorted.
_FEW_COORDINATES, _FEW_FORMS = 7, 18


class Split(NamedTuple):
    """The outcomes that have a positive chance, and the part of the region on which each happens."""

    outcomes: tuple[int, ...]
    chances: tuple[Fraction, ...]
    regions: tuple[Region, ...]


@lru_cache(maxsize=1 << 16)
def by_sign(region: Region, form: Form) -> Split:
    """Whether a form, which is not constant, is positive."""
    positive = (*region, _reduced(form))
    chance = _fraction(_integrals(positive).volume / _integrals(region).volume)
    if chance in (0, 1):
        return Split((chance == 1,), (Fraction(1),), (region,))
    negative = (*region, tuple([-each for each in positive[-1]]))
    return Split((True, False), (chance, 1 - chance), (positive, negative))


@lru_cache(maxsize=1 << 10)
def by_whole_part(region: Region, form: Form, divisor: int) -> Split:
    """A form divided by a positive number, and rounded down."""
    constant, *slopes = form
    least, most = (constant + sum([pick(0, slope) for slope in slopes]) for pick in (min, max))
    if (most - least) // divisor > _MOST_WHOLE_PARTS:
        raise TooIntricate
    found, volume = [], _integrals(region).volume
    for whole in range(least // divisor, -(-most // divisor)):
        floor = (constant - whole * divisor, *slopes)
        ceiling = (divisor - floor[0], *[-slope for slope in slopes])
        if share := _integrals(part := (*region, _reduced(floor), _reduced(ceiling))).volume:
            found.append((whole, _fraction(share / volume), region if share == volume else part))
    return Split(*zip(*found, strict=True))


@lru_cache(maxsize=1 << 14)
def mean_and_variance(region: Region, form: Form) -> tuple[Fraction, Fraction]:
    volume, first, second = _integrals(region, form)
    return _fraction(first / volume), _fraction(second / volume - (first / volume) ** 2)


@lru_cache(maxsize=1 << 14)
def _integrals(region: Region, form: Form = ()) -> Integrals:
    size = max(map(len, (*region, form, (1,)))) - 1
    if (slab := as_slab(region, size)) is not None:
        return over_slab(slab, form)
    if size > _FEW_COORDINATES and len(region) > _FEW_FORMS:
        raise TooIntricate
    return over_polytope(region, size, form)


def _reduced(form: Form) -> Form:
    """The form with the same sign that has the smallest coefficients, and no zeros at its end."""
    divisor, length = gcd(*form), len(form)
    while not form[length - 1]:
        length -= 1
    return tuple([each // divisor for each in form[:length]])


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))
