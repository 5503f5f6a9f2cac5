"""A hand that is only judged is tried in every way at once, and no answer changes."""

import random
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction as F

import pytest
from every_draw import chances

from zermelo import RulesError, from_simulation, solve
from zermelo.simulations.decks import verdicts
from zermelo.support.tuning import Tuning
from zermelo.verify.claims import Refuted

SMALL = [(rank, suit) for rank in (1, 2, 3) for suit in "SH"]


@dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: str = field(compare=False)


def two_pair():
    deck = [(rank, suit) for rank in range(13) for suit in "SHDC"]
    ranks = [rank for rank, _ in random.sample(deck, 5)]
    return sum(ranks[:at].count(ranks[at]) for at in range(5)) == 2


def test_two_pair_on_a_full_deck():
    assert solve(from_simulation(two_pair)).win == F(123_552, 2_598_960)


def first_of_the_commonest():
    return Counter(rank for rank, _ in random.sample(SMALL, 4)).most_common(1)[0][0]


def counts_of_the_commonest():
    top = Counter(rank for rank, _ in random.sample(SMALL, 4)).most_common(2)
    return 3 * top[0][1] + top[1][1]


def sorted_first():
    hand = random.sample(SMALL, 4)
    hand.sort()
    return hand[1][0] + (hand[0][1] == "S")


def sorted_with_ties():
    hand = sorted(random.sample([Card(*each) for each in SMALL], 4))
    return 2 * (hand[0].suit == "S") + (hand[1].suit == "S")


def sorted_too_late():
    hand = random.sample(SMALL, 4)
    first = hand[0]
    hand.sort()
    return hand.index(first)


def changes_an_earlier_list():
    counts, bonus = [0] * 4, random.randint(0, 1)
    hand = random.sample(SMALL, 4)
    for rank, _ in hand:
        counts[rank] += 1
    return counts[1 + bonus]


def _best(deck):
    return max(rank for rank, _ in random.sample(deck, 2))


def in_a_helper():
    return _best(SMALL) - 2 * _best(SMALL)


def _note(noted):
    hand = random.sample(SMALL, 2)
    noted[0] = hand[0][0] * hand[1][0]


def helper_fills_a_dict():
    noted = dict.fromkeys([0])
    _note(noted)
    return noted[0]


def draws_again():
    hand = random.sample(SMALL, 2)
    return hand[0][0] + (random.randint(1, 2) if hand[1][0] == 3 else 0)


def _is_high(deck):
    hand = [deck.pop(), deck.pop()]
    return hand[0][0] + hand[1][0] > 3


def deck_is_used_later():
    deck = SMALL[:]
    random.shuffle(deck)
    return 10 * _is_high(deck) + deck.pop()[0]


def two_names_for_a_list():
    seen = same = []
    hand = random.sample(SMALL, 2)
    seen.append(hand[0][0])
    return sum(same)


def set_on_some_ways():
    if random.randint(0, 1):  # noqa: SIM108
        extra = random.randint(1, 3)
    else:
        extra = 2
    hand = random.sample(SMALL, 2)
    return hand[0][0] == extra


def adds_floats():
    total = 0
    for rank, _ in random.sample(SMALL, 4):
        total += rank / 10
    return total == 0.7


class Player:
    def __init__(self):
        self.chips = 10


ANN, BOB = Player(), Player()


def _winner(one, other):
    hand = random.sample(SMALL, 2)
    return one if hand[0][0] > hand[1][0] else other


def _ann_or_bob():
    hand = random.sample(SMALL, 2)
    return ANN if hand[0][0] > hand[1][0] else BOB


def returns_one_of_two_players():
    return int(_ann_or_bob() == ANN)


def returns_one_of_two_equal_dicts():
    mine, yours = dict.fromkeys("x", 0), dict.fromkeys("x", 0)
    _winner(mine, yours)["x"] += 1
    return mine["x"]


def _leave_a_function(noted):
    noted[0] = lambda: total
    hand = random.sample(SMALL, 2)
    total = hand[0][0] + hand[1][0]


def reads_a_variable_of_the_judge():
    noted = dict.fromkeys([0])
    _leave_a_function(noted)
    return noted[0]()


@pytest.fixture
def tried(monkeypatch):
    """Makes the smallest hand a showdown, and holds what came of each."""
    monkeypatch.setattr(verdicts, "DEFAULT_TUNING", Tuning(fewest_judged_hands=0))
    monkeypatch.setattr(verdicts, "_remembered", {})
    return verdicts._remembered


JUDGED = (
    first_of_the_commonest,
    counts_of_the_commonest,
    sorted_first,
    sorted_with_ties,
    sorted_too_late,
    changes_an_earlier_list,
    in_a_helper,
    helper_fills_a_dict,
    returns_one_of_two_equal_dicts,
)
NOT_JUDGED = (
    draws_again,
    deck_is_used_later,
    two_names_for_a_list,
    set_on_some_ways,
    returns_one_of_two_players,
    reads_a_variable_of_the_judge,
)


@pytest.mark.parametrize("play", [*JUDGED, *NOT_JUDGED])
def test_against_every_draw(play, tried):
    solution, want = solve(from_simulation(play)), chances(play)
    assert (solution.win if play is set_on_some_ways else solution.value) == sum(x * p for x, p in want.items())
    assert any(tried.values()) == (play in JUDGED)


def rarely_two():
    deck = [1, 2, 3, 4, 5, 6]
    random.shuffle(deck)
    hand = deck[:2]
    return 2 if (hand[0], hand[1]) == (6, 5) else hand[0] % 2


def test_the_checker_accepts_a_true_grouping(tried):
    assert "on 4,000 games each way" in repr(solve(from_simulation(rarely_two)).verify())
    assert any(tried.values())


@pytest.mark.parametrize(
    ("name", "damaged"),
    [
        ("_result_key", lambda result, _: result % 2),
        ("_Deal", lambda *given, real=verdicts._Deal: real(*given[:2], True)),
    ],
    ids=["two results are taken for one", "the order is ignored"],
)
def test_the_checker_refutes_a_false_grouping(name, damaged, tried, monkeypatch):
    monkeypatch.setattr(verdicts, name, damaged)
    solution = solve(from_simulation(rarely_two))
    assert solution.value != F(17, 30)
    with pytest.raises(Refuted, match="as it was written"):
        solution.verify()


def test_floats_are_judged_as_they_were_meant(tried):
    assert solve(from_simulation(adds_floats)).win == F(4, 15)  # only two ones, a two and a three: 4 of 15 hands


def test_an_error_for_one_hand_is_reported(tried):
    def play():
        hand = random.sample(SMALL, 2)
        return 6 // (hand[0][0] + hand[1][0] - 6)

    with pytest.raises(RulesError, match="ZeroDivisionError"):
        solve(from_simulation(play))
