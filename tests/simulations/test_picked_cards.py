"""A card from a random place in a list is dealt as from a shuffled deck, but only if nothing reads the list's order."""

import random
from fractions import Fraction as F

import pytest
from every_draw import chances

from zermelo import Unsupported, from_simulation, solve

FULL = [rank + suit for rank in "23456789TJQKA" for suit in "SHDC"]
FEW = [(rank, suit) for rank in (1, 2) for suit in "SH"]


def by_choice(deck):
    card = random.choice(deck)
    deck.remove(card)
    return card


def by_place(deck):
    return deck.pop(random.randrange(len(deck)))


def by_a_named_place(deck):
    at = random.randint(0, len(deck) - 1)
    return deck.pop(at)


@pytest.mark.parametrize("pick", [by_choice, by_place, by_a_named_place])
def test_the_first_ace(pick):
    def first_ace():
        deck, turned = FULL[:], 1
        while pick(deck)[0] != "A":
            turned += 1
        return turned

    assert solve(from_simulation(first_ace), max_positions=100).value == F(53, 5)


def reads_a_place():
    deck = FEW[:]
    return by_place(deck)[0] + 3 * deck[0][0]


def unpacks_the_rest():
    deck = FEW[:]
    card, (first, _, _) = by_choice(deck), deck
    return card[0] + 3 * first[0]


def puts_a_card_back():
    deck = FEW[:]
    deck.append(card := by_place(deck))
    return int(by_place(deck)[0] == card[0])


def picks_from_a_hand():
    deck = FEW[:]
    one, other = by_place(deck), by_place(deck)
    hand = [one, other]
    return int(hand.pop(random.randrange(len(hand)))[0] == other[0])


def adds_a_new_card():
    deck = FEW[:]
    card = by_choice(deck)
    deck.append((5, "S"))
    return card[0] * by_choice(deck)[0]


@pytest.mark.parametrize(
    "play", [reads_a_place, unpacks_the_rest, puts_a_card_back, picks_from_a_hand, adds_a_new_card]
)
def test_near_misses(play):
    assert solve(from_simulation(play)).distribution("payoff") == chances(play)


def test_equal_cards_that_differ_are_refused():
    def removes_the_first_that_is_equal():
        deck = [(1, "S"), (True, "S")]
        return isinstance(by_choice(deck)[0], bool) != isinstance(by_choice(deck)[0], bool)

    with pytest.raises(Unsupported, match="equal and yet differ"):
        solve(from_simulation(removes_the_first_that_is_equal))
