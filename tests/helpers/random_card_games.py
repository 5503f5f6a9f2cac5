"""Random programs on a deck of five cards. Most read only a part of a card, and a few lines read more."""

import importlib.util
from random import Random

# How a card is written: the deck, a card's rank from 0 to 2, whether it is red, and one card of the deck.
CARDS = (
    ("[(r, s) for r, s in PAIRS]", "{}[0]", "{}[1] == 'H'", "(1, 'H')"),
    ("['JQK'[r] + s for r, s in PAIRS]", "RANK[{}[0]]", "{}.endswith('H')", "'QH'"),
    ("[r + 3 * (s == 'H') for r, s in PAIRS]", "({} % 3)", "{} // 3 == 1", "4"),
    ("[Named(r, s) for r, s in PAIRS]", "{}.rank", "{}.suit in 'HD'", "Named(1, 'H')"),
    ("[Data(r, s) for r, s in PAIRS]", "{}.value()", "{}.is_red", "Data(1, 'H')"),
    ("[Ranked(r, s) for r, s in PAIRS]", "{}.rank", "{}.suit == 'H'", "Ranked(1, 'H')"),
    ("[{'r': r, 's': s} for r, s in PAIRS]", "{}['r']", "{}['s'] == 'H'", "{'r': 1, 's': 'H'}"),
    ("[Named(Rank(r), s) for r, s in PAIRS]", "{}.rank", "{}.suit in reds", "Named(1, 'H')"),
    ("list(ALL)", "rank_of({})", "{}[1] != 'S'", "ALL[3]"),
)
TAKEN = ("deck.pop()", "deck.pop(0)", "deck[0]", "deck[-1]", "deck[1]", "top", "hand[0]", "draw(deck)", "player.last()")
LISTS = ("deck", "hand", "deck[:2]", "deck[1:]", "deck[::2]", "hand + deck", "player.cards", "deck[::-1]")
MOVES = (
    "hand.append({card})",
    "top = {card}",
    "player.take({card})",
    "deck.insert(0, {card})",
    "deck.reverse()",
    "hand, deck = deck[:2], deck[2:]",
    "hand = {cards}",
    "deck[0], deck[-1] = deck[-1], deck[0]",
    "del deck[0]",
    "top, *hand = {cards}",
    "hand += deck[:1]",
    "deck.extend(hand[:1])",
    "random.shuffle(hand)",
    "player.cards = hand",
    "hand = [c for c in {cards} if {red:c}] or hand",
    "hand = sorted({cards}, key=lambda c: {rank:c})",
    "seats = {{'n': {card}, 's': {card}}}\ntop = seats['s']",
    "hand.sort(key=points, reverse=True)",
    "top = random.choice(hand)",
    "hand = list(reversed(hand))",
    "hand = random.sample({cards}, 1)",
    "top = max({cards}, key=lambda c: {rank:c})",
    "top = {card} if x % 2 else top",
    "rows = [hand, deck[:1]]\nrows[x % 2].append(top)",
    "hand = [*hand, {card}][1:]",
    "top = next(iter({cards}))",
)
READS = (
    "x += {rank:card}",
    "x += {red:card}",
    "if {rank:card} == 2:\n    return x",
    "x += {rank:card} > {rank:card}",
    "x += sum({rank:c} for c in {cards})",
    "x += len({{{rank:c} for c in {cards}}})",
    "x += len({cards})",
    "x += any({red:c} for c in {cards})",
    "x += [{rank:c} for c in {cards}].count(1)",
    "for i, c in enumerate({cards}):\n    x += i * {rank:c}",
    "while deck and {rank:deck.pop()} != 1:\n    x += 1",
    "for c in {cards}:\n    if {red:c}:\n        break\n    x += 1",
    "x += max(Counter({rank:c} for c in {cards}).values())",
    "for i in range(len(deck)):\n    x += {rank:deck[i]} == i",
    "for c in deck:\n    if {red:c}:\n        deck.pop()",
    "for i in range(1, len(deck)):\n    x += {rank:deck[i]} > {rank:deck[i - 1]}",
    "for i in range(2):\n    x += (i + 1) * sum({rank:c} for c in deck[i::2])",
    "for i in range(2, 0, -1):\n    x = 2 * x + {rank:deck[2 * i - 2]} + {rank:deck[-i]}",
    "x += sum({rank:deck[i // 2]} * i for i in range(len(deck)))",
    "x += any({rank:deck[i]} == {rank:deck[len(deck) - 1 - i]} for i in range(len(deck) // 2))",
    "k = x % 2\nfor i in range(3):\n    x += {rank:deck[i * k]}\n    k = 1 - k",
    "i = 0\nwhile i < len(deck) and {rank:deck[i]} != {rank:deck[i - 1]}:\n    i += 1\nx += i",
    "x += isinstance({card}, tuple) + ({card} is None)",
    "x += sum(map(points, {cards}))",
    "x += sum({rank:a} < {rank:b} for a, b in zip(deck, deck[1:]))",
    "x += sorted({rank:c} for c in {cards})[-1]",
    "if {rank:top} == 2 and x == 3:\n    x += 7 * ({red:top})",
    "x += [{red:c} for c in {cards}][0]",
    "try:\n    x += 2 // {rank:card}\nexcept ZeroDivisionError:\n    x += 5",
    "x += list(Counter({rank:c} for c in {cards}))[0]",
    "match {rank:card}:\n    case 0:\n        x += 4\n    case other:\n        x += other",
    "x += random.randint(0, 1)",
)
WHOLE = (
    "x += {card} == {one}",
    "x += {one} in {cards}",
    "x += {card} == {card}",
    "x += {card} < {card}",
    "hand.sort()",
    "x += ({cards}).count(top)",
    "if {one} in deck:\n    x += deck.index({one})",
    "x += len(set({cards}))",
    "if top in hand:\n    hand.remove(top)",
    "x += 'H' in repr({card})",
    "top = min({cards})",
    "x += hand == deck[:1]",
)
# What is done to a hand of three cards that nothing else holds. Only some of these ignore its order.
HAND = (
    "x += sum({rank:c} for c in own)",
    "for c in own:\n    r = {rank:c}\n    if r:\n        x += r\n    else:\n        x -= 1",
    "for c in own:\n    if x < 3:\n        x += {rank:c}",
    "for c in own:\n    r = {rank:c}\nx += r",
    "r = 0\nfor c in own:\n    x += r\n    r = {rank:c}",
    "for c in own:\n    x += 1\nx += {rank:c}",
    "x += [{rank:c} for c in own][0]",
    "x += {rank:max(own, key=points)} + {red:max(own, key=points)}",
    "a = b = 0\nfor c in own:\n    a += {rank:c}\n    b += 1\nx += a * b",
    "other = own\nx += {rank:other[0]}",
    "reds.append('S')\nx += any({red:c} for c in own)",
)
PROGRAM = """
import random
from collections import Counter, namedtuple
from dataclasses import dataclass
from enum import IntEnum

PAIRS = [(0, "S"), (1, "S"), (2, "S"), (1, "H"), (2, "H")]
ALL, RANK = tuple(PAIRS), {{"J": 0, "Q": 1, "K": 2}}
Named = namedtuple("Named", "rank suit")
Rank = IntEnum("Rank", "J Q K", start=0)


@dataclass(frozen=True, order=True)
class Data:
    rank: int
    suit: str

    def value(self):
        return self.rank

    @property
    def is_red(self):
        return self.suit == "H"


class Ranked:
    def __init__(self, rank, suit):
        self.rank, self.suit = rank, suit

    def __eq__(self, other):
        return self.rank == other.rank

    def __lt__(self, other):
        return (self.suit, self.rank) < (other.suit, other.rank)

    def __hash__(self):
        return self.rank

    def __repr__(self):
        return self.suit


class Player:
    def __init__(self, card):
        self.cards = [card]

    def take(self, card):
        self.cards.append(card)

    def last(self):
        return self.cards[-1]


def rank_of(card):
    rank, _ = card
    return rank


def points(c):
    return 2 * {points}


def draw(cards):
    return cards.pop()


def play():
    deck = {deck}
    reds = ["H"]
    own = []
    random.shuffle(deck)
    x = 0
    top, hand, player = deck[0], deck[2:3], Player(deck[-1])
{body}
    return int(x + 3 * {last})
"""


class _Filler:
    """Writes a random expression of one sort wherever a template names that sort."""

    def __init__(self, write):
        self.write = write

    def __format__(self, inner):
        return self.write(inner)


def program(seed):
    random = Random(seed)
    deck, rank, red, one = random.choice(CARDS)

    def card(given=""):
        return random.choice(TAKEN) if given in ("", "card") else given

    fillers = {
        "card": _Filler(card),
        "cards": _Filler(lambda _: random.choice(LISTS)),
        "rank": _Filler(lambda inner: rank.format(card(inner))),
        "red": _Filler(lambda inner: f"({red.format(card(inner))})"),
        "one": one,
    }
    templates = [random.choice(random.choices((MOVES, READS, WHOLE), (5, 5, 1))[0]) for _ in range(4)]
    lines = [line for each in templates for line in each.format(**fillers).split("\n")]
    last = random.choice(("{rank:top}", "{red:hand[-1]}", "len(deck)")).format(**fillers)
    dealing = "for _ in range(3):\n    own.append(deck.pop())\n    x += sum({rank:c} for c in own)\n"
    if random.random() < 0.3:
        lines = (dealing + random.choice(HAND)).format(**fillers).split("\n")
    return PROGRAM.format(deck=deck, points=rank.format("c"), body="\n".join(f"    {x}" for x in lines), last=last)


def loaded(text, file):
    file.write_text(text)
    spec = importlib.util.spec_from_file_location(file.stem, file)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module
