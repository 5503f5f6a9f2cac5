"""The pirates' vote, against published plans, every split, and the general engine."""

import math
from fractions import Fraction
from itertools import product

import pytest
from command_line import zermelo

from zermelo import SettingError, TooLarge, game, solve
from zermelo.pirates import divide


def test_five_pirates():
    division = divide()
    assert (division.drowned, division.keeps, list(division.plans())) == (0, 98, [(98, 0, 1, 0, 1)])
    assert list(divide(ties_pass=False).plans()) == [(97, 0, 1, 2, 0), (97, 0, 1, 0, 2)]


@pytest.mark.parametrize(("doubt", "keeps"), [("best", 94), ("average", 95), ("worst", 97)])
def test_six_pirates_in_doubt(doubt, keeps):
    assert divide(6, ties_pass=False, doubt=doubt).keeps == keeps


@pytest.mark.parametrize("doubt", ["best", "average", "worst"])
def test_five_hundred_pirates(doubt):
    division = divide(500, doubt=doubt)
    table = division.table()
    lives = [crew for crew, keeps in zip(table["crew"], table["keeps"], strict=True) if keeps is not None]
    assert lives == [*range(1, 203), 204, 208, 216, 232, 264, 328, 456]
    assert division.drowned == 44
    plan = next(division.plans())
    assert (len(plan), sum(plan), plan[0]) == (456, 100, 0)


def test_five_thousand_pirates_follow_the_powers_of_two():
    assert divide(5000).drowned == 5000 - (200 + 4096)


def test_coins_past_any_machine_integer():
    assert divide(5, 10**30).keeps == 10**30 - 2


def splits(coins, crew):
    return [each for each in product(range(coins + 1), repeat=crew) if sum(each) == coins]


def by_every_split(crew, coins, ties_pass, doubt):
    """The plans that pass in the end, found by putting every split to the vote."""
    valuation = {"best": max, "worst": min, "average": lambda shares: Fraction(sum(shares), len(shares))}[doubt]
    plans = [()]
    for size in range(1, crew + 1):
        hopes = [-math.inf] * (size - len(plans[0])) + [valuation(shares) for shares in zip(*plans, strict=True)]
        votes = {split: sum(map(Fraction.__gt__, map(Fraction, split), hopes)) for split in splits(coins, size)}
        passing = [split for split, ayes in votes.items() if 2 * ayes + ties_pass > size]
        most = max((split[0] for split in passing), default=None)
        plans = [split for split in passing if split[0] == most] or plans
    return plans


@pytest.mark.parametrize("doubt", ["best", "average", "worst"])
@pytest.mark.parametrize("ties_pass", [True, False])
def test_against_every_split(ties_pass, doubt):
    for crew, coins in [*product(range(1, 7), range(6)), (7, 3), (9, 2), (12, 1), (17, 0)]:
        division, plans = (
            divide(crew, coins, ties_pass=ties_pass, doubt=doubt),
            by_every_split(crew, coins, ties_pass, doubt),
        )
        assert sorted(division.plans()) == plans
        assert (division.plan_count, division.keeps) == (len(plans), plans[0][0])
        assert division.drowned == crew - len(plans[0])


@game(players=lambda crew: crew)
def pirates(t, drowned=0, plan=None, voter=0, ayes=0, *, crew, coins, ties_pass):
    """A life is worth more than all the coins, and a coin more than all the drownings."""
    if plan is None:
        return t.again(drowned, t.choose(splits(coins, crew - drowned), by=drowned), drowned, 0)
    if voter < crew:
        return t.again(drowned, plan, voter + 1, ayes + t.choose((False, True), by=voter))
    if 2 * ayes + ties_pass <= len(plan):
        return t.again(drowned + 1, None, 0, 0) if len(plan) > 1 else t.end(*[0] * crew)
    return t.end(*[0] * drowned, *[1000 + 10 * share + drowned for share in plan])


@pytest.mark.parametrize("ties_pass", [True, False])
@pytest.mark.parametrize(("crew", "coins"), [(2, 3), (3, 4), (4, 4), (5, 4), (5, 1), (4, 0), (6, 1)])
def test_a_small_crew_as_an_ordinary_game(crew, coins, ties_pass):
    payoffs = solve(pirates(crew=crew, coins=coins, ties_pass=ties_pass)).payoffs
    outcome = tuple((payoff - 1000) // 10 for payoff in payoffs if payoff)
    assert outcome in set(divide(crew, coins, ties_pass=ties_pass).plans())


def test_the_table_gives_each_share_and_vote():
    table = divide(ties_pass=False).table()
    assert table["keeps"] == [100, None, 100, 98, 97]
    assert table["needs"] == [1, 2, 2, 3, 3]
    assert table["shares"][-1] == (97, 0, 1, (0, 2), (0, 2))
    assert table["votes"][-1] == ("yes", "no", "yes", "if paid", "if paid")


def test_a_division_shows_itself():
    assert repr(divide()) == "<Division: crew 5, drowned 0, keeps 98 of 100, 1 plan>"
    assert "98 yes" in divide()._repr_html_()
    assert "The first 44 drown" in divide(500)._repr_html_()


@pytest.mark.parametrize("wrong", [{"crew": 0}, {"crew": 2.5}, {"coins": -1}, {"doubt": "bset"}, {"ties_pass": "no"}])
def test_wrong_settings(wrong):
    with pytest.raises(SettingError, match=next(iter(wrong))):
        divide(**wrong)


def test_a_crew_past_the_limit():
    with pytest.raises(TooLarge, match="100,000"):
        divide(10**9)


def test_the_command():
    answer = zermelo("pirates --ties-fail --json").json
    assert answer["plans"] == [[97, 0, 1, 2, 0], [97, 0, 1, 0, 2]]
    assert answer["keeps"] == {"exact": "97", "float": 97}
    large = zermelo("pirates --crew 500 --json").json
    assert (large["drowned"]["exact"], large["plans"]) == ("44", None)
    assert "There are 101 plans." in zermelo("pirates --crew 202").out
    assert zermelo("pirates --crew many").status == zermelo("pirates --doubt none").status == 2
