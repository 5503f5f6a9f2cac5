"""Solve the games of feature_games.py by brute force, in floats. It runs their source with nothing of Zermelo's.

A round is the steps from one position that holds no secret to the next. All the ways through a round are listed, and
so are all the pure strategies for it. One free player takes the best; two opponents get a linear program's mixes.
"""

import inspect
import math
from fractions import Fraction
from functools import cache
from itertools import permutations, product
from types import SimpleNamespace

import numpy as np
from scipy.optimize import linprog

EVERYTHING = object()


def _run(source):
    def game(rules=None, **arguments):
        return SimpleNamespace(rules=rules, **arguments) if rules else lambda rules: game(rules, **arguments)

    names = {"game": game, "impartial": game, "Sum": lambda *parts: list(parts), "Fraction": Fraction, "math": math}
    exec(source, names)
    parameters = inspect.signature(names["rules"].rules).parameters.values()
    start = {each.name: each.default for each in parameters if each.name not in ("t", "p")}
    return names["rules"], start, names["habit"]


class _Branches(Exception):
    """The rules came to an event past the end of the script. The argument is how many ways the event can go."""


class _Way:
    """A `t` that plays one way through a round, taking at each event the branch that a script gives."""

    def __init__(self, oracle, player, script):
        self.oracle, self.player, self.script = oracle, player, iter(script)
        self.chance, self.payoffs, self.steps = 1.0, np.zeros(oracle.players), 0
        self.events, self.choices = (), {}  # for each free player, a list of (what was known, move)

    def play(self, position, p):
        """Play to the end of the round. `position` is then the next round's, or None."""
        self.position = position
        while self.position and (not self.steps or self.position["secret"]):
            self.steps += 1
            self.oracle.game.rules(self, **self.position, p=p)
        return self

    def _branch(self, count):
        if (branch := next(self.script, None)) is None:
            raise _Branches(count)
        self.events += (branch,)
        return branch

    def flip(self, p=0.5):
        heads = p == 1 or self._branch(2)
        self.chance *= float(p if heads else 1 - p)
        return bool(heads)

    def roll(self, sides):
        self.chance /= sides
        return 1 + self._branch(sides)

    def shuffle(self, cards):
        """Nobody sees the order."""
        orders, seen = list(permutations(cards)), self.events
        order, self.events = orders[self.roll(len(orders)) - 1], seen
        return list(order)

    def choose(self, options, by=0, seeing=EVERYTHING, events=None):
        """`events` are those before the moves made at once, if this is one of them."""
        player, ignored = (self.player + by) % self.oracle.players, self.oracle.ignored
        shown = None if seeing is EVERYTHING else seeing
        if seeing is EVERYTHING or ignored == "SEEING":
            seeing = self.events if events is None else events
        if ignored == ("MIXING" if events is None else "AT_ONCE") and by:
            seeing = seeing, self.bet
        if ignored == "HIDDEN":
            seeing = seeing, self.position["secret"]
        move = options[self._branch(len(options))]
        if not by:
            self.bet = move
        if player in self.oracle.fixed:
            position = SimpleNamespace(**self.position)
            weights = self.oracle.habit(SimpleNamespace(options=options, position=position, seeing=shown))
            self.chance *= weights[move] / sum(weights.values())
        elif len(options) > 1:
            earlier = self.choices.setdefault(player, [])
            earlier.append(((seeing, *earlier), move))
        return move

    def simultaneous(self, *options, seeing=(EVERYTHING,) * 3):
        before = self.events
        return tuple(self.choose(each, seat, seeing[seat], before) for seat, each in enumerate(options))

    def score(self, *payoffs):
        self.payoffs += np.roll(payoffs, self.player)

    def again(self, *position):
        self.position = dict(zip(self.position, position, strict=True))

    def pass_turn(self, *position):
        self.again(*position)
        self.player = (self.player + 1) % self.oracle.players

    def end(self):
        self.position = None


def _best_mix(matrix):
    """The mix of rows whose worst column is highest."""
    rows, columns = matrix.shape
    found = linprog(
        [0] * rows + [-1],
        np.c_[-matrix.T, np.ones(columns)],
        np.zeros(columns),
        [[1] * rows + [0]],
        [1],
        [(0, None)] * rows + [(None, None)],
    )
    return found.x[:-1]


class Betting:
    """`fixed` lists the players who play `habit`. `ignored` names a kind of secret that is to be given away."""

    def __init__(self, source, p, fixed=(), ignored=None):
        self.game, self.start, self.habit = _run(source)
        self.players, self.p, self.fixed, self.ignored = self.game.players, p, fixed, ignored
        self._round, self._payoffs = cache(self._round), cache(self._payoffs)

    def totals(self, steps=math.inf):
        """Each player's payoff, if play is stopped after so many steps."""
        return self._payoffs(tuple(self.start.values()), 0, steps)

    def means(self):
        """Each player's long-run mean: what a step adds to a long game. Every game's period divides 12."""
        early, middle, late = (self.totals(steps) for steps in (48, 60, 72))
        assert np.allclose(middle - early, late - middle, rtol=0, atol=1e-9)
        return (late - middle) / 12

    def _round(self, position, player):
        """The ways, and for each free player a matrix of which pure strategies allow which ways."""
        ways, scripts = [], [()]
        while scripts:
            script = scripts.pop()
            try:
                ways.append(_Way(self, player, script).play(dict(zip(self.start, position, strict=True)), self.p))
            except _Branches as event:
                scripts += [(*script, branch) for branch in range(event.args[0])]
        allows = {}
        for chooser in sorted({each for way in ways for each in way.choices}):
            sights = list({known for way in ways for known, _ in way.choices[chooser]})
            pure = [dict(zip(sights, moves, strict=True)) for moves in product((0, 1), repeat=len(sights))]
            allows[chooser] = np.array(
                [[all(each[known] == move for known, move in way.choices[chooser]) for way in ways] for each in pure]
            )
        return ways, allows

    def _payoffs(self, position, player, steps):
        if steps <= 0:
            return np.zeros(self.players)
        ways, allows = self._round(position, player)

        def later(way):
            return self._payoffs(tuple(way.position.values()), way.player, steps - way.steps) if way.position else 0

        paid = np.array([way.chance * (way.payoffs + later(way)) for way in ways])
        if not allows:
            return paid.sum(axis=0)
        if len(allows) == 1:
            ((chooser, allowed),) = allows.items()
            return max(allowed @ paid, key=lambda payoffs: payoffs[chooser])
        (first, rows), (second, columns) = allows.items()
        table = np.einsum("rw,cw,wp->rcp", rows, columns, paid)
        assert np.ptp(table[..., first] + table[..., second]) < 1e-9, "the two are not strict opponents"
        return np.einsum("r,c,rcp->p", _best_mix(table[..., first]), _best_mix(table[..., second].T), table)


def impartial_wins(source, fixed=()):
    """A function from the two piles to the first player's chance of winning. Fixed players move at random."""
    rules = _run(source)[0].rules

    @cache
    def wins(parts, player):
        after = {
            tuple(sorted([*parts[:index], *parts[index + 1 :], *(move if isinstance(move, list) else [move])]))
            for index, part in enumerate(parts)
            for move in rules(*part)
        }
        chances = [1 - wins(each, 1 - player) for each in after] or [0]
        return sum(chances) / len(chances) if player in fixed else max(chances)

    return lambda a, b: wins(((a, b),), 0)
