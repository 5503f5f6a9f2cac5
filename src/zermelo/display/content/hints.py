"""What each move is worth at a decision, and what a mistake cost."""

from functools import cached_property
from typing import Any, NamedTuple

from zermelo.display.content.measures import measure_of
from zermelo.display.content.mixes import share_text
from zermelo.display.content.points import Point, Way
from zermelo.errors import TooLarge, Unsupported
from zermelo.rules.printed import Printed
from zermelo.solution.queries import if_quick, in_play


class Worth(NamedTuple):
    """What a move is worth to its chooser, and how much less that is than the best."""

    value: Any
    is_best: bool
    cost: Any


class Hints:
    """What each move is worth, and what to say of it, where a player decides freely."""

    def __init__(self, point: Point) -> None:
        self.point, self.measure = point, measure_of(point.solution, point.chooser)

    @cached_property
    def worths(self) -> dict[int, Worth]:
        """Each move's worth for all that the chooser knows, by the number of its way."""
        return {way.number: self._worth(way) for way in self.point.ways}

    def _worth(self, way: Way) -> Worth:
        value, top = self._value(way), self._top
        # One move seldom changes a long-run mean, so a tie in it shows nothing.
        is_best = (value == top and not self.point.facts.is_average) or Printed.of(way.option) in self._best
        return Worth(value, is_best, 0 if is_best else abs(top - value))

    def _value(self, way: Way) -> Any:
        return in_play(self.point.solution).move_value(way.number) + self._untold

    @cached_property
    def _top(self) -> Any:
        return self._value(self.point.played)

    @property
    def is_lost(self) -> bool:
        """Whether even the best move loses for certain."""
        return self.measure.grade(self._top, True) == "loses"

    @cached_property
    def _best(self) -> set[str]:
        """The best options. A search would have to test every move, and its exact values show them anyway."""
        return set() if self.point.facts.is_searched else set(map(Printed.of, self.point.solution.best))

    @cached_property
    def _untold(self) -> Any:
        """What the step has added to the objective that is in neither the totals that are shown nor the values."""
        if self.measure.kind != "average" or self.point.has_secrets or self.point.facts.is_average:
            return 0
        name, chooser = self.measure.name, self.point.chooser or 0
        behind, counted = (
            each.payoff(chooser) if name == "payoff" else each.count(name) for each in self.point.untold()
        )
        return behind - counted

    def outlook(self, way: Way) -> str:
        """A move's value in words."""
        text = self.measure.outlook(self.worths[way.number].value, self._remoteness(way), self.point.facts.is_average)
        share = {each.number: share for each, share in self.point.lots}.get(way.number)
        if not self.point.facts.is_mixed or self.point.game.players == 1 or len(self.point.ways) == 1:
            return text
        if not share or share == 1:  # a move may tie with the best, and yet give the game away if it is played
            return f"{text}, {'always' if share else 'never'} played"
        return f"{text}, played {share_text(share if self.point.facts.exact else float(share))} of the time"

    def regret(self, way: Way) -> str:
        """What a move costs against best play; empty for a best move."""
        worth, best = self._worth(way), self.point.played
        if worth.is_best:
            return ""
        measure, top = self.measure, self._top
        made, better = self.point.spoken(way), self.point.spoken(best)
        if measure.kind == "verdict":
            return f"{made} {self._verdict(way)}, but {better} {self._verdict(best)}"
        if self.point.facts.is_average and measure.amount(worth.value) == measure.amount(top):
            return f"{made} gives away a little each time, against {better}, though once leaves the mean as it is"
        return (
            f"{made} cost {measure.amount(worth.cost)} ({measure.title}: {measure.amount(worth.value)}, "
            f"against {measure.amount(top)} for {better})"
        )

    def _verdict(self, way: Way) -> str:
        verdict = self.measure.text(self._value(way))
        is_endless = verdict == "draws" and self._remoteness(way) == float("inf")
        return self.measure.outlook(self._value(way), float("inf")) if is_endless else verdict

    @cached_property
    def _is_timed(self) -> bool:
        """Whether steps to the end can be told, as they cannot with chance or in a large sum.

        A search may find them quickly after a blunder, though not after the best move, so it tries each move.
        """
        facts = self.point.facts
        try:
            return facts.is_searched or (not facts.is_average and self.point.solution.remoteness >= 0)
        except (TooLarge, Unsupported):
            return False

    def _remoteness(self, way: Way) -> Any:
        if not self._is_timed:
            return None
        onward = self.point.after(way)
        if onward is None:
            return 1
        try:
            with if_quick(onward.solution):
                return onward.solution.remoteness + (onward.start is onward)
        except (Unsupported, TooLarge):  # chance lies ahead, in a part that was solved on demand; or a long search
            return None
