"""Simulations that shuffle a whole deck."""

import random
from collections import Counter
from dataclasses import dataclass

from zermelo import from_simulation, solve


@dataclass(frozen=True)
class Card:
    rank: str
    suit: str


class Deck:
    def __init__(self):
        self.cards = [Card(rank, suit) for suit in "SHDC" for rank in "23456789TJQKA"]
        random.shuffle(self.cards)

    def draw(self):
        return self.cards.pop()


def cards_to_an_ace():
    deck, turned = Deck(), 1
    while deck.draw().rank != "A":
        turned += 1
    return turned


def is_one_pair():
    deck = Deck()
    hand = [deck.draw() for _ in range(5)]
    return sorted(Counter(card.rank for card in hand).values()) == [1, 1, 1, 2]


def hats_returned(guests=12):
    hats = list(range(guests))
    random.shuffle(hats)
    return sum(1 for guest, hat in enumerate(hats) if guest == hat)


def first_ace() -> object:
    return solve(from_simulation(cards_to_an_ace)).value


def one_pair() -> object:
    return solve(from_simulation(is_one_pair)).value


def own_hats() -> object:
    return solve(from_simulation(hats_returned)).value
