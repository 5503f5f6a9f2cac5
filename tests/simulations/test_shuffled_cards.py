"""Shuffled cards are drawn late and counted by kind, and no answer changes."""

import ast
import copy
import random
import warnings
from collections import namedtuple
from dataclasses import dataclass
from fractions import Fraction as F
from functools import cache

import card_games
import numpy as np
import pytest
import random_card_games
import simulations
from every_draw import chances
from insides import tuned

from zermelo import RulesError, TooLarge, Unsupported, ZermeloWarning, from_simulation, game, solve
from zermelo.simulations.decks import forgetting, views
from zermelo.support.tuning import Tuning
from zermelo.verify import Refuted

SMALL = [(rank, suit) for rank in (1, 2, 3) for suit in "SH"]


def notes_of(rules):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ZermeloWarning)
        solve(game(rules))
    return " ".join(str(each.message) for each in caught)


@pytest.mark.parametrize("name", card_games.WANT)
def test_problems_on_a_full_deck(name):
    assert solve(from_simulation(getattr(card_games, name))).value == card_games.WANT[name]


@pytest.mark.parametrize("seed", range(10))
def test_random_programs(seed, tmp_path):
    play = random_card_games.loaded(random_card_games.program(seed), tmp_path / "cards.py").play
    solution = tuned(from_simulation(play), Tuning(merge_after_ways=0)) if seed % 3 else solve(from_simulation(play))
    assert {x: p for x, p in solution.distribution("payoff").items() if p} == chances(play)


FULL = [(rank, suit) for rank in range(2, 15) for suit in "SHDC"]


def first_ace_by_index():
    deck = FULL[:]
    random.shuffle(deck)
    ranks = [rank for rank, _ in deck]
    return ranks.index(14) + 1


def first_ace_by_numpy():
    rng = np.random.default_rng()
    for place, card in enumerate(rng.permutation(52), 1):
        if card % 13 == 0:
            return place


@pytest.mark.parametrize("play", [first_ace_by_index, first_ace_by_numpy])
def test_the_first_ace_in_other_forms(play):
    assert solve(from_simulation(play)).value == F(53, 5)


def reads_past_what_is_found():
    deck = SMALL[:5]
    random.shuffle(deck)
    ranks = [rank for rank, _ in deck]
    return ranks.index(1) * ranks[-1] + [rank for rank, _ in deck].index(2) * deck[-1][0]


def test_the_order_after_what_is_found_may_be_read():
    want = chances(reads_past_what_is_found)
    assert solve(from_simulation(reads_past_what_is_found)).value == sum(x * p for x, p in want.items())


def test_a_permutation_that_is_used_as_an_array():
    assert solve(from_simulation(lambda: (np.random.permutation(4) * 2)[:2].sum())).value == 6


def test_too_many_sets_of_cards_are_refused_at_once():
    def snap():
        deck = FULL[:]
        random.shuffle(deck)
        return any(deck[at][0] == deck[at + 1][0] for at in range(51))

    with pytest.raises(TooLarge, match="different sets of cards"):
        solve(from_simulation(snap))


def test_a_deck_that_shrinks_by_rule_is_not_refused():
    def play():
        deck, total = [*range(13), *sorted([*range(13)] * 3)], 0
        for size in range(52, 20, -1):
            cards = deck[:size]
            random.shuffle(cards)
            total += cards[0]
        return total

    deck = [*range(13), *sorted([*range(13)] * 3)]
    assert solve(from_simulation(play)).value == sum(F(sum(deck[:size]), size) for size in range(21, 53))


def fraction_cards():
    deck = [F(1, 2), F(3, 2), F(5, 2)]
    random.shuffle(deck)
    return deck.pop().numerator


def one_card_singled_out():
    deck = SMALL[:]
    random.shuffle(deck)
    return deck[0][0] + 10 * (deck[1] == (2, "S"))


def fails_on_one_kind():
    deck = ["2", "3", "J"]
    random.shuffle(deck)
    try:
        int(deck.pop())
    except ValueError:
        return 1
    return 0


def equal_cards_of_two_types():
    deck = [1, 1.0, True]
    random.shuffle(deck)
    return len(str(deck.pop()))


def table_that_changes():
    points, deck = {1: 0, 2: 0, 3: 0}, SMALL[:]
    random.shuffle(deck)
    points[deck.pop()[0]] = 5
    return points[deck.pop()[0]]


def card_that_changes():
    cards = [{"rank": 1}, {"rank": 1}, {"rank": 2}]
    deck = cards[:]
    random.shuffle(deck)
    cards[1]["rank"] = 5
    return deck[0]["rank"]


def object_that_changes():
    cards = [Seat(1), Seat(1), Seat(2)]
    deck = cards[:]
    random.shuffle(deck)
    cards[1].hand = 5
    return deck[0].hand


SHUFFLED, DEALT_FROM = [*range(52)], [*range(5)]


def test_a_global_deck():
    def only_shuffles():
        random.shuffle(SHUFFLED)
        return SHUFFLED[0] % 13 == 0

    def deals():
        random.shuffle(DEALT_FROM)
        return DEALT_FROM.pop()

    assert solve(from_simulation(only_shuffles)).win == F(1, 13)
    with pytest.raises(RulesError, match="DEALT_FROM"):
        solve(from_simulation(deals))


@pytest.mark.parametrize(
    "play",
    [
        card_that_changes,
        object_that_changes,
        fraction_cards,
        one_card_singled_out,
        fails_on_one_kind,
        equal_cards_of_two_types,
        table_that_changes,
    ],
)
def test_near_misses(play):
    assert solve(from_simulation(play)).distribution("payoff") == chances(play)


def test_the_explanation_names_what_applied_and_what_prevented_it():
    def whole():
        deck = SMALL[:]
        random.shuffle(deck)
        return deck[0] < deck[1]

    assert "read only `card[0] != 'A'`" in str(solve(from_simulation(simulations.first_ace)).explain())
    line = whole.__code__.co_firstlineno + 3
    assert f"line {line}: a whole card is read here" in str(solve(from_simulation(whole)).explain())


def test_the_check_catches_kinds_that_are_too_coarse(monkeypatch):
    assert "seeded games with real cards" in str(solve(from_simulation(one_card_singled_out)).verify())
    observed = views._observed
    monkeypatch.setattr(views, "_observed", lambda flow: observed(flow)[:1])
    solution = solve(from_simulation(one_card_singled_out))
    assert solution.distribution("payoff") != chances(one_card_singled_out)
    with pytest.raises(Refuted, match="real cards"):
        solution.verify()


def test_the_check_catches_a_card_that_is_forgotten_too_soon(monkeypatch):
    def rises():
        deck, count = [1, 2, 3, 4], 0
        random.shuffle(deck)
        for at in range(1, 4):
            count += (deck[at - 1] or 0) < deck[at]
        return count

    monkeypatch.setattr(forgetting, "_as_value", lambda *_: ast.Name("at", ast.Load()))
    with pytest.raises(Refuted, match="real cards"):
        solve(from_simulation(rises)).verify()


@cache
def best_stop(red, black):
    drawn = (red and red * (1 + best_stop(red - 1, black))) + (black and black * (best_stop(red, black - 1) - 1))
    return max(0, F(drawn, red + black or 1))


def test_stopping_with_the_deck_in_a_variable_or_in_a_field():
    def in_a_variable(t):
        deck = t.shuffle([(rank, suit) for rank in range(6) for suit in "SHDC"])
        while deck and t.choose(("draw", "stop")) == "draw":
            t.score(1 if deck.pop()[1] in "HD" else -1)
        return t.end()

    def in_a_field(t, deck=None):
        if deck is None:
            return t.again(tuple(t.shuffle(SMALL)))
        if not deck or t.choose(("draw", "stop")) == "stop":
            return t.end()
        t.score(1 if deck[0][1] == "H" else -1)
        return t.again(deck[1:])

    assert (solution := solve(game(in_a_variable))).value == best_stop(12, 12)
    assert "23 of {any card like (0, 'C'): 11, any card like (0, 'D'): 12}" in solution.policy()["deck"]
    assert "draw" in str(solution.why())
    assert "stands for all the cards that are alike" in notes_of(in_a_field)
    solution = solve(game(in_a_field))
    assert solution.value == best_stop(3, 3)
    assert solution.at(deck=((3, "H"), (2, "S"))).value == 1


def test_no_chooser_sees_a_card_that_is_face_down():
    def face_down(t):
        card = t.shuffle((1, 2, 3)).pop()
        return t.win() if t.choose((1, 2, 3)) == card else t.lose()

    def face_up(t):
        card = t.shuffle((1, 2, 3)).pop()
        t.say(card)
        return t.win() if t.choose((1, 2, 3)) == card else t.lose()

    def sampled(t):
        cards = random.sample((1, 2, 3), 2)
        if cards[0] == 3:
            return t.lose()
        return t.win() if t.choose((1, 2, 3)) == cards[1] else t.lose()

    assert [solve(game(each)).win for each in (face_down, face_up, sampled)] == [F(1, 3), 1, F(1, 3)]
    assert "the chooser does not see it" in notes_of(face_down)
    assert not notes_of(face_up)


def test_a_host_who_looks_into_the_deck_is_refused():
    def in_a_comprehension(t):
        prizes = t.shuffle((1, 0, 0))
        opened = t.chance([at for at in (1, 2) if not prizes[at]])
        return t.end(prizes[t.choose([at for at in range(3) if at != opened])])

    def in_a_test(t):
        prizes, pick = t.shuffle((1, 0, 0)), 0
        opened = t.chance((1, 2)) if prizes[pick] == 1 else 1 + prizes[1]
        pick = t.choose((pick, 3 - opened))
        return t.end(prizes[pick])

    def by_a_variable(t):
        prizes, empty = random.sample((1, 0, 0), 3), []
        for at in (1, 2):
            prize = prizes[at]
            empty += [at] * (prize == 0)
        return t.end(prizes[t.choose((0, 3 - t.chance(empty)))])

    def in_a_dict(t):
        prizes = {at + 1: prize for at, prize in enumerate(t.shuffle((1, 0, 0)))}
        return t.end(prizes[t.choose((1, 5 - t.chance([at for at in (2, 3) if not prizes[at]])))])

    def unseen(t):
        prizes = t.shuffle((1, 0, 0))
        opened = t.chance([at for at in (1, 2) if not prizes[at]])
        return t.end(prizes[t.choose((0, 3 - opened), seeing=opened)])

    def opens_two(t):
        prizes = t.shuffle((1, 0, 0))
        if prizes[first := t.choose(range(3))]:
            return t.end(1)
        return t.end(prizes[t.choose([at for at in range(3) if at != first])])

    for rules in (in_a_comprehension, in_a_test, by_a_variable, in_a_dict):
        with pytest.raises(Unsupported, match="only a host looks"):
            solve(game(rules))
    assert solve(game(unseen)).value == solve(game(opens_two)).value == F(2, 3)


def test_a_check_of_a_card_does_not_show_it():
    def finds_the_joker(t):
        card = t.shuffle((1, 2, "joker")).pop()
        return t.end(int(isinstance(card, str)))

    assert solve(game(card_games.asserts_a_type)).win == solve(game(finds_the_joker)).value == F(1, 3)
    with pytest.raises(Unsupported, match="assert looks at a face-down card"):
        solve(game(card_games.asserts_a_value))


class Pack:
    def __init__(self):
        self.cards = [(rank, suit) for rank in range(13) for suit in "SHDC"]
        random.shuffle(self.cards)

    def __getitem__(self, index):
        return self.cards[index]


class CheckedPack(Pack):
    def __getitem__(self, index):
        found = self.cards[index]
        return found


def test_a_deck_object_can_be_sliced():
    def flush():
        return len({suit for _, suit in Pack()[:5]}) == 1

    def top_card():
        return CheckedPack()[:1][0][0]

    assert solve(from_simulation(flush)).win == F(33, 16660)
    assert solve(from_simulation(top_card)).value == 6


def test_hands_that_are_sliced_in_turn_are_forgotten():
    def an_ace_each():
        deck = list(range(20))
        random.shuffle(deck)
        return all(sum(card < 4 for card in deck[seat::4]) == 1 for seat in range(4))

    assert solve(from_simulation(an_ace_each), max_positions=300).win == F(5**4, 4845)


def test_a_test_for_a_missing_card_shows_nothing():
    def guesses(t, *, cards=(1, 2, 3)):
        deck = t.shuffle(cards)
        card = deck.pop() if deck else None
        if card is None or not card:
            return t.lose()
        return t.win() if t.choose((1, 2, 3)) == card else t.lose()

    assert solve(game(guesses)).win == F(1, 3)
    assert solve(game(guesses)(cards=(None, 1))).win == solve(game(guesses)(cards=(0, 1))).win == F(1, 2)


class Seat:
    def __init__(self, hand):
        self.hand = hand


def test_cards_that_may_only_be_moved_are_not_shown():
    def copies(t):
        deck = t.shuffle((1, 2, 3))
        hand = copy.copy(deck[:1])
        return t.end(1 * (t.choose((1, 2, 3)) == hand[0]))

    def compares_seats(t):
        deck = t.shuffle((1, 2, 3))
        mine, theirs = Seat([deck.pop()]), Seat([deck.pop()])
        return t.end(mine is not theirs and 1 * (t.choose((1, 2, 3)) == theirs.hand[0]))

    def takes_the_longest(t):
        deck = t.shuffle((1, 2, 3))
        hand = max([deck[:1], deck[1:3]], key=len)
        return t.end(1 * (t.choose((1, 2, 3)) == hand[0]))

    def tests_hands(t):
        deck = t.shuffle((1, 2, 3))
        hands = [[deck.pop()], [deck.pop()]]
        return t.end(1 * (all(hands) and bool(hands[0]) and t.choose((1, 2, 3)) == hands[0][0]))

    assert solve(game(tests_hands)).value == F(1, 3)
    for rules in (copies, compares_seats, takes_the_longest):
        with pytest.raises(Unsupported, match="cannot tell whether this line looks"):
            solve(game(rules))


def test_secrets_and_strategies():
    @game(players=2, hidden=("cards",))
    def kuhn(t, cards=None):
        if cards is None:
            return t.again(tuple(t.shuffle((1, 2, 3))[:2]))
        mine, theirs = cards
        won = 1 if mine > theirs else -1
        if t.choose(("check", "bet"), seeing=mine) == "bet":
            return t.end(2 * won if t.choose(("call", "fold"), by=1, seeing=(theirs, "bet")) == "call" else 1)
        if t.choose(("check", "bet"), by=1, seeing=(theirs, "check")) == "check":
            return t.end(won)
        return t.end(2 * won if t.choose(("call", "fold"), seeing=(mine, "bet")) == "call" else -1)

    def keeps(t):
        deck = t.shuffle(SMALL)
        hand = deck[:1]
        t.score(hand[0][0])
        return t.end(hand[0][0] if t.choose(("keep", "drop")) == "keep" else 0)

    def keeps_hearts(decision):
        return "keep" if decision.variables["hand"][0][1] == "H" else "drop"

    assert solve(kuhn).value == F(-1, 18)
    assert solve(game(keeps), strategies={0: keeps_hearts}).value == 3


def test_what_a_chooser_might_see_is_refused():
    def streak(t):
        card, *deck = t.shuffle(range(4))
        for following in deck:
            t.score(1 * (t.choose((False, True)) == (following > card)))
            card = following
        return t.end()

    def goes_through(t):
        deck = t.shuffle(range(4))
        t.say(str(deck))
        return t.end(1 * (t.choose(range(4)) == deck[0]))

    def under_another_name(t):
        deck, mix = [1, 2, 3], random.shuffle
        mix(deck)
        return t.end(1 * (t.choose(range(4)) == deck[0]))

    with pytest.raises(RulesError, match="do not say whether the chooser sees it"):
        solve(game(streak))
    with pytest.raises(Unsupported, match="would know their order"):
        solve(game(goes_through))
    with pytest.raises(Unsupported, match="a chooser would see it"):
        solve(game(under_another_name))


def test_questions_speak_of_real_cards():
    def guesses(t):
        deck = t.shuffle(SMALL)
        shown = deck.pop()[0]
        return t.win() if t.choose(("up", "down")) == ("up" if deck.pop()[0] > shown else "down") else t.lose()

    solution = solve(game(guesses))
    assert [solution.after(card).move for card in ((1, "S"), (1, "H"), (3, "S"))] == ["up", "up", "down"]
    assert all("any card like" in str(each) for each in solution.policy()["seen"])
    assert "card any card like (1, 'H')" in str(solution.why())


@dataclass
class Loose:
    rank: int
    suit: str


@pytest.mark.parametrize(
    ("kind", "card"),
    [(Loose, Loose(3, "S")), (Loose, "Loose(rank=3, suit='S')"), (namedtuple("N", "rank s"), (3, "S"))],
)
def test_a_record_can_be_named(kind, card):
    deck = [kind(*each) for each in SMALL]
    assert solve(game(lambda t: t.end(t.shuffle(deck)[0].rank))).after(card).value == 3


def test_a_sample_is_not_taken_for_a_uniform_draw():
    def first():
        return random.sample([1, 2, 3, 4], 4)[0]

    assert "uniform" not in str(solve(from_simulation(first)).verify())


def test_advice_is_given_on_real_cards():
    def guesses(t):
        deck = t.shuffle(SMALL)
        shown = deck.pop()[0]
        return t.end(shown - 2 if t.choose(("take", "leave")) == "take" else 0)

    def takes_hearts(decision):
        return "take" if decision.events[0][1] == "H" else "leave"

    solution = solve(game(guesses))
    assert sum(solution.mistakes(takes_hearts)["loss"]) == solution.value == F(1, 3)
    assert solve(game(guesses), strategies={0: solution.rule()}).value == F(1, 3)


def test_a_deal_points_to_a_shuffle():
    def deals_out(t):
        return t.end(sum(t.deal(range(4), 2)) + sum(t.deal(range(2), 2)))

    assert "t.shuffle(cards)" in notes_of(lambda t: t.end(t.deal("RRBB", 4).index("R")))
    assert not notes_of(deals_out)
    with pytest.raises(TooLarge, match=r"t.shuffle\(cards\)\[:13\]"):
        solve(game(lambda t: t.end(sum(t.deal(range(52), 13)))))
