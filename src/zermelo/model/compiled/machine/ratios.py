"""Kernels for fractions with small terms, and for the chances that they and whole weights give."""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.layout import NONE, TRAP, TUPLE
from zermelo.model.compiled.machine.sequences import item, items, kind_of, length, new_box, new_sequence, new_tuple
from zermelo.support.native.pointers import inlined, put

READ_EXACTLY = 50_000  # a float that is a chance with a denominator up to this is read as that fraction
REST_READ_EXACTLY = 20_000  # the limit for 1 minus such a float, whose rounding error is larger


@inlined
def is_ratio(value: int) -> bool:
    """Whether a value is a Fraction or a whole number, and small."""
    return kind_of(value) == at.FRACTION or (not value & 6 and abs(value >> 3) <= at.LARGEST_TERM)


@inlined
def numerator_of(value: int) -> int:
    return (item(value, 0) if value & 6 else value) >> 3


@inlined
def denominator_of(value: int) -> int:
    return item(value, 1) >> 3 if value & 6 else 1


def _common_factor(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return a


def ratio(m: int, kind: int, numerator: int, denominator: int) -> int:
    """The word for `numerator / denominator` in lowest terms; NONE if it has no value or its terms are too large."""
    if not denominator:
        return NONE
    common = _common_factor(numerator, denominator)  # has the denominator's sign
    numerator, denominator = numerator // common, denominator // common
    if max(abs(numerator), denominator) > at.LARGEST_TERM:
        return NONE
    return new_box(m, kind, new_tuple(m, 2, numerator << 3, denominator << 3, NONE), NONE)


def arithmetic(m: int, operation: int, a: int, b: int) -> int:
    """An operation on two ratios, or NONE if it is left to Python."""
    if not (a | b) & 6:
        return ratio(m, at.QUOTIENT, a >> 3, b >> 3) if operation == at.TRUEDIV and b > 7 else NONE
    left, right = numerator_of(a) * denominator_of(b), numerator_of(b) * denominator_of(a)
    common = denominator_of(a) * denominator_of(b)
    if operation <= at.SUB:
        return ratio(m, at.FRACTION, left + right if operation == at.ADD else left - right, common)
    if operation == at.MUL:
        return ratio(m, at.FRACTION, numerator_of(a) * numerator_of(b), common)
    return ratio(m, at.FRACTION, left, right) if operation == at.TRUEDIV else NONE


def rest_of(m: int, quotient: int) -> int:
    """`1 - quotient`, or NONE. Its terms are both negated, to say that it is not the float nearest to their ratio."""
    numerator, denominator = numerator_of(quotient), denominator_of(quotient)
    if not 0 < numerator < denominator <= REST_READ_EXACTLY:
        return NONE
    return new_box(m, at.QUOTIENT, new_tuple(m, 2, numerator - denominator << 3, -denominator << 3, NONE), NONE)


@inlined
def _share(weight: int, common: int) -> int:
    return numerator_of(weight) * (common // denominator_of(weight))


def chances(m: int, weights: int, has_rest: int) -> int:
    """The indices of the weights that are not 0, and their chances; or NONE if only Python can read them.

    With `has_rest`, one more outcome has what the others leave. A chance stands in place of a label, as minus
    its terms side by side.
    """
    common, total, are_counts = 1, 0, not has_rest
    for index in range(length(weights)):
        weight = item(weights, index)
        if not (is_ratio(weight) or (kind_of(weight) == at.QUOTIENT and denominator_of(weight) <= READ_EXACTLY)):
            return NONE
        wider = abs(denominator_of(weight)) // _common_factor(abs(denominator_of(weight)), common)
        common, are_counts = common * wider, are_counts and not weight & 6
        if common > at.LARGEST_TERM or _share(weight, common) < 0:
            return NONE
        total = total * wider + _share(weight, common)
        if total > at.LARGEST_TERM:
            return NONE
    common = total if are_counts else common
    if not common or (total > common if has_rest else total != common):
        return NONE
    count, kept = length(weights) + has_rest, 0
    indices, labels = new_sequence(m, TUPLE, count), new_sequence(m, TUPLE, count)
    if indices == TRAP or labels == TRAP:
        return TRAP
    for index in range(count):
        share = common - total
        if index < length(weights):
            share = numerator_of(item(weights, index)) if are_counts else _share(item(weights, index), common)
        if share:
            factor = _common_factor(share, common)
            put(items(indices), kept, index << 3)
            put(items(labels), kept, -(share // factor << 30 | common // factor) << 3)
            kept += 1
    put(indices & -8, 0, kept)
    put(labels & -8, 0, kept)
    return new_tuple(m, 2, indices, labels, NONE)
