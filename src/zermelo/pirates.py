"""The pirates' vote, by backward induction that buys the cheapest majority.

The senior pirate proposes a split and all vote; a rejected proposer drowns and the next proposes. Each cares first to
live, then for coins, then to see others drown. So a vote costs the least whole number above what the voter expects if
the plan fails, and nothing from one who would drown later. Pirates with one price are one bit mask, so adding a pirate
costs a few operations on masks, and no split is ever listed until it is asked for.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from numbers import Integral
from typing import Any, NamedTuple

from zermelo.algebra.number_text import short_text
from zermelo.errors import SettingError, TooLarge, unknown
from zermelo.support.notebook import drawn_by

__all__ = ["Division", "divide"]

_DOUBTS = ("best", "average", "worst")
_MOST_CREW = 100_000
_MOST_TABULATED = 1_000

Crew = int  # a set of pirates as a bit mask; the most junior is bit 0


class _Proposal(NamedTuple):
    """The cheapest majority of the senior among the last `crew` pirates."""

    crew: int
    needs: int  # votes, the proposer's own included
    keeps: int | None  # None if no majority can be bought
    bought: dict[int, Crew]  # by price, those whom every plan pays
    margin: int = 0  # the price at which the proposer may pick whom to pay
    marginal: Crew = 0
    picks: int = 0

    @property
    def plan_count(self) -> int:
        return 0 if self.keeps is None else math.comb(self.marginal.bit_count(), self.picks)

    def places(self, pirates: Crew) -> list[int]:
        """Where these pirates stand, the proposer being 0."""
        return [place for place, bit in enumerate(f"{pirates:0{self.crew}b}") if bit == "1"]

    def sure_shares(self) -> list[Any]:
        shares = [self.keeps] + [0] * (self.crew - 1)
        for price, pirates in self.bought.items():
            for place in self.places(pirates):
                shares[place] = price
        return shares

    def shares_and_votes(self) -> tuple[tuple[Any, ...], tuple[str, ...]]:
        """For each pirate, senior first, if a plan passes. In doubt, a share is the pair of what it can be."""
        if self.keeps is None:
            return (), ()
        shares, votes = self.sure_shares(), ["yes"] + ["no"] * (self.crew - 1)
        for place in self.places(sum(self.bought.values())):
            votes[place] = "yes"
        for place in self.places(self.marginal):
            shares[place], votes[place] = (0, self.margin), "if paid"
        return tuple(shares), tuple(votes)


@dataclass(frozen=True)
class Division:
    """How a crew divides its coins. Made by `divide`."""

    crew: int
    coins: int
    ties_pass: bool
    doubt: str
    _passed: _Proposal = field(repr=False, compare=False)

    @property
    def drowned(self) -> int:
        """How many proposers drown, from the most senior down."""
        return self.crew - self._passed.crew

    @property
    def keeps(self) -> int:
        """The share of the proposer whose plan passes."""
        assert self._passed.keeps is not None
        return self._passed.keeps

    @property
    def plan_count(self) -> int:
        """How many splits `plans` yields."""
        return self._passed.plan_count

    def plans(self) -> Iterator[tuple[int, ...]]:
        """Every equilibrium split among the survivors, senior first."""
        passed = self._passed
        sure = passed.sure_shares()
        for paid in combinations(passed.places(passed.marginal), passed.picks):
            plan = sure.copy()
            for place in paid:
                plan[place] = passed.margin
            yield tuple(plan)

    def table(self) -> dict[str, list[Any]]:
        """The reasoning as a dict of columns, with a row for each size of crew from the last pirate up.

        `needs` is the votes that pass a plan, and `keeps` is None where the proposer drowns. Elsewhere `shares` and
        `votes` go senior first; a share that depends on the proposer's whim is the pair of what it can be.
        """
        if self.crew > _MOST_TABULATED:
            raise TooLarge(f"The table has a share for each pirate in each row, so it stops at {_MOST_TABULATED:,}.")
        rows = [
            (each.crew, each.needs, each.keeps, each.plan_count, *each.shares_and_votes()) for each in self._proposals()
        ]
        names = "crew", "needs", "keeps", "plans", "shares", "votes"
        return {name: list(column) for name, column in zip(names, zip(*rows, strict=True), strict=True)}

    def _proposals(self) -> Iterator[_Proposal]:
        return _proposals(self.crew, self.coins, self.ties_pass, self.doubt)

    def __repr__(self) -> str:
        plans = f"{short_text(self.plan_count)} plan{'s' * (self.plan_count != 1)}"
        return f"<Division: crew {self.crew}, drowned {self.drowned}, keeps {self.keeps} of {self.coins}, {plans}>"

    def _repr_html_(self) -> str:
        return drawn_by("division_html", self)


def divide(crew: int = 5, coins: int = 100, *, ties_pass: bool = True, doubt: str = "best") -> Division:
    """Who drowns and how the rest split the coins.

    ties_pass: whether exactly half of the votes, the proposer's own included, pass a plan.
    doubt: how a pirate values a share that depends on a later proposer's whim: at its "best", at its "average" over
        that proposer's plans, or at its "worst".
    """
    for name, value, least in (("crew", crew, 1), ("coins", coins, 0)):
        if not isinstance(value, Integral) or int(value) < least:
            raise SettingError(f"{name} must be a whole number, at least {least}, not {value}.")
    if crew > _MOST_CREW:
        raise TooLarge(f"A crew can have at most {_MOST_CREW:,} pirates.")
    if ties_pass not in (True, False):
        raise SettingError(f"ties_pass must be True or False, not {ties_pass!r}.")
    if doubt not in _DOUBTS:
        raise unknown("doubt", doubt, _DOUBTS)
    rules = int(crew), int(coins), bool(ties_pass), doubt
    return Division(*rules, deque((each for each in _proposals(*rules) if each.keeps is not None), maxlen=1).pop())


def _proposals(crew: int, coins: int, ties_pass: bool, doubt: str) -> Iterator[_Proposal]:
    """What each pirate would propose, from the last one up."""
    prices: dict[int, Crew] = {}
    for size in range(1, crew + 1):
        proposal = _cheapest(size, coins, (size + 1) // 2 if ties_pass else size // 2 + 1, prices)
        yield proposal
        if proposal.keeps is None:
            prices[0] = prices.get(0, 0) | 1 << size - 1
        else:
            prices = _prices_against(proposal, proposal.keeps, doubt)


def _cheapest(crew: int, coins: int, needs: int, prices: dict[int, Crew]) -> _Proposal:
    bought, margin, marginal, picks, votes = {}, 0, 0, 0, needs - 1
    for price, pirates in sorted(prices.items()):
        count = min(votes, pirates.bit_count())
        if price and count < pirates.bit_count():
            margin, marginal, picks = price, pirates if count else 0, count
            coins -= price * count
            break
        bought[price] = pirates
        coins, votes = coins - price * count, votes - count
    if coins < 0:
        return _Proposal(crew, needs, None, {})
    return _Proposal(crew, needs, coins, bought, margin, marginal, picks)


def _prices_against(proposal: _Proposal, keeps: int, doubt: str) -> dict[int, Crew]:
    """The price of each vote, when this plan is what follows a rejection."""
    proposer = 1 << proposal.crew - 1
    average = proposal.margin * proposal.picks // max(1, proposal.marginal.bit_count())
    hoped = {"best": proposal.margin, "average": average, "worst": 0}[doubt]
    unpaid = proposer - 1 - sum(proposal.bought.values()) - proposal.marginal
    prices: dict[int, Crew] = defaultdict(int)
    for expected, pirates in (*proposal.bought.items(), (hoped, proposal.marginal), (0, unpaid), (keeps, proposer)):
        if pirates:
            prices[expected + 1] |= pirates
    return prices
