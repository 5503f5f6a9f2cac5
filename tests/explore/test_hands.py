"""Lists whose order the rules never read are kept sorted, and options are worked out once for all their ways."""

import os
from fractions import Fraction
from random import Random

import pytest
from both_explorers import game_from
from merging import is_merged, merged, unmerged

from zermelo import TooLarge, game, solve
from zermelo.explore.merging import checks
from zermelo.model.points.game import PointGame

HELPERS = """
VALUES, SHARES = {1: 11, 2: 2, 3: 10}, {1: 0.1, 2: 0.2, 3: 0.3}

def worth(cards):
    return sum(VALUES[card] for card in cards) - 10 * (1 in cards)

def top(cards):
    return cards[0]

def itself(cards):
    return cards

def draw(t, cards):
    cards.append(t.roll(3))
"""


def dealt(start, then):
    """Three cards go into `hand`, and after one more chance the game pays `then`."""
    lines = [*start.split("; "), "for _ in range(3): draw(t, hand)", "t.flip()", f"return t.end({then})"]
    return game_from(HELPERS + "@game\ndef rules(t):\n" + "".join(f"    {line}\n" for line in lines))


@pytest.mark.parametrize(
    ("start", "then", "is_sorted"),
    [
        ("hand = []", "worth(hand) + len(set(hand))", True),
        ("hand = []", "sorted(hand, reverse=True)[1] + max(Counter(hand).values()) + hand.count(2)", True),
        ("hand = [3]; other = hand", "sum(other + [1]) if hand else 0", True),
        ("hand = [True]", "len(repr(max(hand)))", True),
        ("hand = []", "top(hand)", False),
        ("hand = []", "itself(hand)[0]", False),
        ("hand = []", "hand == [1, 2, 3]", False),
        ("hand = []", "hand.pop()", False),
        ("hand = []", "max(hand, key=lambda card: card % 2)", False),
        ("hand = []", "next(iter(Counter(hand)))", False),
        ("hand = []", "max(Counter(hand), key=lambda card: 0)", False),
        ("hand = []", "sum(SHARES[card] for card in hand) > 0.6", False),
        ("hand = []; other = hand", "other[0]", False),
        ("hand = []; table = [hand]", "table[0][0]", False),
        ("table = [[]]; hand = table[0]", "table[0][0] + sum(hand)", False),
        ("hand = other = []", "sum(hand) + other[0]", False),
        ("hand = []; first = lambda: hand[0]", "first()", False),
    ],
)
def test_only_a_list_whose_order_is_never_read_is_sorted(start, then, is_sorted, monkeypatch):
    monkeypatch.setattr(checks, "check_plays_alike", lambda *_: None)
    rules = dealt(start, then)
    parts = PointGame(rules, False)
    assert ("hand" in {parts.flow.labels[name] for name in parts.hands}) == is_sorted
    assert merged(rules).distribution("payoff") == unmerged(rules).distribution("payoff")


@pytest.mark.parametrize("compile", [False, True])
def test_a_list_of_many_dice(compile):
    @game
    def best_two(t):
        rolls = [t.roll(4) for _ in range(12)]
        return t.end(sum(sorted(rolls)[-2:]))

    known = solve(game(lambda t: t.end(sum(t.dice(12, sides=4, highest=2)))))
    assert solve(best_two, compile=compile).value == known.value


def test_a_strategy_sees_a_hand_in_its_own_order_whether_or_not_ways_are_merged():
    @game
    def rules(t):
        hand = [t.roll(3), t.roll(3)]
        return t.end(t.choose((1, 2, 3)) + 0 * sum(hand))

    strategies = {0: lambda decision: decision.variables.hand[0]}
    solution = merged(rules, strategies=strategies)
    assert solution.value == unmerged(rules, strategies=strategies).value == 2
    solution.verify()
    assert merged(rules).at(hand=[3, 1]).move == 3


def test_many_options_are_listed_a_few_times_and_not_for_each_way():
    calls = []

    def squares(n):
        calls.append(None)
        return [each * each for each in range(n)]

    @game
    def rules(t):
        return t.end(t.chance(squares(2_000)))

    solution = solve(rules)
    assert (solution.value, is_merged(solution)) == (Fraction(1_999 * 3_999, 6), True)
    assert len(calls) < 1_000


@pytest.mark.parametrize(
    "body",
    [
        "deck = list(range(20)); t.flip(); return t.end(t.chance([deck.pop() for _ in range(10)]) + len(deck))",
        "t.flip(); return t.end(t.chance(range(n := 10)) + n)",
        "rows = [[n] for n in range(10)]; t.flip(); row = t.chance(rows); t.flip(); return t.end(row is rows[3])",
        "seen = defaultdict(int); t.flip(); return t.end(t.chance([seen[n] for n in range(10)]) + len(seen))",
        "cards = list(range(10)); t.flip(); return t.end(t.choose(cards) + len(cards))",
    ],
)
def test_options_that_change_something_are_worked_out_each_time(body, monkeypatch):
    monkeypatch.setattr(checks, "check_plays_alike", lambda *_: None)
    rules = game_from(f"@game\ndef rules(t):\n    {body}")
    assert merged(rules).distribution("payoff") == unmerged(rules).distribution("payoff")


def test_sums_of_ever_more_dice_are_refused_for_their_digits():
    """Project Euler 389, with all the dice of a stage in one roll."""

    @game
    def nested(t, stage=0, n=1):
        return t.end(n) if stage == 5 else t.again(stage + 1, t.roll((4, 6, 8, 12, 20)[stage], dice=n))

    with pytest.raises(TooLarge, match=r"many different numbers of dice.*one die at a time"):
        solve(nested)


@pytest.mark.parametrize(
    ("then", "is_summary"),
    [
        ("return t.end(worth(hand) * len(hand) + die)", True),
        ("return t.end(12 // (sum(hand) - 2) if sum(hand) > 2 else die)", True),
        ("return t.end(inverse(hand) if die + len(hand) > 9 else 0)", True),
        ("listed(hand).append(9); return t.end(len(listed(hand)))", True),
        ("return t.end(grown(hand) + grown(hand))", False),
        ("other.append(die); return t.end(sum(hand))", False),
        ("hand += [die]; return t.end(sum(hand))", False),
        ("return t.end(t.choose((1, 2)) * sum(hand))", False),
    ],
)
@pytest.mark.parametrize("compile", [False, True])
def test_a_complete_hand_gives_way_to_what_is_asked_of_it(then, is_summary, compile, monkeypatch):
    monkeypatch.setattr(checks, "check_plays_alike", lambda *_: None)
    rules = game_from(
        HELPERS
        + "inverse = lambda cards: 12 // (sum(cards) - 2)\nlisted = lambda cards: [sum(cards)]\n"
        + "def grown(cards):\n    cards.append(1)\n    return len(cards)\n"
        + "@game\ndef rules(t):\n    other = hand = [t.roll(3), t.roll(3)]\n    if sum(hand) == 6: return t.end(0)\n"
        + f"    for _ in range(2): die = t.roll(2)\n    {then}"
    )
    parts = PointGame(rules, False)
    assert ("hand" not in parts.labels([cut for cut in parts.cuts if cut.verb == "roll"][-1])) == is_summary
    assert merged(rules, compile=compile).distribution("payoff") == unmerged(rules).distribution("payoff")


READS = ["sum({})", "len({})", "worth({})", "max({})", "(2 in {})", "len(set({}))", "sorted({})[0]", "{}.count(1)"]
PEEKS = ["top({})", "{}[-1]", "{}.index(max({}))", "int(''.join(map(str, {})))"]
STATEMENTS = [
    *("draw(t, X)", "X.append(t.roll(2))", "X += [t.roll(2)]", "X = X + [t.roll(2)]", "X = [t.roll(3), 2]", "X = Y"),
    *("X = list(Y)", "X, Y = Y, X", "X.extend(Y[:1])", "n += READ", "n += READ * t.flip()", "n = t.roll(2) + READ"),
    *("if READ % 2: X.append(t.roll(2))", "if t.choose((0, 1)): n += READ", "if len(X) > 1: X.remove(min(X))"),
    *("while len(X) < 3: draw(t, X)", "for _ in range(2): n += t.flip() * READ", "if t.flip(): return t.end(n + READ)"),
]


def random_hands(seed):
    random = Random(seed)

    def filled(text):
        read = random.choice(PEEKS if random.random() < 0.1 else READS).replace("{}", random.choice("ab"))
        one, other = random.sample("ab", 2)
        return text.replace("READ", read).replace("X", one).replace("Y", other)

    body = [filled(each) for each in random.choices(STATEMENTS, k=random.randint(2, 4))]
    if random.random() < 0.3:
        body = ["for _ in range(2):", *(f"    {line}" for line in body[:2])]
    lines = ["a, b, n = [t.roll(3)], [3, 1], 0", *body, "t.flip()", f"return t.end(n + {filled('READ')})"]
    return HELPERS + "@game\ndef rules(t):\n" + "".join(f"    {line}\n" for line in lines)


def test_random_rules_with_hands_get_the_same_answers(monkeypatch):
    monkeypatch.setattr(checks, "check_plays_alike", lambda *_: None)
    for seed in range(int(os.environ.get("ZERMELO_RANDOM_GAMES", "40"))):
        rules = game_from(source := random_hands(seed))
        one, other = merged(rules, compile=seed % 40 == 7), unmerged(rules, compile=False)
        assert (one.value, one.variance("payoff")) == (other.value, other.variance("payoff")), source
