"""The source of a small game that has any given features, each named as in `zermelo.model.features.Feature`.

It may also have "LABELS" that are only compared, or a shuffled "DECK".

The players take turns to bet on a coin. Two lamps raise the stake, and a bet dims the lamps of the next round.
"""

from textwrap import indent

_AT_RANDOM = """
def habit(decision):
    return dict.fromkeys(decision.options, 1)
"""
# This strategy tells the lamps apart, so positions that `canonical` would merge differ in value.
_BY_LAMP_AND_HINT = """
def habit(decision):
    hint = decision.seeing[0] if decision.seeing else 0
    return dict(zip(decision.options, (1 + 3 * decision.position.a, 2 + 5 * hint)))
"""


def source_of(features, players):
    """Text that defines `rules` and the fixed strategy `habit`. The parameter `p` is the one to make a symbol."""
    if "IMPARTIAL" in features:
        return _impartial(features) + _AT_RANDOM
    return _betting(features, players) + _BY_LAMP_AND_HINT


def _lines(*rows):
    """Join lines of source. A row is a line, or a condition and a line that is kept only if the condition holds."""
    return "".join(f"{row}\n" if isinstance(row, str) else f"{row[1]}\n" * bool(row[0]) for row in rows)


def _betting(features, players):
    hidden, seeing, at_once, mixing = (name in features for name in ("HIDDEN", "SEEING", "AT_ONCE", "MIXING"))
    endless, rounds = "AVERAGE" in features, max(2, players)
    arguments = _lines(
        f"players={players},",
        (hidden, "hidden=('secret',),"),
        (not hidden and (seeing or mixing), "hidden=(),"),
        ("CANONICAL" in features, "canonical=lambda left, a, b, secret: (left, min(a, b), max(a, b), secret),"),
        ("STAGES" in features and not endless, "stage=lambda left, a, b, secret: -left,"),
    )
    options = ", ".join(["(0, 1)", "(0, 1)", "(0,)"][:players])
    sights = ", ".join(["(hint, heads)", "None", "None"][:players])
    # Where two of three players draw lots, their moves leave the lamps alone, so the two remain strict opponents.
    dimmed = "0" if players == 3 and (at_once or mixing) else "bet"
    lit = "math.exp(-1)" if "FLOATS" in features else "Fraction(1, 3)"
    body = _lines(
        (hidden, "if not secret:\n    return t.again(left, a, b, 1 + t.flip(p))"),
        "heads = 0",
        ("DECK" in features, "deck = t.shuffle([-9, 12])"),
        ("POINTS" in features, "for _ in range(2):\n    heads += t.flip()"),
        # A step with moves made at once is merged only if it is long. Sure events add length, and no ways.
        ("POINTS" in features and at_once, "for _ in range(101):\n    t.flip(1)"),
        (seeing, "coin = secret - 1" if hidden else "coin = int(t.flip(p))"),
        (seeing, "hint = coin if t.flip(Fraction(3, 4)) else 1 - coin"),
        (at_once, f"moves = t.simultaneous({options}{f', seeing=({sights})' * seeing})\nbet = moves[0]"),
        (not at_once, f"bet = t.choose((0, 1){', seeing=(hint, heads)' * seeing})"),
        (mixing, "call = t.choose((0, 1), by=1, seeing=None)"),
        (not seeing, "coin = int(t.flip(p))"),
        "gain = (11 * left if bet == coin else 1) + bet * (2 * (a + b) + 3 * heads)",
        ("DECK" in features, "gain += bet * deck.pop()"),  # a chooser who saw the card would do better
        ("LABELS" in features, "gain += 5 * bet * len({t.roll(2), t.roll(2)})"),
        (at_once, "gain += left * (-7 if moves[1] == bet else 5)"),
        (mixing, "gain += left * (-3 if call == bet else 8)"),
        f"t.score({', '.join(['gain', '-gain', '2 * gain'][:players])})",
        (not endless, "if left == 1:\n    return t.end()"),
        f"a, b = int(t.flip({lit})), int(t.flip(Fraction(3 - 2 * {dimmed}, 4)))",
        f"return t.{'pass_turn' if players > 1 else 'again'}(left - 1 or {rounds}, a, b, 0)",
    )
    head = f"def rules(t, left={rounds}, a=0, b=1, secret=0, *, p=Fraction(2, 5)):\n"
    return f"@game(\n{arguments})\n{head}{indent(body, '    ')}"


def _impartial(features):
    """Take one or two from either pile, or one from both. A move that splits the game sets the piles apart."""
    return _lines(
        "@impartial(canonical=lambda a, b: (min(a, b), max(a, b)))" if "CANONICAL" in features else "@impartial",
        "def rules(a=3, b=4, *, p=Fraction(2, 5)):",
        "    for from_a, from_b in ((1, 0), (2, 0), (0, 1), (0, 2), (1, 1)):",
        "        if from_a <= a and from_b <= b:",
        "            yield a - from_a, b - from_b",
        ("SPLITS" in features, "    if a > 1 and b > 1:\n        yield Sum((a - 1, 0), (0, b - 1))"),
    )
