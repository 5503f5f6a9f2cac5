"""Check whole columns of answers at once, in a game that surely ends whatever is played and has no secrets.

There, a range that holds its own one-step average holds the truth, and a ceiling that no step can beat bounds every
strategy. Floats are counted in whole units, rounded against the claim. So are fractions, if there is a unit in which
nothing needs rounding. Whatever does not pass is left to the general check, which also says what is wrong.
"""

import math
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz

from zermelo.verify.claims import Claims
from zermelo.verify.flat import FlatReplay, Fractions, Numbers, numbers
from zermelo.verify.replay import Replay, Way, rational
from zermelo.verify.totals import Total

UNIT_BITS = 1_130  # a unit is 2 to the minus this, so that every float is a whole number of them
_FLOOR, _CEILING = -1, 1
_SPARE_BITS = 1_000


class Column(NamedTuple):
    """A finite `Figure` for each state. Exact ones are one array three times."""

    reported: Numbers
    low: Numbers
    high: Numbers


# For a seat at each of some states, one of the claims' totals, or with None the objective's value: as
# `Fractions`, or as a `Column` of floats in units.
ColumnOf = Callable[[int, str | None], Any]


class Bulk(FlatReplay):
    """The check of some claims."""

    def __init__(self, claims: Claims, replay: Replay) -> None:
        super().__init__(replay)
        self.claims, self.replay = claims, replay
        self._units: Any = 1 << UNIT_BITS if claims.error_bound else None  # in 1; with None, fractions stay so
        only, players = claims.plays_for_it, replay.players
        self._free_seats = range(players) if only is None else [(only - replay.states[0][1]) % players]

    def holds(self, column_of: ColumnOf, report: Callable[[str], None]) -> bool:
        """Whether every claim is proven."""
        if not self.claims.error_bound:
            column_of = self._exact_columns(column_of)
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

    def _exact_columns(self, fractions_of: ColumnOf) -> ColumnOf:
        """The figures in units, which add with no gcd; or as fractions, if the units would be far longer."""
        totals = [Total(self.replay, name) for name in self.claims.totals]
        seats = [(None, self._free_seats), *((each.name, range(each.seats)) for each in totals)]
        given = {(seat, name): fractions_of(seat, name) for name, own in seats for seat in own}
        different = {id(each): each for each in given.values()}
        found = {key: each.above for key, each in different.items()}
        different = {key: each for key, each in different.items() if any(each.above)}
        below = {1}.union(*(each.below for each in different.values()))
        amounts = {each.amount(way, seat) for each in totals for seat in range(each.seats) for way in self.kinds}
        most_bits = 4 * max(below).bit_length() + _SPARE_BITS
        common = _multiple(below | {fmpq(each).q for each in amounts}, most_bits)
        # Each level divides by at most this much, so that whole multiples of it never need rounding.
        divisors = [_multiple(set(level.scale.below), most_bits) for level in self.levels]
        if common and all(divisors) and sum(each.bit_length() for each in divisors) <= most_bits:
            units = math.prod(divisors, start=common)
            self._units = units if fmpz in map(type, below) else int(units)  # turning one into the other is slow
            factors = {each: self._units // each for each in below}
            found |= {key: a * numbers([*map(factors.__getitem__, b)]) for key, (a, b) in different.items()}
        else:
            found |= {key: numbers([*map(fmpq, *each)]) for key, each in different.items()}
        return lambda *place: Column(*[found[id(given[place])]] * 3)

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
            return None if any(map(any, chain.from_iterable(columns))) else []
        for seat, column in enumerate(columns):
            found.append(least := self._ahead(total, lows, seat, _FLOOR))
            if not self.claims.error_bound:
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
        seats = self._free_seats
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
                    enough, sizes = got[depth][decides], level.sizes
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
        level, zero = self.levels[depth], numbers([0])
        states = np.column_stack([np.append(each, zero) for each in values])
        onward = np.array([(seat - way.seat) % total.seats for way in self.kinds])
        amounts = numbers([total.amount(way, seat % total.seats) for way in self.kinds])
        if self._units:
            amounts = numbers([in_units(fmpq(each), side, self._units) for each in amounts])
        ends = states[level.target, onward[level.kind]]
        adds = np.flatnonzero(amounts.astype(np.bool_)[level.kind])
        ends[adds] += amounts[level.kind[adds]]
        worth = np.empty(len(level.is_fork), object)
        worth[~level.is_fork] = ends[level.end]
        if depth + 1 < len(self.levels):
            worth[level.is_fork] = forks[depth + 1]
        return worth

    def _ahead(self, total: Total, values: list[Numbers], seat: int, side: int, is_free: bool = False) -> list[Numbers]:
        """What each fork is worth to a seat under the play; or, if it `is_free`, when that seat does its best."""
        forks: list[Numbers] = [numbers([])] * len(self.levels)
        for depth, level in reversed(list(enumerate(self.levels))):
            worth, sizes = self._branches(total, values, seat, side, depth, forks), level.sizes
            forks[depth] = found = worth[level.played]
            worth[level.uneven] *= level.counts
            for chosen, combine in ((level.seat < 0, np.add), ((level.seat == seat) & is_free, np.maximum)):
                if chosen.any():
                    starts = np.cumsum(sizes[chosen]) - sizes[chosen]
                    found[chosen] = combine.reduceat(worth[np.repeat(chosen, sizes)], starts)
            found[level.seat < 0] = self._times(found[level.seat < 0], level.scale, side)
        return forks

    def _times(self, values: Numbers, factors: Fractions, side: int) -> Numbers:
        above, below = factors
        if (above != 1).any():
            values = values * above
        if not self._units:
            return numbers([*map(fmpq, values)]) / below
        return values // below if side == _FLOOR else -(-values // below)


def in_units(number: fmpq, side: int, units: Any = 1 << UNIT_BITS) -> Any:
    """A number as whole units: rounded down if `side` is -1, and up if it is 1."""
    return -side * (-side * int(number.p) * units // int(number.q))


def _multiple(whole: set[Any], most_bits: int) -> Any:
    """The least common multiple, or 0 if it is too long."""
    common = fmpz(1)
    for each in sorted(whole, reverse=True):
        if common % each and (common := common.lcm(each)).bit_length() > most_bits:
            return 0
    return common


def _scores(way: Way) -> bool:
    return any(tally is None for tally, _ in way.log)
