"""Find a short list of cases with little regret. The first whose tests hold, and whose move is on offer, is played.

Nothing here is trusted: it only proposes rules. One pass of counting scores every test of every feature, and a case
is built from such passes, a test at a time.
"""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np

from zermelo.solution.advice.vocabulary import Feature, Move
from zermelo.support.kernel import Array
from zermelo.support.tuning import Tuning

AT_LEAST, AT_MOST, IS, IS_NOT = range(4)

_LENIENCY = (None, 0.4, 2.0)  # how much the harm of a case counts while it is being built, against its good
_MOVES_TRIED = 6
_MANY_VALUES = 30


class Test(NamedTuple):
    """A feature, by number, compared with one of its values, by code."""

    feature: int
    sign: int
    code: int


class Case(NamedTuple):
    """A move, by number, and the tests for it. A rule's last case has no tests."""

    tests: tuple[Test, ...]
    move: int


def holds(tests: tuple[Test, ...], features: list[Feature], rows: Array) -> Array:
    """A mask of the decisions among `rows` that pass all the tests."""
    mask = np.ones(len(rows), np.bool_)
    for number, sign, code in tests:
        feature = features[number]
        codes = feature.codes[rows]
        if sign == AT_LEAST:
            mask &= (codes >= code) & (codes < len(feature.values) - (feature.values[-1] is None))
        else:
            mask &= codes <= code if sign == AT_MOST else (codes == code) == (sign == IS)
    return mask


def cases_played(cases: list[Case], features: list[Feature], moves: list[Move], rows: Array) -> Array:
    """The number of the case that is played at each decision."""
    played = np.full(len(rows), len(cases) - 1)
    for number, (tests, move) in reversed(list(enumerate(cases))):
        played[holds(tests, features, rows) & (moves[move].indices[rows] >= 0)] = number
    return played


class Fit:
    """Some decisions, with the `regret` of each move at each. A test must save `price` to be worth its words."""

    def __init__(
        self,
        features: list[Feature],
        moves: list[Move],
        rows: Array,
        regret: Array,
        price: float,
        tuning: Tuning,
        most_tests: int = 3,
    ) -> None:
        self.regret, self.price, self.most_tests = regret, price, most_tests if features else 0
        self.is_small = len(rows) < tuning.wide_fit_decisions
        self.features = [each._replace(codes=each.codes[rows]) for each in features]
        self.moves = [each._replace(indices=each.indices[rows]) for each in moves]
        self.offered = np.array([each.indices >= 0 for each in self.moves])
        self.defaults = [number for number, each in enumerate(moves) if each.indices.min() >= 0]
        self.rows = np.arange(len(rows))
        sizes = np.array([len(each.values) for each in features], np.int64)
        self._starts = np.cumsum(sizes) - sizes
        self._owner = np.repeat(np.arange(len(features)), sizes)
        self._bins = np.array([each.codes for each in self.features], np.int64).T + self._starts
        self._is_number = np.array([each.is_ordered and v is not None for each in features for v in each.values], bool)
        # Of tests that do equally well, the plainest wins.
        self._terms = terms = np.array([each.terms for each in features])[self._owner]
        self._prices = price * (terms**2 + np.array([[0], [0.01], [0.02], [0.03]]))
        # To single out one of many numbers is most often to fit an accident.
        self._prices[IS:] *= 1 + 20 * (self._is_number & (sizes[self._owner] > _MANY_VALUES))
        self._prices[:IS, ~self._is_number] = np.inf

    def loss(self, cases: list[Case]) -> float:
        """The regret of a rule, and the price of its words."""
        return float(self.regrets(cases).sum()) + sum(self._price_of(case.tests) + self.price for case in cases)

    def regrets(self, cases: list[Case]) -> Array:
        """A rule's regret at each decision."""
        played = cases_played(cases, self.features, self.moves, self.rows)
        return self.regret[np.array([case.move for case in cases])[played], self.rows]

    def without_regret(self, size: int) -> list[Case] | None:
        """A rule with none, found by taking the case that rightly settles the most decisions, again and again."""
        cases: list[Case] = []
        left, is_right = self.rows, self.regret == 0
        for _ in range(size + min(size, 4)):
            for move in self.defaults:
                if is_right[move, left].all():
                    cases = self.pruned([*cases, Case((), move)])
                    return cases if len(cases) <= size else None
            found = []
            for move in np.argsort(-(is_right & self.offered)[:, left].sum(axis=1), kind="stable")[: 2 * _MOVES_TRIED]:
                rows = left[self.offered[move, left]]
                gain, tests = self._best_tests(rows, np.where(is_right[move, rows], 1.0, -len(left) - 1.0))
                found.append((gain, Case(tests, int(move))))
            gain, case = max(found, key=lambda each: each[0])
            if gain <= 0:
                break
            cases.append(case)
            left = left[~(holds(case.tests, self.features, left) & self.offered[case.move, left])]
        return None

    def improved(self, cases: list[Case], size: int) -> list[Case]:
        """A rule at least as good: its tests are tuned, cases are added, and each in turn makes way for a better."""
        cases = self._grown(self._tuned(cases), size)
        for number in range(len(cases) - 1):
            rest = [*cases[:number], *cases[number + 1 :]]
            if number < len(cases) - 1:
                cases = min(cases, self._grown(rest, size), key=self.loss)
        return self.pruned(cases)

    def fresh(self, size: int) -> list[Case]:
        """A rule grown from each of the likeliest last cases."""
        defaults = sorted(self.defaults, key=lambda move: self.regret[move].sum())[:2]
        return min((self._grown([Case((), move)], size) for move in defaults), key=self.loss)

    def plainest(self, size: int) -> list[Case]:
        """A rule grown without sums, which can lead a search astray."""
        plain = copy(self)
        plain._prices = np.where(self._terms > 1, 1e6 * self._prices, self._prices)
        return plain.improved(plain.fresh(size), size)

    def pruned(self, cases: list[Case]) -> list[Case]:
        """Without the cases and tests that are not worth their words."""
        while self.loss(shorter := min(self._shorter(cases), key=self.loss, default=cases)) < self.loss(cases):
            cases = shorter
        return cases

    def _shorter(self, cases: list[Case]) -> Iterator[list[Case]]:
        for number, (tests, move) in enumerate(cases[:-1]):
            before, after = cases[:number], cases[number + 1 :]
            yield [*before, *after]
            if move in self.defaults:
                yield [*before, *after[:-1], Case((), move)]
            for dropped in tests:
                yield [*before, Case(tuple(test for test in tests if test != dropped), move), *after]

    def _grown(self, cases: list[Case], size: int) -> list[Case]:
        while len(cases) < size:
            played, regrets = cases_played(cases, self.features, self.moves, self.rows), self.regrets(cases)
            hopes = (np.maximum(regrets - self.regret, 0) * self.offered).sum(axis=1)
            found = []
            for move in np.argsort(-hopes, kind="stable")[:_MOVES_TRIED].tolist():
                # Its place among cases with the same move makes little difference.
                for place in {0, *(at + 1 for at, case in enumerate(cases[:-1]) if case.move != move)}:
                    if place in (0, len(cases) - 1) or cases[place].move == move or self.is_small:
                        rows = np.flatnonzero((played >= place) & self.offered[move])
                        gain, tests = self._best_tests(rows, regrets[rows] - self.regret[move, rows])
                        found.append((gain, place, Case(tests, move)))
            gain, place, case = max(found, key=lambda each: each[:2])
            if gain <= self.price:
                break
            cases = self._tuned([*cases[:place], case, *cases[place:]])
        return cases

    def _tuned(self, cases: list[Case]) -> list[Case]:
        cases = list(cases)
        for number, (tests, move) in enumerate(cases[:-1]):
            rest = [*cases[:number], *cases[number + 1 :]]
            reaches = cases_played(rest, self.features, self.moves, self.rows) >= number
            rows = np.flatnonzero(reaches & self.offered[move])
            gain = (self.regrets(rest) - self.regret[move])[rows]
            cases[number] = Case(self._climbed(tests, rows[gain != 0], gain[gain != 0])[1], move)
        return min(([*cases[:-1], Case((), move)] for move in self.defaults), key=self.loss)

    def _best_tests(self, rows: Array, gain: Array) -> tuple[float, tuple[Test, ...]]:
        """Tests that pick out rows with a high total gain, and that total less their price."""
        rows, gain = rows[gain != 0], gain[gain != 0]
        if not (gain > 0).any():
            return 0.0, ()
        found = []
        for leniency in _LENIENCY:
            tests: tuple[Test, ...] = ()
            for _ in range(self.most_tests - 1 if leniency else 0):
                inside = holds(tests, self.features, rows)
                own = gain[inside]
                good, harm = own[own > 0].sum(), -own[own < 0].sum()
                if good and harm:
                    tests += (self._best_test(rows[inside], np.where(own > 0, own, own * leniency * good / harm))[1],)
            found.append(self._climbed(tests, rows, gain))
        return max(found, key=lambda each: each[0])

    def _climbed(self, tests: tuple[Test, ...], rows: Array, gain: Array) -> tuple[float, tuple[Test, ...]]:
        """Change, add or drop one test at a time, for as long as that helps."""
        best = float(gain[holds(tests, self.features, rows)].sum()) - self._price_of(tests), tests
        for _ in range(4 if self.most_tests else 0):
            before = best
            for dropped in (*best[1], None):
                kept = tuple(test for test in best[1] if test != dropped)
                if len(kept) < self.most_tests:
                    inside = holds(kept, self.features, rows)
                    total, test = self._best_test(rows[inside], gain[inside])
                    for score, tried in ((float(gain[inside].sum()), kept), (total, (*kept, test))):
                        if score - self._price_of(kept) > best[0] + 1e-3 * self.price:
                            best = score - self._price_of(kept), tuple(sorted(tried))
            if best is before:
                break
        return best

    def _best_test(self, rows: Array, gain: Array) -> tuple[float, Test]:
        equal = np.bincount(self._bins[rows].ravel(), np.repeat(gain, len(self.features)), len(self._owner))
        numbers = equal * self._is_number
        running = np.cumsum(numbers)
        at_most = running - (running - numbers)[self._starts][self._owner]
        at_least = np.add.reduceat(numbers, self._starts)[self._owner] - at_most + numbers
        scores = np.array([at_least, at_most, equal, gain.sum() - equal]) - self._prices
        sign, place = divmod(int(scores.argmax()), len(equal))
        feature = int(self._owner[place])
        return float(scores[sign, place]), Test(feature, sign, place - int(self._starts[feature]))

    def _price_of(self, tests: tuple[Test, ...]) -> float:
        return float(sum(self._prices[sign, self._starts[feature] + code] for feature, sign, code in tests))
