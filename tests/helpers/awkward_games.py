"""Games whose texts, secrets or endlessness make them hard to show."""

from zermelo import Board, game, impartial

MARKUP = "</script><img src=x onerror=alert(1)>{{ 7*7 }}"
TEXTS = ("=SUM(A1:A9)", "@home", MARKUP, 'a "b" \\N &amp;', "$\\frac{$", "two\nlines")


@game(show=lambda a, b: f"{MARKUP} {a} {b}")
def texts(t, a=0, b=0):
    """Rules with <b>tags</b> & </pre> in them."""
    text = t.choose(TEXTS)
    t.count("=total <i>", 2)
    if text != TEXTS[(a + b) % len(TEXTS)] or t.flip(0.25):
        return t.lose()
    return t.win() if a == 3 or b == 3 else t.again(*t.chance([(a + 1, b), (a, b + 1)]))


@game
def guess(t):
    """Name the card. A second try is told only whether the first was right."""
    card = t.chance(("ZEBRA", "YAK"))
    first = t.choose(("stripes", "fur"), seeing=None)
    was_right = (first == "stripes") == (card == "ZEBRA")
    t.choose(("finish", "linger"), seeing="right" if was_right else "wrong")
    return t.win() if was_right else t.lose()


@game
def blind(t):
    """Both moves come before the card is shown."""
    card = t.chance(("ZEBRA", "YAK"), (0.75, 0.25))
    if card == "ZEBRA":
        t.flip()
        t.count("stripes")
    t.choose(("left", "right"), seeing=None)
    return t.win() if (t.choose(("stripes", "fur"), seeing=None) == "stripes") == (card == "ZEBRA") else t.lose()


@game(players=2)
def bluff(t):
    """The other player hides a coin."""
    hand = t.choose(("NORTH", "SOUTH"), by=1, seeing=None)
    return t.win() if t.choose(("up", "down"), seeing=None) == ("up" if hand == "NORTH" else "down") else t.lose()


@game
def spin(t, side=0):
    """Nothing ever happens."""
    return t.again(1 - side)


@game
def wordy(t):
    """Its moves have the names of commands."""
    return t.win() if t.choose(("quit", "hint", "undo")) == "hint" else t.lose()


@game(players=2)
def race(t, mine=0, theirs=0):
    """Nobody decides, but the seats turn."""
    t.score(1 if t.flip(1 / 3) else 0)
    return t.end() if mine >= 2 and t.flip() else t.pass_turn(theirs, min(2, mine + t.roll(2)))


@game(players=2)
def stakes(t, rounds=2):
    """Each in turn takes one coin, or tosses for four."""
    t.score(1 if t.choose(("take", "toss")) == "take" else 4 * t.flip())
    return t.end() if rounds == 1 else t.pass_turn(rounds - 1)


@game
def chores(t):
    """A day of rest leaves the long-run mean as it is."""
    t.score(int(t.choose(("work", "rest")) == "work"))
    return t.again()


@game(players=2, show=lambda board, white: "\n".join(" ".join(board[row : row + 3]) for row in (0, 3, 6)))
def hexapawn(t, board="BBB...WWW", white=True):
    """Its board is plain text."""
    own, other, ahead = ("W", "B", -3) if white else ("B", "W", 3)
    steps = [(at, side) for at in range(9) for side in (-1, 0, 1) if board[at] == own and 0 <= at % 3 + side < 3]
    moves = [(at, at + ahead + side) for at, side in steps if board[at + ahead + side] == (other if side else ".")]
    if not moves:
        return t.lose()
    old, new = t.choose(moves)
    board = "".join("." if at == old else own if at == new else mark for at, mark in enumerate(board))
    return t.pass_turn(board, not white) if 2 < new < 6 else t.win()


@game
def remembering(t):
    """Its ways merge, though they say different things."""
    first = t.roll(3)
    heads = sum(t.flip() for _ in range(14))
    t.say(f"You began with a {first}.")
    return t.end(heads)


@game
def blurting(t):
    card = t.chance(("ZEBRA", "YAK"))
    t.say("A card is dealt.")
    t.say(f"It is the {card}.")
    t.say(Board([[card]]))
    return t.win() if t.choose(("stripes", "fur"), seeing=None) == "fur" and card == "YAK" else t.lose()


def _bar(bar):
    return "X" + "\n".join(" ".join(("#" * length).ljust(2, ".")) for length in bar)[1:]


@impartial(show=_bar)
def nibble(bar=(2, 2)):
    """Chomp, drawn as text, in which no move leaves a new mark."""
    for row, column in ((0, 1), (1, 0), (1, 1)):
        if column < bar[row]:
            yield bar[:row] + tuple(min(length, column) for length in bar[row:])
