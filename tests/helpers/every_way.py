"""Solve a small game of one player by trying every way through it, with a `t` that shares no code with Zermelo."""

from fractions import Fraction


class _Fork(BaseException):
    """The rules have come to an event past those that were given."""


class _Turn:
    def __init__(self, ways):
        self.ways, self.paid = list(ways), 0

    def _event(self, options, chances):
        if not self.ways:
            raise _Fork(len(options), chances)
        return options[self.ways.pop(0)]

    def chance(self, options):
        options = list(options)
        return self._event(options, [Fraction(1, len(options))] * len(options))

    def roll(self, sides):
        return self.chance(range(1, sides + 1))

    def flip(self, p=Fraction(1, 2)):
        return self._event([True, False], [p, 1 - p])

    def choose(self, options):
        return self._event(list(options), None)

    def score(self, amount):
        self.paid += amount

    def end(self, amount=0, final=None):
        self.score(amount)

    def again(self, *position):
        return position

    def say(self, text):
        pass

    def count(self, name, n=1):
        pass


def best_value(rules, position=(), ways=()):
    """The expected payoff of best play. `rules` is the plain function."""
    turn = _Turn(ways)
    try:
        following = rules(turn, *position)
    except _Fork as fork:
        count, chances = fork.args
    else:
        return Fraction(turn.paid) + (0 if following is None else best_value(rules, following))
    values = [best_value(rules, position, (*ways, way)) for way in range(count)]
    return max(values) if chances is None else sum(p * value for p, value in zip(chances, values, strict=True))
