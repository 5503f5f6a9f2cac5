"""Check whole columns of answers at once, in a game that surely ends whatever is played and has no secrets.

There, a range that holds its own one-step average holds the truth, and a ceiling that no step can beat bounds every
strategy. Arithmetic is on fractions or, for floats, on whole units, rounded against the claim. Whatever does not pass
is left to the general check, which also says what is wrong.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz
from numpy.typing import NDArray

from zermelo.verify.claims import Claims
from zermelo.verify.replay import SURELY, Fork, Replay, Way, rational
from zermelo.verify.totals import Total

Numbers = NDArray[Any]
UNIT_BITS = 1_130  # a unit is 2 to the minus this, so that every float is a whole number of them
_FLOOR, _CEILING = -1, 1
_SAMPLED, _LONG_BITS = 200, 1_000


class Column(NamedTuple):
    """A finite `Figure` for each state. Exact ones are one array of fractions three times, and the rest count units."""

    reported: Numbers
    low: Numbers
    high: Numbers


# For a seat at each of some states, one of the claims' totals, or with None the objective's value.
ColumnOf = Callable[[int, str | None], Column]


class _Level(NamedTuple):
    """The forks that follow so many events of a step. Their branches are numbered in a row."""

    first: Numbers  # each fork's first branch
    seat: Numbers  # who decides freely, or -1
    played: Numbers  # its branch that is played
    scale: tuple[Numbers, ...]  # for each fork of chance, the chance of its first branch
    uneven: Numbers  # the branches with another chance than that
    ratio: tuple[Numbers, ...]  # and how many times as likely they are
    is_fork: Numbers  # for each branch; those that are make up the next level
    target: Numbers  # for each other branch, the next state, or one past the last
    kind: Numbers  # and its number among the different ways to end a step


class Bulk:
    """A replay as arrays."""

    def __init__(self, claims: Claims, replay: Replay) -> None:
        self.claims, self.replay, self.count = claims, replay, len(replay.states)
        self._counts_units = bool(claims.error_bound)
        self._factor = fmpq(1)  # of exact figures
        self._kinds: dict[tuple[Any, ...], int] = {}
        self.levels: list[_Level] = []
        forks = [step if isinstance(step, Fork) else _certain(step) for step in replay.steps]
        while forks:
            forks = self._add_level(forks)
        self.kinds = [Way(None, *kind) for kind in self._kinds]

    def _add_level(self, forks: list[Fork]) -> list[Fork]:
        branches: list[Any] = [branch for fork in forks for branch in fork.branches]
        is_fork = [type(branch) is Fork for branch in branches]
        ways, kinds = [branch for branch in branches if type(branch) is Way], self._kinds
        first = np.cumsum([0, *[len(fork.branches) for fork in forks[:-1]]])
        ratios: dict[int, list[tuple[int, fmpq]]] = {id(None): []}
        uneven = []
        for start, fork in zip(first.tolist(), forks, strict=True):
            if id(chances := fork.chances) not in ratios and chances:
                ratios[id(chances)] = [(at, each / chances[0]) for at, each in enumerate(chances) if each != chances[0]]
            if others := ratios[id(chances)]:
                uneven += [(start + at, ratio) for at, ratio in others]
        self.levels.append(
            _Level(
                first,
                np.array([-1 if fork.chances else fork.seat for fork in forks]),
                first + [fork.played for fork in forks],
                self._factors([fork.chances[0] for fork in forks if fork.chances]),
                np.array([at for at, _ in uneven], np.int64),
                self._factors([ratio for _, ratio in uneven]),
                np.array(is_fork),
                np.array([self.count if way[0] is None else way[0] for way in ways], np.int64),
                np.array([kinds.setdefault(way[1:], len(kinds)) for way in ways], np.int64),
            )
        )
        return [branch for branch in branches if type(branch) is Fork]

    def surely_ends(self) -> bool:
        """Whether, from each state, every way of playing has a chance to end."""
        sources: list[list[int]] = [[] for _ in range(self.count + 1)]
        missing, parents, above = list[int](), list[int](), np.zeros(0, np.int64)
        for level in self.levels:
            sizes = np.diff(level.first, append=len(level.is_fork))
            owner = len(missing) + np.repeat(np.arange(len(sizes)), sizes)
            missing += np.where(level.seat < 0, 1, sizes).tolist()
            parents += above.tolist()
            above = owner[level.is_fork]
            for target, source in zip(level.target.tolist(), owner[~level.is_fork].tolist(), strict=True):
                sources[target].append(source)
        pending = list(sources[self.count])
        for fork in pending:
            missing[fork] -= 1
            if not missing[fork]:
                pending += sources[fork] if fork < self.count else [parents[fork - self.count]]
        return max(missing[: self.count]) <= 0

    def holds(self, column_of: ColumnOf, report: Callable[[str], None]) -> bool:
        """Whether every claim is proven."""
        if not self._counts_units:
            column_of = self._over_one_denominator(column_of)
        proven: dict[str, list[Column]] = {}
        floors: list[list[Numbers]] = []
        for name in self.claims.totals:
            report(f"Checking: {name}")
            total = Total(self.replay, name)
            columns = [column_of(seat, name) for seat in range(total.seats)]
            if not self._are_same(columns, self._follows_from_payoffs(name, proven)):
                if (under_play := self._prove(total, columns)) is None:
                    return False
                floors = under_play if name == self.claims.objective else floors
            proven[name] = columns
        report("Checking: best replies")
        return self.claims.objective in proven and self._is_best(column_of, proven[self.claims.objective], floors)

    def _over_one_denominator(self, column_of: ColumnOf) -> ColumnOf:
        """Multiply all figures and amounts alike, so that adding needs no long gcd. Any factor would be as sound."""
        column_of, stride = cache(column_of), 1 + self.count // _SAMPLED
        below = [each.q for name in self.claims.totals for each in column_of(0, name).low[::stride]]
        longest, common = max(below).bit_length(), fmpz(1)
        if longest < _LONG_BITS:
            return column_of
        for each in below:
            common = common.lcm(each)
            if common.bit_length() > 4 * longest:
                return column_of
        self._factor, scaled = fmpq(common), dict[int, tuple[Numbers, Numbers]]()

        def column(seat: int, name: str | None) -> Column:
            given = column_of(seat, name)
            for each in given:
                if id(each) not in scaled:
                    scaled[id(each)] = each, each * numbers([self._factor])
            return Column(*(scaled[id(each)][1] for each in given))

        return column

    def _follows_from_payoffs(self, name: str, proven: dict[str, list[Column]]) -> list[Column]:
        """Without draws and scores, the chance to win is the payoff, and one of two players loses if the other wins."""
        if name == self.claims.objective or any(way.verb == "draw" or _scores(way) for way in self.kinds):
            return []
        payoffs = proven.get("payoff", [])
        return payoffs if name == "win" else payoffs[::-1] if name == "lose" and len(payoffs) == 2 else []

    @staticmethod
    def _are_same(some: list[Column], others: list[Column]) -> bool:
        pairs = [pair for columns in zip(some, others, strict=False) for pair in zip(*columns, strict=True)]
        return len(some) == len(others) and all(one is other or (one == other).all() for one, other in pairs)

    def _prove(self, total: Total, columns: list[Column]) -> list[list[Numbers]] | None:
        """For each seat, the least that each fork is worth under the play; or None if a figure is not proven."""
        found, lows, highs = [], [each.low for each in columns], [each.high for each in columns]
        adds = any(total.amount(way, seat) for way in self.kinds for seat in range(total.seats))
        if not adds and total.name != self.claims.objective:
            return None if any(each.any() for column in columns for each in column) else []
        for seat, column in enumerate(columns):
            found.append(least := self._ahead(total, lows, seat, _FLOOR))
            if not self._counts_units:
                is_proven = (least[0] == column.low).all() and column.reported is column.low is column.high
            else:
                most = self._ahead(total, highs, seat, _CEILING)
                is_proven = self._is_narrow(column) and ((column.low <= least[0]) & (most[0] <= column.high)).all()
            if not is_proven:
                return None
        return found

    def _is_narrow(self, column: Column) -> bool:
        reported, low, high = column
        error = np.maximum(reported - low, high - reported)
        is_wide = error > in_units(rational(self.claims.error_bound), _FLOOR)
        return bool((error[is_wide] <= self._bound_at(reported[is_wide])).all())

    def _bound_at(self, values: Numbers) -> Numbers:
        """The error that is allowed in each of some values."""
        above, below = self.claims.error_bound.as_integer_ratio()
        return np.maximum(abs(values), numbers([1 << UNIT_BITS])) * above // below

    def _is_best(self, column_of: ColumnOf, achieved: list[Column], floors: list[list[Numbers]]) -> bool:
        claims, players, only = self.claims, self.replay.players, self.claims.plays_for_it
        on_turn, sign = np.array([player for _, player in self.replay.states]), -1 if claims.minimize else 1
        total = Total(self.replay, claims.objective, sign=sign)
        if only is not None and on_turn.min() < on_turn.max():
            return False
        seats = range(players) if only is None else [int(only - on_turn[0]) % players]
        if any(set(level.seat.tolist()) - {-1, *seats} for level in self.levels):
            return False
        values = {seat % total.seats: column_of(seat, None) for seat in seats}
        is_exact = not claims.error_bound
        if is_exact and not self._are_same(list(values.values()), [achieved[seat] for seat in values]):
            return False
        some = next(iter(values.values()))
        ceilings = [
            values.get(seat, some).high if sign > 0 else -values.get(seat, some).low for seat in range(total.seats)
        ]
        if sign < 0 and is_exact:
            floors = [[-level for level in each] for each in floors]
        elif sign < 0:
            lows = [-each.high for each in achieved]
            floors = [self._ahead(total, lows, seat, _FLOOR) for seat in range(total.seats)]
        for seat in seats:
            own, got = seat % total.seats, floors[seat % total.seats]
            most = got if is_exact else self._ahead(total, ceilings, seat, _CEILING, is_free=True)
            if not is_exact:
                is_free = ~np.isin((on_turn + seat) % players, list(claims.strategies or ()))
                reported, low, high = values[own]
                low, high = np.minimum(low, achieved[own].low), np.maximum(high, achieved[own].high)
                if not self._is_narrow(Column(*(each[is_free] for each in (reported, low, high)))):
                    return False
                if not (most[0] <= ceilings[own])[is_free].all():
                    return False
            for depth, level in enumerate(self.levels):
                if (decides := level.seat == seat).any():
                    enough, sizes = got[depth][decides], np.diff(level.first, append=len(level.is_fork))
                    if not is_exact:
                        enough = enough + 2 * self._bound_at(enough)
                    options = self._branches(total, ceilings, seat, _CEILING, depth, most)[np.repeat(decides, sizes)]
                    if not (options <= np.repeat(enough, sizes[decides])).all():
                        return False
        return True

    def _branches(
        self, total: Total, values: list[Numbers], seat: int, side: int, depth: int, forks: list[Numbers]
    ) -> Numbers:
        """What each branch of a level is worth, given the states and the next level's forks."""
        level, zero = self.levels[depth], numbers([0 if self._counts_units else fmpq()])
        states = np.column_stack([np.append(each, zero) for each in values])
        onward = np.array([(seat - way.seat) % total.seats for way in self.kinds])
        amounts = numbers([total.amount(way, seat % total.seats) for way in self.kinds])
        if self._counts_units:
            amounts = numbers([in_units(fmpq(each), side) for each in amounts])
        else:
            amounts *= numbers([self._factor])
        ends = states[level.target, onward[level.kind]]
        adds = np.flatnonzero(amounts.astype(np.bool_)[level.kind])
        ends[adds] += amounts[level.kind[adds]]
        worth = np.empty(len(level.is_fork), object)
        worth[~level.is_fork] = ends
        if depth + 1 < len(self.levels):
            worth[level.is_fork] = forks[depth + 1]
        return worth

    def _ahead(self, total: Total, values: list[Numbers], seat: int, side: int, is_free: bool = False) -> list[Numbers]:
        """What each fork is worth to a seat under the play; or, if it `is_free`, when that seat does its best."""
        forks: list[Numbers] = [numbers([])] * len(self.levels)
        for depth, level in reversed(list(enumerate(self.levels))):
            worth, sizes = (
                self._branches(total, values, seat, side, depth, forks),
                np.diff(level.first, append=len(level.is_fork)),
            )
            forks[depth] = found = worth[level.played]
            worth[level.uneven] = self._times(worth[level.uneven], level.ratio, side)
            for chosen, combine in ((level.seat < 0, np.add), ((level.seat == seat) & is_free, np.maximum)):
                if chosen.any():
                    starts = np.cumsum(sizes[chosen]) - sizes[chosen]
                    found[chosen] = combine.reduceat(worth[np.repeat(chosen, sizes)], starts)
            found[level.seat < 0] = self._times(found[level.seat < 0], level.scale, side)
        return forks

    def _factors(self, fractions: list[fmpq]) -> tuple[Numbers, ...]:
        if not self._counts_units:
            return (numbers(fractions),)
        return numbers([int(each.p) for each in fractions]), numbers([int(each.q) for each in fractions])

    def _times(self, values: Numbers, factors: tuple[Numbers, ...], side: int) -> Numbers:
        if not self._counts_units:
            return values * factors[0]
        above, below = factors
        return values * above // below if side == _FLOOR else -(values * -above // below)


def in_units(number: fmpq, side: int) -> int:
    """A number as whole units: rounded down if `side` is -1, and up if it is 1."""
    return -side * ((-side * int(number.p) << UNIT_BITS) // int(number.q))


def numbers(items: Sequence[Any]) -> Numbers:
    """An array of fractions."""
    return np.fromiter(items, object, len(items))


def _certain(way: Way) -> Fork:
    fork = Fork([SURELY], -1, None, 0)
    fork.branches.append(way)
    return fork


def _scores(way: Way) -> bool:
    return any(tally is None for tally, _ in way.log)
