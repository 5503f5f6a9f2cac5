"""Sums of independent copies, as powers of a generating function with whole coefficients."""

import math
from fractions import Fraction
from typing import Any

from flint import fmpz, fmpz_mpoly_ctx, fmpz_poly

from zermelo.errors import TooLarge

MAX_TERMS = 5_000_000
MAX_BITS = 4_000_000_000  # of all the coefficients together

Point = tuple[Any, ...]  # of ints and Fractions


class _Packing:
    """Gives each point an exponent, so that adding `copies` exponents adds their points."""

    def __init__(self, points: list[Point], copies: int) -> None:
        self.axes: list[tuple[Any, Any, int]] = []  # the least sum, the gap between sums, and how many there can be
        self.exponents = [0] * len(points)
        for column in zip(*points, strict=True):
            least, unit = min(column), math.lcm(*{value.denominator for value in column})
            offsets = [int((value - least) * unit) for value in column]
            gap = math.gcd(*offsets) or 1
            size = copies * max(offsets) // gap + 1
            self.axes.append((copies * least, gap if unit == 1 else Fraction(gap, unit), size))
            self.exponents = [old * size + new // gap for old, new in zip(self.exponents, offsets, strict=True)]

    def point(self, exponent: int) -> Point:
        """The sum that an exponent stands for."""
        point = []
        for least, gap, size in reversed(self.axes):
            exponent, offset = divmod(exponent, size)
            value = least + gap * offset
            point.append(value.numerator if value.denominator == 1 else value)
        return tuple(reversed(point))


def power(
    points: list[Point], weights: list[Any], denominator: Any, copies: int, bits: int | None
) -> tuple[list[Point], list[Any], Any]:
    """The sums of `copies` points in ascending order, with their weights and the denominator of those.

    Given `bits`, the denominator is `2**bits`, and each product is rounded up to it; else all is exact.
    """
    packing = _Packing(points, copies)
    dense = copies * max(packing.exponents) + 1
    sparse = _multisets(len(points), copies)
    is_dense = dense <= 8 * sparse
    rounds = bits is not None and is_dense
    terms = dense if is_dense else sparse
    size = terms * (2 * (bits or 0) if rounds else copies * (int(denominator) - 1).bit_length())
    if terms > MAX_TERMS or size > MAX_BITS:
        hint = ", or solve with exact=False" if bits is None and terms <= MAX_TERMS else ""
        raise TooLarge(f"The sum of {copies:,} copies is too large to hold. Ask for fewer{hint}.")
    if is_dense:
        coefficients = [0] * (max(packing.exponents) + 1)
        for exponent, weight in zip(packing.exponents, weights, strict=True):
            coefficients[exponent] = weight
        if bits is None:
            product = fmpz_poly(coefficients) ** copies
        else:
            product = _rounded_power(fmpz_poly(rounded_up(coefficients, denominator, bits)), copies, bits)
        found = [(exponent, weight) for exponent, weight in enumerate(product.coeffs()) if weight]
    else:
        base: Any = dict(zip([(exponent,) for exponent in packing.exponents], weights, strict=True))
        whole = fmpz_mpoly_ctx.get("x").from_dict(base) ** copies
        found = sorted((int(exponent), weight) for (exponent,), weight in whole.terms())
    points, weights = [packing.point(exponent) for exponent, _ in found], [weight for _, weight in found]
    if bits is None:
        return points, weights, fmpz(denominator) ** copies
    return points, weights if rounds else rounded_up(weights, fmpz(denominator) ** copies, bits), fmpz(1) << bits


def rounded_up(weights: list[Any], denominator: Any, bits: int) -> list[Any]:
    """The same chances over `2**bits`. Rounding up keeps what can happen apart from what cannot."""
    return [-((-weight << bits) // denominator) for weight in weights]


def _rounded_power(base: fmpz_poly, copies: int, bits: int) -> fmpz_poly:
    product, one = base, fmpz(1) << bits
    for digit in bin(copies)[3:]:
        for factor in (product, base)[: 1 + int(digit)]:
            product = fmpz_poly(rounded_up((product * factor).coeffs(), one * one, bits))
    return product


def _multisets(kinds: int, size: int) -> int:
    """The ways to pick `size` things of so many kinds, or some number far past the limit."""
    count = 1
    for index in range(1, min(kinds - 1, size) + 1):
        count = count * (kinds + size - index) // index
        if count > MAX_TERMS**2:
            break
    return count
