"""A replay as arrays, for the check in bulk."""

import math
from collections.abc import Sequence
from itertools import chain, compress, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from zermelo.verify.replay import SURELY, Fork, Replay, Way

Numbers = NDArray[Any]
_CERTAIN = [SURELY]


class Fractions(NamedTuple):
    """Exact numbers, as whole ones that need not be in lowest terms."""

    above: Numbers
    below: Numbers


class _Level(NamedTuple):
    """The forks that follow so many events of a step. Their branches are numbered in a row."""

    sizes: Numbers  # how many branches each fork has
    seat: Numbers  # who decides freely, or -1
    played: Numbers  # its branch that is played
    scale: Fractions  # for each fork of chance, what all its chances are whole multiples of
    uneven: Numbers  # the branches with another chance than that
    counts: Numbers  # and how many times as likely they are
    is_fork: Numbers  # for each branch; those that are make up the next level
    end: Numbers  # for each other branch, its number among the level's different ends
    target: Numbers  # for each of those, the next state, or one past the last
    kind: Numbers  # and its number among the different ways to end a step


class FlatReplay:
    """The forks of all steps, a level at a time. The first level has one for each of `count` states."""

    def __init__(self, replay: Replay) -> None:
        self.count = len(replay.states)
        self._kinds: dict[tuple[Any, ...], int] = {}
        self.levels: list[_Level] = []
        forks = [step if isinstance(step, Fork) else _certain(step) for step in replay.steps]
        while forks:
            forks = self._add_level(forks)
        self.kinds = [Way(None, *kind) for kind in self._kinds]

    def _add_level(self, forks: list[Fork]) -> list[Fork]:
        branches: list[Any] = [*chain.from_iterable(map(attrgetter("branches"), forks))]
        is_fork = np.fromiter(map(isinstance, branches, repeat(Fork)), np.bool_)
        sizes = np.array([len(fork.branches) for fork in forks])
        first, seat = np.cumsum(sizes) - sizes, np.array([-1 if fork.chances else fork.seat for fork in forks])
        lotteries, lottery = _different([fork.chances for fork in forks if fork.chances])
        above, below, counts = (numbers(each) for each in _as_counts(lotteries))
        lengths, drawn = np.array([*map(len, lotteries)], np.int64), np.flatnonzero(np.repeat(seat < 0, sizes))
        count = drawn + np.repeat((np.cumsum(lengths) - lengths)[lottery] - first[seat < 0], sizes[seat < 0])
        is_uneven = (counts != 1)[count]
        ways, end = _different([*compress(branches, (~is_fork).tolist())])
        self.levels.append(
            _Level(
                sizes,
                seat,
                first + [fork.played for fork in forks],
                Fractions(above[lottery], below[lottery]),
                drawn[is_uneven],
                counts[count[is_uneven]],
                is_fork,
                end,
                np.array([self.count if way[0] is None else way[0] for way in ways], np.int64),
                np.array([self._kinds.setdefault(way[1:], len(self._kinds)) for way in ways], np.int64),
            )
        )
        return [*compress(branches, is_fork.tolist())]

    def surely_ends(self) -> bool:
        """Whether, from each state, every way of playing has a chance to end."""
        sizes = np.concatenate([level.sizes for level in self.levels])
        is_fork = np.concatenate([level.is_fork for level in self.levels])
        # The states' forks come first, then the end of the game, then the other forks in the order of their branches.
        owner, leads_to = np.repeat(np.arange(len(sizes)), sizes), self.count + np.cumsum(is_fork)
        leads_to[~is_fork] = np.concatenate([level.target[level.end] for level in self.levels])
        sources = (owner + (owner >= self.count))[np.argsort(leads_to)].data
        first = [0, *np.cumsum(np.bincount(leads_to, minlength=len(sizes) + 1)).tolist()]
        missing = np.where(np.concatenate([level.seat for level in self.levels]) < 0, 1, sizes).tolist()
        missing.insert(self.count, 0)
        pending = [self.count]
        for reached in pending:
            for fork in sources[first[reached] : first[reached + 1]]:
                missing[fork] -= 1
                if not missing[fork]:
                    pending.append(fork)
        return max(missing[: self.count]) <= 0


def _as_counts(lotteries: list[list[fmpq]]) -> tuple[list[int], list[int], list[int]]:
    """The two terms of a fraction for each lottery, and all their chances in a row as whole multiples of it."""
    aboves, belows, counts = [], [], []
    for chances in lotteries:
        terms = [(int(each.p), int(each.q)) for each in chances]
        aboves.append(above := math.gcd(*(p for p, _ in terms)))
        belows.append(below := math.lcm(*(q for _, q in terms)))
        counts += [p // above * (below // q) for p, q in terms]
    return aboves, belows, counts


def _different(items: list[Any]) -> tuple[list[Any], Numbers]:
    """The different objects among some, and which of them each is."""
    _, firsts, which = np.unique(np.fromiter(map(id, items), np.int64), return_index=True, return_inverse=True)
    return [items[at] for at in firsts.tolist()], which


def numbers(items: Sequence[Any]) -> Numbers:
    """An array of numbers of any length."""
    return np.fromiter(items, object, len(items))


def _certain(way: Way) -> Fork:
    fork = Fork(_CERTAIN, -1, None, 0)
    fork.branches.append(way)
    return fork
