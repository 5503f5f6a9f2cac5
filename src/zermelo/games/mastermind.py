"""Mastermind (Mordecai Meirowitz, 1970), against a code that is drawn at random."""

from itertools import product

from zermelo import Ending, SettingError, Turn, game

COLOURS = "RGBYOPWK"


def marks(code: str, guess: str) -> str:
    """A black mark for each peg that is right, and a white one for each other peg of a colour that the code has."""
    black = sum(peg == guessed for peg, guessed in zip(code, guess, strict=True))
    white = sum(min(code.count(colour), guess.count(colour)) for colour in set(guess)) - black
    return f"{black} black {white} white"


@game(minimize="guesses", hidden=("code",))
def mastermind(t: Turn, code: str = "", clue: str = "none", *, pegs: int = 3, colours: int = 3) -> Ending:
    """Find a hidden row of coloured pegs in the fewest guesses. Each guess is marked.

    Each letter is a colour, and may be repeated. A black mark is for a peg of the right colour in the right place, and
    a white one for a peg of a right colour in a wrong place.
    """
    if not 1 <= colours <= len(COLOURS) or pegs < 1:
        raise SettingError(f"There is at least one peg, and from 1 to {len(COLOURS)} colours.")
    codes = ["".join(row) for row in product(COLOURS[:colours], repeat=pegs)]
    code = code or t.chance(codes)
    guess = t.choose(codes, seeing=None)
    t.count("guesses")
    return t.end(final=(code, f"{pegs} black 0 white")) if guess == code else t.again(code, marks(code, guess))
