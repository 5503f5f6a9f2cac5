"""Integrate over a slab: a box, between two parallel planes. One draw makes a slab, and so does a sum of many.

Let `s` be the linear form that is constant on the planes. Its density is the convolution of the densities of its terms.
Each of those is a sum of truncated powers `max(0, s - start) ** (order - 1) / (order - 1)!`, and two such powers
convolve by adding their starts and their orders. So a sum of `n` like draws takes `n + 1` terms, not `2**n` corners.
"""

import math
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from zermelo.algebra.regions.forms import EMPTY, Form, Integrals, Region, TooIntricate

Interval = tuple[fmpq, fmpq]
Density = dict[tuple[fmpq, int], fmpq]  # each truncated power's factor, by start and order. Order 0 is a point mass

_MOST_TERMS = 20_000
_ZERO, _ONE = fmpq(0), fmpq(1)


class Slab(NamedTuple):
    """The points of a `box` at which the sum of the coordinates, weighted by `slopes`, lies `between` two numbers."""

    box: tuple[Interval, ...]
    slopes: tuple[int, ...]
    between: Interval


def as_slab(region: Region, size: int) -> Slab | None:
    """A region with `size` coordinates as a slab, if all its forms in several coordinates are parallel."""
    box, slopes, between = [(_ZERO, _ONE)] * size, (0,) * size, (-_ONE, _ONE)
    for constant, *own in region:
        used = [at for at, slope in enumerate(own) if slope]
        if len(used) == 1:
            box[used[0]] = _narrowed(box[used[0]], constant, own[used[0]])
            continue
        factor = math.gcd(*own) * (1 if own[used[0]] > 0 else -1)
        direction = (*(slope // factor for slope in own), *[0] * (size - len(own)))
        if not any(slopes):
            reach = fmpq(sum(map(abs, direction)))
            slopes, between = direction, (-reach, reach)
        elif direction != slopes:
            return None
        between = _narrowed(between, constant, factor)
    return Slab(tuple(box), slopes, between)


def over_slab(slab: Slab, form: Form) -> Integrals:
    """The integrals of a form, which may be empty if only the volume is wanted."""
    if any(low >= high for low, high in (*slab.box, slab.between)):
        return EMPTY
    low, high = slab.between
    totals = [_below(each, high) - _below(each, low) for each in _densities(slab.box, slab.slopes, form)]
    return Integrals(*totals, *[_ZERO] * (3 - len(totals)))


def _narrowed(interval: Interval, constant: int, slope: int) -> Interval:
    """The part of an interval on which `constant + slope * x` is positive."""
    (low, high), root = interval, fmpq(-constant, slope)
    return (max(low, root), high) if slope > 0 else (low, min(high, root))


def _below(density: Density, limit: fmpq) -> fmpq:
    terms = ((start, order, factor) for (start, order), factor in density.items() if start < limit)
    return sum((factor * (limit - start) ** order / math.factorial(order) for start, order, factor in terms), _ZERO)


@lru_cache(maxsize=256)
def _densities(box: tuple[Interval, ...], slopes: tuple[int, ...], form: Form) -> list[Density]:
    """The density of the weighted sum over the box, with each point weighted by 1, by the form and by its square."""
    powers = range(3 if form else 1)
    constant, *gains = (*form, *[0] * (len(box) + 1 - len(form)))
    found: list[Density] = [{(_ZERO, 0): fmpq(constant**power)} for power in powers]
    for interval, slope, gain in zip(box, slopes, gains, strict=True):
        before, found = found, [defaultdict(fmpq) for _ in powers]
        for power in powers:
            for own in range(power + 1 if gain else 1):  # the binomial theorem
                share = math.comb(power, own) * gain**own
                for (shift, added), weight in _one_density(interval, slope, own).items():
                    for (start, order), factor in before[power - own].items():
                        found[power][start + shift, order + added] += share * weight * factor
        if len(found[-1]) > _MOST_TERMS:
            raise TooIntricate
    return found


def _one_density(interval: Interval, slope: int, power: int) -> Density:
    """The density of `slope * x` over an interval, with each `x` weighted by `x ** power`."""
    low, high = interval
    if not slope:
        return {(_ZERO, 0): (high ** (power + 1) - low ** (power + 1)) / (power + 1)}
    return {  # Taylor's series at each end, which switches the polynomial on and then off
        (slope * end, order + 1): sign * math.perm(power, order) * end ** (power - order) / slope ** (order + 1)
        for end, sign in ((low, 1), (high, -1))
        for order in range(power + 1)
    }
