# mypy: ignore-errors
"""The draws of `random`, written with verbs in the subset of Python that compiles and can be cut at points.

Each takes the turn first, then the arguments of the function that it stands for, and raises the errors that it does.
`compared` is a pair of tuples: the numbers `c` for which the rules ask `draw < c`, and those for which they ask
`draw <= c`. Where it is given, the rules learn nothing else about the draw.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from zermelo.algebra.numbers import holds_symbol, read_number
from zermelo.errors import Unsupported
from zermelo.model.marks import leave_to_python
from zermelo.model.reading import known
from zermelo.rules.pools import check_few_orders


def between(t, start, stop):
    """A whole number from `start`, and below `stop`."""
    if stop <= start:
        raise ValueError("empty range for a draw")
    return t.chance(range(start, stop))


def between_compared(t, start, stop, compared):
    """The same, where the lowest of the numbers that compare alike stands for them all."""
    if stop <= start:
        raise ValueError("empty range for a draw")
    are_numbers = all(isinstance(each, (int, float)) for each in compared[0] + compared[1])
    firsts, sizes = _stretches(start, stop, compared[0], compared[1]) if are_numbers else (range(start, stop), None)
    return t.chance(firsts, sizes)


@lru_cache(maxsize=1 << 12, typed=True)
def _stretches(start, stop, below, up_to):
    numbers = range(start, stop)
    edges = {math.ceil(each) for each in below if math.isfinite(each)}
    edges |= {math.floor(each) + 1 for each in up_to if math.isfinite(each)}
    firsts = (numbers.start, *sorted(each for each in edges if start < each < stop))
    return firsts, tuple(end - first for first, end in pairwise((*firsts, numbers.stop)))


def randint(t, a, b):
    return between(t, a, b + 1)


def randint_compared(t, a, b, *, compared):
    return between_compared(t, a, b + 1, compared)


def randrange(t, start, stop=None):
    return between(t, 0 if stop is None else start, start if stop is None else stop)


def randrange_compared(t, start, stop=None, *, compared):
    return between_compared(t, 0 if stop is None else start, start if stop is None else stop, compared)


def randrange_in_steps(t, start, stop=None, step=1):
    if stop is None:
        start, stop = 0, start
    return start + step * between(t, 0, len(range(start, stop, step)))


def scaled(t, stop):
    """`int(random() * stop)`."""
    return between(t, 0, stop) if type(stop) is int and stop > 0 else int(t.uniform() * stop)


def getrandbits(t, k):
    return between(t, 0, 1 << k)


def choice(t, seq):
    count = len(seq)
    if not count:
        raise IndexError("Cannot choose from an empty sequence")
    return seq[t.chance(range(count))]


def choice_shown(t, seq):
    """A choice whose event is the item itself, and not its index, where a player may be shown it."""
    if isinstance(seq, range) or (type(seq) in (list, tuple, str) and all(isinstance(x, (int, str)) for x in seq)):
        options = tuple(seq)
        if options:
            return t.chance(options)
    return choice(t, seq)


def choices(t, population, *, k=1):
    return [choice(t, population) for _ in range(k)]


def choices_weighted(t, population, weights=None, *, cum_weights=None, k=1):
    if cum_weights is not None:
        if weights is not None:
            raise TypeError("Cannot specify both weights and cumulative weights")
        weights = [total - (cum_weights[at - 1] if at else 0) for at, total in enumerate(cum_weights)]
    chances = (1,) * len(population) if weights is None else shares(tuple(weights))
    if len(chances) != len(population):
        raise ValueError("The number of weights does not match the population")
    return [population[t.chance(range(len(chances)), chances)] for _ in range(k)]


def shares(weights):
    """Weights in proportion, as chances that sum to 1."""
    if all(isinstance(each, (int, float, Fraction)) for each in weights):
        return _shares_of_numbers(*weights)
    leave_to_python()
    total = sum(weights)
    return tuple([each / total for each in weights]) if holds_symbol(weights) else _shares_of_numbers(*weights)


@lru_cache(maxsize=1 << 12, typed=True)
def _shares_of_numbers(*weights):
    read = [read_number(each, "A weight") for each in weights]
    if (total := sum(number for number, _ in read)) <= 0:
        raise ValueError("Total of weights must be greater than zero")
    if any(is_rounded for _, is_rounded in read):  # the verb must see floats, to know that the answer is not exact
        return tuple(map(float, weights)) if abs(total - 1) < 1e-15 else _inexact_shares(weights)
    return tuple(Fraction(number) / total for number, _ in read)


def _inexact_shares(weights):
    total = math.fsum(weights)
    return tuple(float(each) / total for each in weights)


def sample(t, population, k, *, counts=None):
    if not isinstance(population, Sequence):
        raise TypeError("Population must be a sequence. For dicts or sets, use sorted(d).")
    if counts is not None and len(counts) != len(population):
        raise ValueError("The number of counts does not match the population")
    pool = list(population) if counts is None else [x for at, x in enumerate(population) for _ in range(counts[at])]
    return taken(t, pool, k)


def shuffle(t, x):
    if type(x) is not list:
        leave_to_python()
        if known.is_array(x) and (x.ndim > 1 or x.dtype.names):
            raise Unsupported("random.shuffle repeats some rows of an array, and loses others. Use NumPy's shuffle.")
    order = taken(t, list(x), len(x))
    for at in range(len(order)):
        x[at] = order[at]


def taken(t, pool, k):
    """`k` items that are taken out of the list `pool` one at a time."""
    if not 0 <= k <= len(pool):
        raise ValueError("Sample larger than population or is negative")
    if len(pool) > 9 and k > 1:
        check_few_orders(tuple([each if isinstance(each, (int, str)) else None for each in pool]), k)
    items = []
    for _ in range(k):
        items.append(pool.pop(t.chance(range(len(pool)))))
    return items


def binomialvariate(t, n=1, p=0.5):
    return t.flips(n, p)


def random(t):
    return t.uniform()


def below(t, p):
    """`random() < p`."""
    if type(p) in (float, int):
        return t.flip(p if 0 < p < 1 else int(p >= 1))
    return t.uniform() < p


def above(t, p):
    """`random() > p`."""
    if type(p) in (float, int):
        return not t.flip(p if 0 < p < 1 else int(not p <= 0))
    return t.uniform() > p


def uniform(t, a, b):
    return a + (b - a) * t.uniform()


# The forms of each draw. A call gets the first that takes its arguments, since a short form compiles sooner.
DRAWS = {
    each.__name__: (each,) for each in (randint, getrandbits, choice, sample, shuffle, binomialvariate, random, uniform)
}
DRAWS |= {"randrange": (randrange, randrange_in_steps), "choices": (choices, choices_weighted)}
COMPARED = {randint: randint_compared, randrange: randrange_compared}
