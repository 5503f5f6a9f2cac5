"""The games of the stores in tests/store/released, and the questions that were put to each.

A store is tied to the rules that it was solved for, and to the name of this module. Add games, but change none.
"""

from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

from zermelo import game, games, read, solve, symbol, trust

FOLDER = Path(__file__).parents[1] / "store" / "released"
PRIZES = {1: 0, 2: 3, 3: Fraction(7, 2), 4: 6}


class Suit(Enum):
    RED = "red"
    BLACK = "black"


class Card(NamedTuple):
    suit: Suit
    rank: int


@dataclass(frozen=True)
class Hand:
    cards: tuple = ()
    worth: Fraction = Fraction(0)

    def with_card(self, card):
        return replace(self, cards=(*self.cards, card), worth=self.worth + Fraction(card.rank, 3))


@game
def narrated(t, total=0):
    if total and t.choose(("throw", "stop")) == "stop":
        t.say(f"You stop at {total}.")
        return t.end(total, final=(total,))
    die = t.roll(4)
    t.say(f"You throw {die}.")
    return t.end(0, final=(total + die,)) if total + die > 7 else t.again(total + die)


@game
def collector(t, hand=Hand()):
    card = Card(t.chance(list(Suit)), t.roll(2))
    if card in hand.cards:
        return t.end(0)
    hand = hand.with_card(card)
    return t.end(hand.worth) if t.choose(("draw", "stop")) == "stop" else t.again(hand)


@game
def wheel(t, spins=3):
    slot = t.roll(4)
    return t.end(PRIZES[slot]) if spins == 1 or t.choose(("spin", "take")) == "take" else t.again(spins - 1)


@cache
def divisors(number):
    return tuple(each for each in range(1, number) if number % each == 0)


@game(players=2)
def take_a_divisor(t, number=18):
    return t.pass_turn(number - t.choose(divisors(number))) if number > 1 else t.lose()


@game(players=2, canonical=lambda left, right: (min(left, right), max(left, right)))
def two_piles(t, left=3, right=4):
    if not left + right:
        return t.lose()
    pile = t.choose([name for name, size in (("left", left), ("right", right)) if size])
    taken = t.roll(2)
    return t.pass_turn(max(0, left - taken), right) if pile == "left" else t.pass_turn(left, max(0, right - taken))


@game
def best_of_three(t):
    for left in (2, 1, 0):
        while (die := t.roll(6)) == 1:
            t.count("ones")
        if not left or t.choose(("keep", "again")) == "keep":
            return t.end(die)


@game
def orchard(t, age=0):
    if t.choose(("fell", "leave")) == "fell":
        t.score(age)
        return t.again(0)
    t.score(2 * (age == 3))
    return t.again(0 if t.flip(1 / 5) else min(age + 1, 3))


def hold_at_four(decision):
    return "hold" if decision.position.pot >= 4 else "roll"


def as_in(solution):
    """The strategy that plays a game of Pig as a solution of another does."""
    return lambda decision: solution.at(**decision.position._asdict()).after(*decision.events).move


class Case(NamedTuple):
    """A game and the arguments of `solve`. `method` is "stages" or "points" if the store was written by that one."""

    game: object
    options: dict = {}  # noqa: RUF012
    method: str = ""


SMALLER = {
    "beer_pong": {"cups": 3},
    "beer_pong_aim": {"cups": 3},
    "calendar": {"month": 11, "day": 20},
    "chess_match": {"games": 4},
    "chomp": {"rows": 2, "columns": 4},
    "code_digits": {"digits": 4},
    "connect_four": {"width": 4, "height": 2},
    "grid_walk": {"size": 5},
    "liars_dice": {"sides": 2},
    "mastermind": {"pegs": 2, "colours": 2},
    "oshi_zumo": {"mine": 4, "theirs": 3},
    "pig": {"goal": 8},
    "solitaire_pig": {"goal": 10},
    "tic_tac_toe": {"board": tuple("X...O....")},
    "ur": {"pieces": 1},
    "yahtzee": {"boxes": 1},
}
CATALOGUE = """
    beer_pong beer_pong_aim calendar chess_match chomp code_digits code_set coins connect_four craps grid_walk kayles
    kuhn_poker leduc_poker liars_dice mastermind monty_hall nim notakto oshi_zumo pig queen rock_paper_scissors rook
    solitaire_pig tennis_game tennis_set the_code tic_tac_toe truel ur yahtzee
"""


@cache
def cases():
    pig = games.pig(goal=8)
    return {name: Case(getattr(games, name)(**SMALLER.get(name, {}))) for name in CATALOGUE.split()} | {
        "ur-in-stages": Case(games.ur(pieces=1), method="stages"),
        "connect_four-in-stages": Case(games.connect_four(width=4, height=2), method="stages"),
        "merged": Case(best_of_three, method="points"),
        "merged-and-compiled": Case(best_of_three, {"compile": True}, "points"),
        "compiled": Case(pig, {"compile": True}),
        "bounded": Case(pig, {"exact": False}),
        "bounded-mixed-play": Case(games.kuhn_poker, {"exact": False}),
        "formula": Case(games.tennis_game(p=symbol("p"))),
        "sum": Case(games.coins(pile=6) + games.rook(up=3, left=0)),
        "average": Case(orchard, {"average": True}),
        "objective": Case(narrated, {"maximize": "steps"}),
        "fixed-strategy": Case(pig, {"strategies": {0: hold_at_four}}),
        "strategy-from-a-solution": Case(pig, {"strategies": {1: as_in(solve(games.pig(goal=10)))}}),
        "trust": Case(trust.match_game(trust.copycat, trust.detective, rounds=5, noise=0.1)),
        "read": Case(read(FOLDER / "fingers.csv")),
        "say-and-final": Case(narrated),
        "dataclass-and-enum": Case(collector),
        "global-table": Case(wheel),
        "cached-helper": Case(take_a_divisor),
        "canonical": Case(two_piles),
    }


def as_data(answer):
    """An answer as JSON holds it: a float as itself, and any other single value as its text."""
    if isinstance(answer, dict):
        return {repr(key): as_data(each) for key, each in answer.items()}
    return answer if isinstance(answer, float) else repr(answer)


def answers(solution):
    """What a solution says at each of the first five events of one play, by the event's number and the question."""
    found = {"positions": solution.positions, "exact": solution.exact}
    for number in range(5):
        for question in ("value", "best", "move", "moves", "mix", "outcomes"):
            answer = as_data(getattr(solution, question))
            parts = answer if isinstance(answer, dict) else {"": answer}
            found |= {f"{number} {question} {key}".strip(): each for key, each in parts.items()}
        if not (events := [*solution.outcomes, *solution.mix]):
            break
        solution = solution.after(events[-1])
    return found
