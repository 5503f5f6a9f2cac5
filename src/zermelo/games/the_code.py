"""The Code (BBC quiz, first series).

A set has three question-and-answer pairs, exactly one of them right. The contestant knows the truth of each opened pair
with chance p, and otherwise has no hunch. `p` may also be three values, one for each level.
"""

from functools import cache

from zermelo import Board, Ending, SettingError, Turn, game

Skill = float | tuple[float, float, float]

RULES = (
    "Pick one pair.",
    "Keep one of two pairs; then keep it, or take the third.",
    "Accept a pair, or reject it for good.",
)


@cache
def pairs(cards: tuple[str, ...], level: int) -> Board:
    """What is known of each pair."""
    row = [f"pair {pair}: {card}" for pair, card in enumerate(cards, 1)]
    return Board([row], {(0, 0): 1, (0, 1): 2, (0, 2): 3}, caption=f"Level {level}. {RULES[level - 1]}")


def survives_set(t: Turn, level: int, p: Skill) -> bool:
    """Play one set, and say whether the contestant picks the right pair."""
    if level not in (1, 2, 3) or (isinstance(p, tuple | list) and len(p) != 3):
        raise SettingError("There are three levels, 1 to 3, and p is one chance or one for each level.")
    knows = p[level - 1] if isinstance(p, tuple | list) else p
    right_pair = t.roll(3)
    cards = ["closed"] * 3

    def opened(pair: int) -> str:
        cards[pair - 1] = ("right" if pair == right_pair else "wrong") if t.flip(knows) else "unknown"
        t.say(pairs(tuple(cards), level))
        return cards[pair - 1]

    if level == 1:  # All three are opened; pick one.
        pair = t.choose((1, 2, 3), seeing=(opened(1), opened(2), opened(3)))
    elif level == 2:  # Two are opened and one is kept; then the third is opened.
        pair = t.choose((1, 2), seeing=(opened(1), opened(2)))
        pair = t.choose((pair, 3), seeing=opened(3))
    else:  # One at a time, each accepted or rejected for good.
        pair = 1
        while pair < 3 and t.choose(("accept", "reject"), seeing=opened(pair)) == "reject":
            pair += 1
    t.say(pairs(tuple("right" if each == right_pair else "wrong" for each in (1, 2, 3)), level))
    t.say(f"The set is turned face up: pair {right_pair} is the right one, and you have pair {pair}.")
    return pair == right_pair


@game
def code_set(t: Turn, *, level: int = 1, p: Skill = 0.7) -> Ending:
    """One set of The Code: find the one right pair of three.

    Each pair is a question with an answer. With chance {p} you know whether an opened pair is right or wrong.
    """
    return t.win() if survives_set(t, level, p) else t.lose()


@game(hidden=())
def the_code(t: Turn, found: int = 0, guesses: int = 0, *, p: Skill = 0.7) -> Ending:
    """Each set survived buys a guess at a code of three digits out of ten. Each digit found raises the level.

    To survive a set, pick the one right pair of three questions with answers. With chance {p} you know whether an
    opened pair is right or wrong. The guesses at the code are made for you.
    """
    level = found + 1
    t.count("sets")
    t.count(f"level{level}")
    t.say(f"Set {guesses + 1} begins, at level {level}.")
    if not survives_set(t, level, p):
        return t.lose(final=(found, guesses))
    guess = t.chance({"hit": 3 - found, "miss": 7 - (guesses - found)})
    t.say(f"You survive the set, and your guess {'finds a digit of' if guess == 'hit' else 'misses'} the code.")
    found, guesses = found + (guess == "hit"), guesses + 1
    return t.win() if found == 3 else t.again(found, guesses)
