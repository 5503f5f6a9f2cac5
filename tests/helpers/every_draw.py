"""The exact chance of each thing that a function returns, by calling it with every sequence of draws.

This shares no code with Zermelo. Python's own `randint`, `choice`, `sample` and `shuffle` run, on a scripted source.
"""

import contextlib
import io
import random
from collections import Counter
from fractions import Fraction
from unittest.mock import patch

CELLS = 4  # `random()` gives the middle of one of so many cells, so it may only be compared with multiples of 1/4
_NAMES = ("randint", "randrange", "choice", "choices", "sample", "shuffle", "getrandbits", "random", "seed")


class _Scripted(random.Random):
    def __init__(self):
        super().__init__(0)
        self.script, self.sizes, self.chance = [], [], Fraction(1)

    def _pick(self, weights):
        at = len(self.sizes)
        self.sizes.append(len(weights))
        self.script += [0] * (at == len(self.script))
        self.chance *= Fraction(weights[self.script[at]]) / sum(weights)
        return self.script[at]

    def _randbelow(self, n):
        return self._pick([1] * n)

    def getrandbits(self, k):
        return self._pick([1] * 2**k)

    def random(self):
        return (self._pick([1] * CELLS) + 0.5) / CELLS

    def choices(self, population, weights=None, *, cum_weights=None, k=1):
        if cum_weights:
            weights = [b - a for a, b in zip([0, *cum_weights], cum_weights, strict=False)]
        exact = [Fraction(str(each)) for each in weights or [1] * len(population)]
        return [population[self._pick(exact)] for _ in range(k)]


def chances(function, **arguments):
    """For a function that calls `random.name(...)` or makes a `random.Random`, and makes a bounded number of draws."""
    source, found = _Scripted(), Counter()
    members = {name: getattr(source, name) for name in _NAMES}
    with patch.multiple(random, Random=lambda *_: source, **members), contextlib.redirect_stdout(io.StringIO()):
        while True:
            source.sizes, source.chance = [], Fraction(1)
            value = function(**arguments)
            found[value] += source.chance
            while source.script and source.script[-1] + 1 == source.sizes[len(source.script) - 1]:
                source.script.pop()
            if not source.script:
                return dict(+found)
            source.script[-1] += 1
