# mypy: ignore-errors
"""NumPy's draws, written with verbs. Each gives the type that NumPy does, since `+` on its truth values is `or`.

A draw has a form for one number, which is what compiles, and a form that also takes `size`.
"""

import math
import operator
from fractions import Fraction

import numpy as np

from zermelo.errors import Unforeseen, Unsupported
from zermelo.model.marks import leave_to_python
from zermelo.simulations import draws


def randint(t, low, high=None):
    _check_single(low, high)
    return draws.randrange(t, low, high)


def randint_compared(t, low, high=None, *, compared):
    _check_single(low, high)
    return draws.randrange_compared(t, low, high, compared=compared)


def randint_sized(t, low, high=None, size=None, dtype=int):
    _check_single(low, high)
    if size is None:
        return dtype(randint(t, low, high)) if dtype in (int, bool) else np.dtype(dtype).type(randint(t, low, high))
    return _array([randint(t, low, high) for _ in range(count_of(size))], size, dtype)


def random_integers(t, low, high=None):
    _check_single(low, high)
    return np.int64(draws.randint(t, 1 if high is None else low, low if high is None else high))


def random_integers_sized(t, low, high=None, size=None):
    return integers_sized(t, 1 if high is None else low, low if high is None else high, size, np.int64, True)


def integers(t, low, high=None):
    return np.int64(randint(t, low, high))


def integers_compared(t, low, high=None, *, compared):
    return np.int64(randint_compared(t, low, high, compared=compared))


def integers_sized(t, low, high=None, size=None, dtype=np.int64, endpoint=False):
    _check_single(low, high)
    if high is None:
        low, high = 0, low
    return randint_sized(t, low, high + endpoint, size, dtype)


def binomial(t, n, p):
    _check_single(n, p)
    return t.flips(n, p)


def binomial_sized(t, n, p, size=None):
    _check_single(n, p)
    return t.flips(n, p) if size is None else _array([t.flips(n, p) for _ in range(count_of(size))], size, int)


def choice(t, a, size=None, replace=True, p=None, axis=0, shuffle=True):
    _check_usual(axis == 0 and (shuffle or replace), "axis= or shuffle=")
    count = len(a) if np.ndim(a) else operator.index(a)
    chances = None if p is None else _chances(p, count)
    if size is None:
        index = draws.between(t, 0, count) if chances is None else t.chance(range(count), chances)
        return np.asarray(a)[index] if np.ndim(a) else index
    if chances is None and not replace:
        indices = draws.taken(t, list(range(count)), count_of(size))
    elif replace:
        indices = draws.choices_weighted(t, range(count), chances, k=count_of(size))
    else:
        indices = []
        for _ in range(count_of(size)):
            left = draws.shares(tuple([0 if at in indices else chances[at] for at in range(count)]))
            indices.append(t.chance(range(count), left))
    return np.asarray(a)[_array(indices, size, int)].copy() if np.ndim(a) else _array(indices, size, int)


def _chances(p, count):
    if len(p) != count:
        raise ValueError("a and p must have same size")
    if isinstance(total := sum(p), int | float) and abs(total - 1) > math.sqrt(np.finfo(float).eps):
        raise ValueError("probabilities do not sum to 1")
    return draws.shares(tuple(p))


def permutation(t, x, axis=0):
    _check_usual(axis == 0, "axis=")
    items = np.array(x) if np.ndim(x) else np.arange(x)
    shuffle(t, items)
    return items


def shuffle(t, x, axis=0):
    _check_usual(axis == 0, "axis=")
    if not isinstance(x, np.ndarray):
        draws.shuffle(t, x)
    elif x.ndim == 1 and x.dtype.kind in "biuU":
        x[:] = draws.taken(t, x.tolist(), len(x))
    else:
        x[:] = x[draws.taken(t, list(range(len(x))), len(x))]


def random_sized(t, size=None, dtype=float, out=None):
    _check_usual(out is None and dtype in (float, np.float64), "dtype= or out=")
    return uniform_sized(t, 0, 1, size)


def rand_sized(t, *size):
    return uniform_sized(t, 0, 1, size or None)


def uniform(t, low=0, high=1):
    _check_single(low, high)
    return draws.uniform(t, low, high)


def uniform_sized(t, low=0, high=1, size=None):
    _check_single(low, high)
    if size is None:
        return uniform(t, low, high)
    return _array([uniform(t, low, high) for _ in range(count_of(size))], size, object)


def _check_single(first, second):
    if not isinstance(first, (int, float)) or not (second is None or isinstance(second, (int, float, Fraction))):
        leave_to_python()
        if any(isinstance(each, list | tuple | range | np.ndarray) for each in (first, second)):
            raise Unsupported("A draw whose arguments are arrays is not modelled. Draw one number at a time.")


def _check_usual(is_usual, options):
    if not is_usual:
        raise Unsupported(f"A draw with {options} is not modelled. Leave that argument out.")


def count_of(size):
    return math.prod(size) if isinstance(size, tuple | list) else 1 if size is None else operator.index(size)


def length_of(size):
    """The size of an array that the rules treat as a row."""
    if isinstance(size, int):
        return size
    leave_to_python()
    if np.size(size) != 1 or size is None:
        raise Unforeseen("An array of draws with rows is followed only if its size is written out, as in size=(2, 3).")
    return count_of(size)


def typed(kind, value):
    """The result of a reduction, as the type that NumPy gives. The draws that lead to it can still be compiled."""
    leave_to_python()
    return kind(value)


def met_by_item(other, size, at):
    """What one item of an array of this size is compared with, when the array is compared with `other`."""
    if isinstance(other, (int, float)):
        return other
    leave_to_python()
    if not np.ndim(other):
        return other
    if np.broadcast_shapes(np.shape(other), shape := np.empty(size or ()).shape) != shape:
        raise Unforeseen("Draws that are compared with a larger array and summed at once are not modelled.")
    return np.broadcast_to(other, shape).flat[at]


def _array(values, size, dtype):
    """An array that owns its data, as one must to be kept at a point."""
    return np.array(values, dtype).reshape(size).copy()


_SHARED = {
    "binomial": (binomial, binomial_sized),
    "choice": (choice,),
    "permutation": (permutation,),
    "shuffle": (shuffle,),
    "random": (draws.random, random_sized),
    "uniform": (uniform, uniform_sized),
}
COMPARED = {randint: randint_compared, integers: integers_compared}
GENERATOR_DRAWS = _SHARED | {"integers": (integers, integers_sized)}
MODULE_DRAWS = _SHARED | {"randint": (randint, randint_sized), "rand": (draws.random, rand_sized)}
MODULE_DRAWS |= {"random_integers": (random_integers, random_integers_sized)}
MODULE_DRAWS |= dict.fromkeys(("random_sample", "ranf", "sample"), _SHARED["random"])  # NumPy's other names for it
