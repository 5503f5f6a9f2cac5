"""Check that play with secrets gives the numbers that a solution reports, and that nobody can do better.

With the others' strategies fixed, a player faces a game of their own with no secrets left: after each of their moves,
chance leads to their next decision. Without cycles it is worked out here, exactly. With cycles it is written as rules,
and its answer must pass the check for games without secrets.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from flint import fmpq

from zermelo.rules.derived import DerivedGame
from zermelo.rules.turn import Ending, Turn
from zermelo.verify.claims import Refuted, Verified, how_closely, rational
from zermelo.verify.histories import End, Histories, MixedClaims, Stretch
from zermelo.verify.totals import OPPOSITE, PAYS

_ZERO, _HALF = fmpq(0), fmpq(1, 2)


class _Question(NamedTuple):
    """One player's total; as played, or while they are free to do their best for it."""

    name: str
    player: int
    is_free: bool = False
    minimize: bool = False


def check_mixed(claims: MixedClaims, report: Callable[[str], None]) -> Verified:
    """Raise `Refuted` at the first claim that is not proven."""
    reported = {_Question(*key): total for key, total in claims.totals.items()}
    for player in claims.deciders if claims.objective is None else ():
        reported[_Question("payoff", player, True)] = claims.totals["payoff", player]
    if claims.objective is not None:
        name, player, minimize = claims.objective
        reported |= {_Question(name, player, is_free, minimize): claims.value for is_free in (False, True)}
    problems = {question: _Problem(claims, question) for question in reported}
    histories, done = Histories(claims), 0
    while done < len(histories.starts):
        stretch = histories.stretch(done)
        for problem in problems.values():
            problem.add(done, stretch)
        done += 1
        report(f"Checking: {len(histories.steps):,} positions replayed")
    for question, problem in problems.items():
        _compare(claims, question, rational(reported[question]), problem.value())
    how = how_closely(claims.error_bound)
    *names, last = dict.fromkeys(name for name, _ in claims.totals)
    count = len(histories.steps)
    return Verified(
        f"Checked against the rules at {count:,} position{'s' * (count != 1)}: the strategies use no secret, they give "
        f"the reported {', '.join(names)} and {last} {how}, and no free player can do better.",
        count,
    )


def _compare(claims: MixedClaims, question: _Question, reported: Any, found: Any) -> None:
    # A float that was found is itself only within the bound.
    bound = rational(claims.error_bound) * (2 if isinstance(found, float) else 1)
    found = rational(found)
    if type(found) is float or type(reported) is float:
        is_right = type(found) is type(reported) and found == reported
    else:
        is_right = abs(found - reported) <= bound * max(1, abs(reported))
    if not is_right:
        what = "their best reply gets" if question.is_free else "the strategies give"
        raise Refuted(
            f"The solution fails its check: {question.name!r} for player {question.player} is reported as "
            f"{float(reported):.12g}, but {what} {float(found):.12g}."
        )


class _Problem:
    """The game that one question asks about, as a graph.

    Chance acts at a node (stretch, last move). The free player acts at a node (stretch, situation), where a situation
    is a player with all that they know.
    """

    def __init__(self, claims: MixedClaims, question: _Question) -> None:
        self.claims, self.question, self.players = claims, question, claims.game.players
        shares_a_draw = question.name == "payoff" and self.players == 2 and claims.has_results
        self.endless = _HALF if shares_a_draw else fmpq(question.name == "endless")
        self.chances: dict[Any, dict[Any, fmpq]] = {}  # the next nodes, of which None ends the game, and their weights
        self.gains: dict[Any, dict[Any, fmpq]] = {}  # what is gained on the way to each, times its weight
        self.options: dict[Any, list[Any]] = {}
        self._amounts: dict[Any, fmpq] = {}

    def add(self, number: int, stretch: Stretch) -> None:
        free = self.question.player if self.question.is_free else None
        for here, following in stretch.leaves:
            weight = here.chance
            for player, reach in enumerate(here.reach):
                weight = weight if player == free else weight * reach
            if not weight:
                continue
            last = None if free is None else here.last[free]
            target = None if following is None else (following, None)
            gained = sum(map(self._amount, here.ends), -self.endless if following is None else _ZERO)
            for table, amount in ((self.chances, weight), (self.gains, weight * gained)):
                row = table.setdefault((number, last), {})
                row[target] = row.get(target, _ZERO) + amount
        # A decision is as likely as all that follows any one of its options. Later ones were met later.
        for situation, (last, count) in reversed(stretch.decisions.items()):
            if situation[0] == free and (first := self.chances.get((number, (situation, 0)))):
                self.options[number, situation] = [(number, (situation, index)) for index in range(count)]
                self.chances.setdefault((number, last), {})[number, situation] = sum(first.values(), _ZERO)

    def value(self) -> Any:
        start, after = (0, None), {}
        pending: list[Any] = [start]
        while pending:
            if (node := pending.pop()) not in after:
                after[node] = [each for each in self.options.get(node) or self.chances[node] if each is not None]
                pending += after[node]
        try:
            order = list(TopologicalSorter(after).static_order())
        except CycleError:
            return self._with_cycles(list(after))
        values: dict[Any, Any] = {None: _ZERO}
        for node in order:
            if node in self.options:
                values[node] = (min if self.question.minimize else max)(values[each] for each in self.options[node])
            else:
                ahead = sum(weight * values[each] for each, weight in self.chances[node].items())
                values[node] = sum(self.gains.get(node, {}).values(), ahead) / sum(self.chances[node].values())
        return values[start] + self.endless

    def _with_cycles(self, nodes: list[Any]) -> Any:
        must_finish = self.question.minimize and self.question.name not in PAYS
        sign = -1 if self.question.minimize and not must_finish else 1
        numbers = {node: number for number, node in enumerate(nodes)}
        ways: list[Any] = []
        for node in nodes:
            row, gains = self.chances.get(node, {}), self.gains.get(node, {})
            total = sum(row.values(), _ZERO)
            scores = [(numbers.get(each), _fraction(sign * gains.get(each, _ZERO) / row[each])) for each in row]
            chances = tuple([Fraction(_fraction(weight / total)) for weight in row.values()])
            ways.append((scores, chances) if row else ([(numbers[each], 0) for each in self.options[node]], None))
        _merge_copies(ways)

        def facing_the_others(t: Turn, node: int = 0) -> Ending:
            options, chances = ways[node]
            following, score = t.choose(options) if chances is None else t.chance(options, chances)
            t.score(score)
            return t.end() if following is None else t.again(following)

        found = sign * self.claims.settle(DerivedGame(facing_the_others), must_finish)
        return found if math.isinf(found) else found + _fraction(self.endless)

    def _amount(self, end: End) -> fmpq:
        key = end[:5]
        if key not in self._amounts:
            name, seat = self.question.name, (self.question.player - end.mover) % self.players
            result = (end.verb if end.seat == seat else OPPOSITE[end.verb]) if end.verb in PAYS else ""
            if name == "payoff":
                amount = sum(rational(each[seat]) for tally, each in end.log if tally is None) + PAYS.get(result, 0)
            elif name in (*PAYS, "steps"):
                amount = int(end.is_step if name == "steps" else result == name)
            else:
                amount = sum(rational(each) for tally, each in end.log if tally == name)
            self._amounts[key] = _ZERO + amount
        return self._amounts[key]


def _merge_copies(ways: list[Any]) -> None:
    """Lead past nodes that do just what an earlier one does, as most options of a guessing game do."""
    for _ in range(3):
        firsts: dict[Any, int] = {}
        first = [firsts.setdefault((*options, chances), node) for node, (options, chances) in enumerate(ways)]
        for node, (options, chances) in enumerate(ways):
            options = [(following and first[following], score) for following, score in options]
            ways[node] = options if chances else list(dict.fromkeys(options)), chances


def _fraction(number: fmpq) -> Fraction | int:
    return int(number.p) if number.q == 1 else Fraction(int(number.p), int(number.q))
