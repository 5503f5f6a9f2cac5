# mypy: ignore-errors
"""Check in play that a value which a rewrite reads earlier or later than the simulation does cannot change meanwhile.

Each check lists what is safe. It raises `Unforeseen` for anything else, and the game is then solved without the
rewrites. This is written in the subset of Python that compiles.
"""

from fractions import Fraction

import numpy as np

from zermelo.algebra.meant import Meant
from zermelo.algebra.numbers import Symbolic
from zermelo.errors import Unforeseen
from zermelo.model.marks import leave_to_python
from zermelo.model.reading import known
from zermelo.rules.uniform.draw import Draw

_NUMBERS = np.number | Meant | Symbolic | Draw  # besides Python's own


def is_unchanging(value):
    """Whether a value is a number, text or the like, or a tuple of those."""
    if type(value) in (tuple, frozenset):
        return all(map(is_unchanging, value))
    return known.is_atom(value) or isinstance(value, _NUMBERS | np.bool_ | np.str_)


def unchanging(value):
    """The value itself."""
    for each in value if type(value) is tuple else (value,):
        if type(each) not in (int, bool, float, str):
            leave_to_python()
            _check(is_unchanging(each), each)
    return value


def copied(value):
    """A value that NumPy takes as it does this one, and that no later change can reach."""
    if type(value) not in (int, float, list):
        leave_to_python()
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return value.copy()
    return unchanging(tuple(value) if type(value) is list else value)


def frozen(population):
    """A copy of what `random.choice` draws from. The items are only handed on, so they may be anything."""
    if type(population) in (list, tuple):
        return tuple(population)
    if type(population) not in (str, range):
        leave_to_python()
        _check(type(population) is np.ndarray and population.ndim == 1, population)
        return copied(population)
    return population


def check_scalar(value):
    """NumPy compares each item of an array with a scalar, but with only one item of a sequence."""
    if type(unchanging(value)) not in (int, float, str):
        leave_to_python()
        _check(not np.ndim(value), value)


def check_number(value):
    """A truth value does not count, since as the first value of a counter it would be taken for a win or a loss."""
    if type(value) not in (int, float):
        leave_to_python()
        _check(type(value) is Fraction or isinstance(value, _NUMBERS), value)


def _check(is_safe, value):
    if not is_safe:
        raise Unforeseen(f"This line holds a {type(value).__name__}, which Zermelo took for a number or text.")
