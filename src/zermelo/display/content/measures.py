"""What a solution's values measure."""

import math
from typing import Any, NamedTuple

from zermelo.algebra.conjecture import MARK, Conjecture
from zermelo.algebra.number_text import decimal_text, percent_text, short_text
from zermelo.algebra.numbers import holds_symbol
from zermelo.display.content.players import player_name
from zermelo.errors import Unsupported
from zermelo.rules.game import Game
from zermelo.rules.text import counted
from zermelo.solution.queries import facts_of
from zermelo.solution.solution import Solution
from zermelo.solvers.quantities import OWN_PAYOFF

VERDICTS = {1: "wins", 0.5: "draws", 0: "loses"}


def check_is_numeric(game: Game, what: str) -> None:
    """Refuse a game with a symbol among its settings."""
    if holds_symbol(game.settings):
        raise Unsupported(f"{what} needs numbers, but a setting of {game.name} is a symbol. Give it a value.")


def has_no_stake(solution: Solution) -> bool:
    """Whether every value is 0 because nothing is ever won or scored, so that only the tallies say anything."""
    facts = facts_of(solution)
    return facts.objective.name == "payoff" and facts.has_chance and not (facts.results or facts.has_scores)


def main_tally(solution: Solution) -> str:
    """The tally that is played for, or else the largest of the game's own, or else "steps"."""
    facts = facts_of(solution)
    if facts.objective.name in facts.tallies:
        return facts.objective.name
    *own, steps = facts.tallies
    if len(own) < 2 or holds_symbol(facts.game.settings):
        return own[-1] if own else steps
    return max(own, key=lambda name: abs(solution.expected(name)))


class Measure(NamedTuple):
    """What a value is: a "verdict", a "chance", a "score" where a draw counts 1/2, or an "average"."""

    kind: str
    name: str

    def text(self, value: Any) -> str:
        """A value in a few words."""
        if self.kind == "verdict":
            return VERDICTS[round(2 * value) / 2]
        if self.name in ("payoff", "value"):
            return f"{self.name} {self.amount(value)}"
        return f"{self.amount(value)} {'to ' * (self.kind == 'chance')}{self.name}"

    def outlook(self, value: Any, steps: Any = None, is_average: bool = False) -> str:
        """A move's value; without chance, with the steps to the end, this one included."""
        text = self.text(value)
        if self.kind == "average" and (is_average or self.name != "payoff"):
            return f"{text} {'a step' if is_average else 'to go'}"
        if steps == math.inf:
            return "never ends" if text == "draws" else f"{text}, never ends"
        return text if steps is None else f"{text} in {counted(steps, 'step')}"

    def grade(self, value: Any, is_best: bool) -> str:
        """A move's kind, in a word."""
        return self.text(value) if self.kind == "verdict" else "best" if is_best else "worse"

    def amount(self, value: Any) -> str:
        """A value, or the difference of two, as a short number."""
        if self.kind == "chance":
            return percent_text(value)
        if isinstance(value, Conjecture):
            return self.amount(float(value)) + MARK
        if isinstance(value, float) and math.isfinite(value):
            return f"{round(value, 9) + 0.0:#.5g}".rstrip(".")
        return text if len(text := short_text(value)) <= 4 else decimal_text(value, 5)

    @property
    def title(self) -> str:
        """What the numbers are, for a heading."""
        titles = {"chance": f"chance to {self.name}", "average": f"average {self.name}"}
        return titles.get(self.kind, "result (win 1, draw 1/2, loss 0)")


def value_title(solution: Solution) -> str:
    """What `solution.value` measures, and for whom, as the name of an axis."""
    facts, title = facts_of(solution), measure_of(solution).title
    is_own = facts.game.players > 1 and facts.objective.name == "payoff"
    whose = f"{player_name(facts.player, facts.game).removeprefix('the ')}'s " * is_own
    return f"{whose}{title}{' a step' * facts.is_average}"


def verdict_at(solution: Solution) -> str:
    """In a game of results without chance, how the player on turn fares. Endless play is no draw."""
    verdict = Measure("verdict", "value").text(solution.value)
    return "never ends" if verdict != "wins" and solution.endless > 0.5 else verdict


def measure_of(solution: Solution, player: int | None = None) -> Measure:
    """What `solution.value` measures; or, given a player, what the values of their moves do."""
    facts = facts_of(solution)
    name = facts.objective.name if player in (None, facts.plays_for_it) else OWN_PAYOFF.name
    if name in ("win", "lose"):
        return Measure("chance", name)
    if name != "payoff" or facts.has_payoffs or (facts.objective.minimize and facts.objective.name == name):
        return Measure("average", name)
    if not facts.has_chance:
        return Measure("verdict", "value")
    return Measure("score", "value") if facts.has_halves else Measure("chance", "win")
