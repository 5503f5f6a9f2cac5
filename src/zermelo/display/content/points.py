"""A game in progress, one event at a time, with what each player may be told. The terminal and the page play it."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

from zermelo.display.content.measures import Measure, measure_of
from zermelo.display.content.moves import wording_of
from zermelo.errors import TooLarge, Unsupported
from zermelo.explore.hidden import Situation
from zermelo.explore.step import Event, Leaf, Tree, is_point, walk
from zermelo.graph.effects import Effect, effect_of
from zermelo.graph.graph import CHANCE
from zermelo.rules.game import Game, described
from zermelo.rules.secrets import public_fields, public_picture
from zermelo.rules.text import counted, value_text
from zermelo.rules.turn import EVERYTHING, Ending
from zermelo.solution.queries import facts_of, following, move_value, point_in, situation_in, variables_in
from zermelo.solution.solution import Solution


class Way(NamedTuple):
    """One way on from a point: a move, an outcome, or the rest of a step that has no events."""

    number: int
    option: Any
    label: str
    chance: Any  # None where a player decides freely


class Worth(NamedTuple):
    """What a move is worth to its chooser, and how much less that is than the best."""

    value: Any
    is_best: bool
    cost: Any


class Told(NamedTuple):
    """A secret that can now be told: a player's move, an outcome, or the hidden fields with that player on turn."""

    player: int | None
    text: str
    is_fields: bool = False


def sight_text(game: Game, seeing: Any) -> str:
    """What a chooser is shown by seeing=, as a sentence."""
    if seeing is not None:
        return f"You see: {value_text(seeing)}."
    return "You see only the position." if public_fields(game) else "You see nothing."


class Secrets(NamedTuple):
    """Of a step: whether it uses seeing=, and who decides in it."""

    any: bool
    choosers: frozenset[int]


class Point:
    """Players are numbered by their seats at the start. `start` is the point at which this step began."""

    def __init__(self, solution: Solution, start: Point | None = None) -> None:
        self.solution, self.start = solution, start or self
        self.facts = facts = facts_of(solution)
        self.game, self.position, self.player = facts.game, facts.position, facts.player
        self.wording = wording_of(self.game)
        self._counted = 0  # how much of the step's log lay before the last merged point

    @cached_property
    def _point(self) -> Tree:
        return point_in(self.solution)

    @property
    def is_merged(self) -> bool:
        """Whether ways through the step are merged here."""
        return is_point(self._point)

    def merged_after(self, way: Way) -> Any:
        """The place that a way leads to, if ways are merged there."""
        child: Any = None if isinstance(self._point, Leaf) else self._point.children[way.number]
        return child.place if is_point(child) else None

    def done_on(self, way: Way) -> Effect | None:
        """If a way ends the step or comes to a merged point: what was done since the last of those."""
        if self.merged_after(way) is not None:
            ending, log = Ending("again"), self._point.children[way.number].before  # type: ignore[union-attr]
        elif isinstance(
            leaf := self._point if isinstance(self._point, Leaf) else self._point.children[way.number], Leaf
        ):
            ending, log = leaf
        else:
            return None
        return effect_of(log[self._counted :], *ending[:2], False, self.game.players, self.player)

    @property
    def picture(self) -> str:
        """What the players see of the position, and the variables that tell this point from others of its step."""
        variables = variables_in(self.solution)
        lines = public_picture(self.game, self.position), described(tuple(variables), tuple(variables.values()))
        return "\n".join(filter(None, lines[: 1 + bool(variables)]))

    @cached_property
    def chooser(self) -> int | None:
        """Who decides here, if anyone does."""
        point = self._point
        return (
            None if isinstance(point, Leaf) or point.seat == CHANCE else (self.player + point.seat) % self.game.players
        )

    @cached_property
    def ways(self) -> list[Way]:
        """The ways on. A move that is listed twice is one way."""
        point = self._point
        if isinstance(point, Leaf):
            return [Way(0, None, "", 1)]
        ways: dict[str | int, Way] = {}
        for number, (option, label) in enumerate(zip(point.options, self.wording.labels(point.options), strict=True)):
            chance = None if point.chances is None else point.chances[number]
            if chance != 0:
                ways.setdefault(repr(option) if chance is None else number, Way(number, option, label, chance))
        return list(ways.values())

    @property
    def is_free(self) -> bool:
        """Whether a player decides here with no fixed strategy."""
        return self.ways[0].chance is None

    @property
    def played(self) -> Way:
        """The move that best play makes."""
        move = repr(self.solution.move)
        return next(way for way in self.ways if repr(way.option) == move)

    @property
    def lots(self) -> list[tuple[Way, Any]]:
        """The moves that best play draws from, with their chances."""
        return [(self.played, 1)]

    @property
    def place(self) -> Any:
        """At the start of a step, what tells it from every other."""
        return self.position, self.player

    def place_after(self, way: Way) -> Any:
        """The place that a way leads to, which ends the step but not the game."""
        (_, seat, position), _ = self.ending(way)  # type: ignore[misc]
        return position, (self.player + seat) % self.game.players

    def disclosed(self, way: Way) -> list[Told]:
        """The secrets that can be told once a way is taken."""
        return []

    def settles(self, way: Way) -> bool:
        """Whether a way ends the step with no secret left, so that the totals can give none away."""
        return self.ending(way) is not None

    def ending(self, way: Way) -> tuple[Ending, Effect] | None:
        """If a way ends the step: how, and all that the step did."""
        point = self._point
        leaf = point if isinstance(point, Leaf) else point.children[way.number]
        if not isinstance(leaf, Leaf):
            return None
        return leaf.ending, effect_of(leaf.log, *leaf.ending[:2], False, self.game.players, self.player)

    def after(self, way: Way) -> Point | None:
        """The point that a way leads to, or None if the game is over."""
        ending = self.ending(way)
        if ending is not None and ending[0].position is None:
            return None
        onward = type(self)(following(self.solution, way.number), None if ending else self.start)
        if ending is None:
            onward._counted = len(onward._point.before) if onward.is_merged else self._counted  # type: ignore[union-attr]
        return onward

    @cached_property
    def measure(self) -> Measure:
        """What the values of the moves here are."""
        return measure_of(self.solution, self.chooser)

    @cached_property
    def worths(self) -> dict[int, Worth]:
        """By each way's number, its worth for all that the chooser knows."""
        values = {way.number: move_value(self.solution, way.number) for way in self.ways}
        best = set(map(repr, self.solution.best))
        top = values[self.played.number]
        worths = {}
        for way in self.ways:
            value = values[way.number]
            is_best = repr(way.option) in best or value == top
            worths[way.number] = Worth(value, is_best, 0 if is_best else abs(top - value))
        return worths

    def outlook(self, way: Way) -> str:
        """A move's value in words; without chance, with the steps to the end, this one included."""
        text = self.measure.text(self.worths[way.number].value)
        steps = self._remoteness(way)
        if steps == float("inf"):
            return "never ends" if text == "draws" else f"{text}, never ends"
        return text if steps is None else f"{text} in {counted(steps, 'step')}"

    def regret(self, way: Way) -> str:
        """What a move costs against best play; empty for a best move."""
        worth, best = self.worths[way.number], self.played
        if worth.is_best:
            return ""
        measure, top = self.measure, self.worths[best.number].value
        if measure.kind == "verdict":
            return f"{way.label} {self._verdict(way)}, but {best.label} {self._verdict(best)}"
        return (
            f"{way.label} cost {measure.amount(worth.cost)} ({measure.title}: {measure.amount(worth.value)}, "
            f"against {measure.amount(top)} for {best.label})"
        )

    @property
    def sight(self) -> str:
        """In a step with secrets, what the chooser is shown."""
        if not self.start._secrets.any:
            return ""
        seeing = self._point.seeing  # type: ignore[union-attr]
        if seeing is EVERYTHING:
            return f"You see: {', '.join(map(value_text, self.facts.events))}." if self.facts.events else ""
        return sight_text(self.game, seeing)

    @property
    def hidden_from(self) -> list[int]:
        """The players who are not told which way this event goes."""
        secrets = self.start._secrets
        if not secrets.any:
            return []
        return list(range(self.game.players)) if self.chooser is None else sorted(secrets.choosers - {self.chooser})

    def alike(self) -> tuple[Any, Any] | None:
        """If the chooser cannot tell this decision from others: a key that they share, and the chance of this one."""
        if (situation := self._situation) is None:
            return None
        here = next(each for each in situation.possibilities if each.point is self._point)
        key = self.position, self.player, repr(situation.possibilities[0].events)
        return key, here.chance / sum(each.chance for each in situation.possibilities)

    def redrawn(self) -> list[tuple[Point, Any]]:
        """Those decisions, with their weights."""
        possibilities = self._situation.possibilities if self._situation else []
        return [(Point(self.start.solution.after(*each.events), self.start), each.chance) for each in possibilities]

    @property
    def _situation(self) -> Situation | None:
        situation = situation_in(self.solution) if self.start._secrets.any else None
        return situation if situation is not None and len(situation.possibilities) > 1 else None

    @cached_property
    def _secrets(self) -> Secrets:
        events = [each for each, _ in walk(self._point) if isinstance(each, Event) and each.seat != CHANCE]
        choosers = frozenset((self.player + each.seat) % self.game.players for each in events)
        return Secrets(any(each.seeing is not EVERYTHING for each in events), choosers)

    def _verdict(self, way: Way) -> str:
        verdict = self.measure.text(self.worths[way.number].value)
        return self.outlook(way) if verdict == "draws" and self._remoteness(way) == float("inf") else verdict

    @cached_property
    def _is_timed(self) -> bool:
        """Whether steps to the end can be told, as they cannot with chance or in a large sum."""
        try:
            return self.solution.remoteness >= 0
        except (TooLarge, Unsupported):
            return False

    def _remoteness(self, way: Way) -> Any:
        if not self._is_timed:
            return None
        onward = self.after(way)
        if onward is None:
            return 1
        try:
            return onward.solution.remoteness + (onward.start is onward)
        except Unsupported:  # chance lies ahead, in a part of the game that was solved on demand
            return None
