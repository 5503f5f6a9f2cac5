"""Unusual routes by which rules show a card to a chooser, or read the order of a deck."""

import random
from collections import defaultdict, deque
from dataclasses import dataclass, field
from fractions import Fraction as F
from types import SimpleNamespace

import pytest
from every_draw import chances
from insides import tuned

from zermelo import TooLarge, Unsupported, from_simulation, game, solve
from zermelo.support.tuning import Tuning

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


def what_is_made_of_cards_ties():
    deck = [0, 1, 2]
    random.shuffle(deck)
    return len(str(max(card == 2 or card for card in deck)))


def attributes_tie():
    deck, hand, total = [Token(1), Token(True), Token(0)], [], 0
    random.shuffle(deck)
    for _ in range(3):
        hand.append(deck.pop())
        total += len(str(max(card.worth for card in hand)))
    return total


def the_values_of_a_dict_tie():
    seen = {}
    for card in random.sample("abcd", 4):
        seen[card] = card == "a" or 1
    return len(str(max(list(seen.values()))))


@pytest.mark.parametrize(
    "play",
    [
        *(equal_numbers_tie, sets_are_partly_ranked, a_sum_reads_the_order, a_card_is_made_again),
        *(what_is_made_of_cards_ties, attributes_tie, the_values_of_a_dict_tie),
    ],
)
def test_near_misses(play):
    assert tuned(from_simulation(play), Tuning(merge_after_ways=0)).distribution("payoff") == chances(play)


@dataclass
class Shoe:
    rng: random.Random = field(default_factory=random.Random)
    cards: deque = field(default_factory=deque)

    def shuffle(self):
        self.cards.extend([rank for rank in range(4) for _ in range(4)])
        self.rng.shuffle(self.cards)


@dataclass(frozen=True)
class Face:
    rank: int
    suit: str


class Pile:
    def __init__(self, cards):
        self.cards = list(cards)

    def deal(self, count=1):
        return self.cards.pop() if count == 1 else [self.cards.pop() for _ in range(count)]

    def __iter__(self):
        return self

    def __next__(self):
        return self.cards.pop()


class Pack(Pile):
    def __init__(self, ranks):
        super().__init__([Face(rank, suit) for rank in range(ranks) for suit in "SH"])
        random.shuffle(self.cards)


def test_a_deck_that_inherits_and_deals_a_card_or_a_hand():
    def pairs_the_top_card():
        pack = Pack(13)
        top = pack.deal().rank
        return any(each.rank == top for each in pack.deal(2))

    def as_an_iterator():
        return next(Pack(2)).rank

    assert solve(from_simulation(pairs_the_top_card), max_positions=300).win == F(2, 25)
    assert solve(from_simulation(as_an_iterator)).value == F(1, 2)


def test_a_hand_that_is_counted_in_a_dict_merges():
    def two_pairs():
        shoe, counts = Shoe(), {}
        shoe.shuffle()
        for _ in range(6):
            rank = shoe.cards.popleft() + 0
            counts[rank] = counts.get(rank, 0) + 1
        return list(counts.values()).count(3) == 2

    assert solve(from_simulation(two_pairs), max_positions=150).win == F(6 * 4 * 4, 8008)


def test_a_refusal_says_why_the_whole_order_is_drawn():
    class Deck(list):
        pass

    def top_card():
        random.shuffle(deck := Deck(range(52)))
        return deck[0]

    with pytest.raises(TooLarge, match="an object of a class"):
        solve(from_simulation(top_card))


def test_a_large_urn_is_kept_as_counts():
    def polya():
        urn = ["red", "blue"]
        for _ in range(24):
            urn.append(random.choice(urn))
        return urn.count("red")

    assert solve(from_simulation(polya)).distribution("payoff") == dict.fromkeys(range(1, 26), F(1, 25))
