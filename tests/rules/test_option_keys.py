"""Options that cannot be hashed, that print alike, or that are equal and yet play differently."""

from dataclasses import dataclass, field
from fractions import Fraction

import pytest
from merging import merged

from zermelo import RulesError, export, game, report, simulate, solve


@dataclass
class Orc:
    worth: int

    def __repr__(self):
        return "orc"


@dataclass(frozen=True)
class Card:
    rank: int
    worth: int = field(compare=False)


class Ranked:
    def __init__(self, worth, rank=1):
        self.rank, self.worth = rank, worth

    def __eq__(self, other):
        return self.rank == other.rank

    def __hash__(self):
        return self.rank

    def __repr__(self):
        return "ace" if self.rank == 1 else "two"


ACES = [Ranked(1), Ranked(5)]
CASES = {
    "equal and alike in print": (ACES, lambda card: card.worth),
    "alike in print": ([Orc(1), Orc(5)], lambda orc: orc.worth),
    "equal cards": ([Card(1, 1), Card(1, 5)], lambda card: card.worth),
    "zero and false": ([0, False], lambda move: 5 if move is False else 1),
    "dicts": ([{"worth": 1}, {"worth": 5}], lambda card: card["worth"]),
}


@pytest.mark.parametrize("name", CASES)
def test_each_option_keeps_its_own_value(name):
    options, worth = CASES[name]

    @game
    def picks(t):
        return t.end(worth(t.choose(options)) * t.flip())

    solution, best = solve(picks), Fraction(5, 2)
    assert list(solution.moves.values()) == [Fraction(1, 2), best]
    assert solution.value == solution.after(solution.move).value == best
    assert solve(picks, strategies={0: lambda decision: decision.options[1]}).value == best
    assert solve(picks, strategies={0: "random"}).value == Fraction(3, 2)
    assert sum(solution.mistakes("random")["loss"]) == 1
    assert simulate(picks, 100, seed=1).value.mean > 1


def test_a_page_takes_lists_that_are_all_as_good(tmp_path):
    @game
    def either(t):
        return t.end(len(t.choose([[0], [1]])) * t.choose(ACES).worth)

    report(solve(either), tmp_path / "page.html")
    assert "equally good" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_mixed_play_with_a_set_in_a_field_is_exported(tmp_path):
    @game(players=2)
    def pennies(t, sides={0, 1}):  # noqa: B006
        mine, theirs = t.simultaneous(sides, sides)
        return t.end(int(mine == theirs))

    export(solve(pennies), tmp_path / "graph.dot")
    assert "{0, 1}" in (tmp_path / "graph.dot").read_text(encoding="utf-8")


def test_equal_cards_that_differ_are_dealt_apart():
    @game
    def deals(t, *, deck=(Card(1, 0), Card(1, 6), Card(2, 0))):
        return t.end(sum(card.worth for card in t.deal(deck, 2)))

    assert solve(deals).value == 4


def test_a_strategy_may_change_its_copy_of_a_variable():
    @game
    def lowest(t):
        hand = [t.roll(3), t.roll(3)]
        return t.end(t.choose((0, 1)) + hand[0])

    strategies = {0: lambda decision: decision.variables.hand.sort() or int(decision.variables.hand[0] > 1)}
    assert solve(lowest, strategies=strategies).value == merged(lowest, strategies=strategies).value == Fraction(22, 9)


def test_a_deck_is_not_taken_for_an_equal_one():
    assert solve(game(lambda t: t.end(t.deal([ACES[0]], 1)[0].worth + t.deal([ACES[1]], 1)[0].worth))).value == 6


def test_mixed_play_keeps_equal_cards_apart():
    @game(players=2)
    def duel(t):
        mine, theirs = t.simultaneous(ACES, ACES)
        return t.end(t.chance(ACES).worth + 2 * mine.worth - theirs.worth)

    assert solve(duel).value == 3 + 10 - 5


def test_equal_cards_that_differ_are_not_shown():
    @game
    def guesses(t):
        card = t.chance(ACES)
        return t.end(int(t.choose((1, 5), seeing=card) == card.worth))

    with pytest.raises(RulesError, match="may or may not tell"):
        solve(guesses)


def test_cards_that_compare_only_with_cards_are_explained():
    @game
    def plays(t, last=ACES[0], left=2):
        if not left:
            return t.end(last.worth)
        t.score(t.roll(2) * (t.choose(("skip", "roll")) == "roll"))
        return t.again(t.choose([ACES[0], Ranked(0, rank=2)]), left - 1)

    solution = solve(plays)
    assert solution.rule().value == solution.value == 4 and "ace" in str(solution.why())
