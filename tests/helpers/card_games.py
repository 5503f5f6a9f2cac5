"""Problems on a full deck, as people write them. `WANT` has answers that are published or are simple counts."""

import random
from collections import Counter, deque, namedtuple
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from itertools import product
from math import comb
from typing import NamedTuple

import numpy as np

RANKS, SUITS = "23456789TJQKA", "SHDC"
TEXTS = [rank + suit for rank in RANKS for suit in SUITS]
POINTS = {"A": 4, "K": 3, "Q": 2, "J": 1}
Tuple = namedtuple("Tuple", "rank suit")


class Named(NamedTuple):
    rank: str
    suit: str

    @property
    def is_red(self):
        return self.suit in "HD"


class Suit(Enum):
    SPADES, HEARTS, DIAMONDS, CLUBS = range(4)


@dataclass(frozen=True)
class Frozen:
    rank: str
    suit: Suit

    def value(self):
        if self.rank == "A":
            return 11
        return 10 if self.rank in "TJQK" else int(self.rank)


@dataclass
class Loose:
    rank: str
    suit: str


class Plain:
    def __init__(self, rank, suit):
        self.rank, self.suit = rank, suit

    def __repr__(self):
        return f"{self.rank} of {self.suit}"

    def __lt__(self, other):
        return RANKS.index(self.rank) < RANKS.index(other.rank)


class Deck:
    def __init__(self, card=Tuple, suits=SUITS):
        self.cards = [card(rank, suit) for suit in suits for rank in RANKS]
        self.shuffle()

    def shuffle(self):
        random.shuffle(self.cards)

    def draw(self):
        return self.cards.pop()

    def deal(self, n):
        hand, self.cards = self.cards[:n], self.cards[n:]
        return hand

    def __len__(self):
        return len(self.cards)

    def __iter__(self):
        return iter(self.cards)

    def __str__(self):
        return ", ".join(str(card) for card in self.cards)


@dataclass
class Shoe:
    cards: list = field(default_factory=list)

    def __post_init__(self):
        self.cards = [Frozen(rank, suit) for rank in RANKS for suit in Suit]
        random.shuffle(self.cards)

    def draw(self):
        return self.cards.pop(0)


def texts():
    deck = TEXTS[:]
    random.shuffle(deck)
    return deck


def first_ace_of(card=Tuple):
    deck, turned = Deck(card), 1
    while deck.draw().rank != "A":
        turned += 1
    return turned


def first_ace_of_tuples():
    deck, turned = Deck(), 1
    while deck and deck.draw().rank != "A":
        turned += 1
    return turned


def first_ace_of_dataclasses():
    return first_ace_of(Loose)


def first_ace_of_objects():
    return first_ace_of(Plain)


def first_ace_in_a_shoe():
    shoe, turned = Shoe(), 1
    while shoe.draw().value() != 11:
        turned += 1
    return turned


def first_ace_by_enumerate():
    for place, card in enumerate(texts(), start=1):
        if card.startswith("A"):
            return place


def first_ace_by_index():
    deck = [1] * 4 + [0] * 48
    random.shuffle(deck)
    return deck.index(1) + 1


def first_ace_by_next():
    return next(place for place, (rank, _) in enumerate(texts(), 1) if rank == "A")


def first_ace_by_counter():
    deck, at = random.sample(range(52), 52), 0
    while deck[at] % 13 != 0:
        at += 1
    return at + 1


def first_ace_from_a_deque(rng):
    deck = deque(product(RANKS, SUITS))
    rng.shuffle(deck)
    turned = 0
    while True:
        rank, _suit = deck.popleft()
        turned += 1
        if rank == "A":
            return turned


def flush():
    deck = list(range(52))
    random.shuffle(deck)
    return len({card // 13 for card in deck[:5]}) == 1


def flush_of_a_sample():
    hand = random.sample(TEXTS, k=5)
    return all(card[1] == hand[0][1] for card in hand)


def flush_by_numpy():
    deck = list(range(52))
    np.random.default_rng().shuffle(deck)
    hand = [deck.pop() for _ in range(5)]
    return max(Counter(card // 13 for card in hand).values()) == 5


def pair():
    ranks = [card.rank for card in Deck(Loose).deal(2)]
    return len(set(ranks)) == 1


def blackjack_dealt():
    shoe = Shoe()
    hand = [shoe.draw(), shoe.draw()]
    return sum(map(Frozen.value, hand)) == 21


def three_cards_to_reach_11():
    deck = [rank + suit for rank in "56789T" for suit in SUITS]
    random.shuffle(deck)
    values, hand = {"5": 5, "6": 6, "7": 7, "8": 8, "9": 9, "T": 10}, []
    while sum(values[card[0]] for card in hand) < 11:
        hand.append(deck.pop())
    return len(hand) == 3


def reds_in_a_hand():
    return sum(card.is_red for card in Deck(Named).deal(6))


def bridge_points():
    deck, hands = texts(), [[] for _ in range(4)]
    for turn in range(52):
        hands[turn % 4].append(deck.pop())
    return sum(POINTS.get(card[0], 0) for card in hands[0][:4])


def an_ace_each():
    deck = texts()
    hands = [deck[at::4] for at in range(4)]
    return all(sum(card[0] == "A" for card in hand) == 1 for hand in hands)


def neighbours():
    deck = ["R", "B"] * 8
    random.shuffle(deck)
    return sum(1 for one, other in zip(deck, deck[1:]) if one != other)  # noqa: B905, RUF007


def neighbours_by_index():
    deck, changes = ["R", "B"] * 10, 0
    random.shuffle(deck)
    for at in range(1, len(deck)):
        changes += deck[at] != deck[at - 1]
    return changes


def no_own_hat(guests=8):
    hats = list(range(guests))
    random.shuffle(hats)
    return all(hats[guest] != guest for guest in range(guests))


def queen_of_spades():
    return "QS" in texts()[:13]


def stop_when_ahead():
    deck, won = ["R", "B"] * 6, 0
    random.shuffle(deck)
    while deck and deck.count("R") >= deck.count("B"):
        won += 1 if deck.pop() == "R" else -1
    return won


def suit_on_a_rare_line():
    deck = texts()
    first, second = deck.pop(), deck.pop()
    if first[0] == "A" and second[0] == "A":
        return 100 if first[1] == "S" else 1
    return 0


def shuffled_twice():
    deck = texts()
    top = deck[0]
    random.shuffle(deck)
    return top[0] == "A" and deck[0][0] == "A"


FLUSH = Fraction(4 * comb(13, 5), comb(52, 5))
WANT = {
    **{name: Fraction(53, 5) for name in list(globals()) if name.startswith("first_ace")},
    **{name: FLUSH for name in list(globals()) if name.startswith("flush")},
    "pair": Fraction(1, 17),
    "blackjack_dealt": Fraction(32, 663),
    "three_cards_to_reach_11": Fraction(4 * 3, 24 * 23),
    "reds_in_a_hand": 3,
    "bridge_points": Fraction(40, 13),
    "an_ace_each": Fraction(13**4, comb(52, 4)),
    "neighbours": 8,
    "neighbours_by_index": 10,
    "no_own_hat": Fraction(14833, 40320),
    "queen_of_spades": Fraction(1, 4),
    "stop_when_ahead": Fraction(6, 7),
    "suit_on_a_rare_line": Fraction(103, 4 * 221),
    "shuffled_twice": Fraction(1, 169),
}


# Rules with an `assert` are kept out of the test files, whose asserts pytest rewrites.


def asserts_a_type(t):
    card = t.shuffle((1, 2, 3)).pop()
    assert isinstance(card, (int, str)) and card != None and type(card) is int  # noqa: E711
    return t.win() if t.choose((1, 2, 3)) == card else t.lose()


def asserts_a_value(t):
    card = t.shuffle((1, 2, 3)).pop()
    assert 1 <= card <= 3
    return t.win() if t.choose((1, 2, 3)) == card else t.lose()
