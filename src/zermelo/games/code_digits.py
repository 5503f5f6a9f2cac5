"""The guessing stage of The Code (BBC quiz), with the digits themselves. `the_code` only counts hits and misses."""

from itertools import combinations

from zermelo import Board, Ending, Turn, game


def picture(code: tuple, found: tuple, missed: tuple, *, digits: int) -> Board:
    """The digits, with what their guesses have shown."""
    row = [f"{digit}: {'in' if digit in found else 'out' if digit in missed else '?'}" for digit in range(digits)]
    return Board([row], {(0, digit): digit for digit in range(digits)}, caption=f"{len(found)} of 3 found")


@game(minimize="guesses", hidden=("code",), show=picture)
def code_digits(t: Turn, code: tuple = (), found: tuple = (), missed: tuple = (), *, digits: int = 6) -> Ending:
    """Find the three different digits of a hidden code, in any order, by guessing one digit at a time.

    Use as few guesses as you can.
    """
    code = code or t.chance(list(combinations(range(digits), 3)))
    digit = t.choose([each for each in range(digits) if each not in found + missed], seeing=None)
    t.count("guesses")
    if digit not in code:
        return t.again(code, found, tuple(sorted((*missed, digit))))
    found = tuple(sorted((*found, digit)))
    return t.end() if len(found) == 3 else t.again(code, found, missed)
