"""Linear forms with whole coefficients, and the regions that they cut out of the unit cube."""

from typing import NamedTuple

from flint import fmpq

Form = tuple[int, ...]  # (c, a1, a2, ...) stands for c + a1 * x1 + a2 * x2 + ...
Region = tuple[Form, ...]  # the points with every coordinate between 0 and 1 at which each of these forms is positive


class Integrals(NamedTuple):
    """The integrals over a region of 1, of a form, and of that form's square."""

    volume: fmpq
    first: fmpq
    second: fmpq


EMPTY = Integrals(fmpq(0), fmpq(0), fmpq(0))


class TooIntricate(Exception):
    """A region would take too long to measure."""
