"""The guessing stage of The Code (BBC quiz), with the digits themselves. `the_code` only counts hits and misses."""

from itertools import combinations

from zermelo import Ending, Turn, game


@game(minimize="guesses", hidden=("code",))
def code_digits(t: Turn, code: tuple = (), found: tuple = (), missed: tuple = (), *, digits: int = 6) -> Ending:
    """Find the three different digits of a hidden code, in any order, by guessing one digit at a time."""
    code = code or t.chance(list(combinations(range(digits), 3)))
    guess = t.choose([digit for digit in range(digits) if digit not in found + missed], seeing=None)
    t.count("guesses")
    if guess not in code:
        return t.again(code, found, tuple(sorted((*missed, guess))))
    return t.end() if len(found) == 2 else t.again(code, tuple(sorted((*found, guess))), missed)
