"""The misère quotient of a set of forms, by guessing and verifying (after Plambeck and Siegel).

A candidate is a finite commutative monoid, an element for each form, and a set of losing elements. It is right when a
sum is losing exactly if it has options and none of them is. That is checked for all of the infinitely many sums:
what matters about a sum is its element and the *company* in which it has a winning move, meaning the elements that may
lie beside it, and there are finitely many such pairs.

Sums are ordered so that options come first. At the least sum where a candidate fails, the monoid is widened
by counting one form further, the losing set is worked out afresh, and elements that no company tells apart are merged.
Each candidate is right further along than the last, and only a verified one is returned.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from zermelo.errors import TooLarge
from zermelo.rules.pieces import each_apart
from zermelo.sums.forms import Bag, merge
from zermelo.support.kernel import Array
from zermelo.support.progress import Report, silent
from zermelo.support.tuning import DEFAULT_TUNING

MAX_ORDER = DEFAULT_TUNING.quotient_order
_CANDIDATE_EXCESS = 4  # a candidate on the way may be this many times the order allowed
_WORK_PER_ELEMENT = 100_000


class NoQuotient(TooLarge):
    """No misère quotient was found. The text says why, as a clause for a longer message."""


def least_sums(actions: Sequence[list[int]]) -> dict[int, Bag]:
    """Each element that the actions reach from 0, with the least sum that gives it, in the order of those sums."""
    least: dict[int, Bag] = {0: ()}
    tried: set[int] = set()
    for form, action in enumerate(actions):
        layer = [] if id(action) in tried else list(least)
        tried.add(id(action))
        while layer:
            sources, layer = layer, []
            for source in sources:
                if action[source] not in least:
                    least[action[source]] = (*least[source], form)
                    layer.append(action[source])
    return least


class Monoid:
    """A candidate quotient, whose elements are numbers, with 0 for the empty sum.

    `actions[form][x]` is the element x times a form, and forms with equal actions share one list. For each element,
    `losing` says whether the mover loses, and `least` is the least sum that gives it.
    """

    def __init__(self, actions: list[list[int]], losing: list[bool], least: list[Bag]) -> None:
        self.actions, self.losing, self.least = actions, losing, least
        self.order = len(losing)

    def of(self, bag: Bag, element: int = 0) -> int:
        """An element times a sum."""
        for form in bag:
            element = self.actions[form][element]
        return element

    @cached_property
    def table(self) -> Array:
        """The multiplication table."""
        table = np.empty((self.order, self.order), np.int32)
        table[0] = np.arange(self.order)
        for element, bag in enumerate(self.least[1:], 1):
            table[element] = table[self.of(bag[:-1])][self.actions[bag[-1]]]
        return table

    @cached_property
    def company(self) -> Array:
        """For each element, a mask of the elements whose product with it is losing."""
        return np.array(self.losing)[self.table]

    def rescued(self, options: frozenset[int]) -> Array:
        """A mask of the elements beside which a move to one of `options` wins."""
        return np.asarray(self.company[list(options)].any(axis=0))

    def loses(self, bag: Bag, options: Sequence[Sequence[Bag]]) -> bool:
        """Whether a sum should be losing, going by the elements of its options."""
        for form, others in each_apart(bag):
            rest = self.of(others)
            if any(self.losing[self.of(option, rest)] for option in options[form]):
                return False
        return bool(bag)

    def counting(self, form: int, index: int, period: int, options: Sequence[Sequence[Bag]]) -> Monoid:
        """A wider monoid that also counts copies of a form: up to `index`, and from there modulo `period`."""
        size = index + period
        same, onward = np.arange(size), np.array([*range(1, size), index])
        actions = self._remade(lambda action: (action[:, None] * size + same).ravel())
        actions[form] = (np.array(self.actions[form])[:, None] * size + onward).ravel().tolist()
        wider = Monoid(actions, [False] * (self.order * size), [])._reached()
        for element, bag in enumerate(wider.least):
            wider.losing[element] = wider.loses(bag, options)
        return wider

    def reduced(self) -> Monoid:
        """Merge the elements that no company tells apart, by refining the partition into losing and winning."""
        actions = [np.array(action) for action in {id(action): action for action in self.actions}.values()]
        block, blocks = np.array(self.losing, np.int64), 0
        while blocks < (blocks := int(block.max()) + 1):
            for action in actions:
                block = np.unique(block * self.order + block[action], return_inverse=True)[1]
        members = np.sort(np.unique(block, return_index=True)[1])
        number = np.argsort(block[members])[block]
        merged = self._remade(lambda action: number[action[members]])
        return Monoid(merged, [self.losing[each] for each in members], [self.least[each] for each in members])

    def _reached(self) -> Monoid:
        least = least_sums(self.actions)
        members, number = np.array(list(least)), np.zeros(self.order, np.int64)
        number[members] = np.arange(len(members))
        actions = self._remade(lambda action: number[action[members]])
        return Monoid(actions, [self.losing[each] for each in least], list(least.values()))

    def _remade(self, change: Any) -> list[list[int]]:
        changed = {id(action): action for action in self.actions}
        shared: dict[bytes, list[int]] = {}
        for key, action in changed.items():
            array = change(np.array(action))
            changed[key] = shared.setdefault(array.tobytes(), array.tolist())
        return [changed[id(action)] for action in self.actions]


class _WinningMoveCheck:
    """The check that every winning sum has a winning move, one form at a time.

    It keeps, for the sums of the forms so far, each element with the company in which the sum has a winning move. A sum
    whose company includes that of an earlier one with its element can fail only where that one does, and is dropped.
    """

    def __init__(self, monoid: Monoid, solver: _QuotientSolver) -> None:
        self.monoid, self.solver = monoid, solver
        self.bags: list[Bag] = [()]
        self.elements = np.zeros(1, np.int32)
        self.rescued = np.zeros((1, monoid.order), np.bool_)
        self.kept: dict[int, list[int]] = {0: [0]}
        self.passed: dict[frozenset[int], int] = {}  # the element of a form, by its options' elements

    def add(self, form: int, element: int, options: frozenset[int]) -> Bag | None:
        """Take in one more form. Returns the least sum with it that fails, and then takes nothing in."""
        if self.passed.get(options) == element:
            return None
        monoid = self.monoid
        table, own = monoid.table, monoid.rescued(options)
        bags, elements, rescued = self.bags, self.elements, self.rescued
        layers, added = [(bags, elements, rescued)], dict[int, list[int]]()
        while bags:
            rescued = rescued[:, table[element]] | own[table[elements]]
            elements = table[element][elements]
            stranded = np.flatnonzero(~monoid.company[0][elements] & ~rescued[:, 0])
            if len(stranded):
                return (*bags[stranded[0]], form)
            fresh = self._fresh(elements, rescued, added)
            bags, elements, rescued = [(*bags[index], form) for index in fresh], elements[fresh], rescued[fresh]
            layers.append((bags, elements, rescued))
        self.bags = [bag for layer in layers for bag in layer[0]]
        self.elements, self.rescued = (np.concatenate([layer[part] for layer in layers]) for part in (1, 2))
        for key, masks in added.items():
            self.kept.setdefault(key, []).extend(masks)
        self.passed[options] = element
        return None

    def _fresh(self, elements: Array, rescued: Array, added: dict[int, list[int]]) -> list[int]:
        fresh, work = [], len(elements) * (10 + self.monoid.order // 20)
        for index, (element, row) in enumerate(zip(elements.tolist(), np.packbits(rescued, axis=1), strict=True)):
            mask = int.from_bytes(row.tobytes())
            earlier = self.kept.get(element, []) + added.get(element, [])
            work += len(earlier)
            if all(map((~mask).__and__, earlier)):
                added.setdefault(element, []).append(mask)
                fresh.append(index)
        self.solver.spend(work)
        return fresh


class _QuotientSolver:
    def __init__(self, options: Sequence[Sequence[Bag]], max_order: int, report: Report) -> None:
        self.options, self.max_order, self.report = options, max_order, report
        self.work = _WORK_PER_ELEMENT * max(max_order, MAX_ORDER)
        self.monoid = Monoid([], [False], [()])
        self.check = _WinningMoveCheck(self.monoid, self)

    def run(self) -> Monoid:
        for form in range(len(self.options)):
            if not self._fits(form):
                self._widen(form)
            if self.monoid.order > self.max_order:
                raise NoQuotient(f"the misère quotient has more than {self.max_order:,} elements")
            self.report(f"Quotient: order {self.monoid.order:,} after {form + 1:,} of {len(self.options):,} forms")
        return self.monoid

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise NoQuotient(
                f"no misère quotient of up to {self.max_order:,} elements was verified within the work allowed "
                "(it may be infinite)"
            )

    def _elements(self, form: int) -> frozenset[int]:
        return frozenset(map(self.monoid.of, self.options[form]))

    def _fits(self, form: int) -> bool:
        """Whether the form can take an element that is already there."""
        monoid, options = self.monoid, self._elements(form)
        if options in self.check.passed:
            candidates = [self.check.passed[options]]
        else:
            rescued = monoid.rescued(options)
            candidates = np.flatnonzero(~(monoid.company & rescued).any(axis=1)).tolist()
        for element in candidates:
            if self.check.add(form, element, options) is None:
                same = next((action for action in monoid.actions if action[0] == element), [])
                monoid.actions.append(same or monoid.table[element].tolist())
                return True
        return False

    def _widen(self, form: int) -> None:
        self.monoid.actions.append(list(range(self.monoid.order)))
        self._adopt(self.monoid.counting(form, 2, 2, self.options))
        repairs: Counter[int] = Counter()
        while (failure := self._least_failure()) is not None:
            wider = self.monoid
            while wider.losing[element := wider.of(failure)] != wider.loses(failure, self.options):
                counted = max(Counter(failure) - Counter(wider.least[element]))
                repairs[counted] += 1
                period = (2, 2, 2, 4, 6, 12)[(repairs[counted] - 1) % 6]
                wider = wider.counting(counted, failure.count(counted) + 1, period, self.options)
                self.spend(200 * wider.order)
            self._adopt(wider)

    def _adopt(self, wider: Monoid) -> None:
        self.monoid = wider.reduced()
        if self.monoid.order > _CANDIDATE_EXCESS * max(self.max_order, 100):
            raise NoQuotient(
                f"the candidates for the misère quotient have grown far past {self.max_order:,} elements "
                "(it may be infinite)"
            )

    def _least_failure(self) -> Bag | None:
        """The least losing sum with a move to a losing one, or winning sum with none."""
        monoid = self.monoid
        self.check = _WinningMoveCheck(monoid, self)
        failures: list[Bag] = []
        for form, action in enumerate(monoid.actions):
            if any(failure[-1] < form for failure in failures):
                break
            options = self._elements(form)
            clashes = np.flatnonzero(monoid.rescued(options) & monoid.company[action[0]])
            failures += [merge(monoid.least[element], (form,)) for element in clashes[:1]]
            if (stranded := self.check.add(form, action[0], options)) is not None:
                failures.append(stranded)
        return min(failures, key=lambda bag: bag[::-1], default=None)


def misere_quotient(options: Sequence[Sequence[Bag]], max_order: int = MAX_ORDER, report: Report = silent) -> Monoid:
    """The verified quotient of all sums of some forms, each given by its options, or else `NoQuotient`."""
    return _QuotientSolver(options, max_order, report).run()
