"""Unusual routes by which rules show a card to a chooser, or read the order of a deck."""

import random
from collections import defaultdict
from fractions import Fraction as F
from types import SimpleNamespace

import pytest
from every_draw import chances

from zermelo import Unsupported, from_simulation, game, solve

CARDS = (1, 2, 3)


def in_a_namespace(t):
    table = SimpleNamespace(hole=t.shuffle(CARDS).pop())
    return t.end(int(t.choose(CARDS) == table.hole))


def by_setdefault(t):
    hands = {}
    hands.setdefault("dealer", []).append(t.shuffle(CARDS).pop())
    return t.end(int(t.choose(CARDS) == hands["dealer"][0]))


def through_an_iterator(t):
    dealt = dict(zip("ab", t.shuffle(CARDS), strict=False))
    return t.end(int(t.choose(CARDS) == dealt["a"]))


def as_a_default(t):
    deck = t.shuffle(CARDS)

    def is_right(guess, card=deck[0]):
        return guess == card

    guess = t.choose(CARDS)
    return t.end(int(is_right(guess)))


def in_an_update(t):
    card = t.shuffle(CARDS).pop()
    card -= t.choose(CARDS)
    return t.end(int(card == 0))


def left_of_the_choice(t):
    card = t.shuffle(CARDS).pop()
    return t.win() if card == t.choose(CARDS) else t.lose()


@pytest.mark.parametrize(
    "rules", [in_a_namespace, by_setdefault, through_an_iterator, as_a_default, in_an_update, left_of_the_choice]
)
def test_a_card_is_not_shown_by_accident(rules):
    with pytest.raises(Unsupported, match="face-down card"):
        solve(game(rules))


def test_hands_in_a_defaultdict_stay_face_down():
    def guesses(t):
        deck, hands = t.shuffle(CARDS), defaultdict(list)
        for seat in range(2):
            hands[seat].append(deck.pop())
        return t.end(int(t.choose(CARDS) == hands[0][0]))

    assert solve(game(guesses)).value == F(1, 3)


def equal_numbers_tie():
    deck = [1, True, 0]
    random.shuffle(deck)
    return len(str(max(deck)))


def sets_are_partly_ranked():
    deck = [frozenset({1}), frozenset({2}), frozenset({1, 3})]
    random.shuffle(deck)
    return sum(max(deck))


class Token:
    def __init__(self, worth):
        self.worth = worth


class Doubler(Token):
    def __radd__(self, total):
        return 2 * total + self.worth


def a_sum_reads_the_order():
    deck = [Doubler(1), Doubler(2), Doubler(3)]
    random.shuffle(deck)
    return sum(deck)


def a_card_is_made_again():
    deck = [first := Token(1), Token(1), Token(2)]
    random.shuffle(deck)
    first.__init__(5)
    return deck[0].worth


@pytest.mark.parametrize(
    "play", [equal_numbers_tie, sets_are_partly_ranked, a_sum_reads_the_order, a_card_is_made_again]
)
def test_near_misses(play):
    assert solve(from_simulation(play)).distribution("payoff") == chances(play)


def test_a_large_urn_is_kept_as_counts():
    def polya():
        urn = ["red", "blue"]
        for _ in range(24):
            urn.append(random.choice(urn))
        return urn.count("red")

    assert solve(from_simulation(polya)).distribution("payoff") == dict.fromkeys(range(1, 26), F(1, 25))
